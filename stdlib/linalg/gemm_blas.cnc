// gemm.cnc, with one BLAS call for each tile.
param M, N, K;
[double a : i, k];
[double b : k, j];
[double c : i, j, k];

env -> [A @ a : 0..<M, 0..<K], [B @ b : 0..<K, 0..<N];
env <- [C @ c : 0..<M, 0..<N, K] else 0;

(multiply : i, j, k) where 0 <= i < M, 0 <= j < N, 0 <= k < K
  <- [x @ a : i, k], [y @ b : k, j], [sum @ c : i, j, k] else 0
  -> [next @ c : i, j, k+1]
  { next = std::fma(x, y, sum); }

link "openblas";
cpp {
#include <cblas.h>
#include <cnc/gpu_blas.hpp>
}

// cuBLAS reads by columns, and so sees every block transposed.
coarse (multiply : i0..<i1, j0..<j1, k0..<k1) on gpu
  <- [left @ a : i0..<i1, k0..<k1], [right @ b : k0..<k1, j0..<j1]
  -> [sums @ c : i0..<i1, j0..<j1, k1] from [c : i0..<i1, j0..<j1, k0] else 0
  {
    const double one = 1;
    CNC_CUBLAS(cublasDgemm, CUBLAS_OP_N, CUBLAS_OP_N, sums.extent(1), sums.extent(0), left.extent(1),
               &one, right.data(), right.stride(0), left.data(), left.stride(0), &one, sums.data(), sums.stride(0));
  }

coarse (multiply : i0..<i1, j0..<j1, k0..<k1)
  <- [left @ a : i0..<i1, k0..<k1], [right @ b : k0..<k1, j0..<j1]
  -> [sums @ c : i0..<i1, j0..<j1, k1] from [c : i0..<i1, j0..<j1, k0] else 0
  {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, sums.extent(0), sums.extent(1), left.extent(1),
                1, left.data(), left.stride(0), right.data(), right.stride(0), 1, sums.data(), sums.stride(0));
  }
