// lu.cnc, with one BLAS call for each tile off the diagonal. LAPACK would pivot, so the others keep their steps.
param N;
[double a : i, j, k];
[double f : i, j];

env -> [A @ a : 0..<N, 0..<N, 0];
env <- [LU @ f : 0..<N, 0..<N];

(upper : k, j) where 0 <= k <= j < N
  <- [x @ a : k, j, k] -> [y @ f : k, j]
  { y = x; }

(lower : i, k) where 0 <= k < i < N
  <- [x @ a : i, k, k], [pivot @ f : k, k] -> [y @ f : i, k]
  { y = x / pivot; }

(update : i, j, k) where 0 <= k < i < N, k < j < N
  <- [x @ a : i, j, k], [l @ f : i, k], [u @ f : k, j] -> [y @ a : i, j, k+1]
  { y = std::fma(-l, u, x); }

link "openblas";
cpp {
#include <cblas.h>
}

// A block of U, to the right of the diagonal.
coarse (update : i0..<i1, j0..<j1, k0..<k1) where i0 == k0, i1 == k1, j0 >= k1
  <- [corner @ f : k0..<k1, k0..<k1]
  -> [panel @ f : i0..<i1, j0..<j1] from [a : i0..<i1, j0..<j1, k0]
  {
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, panel.extent(0), panel.extent(1),
                1, corner.data(), corner.stride(0), panel.data(), panel.stride(0));
  }

// A block of L, below it.
coarse (update : i0..<i1, j0..<j1, k0..<k1) where i0 >= k1, j0 == k0, j1 == k1
  <- [corner @ f : k0..<k1, k0..<k1]
  -> [panel @ f : i0..<i1, j0..<j1] from [a : i0..<i1, j0..<j1, k0]
  {
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, panel.extent(0), panel.extent(1),
                1, corner.data(), corner.stride(0), panel.data(), panel.stride(0));
  }

// The trailing matrix.
coarse (update : i0..<i1, j0..<j1, k0..<k1) where i0 >= k1, j0 >= k1
  <- [left @ f : i0..<i1, k0..<k1], [right @ f : k0..<k1, j0..<j1]
  -> [rest @ a : i0..<i1, j0..<j1, k1] from [a : i0..<i1, j0..<j1, k0]
  {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rest.extent(0), rest.extent(1), left.extent(1),
                -1, left.data(), left.stride(0), right.data(), right.stride(0), 1, rest.data(), rest.stride(0));
  }
