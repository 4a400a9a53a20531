// solve_upper.cnc, with one BLAS call for each tile.
param N, M;
[double u : i, k];
[double rest : i, j, k];
[double x : i, j];

env -> [U @ u : 0..<N, 0..<N], [B @ rest : 0..<N, 0..<M, N];
env <- [X @ x : 0..<N, 0..<M];

(eliminate : i, j, k) where 0 <= i < k < N, 0 <= j < M
  <- [before @ rest : i, j, k+1], [factor @ u : i, k], [known @ x : k, j]
  -> [after @ rest : i, j, k]
  { after = std::fma(-factor, known, before); }

(divide : i, j) where 0 <= i < N, 0 <= j < M
  <- [left @ rest : i, j, i+1], [diagonal @ u : i, i]
  -> [unknown @ x : i, j]
  { unknown = left / diagonal; }

link "openblas";
cpp {
#include <cblas.h>
}

coarse (eliminate : i0..<i1, j0..<j1, k0..<k1) where i0 == k0, i1 == k1
  <- [corner @ u : i0..<i1, k0..<k1]
  -> [rows @ x : i0..<i1, j0..<j1] from [rest : i0..<i1, j0..<j1, k1]
  {
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, rows.extent(0), rows.extent(1),
                1, corner.data(), corner.stride(0), rows.data(), rows.stride(0));
  }

coarse (eliminate : i0..<i1, j0..<j1, k0..<k1) where i1 <= k0
  <- [factors @ u : i0..<i1, k0..<k1], [known @ x : k0..<k1, j0..<j1]
  -> [rows @ rest : i0..<i1, j0..<j1, k0] from [rest : i0..<i1, j0..<j1, k1]
  {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows.extent(0), rows.extent(1), known.extent(0),
                -1, factors.data(), factors.stride(0), known.data(), known.stride(0), 1, rows.data(), rows.stride(0));
  }
