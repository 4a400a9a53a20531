// cuBLAS on the test device: it queues the host's BLAS, which is column-major too and which the graph must link.
#include <functional>
#include <memory>

#include "cublas_v2.h"

extern "C" {
void dgemm_(const void*, const void*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*);
void dsyrk_(const void*, const void*, const int*, const int*, const double*, const double*, const int*, const double*,
            double*, const int*);
void dtrsm_(const void*, const void*, const void*, const void*, const int*, const int*, const double*, const double*,
            const int*, double*, const int*);
}

struct TestBlas {
  using Work = std::function<void()>;

  cudaStream_t stream = nullptr;

  [[nodiscard]] cublasStatus_t queue(const Work& work) const {
    const auto run = [](void* queued) { (*std::unique_ptr<Work>(static_cast<Work*>(queued)))(); };
    return cudaLaunchHostFunc(stream, run, new Work(work)) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                                                                          : CUBLAS_STATUS_EXECUTION_FAILED;
  }
};

const char* cublasGetStatusName(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS ? "CUBLAS_STATUS_SUCCESS" : "CUBLAS_STATUS_EXECUTION_FAILED";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new TestBlas;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, int k,
                           const double* alpha, const double* a, int lda, const double* b, int ldb, const double* beta,
                           double* c, int ldc) {
  return handle->queue([=, scale = *alpha, keep = *beta] {
    dgemm_(&a_op, &b_op, &m, &n, &k, &scale, a, &lda, b, &ldb, &keep, c, &ldc);
  });
}

cublasStatus_t cublasDsyrk(cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t op, int n, int k,
                           const double* alpha, const double* a, int lda, const double* beta, double* c, int ldc) {
  return handle->queue(
      [=, scale = *alpha, keep = *beta] { dsyrk_(&half, &op, &n, &k, &scale, a, &lda, &keep, c, &ldc); });
}

cublasStatus_t cublasDtrsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op,
                           cublasDiagType_t diagonal, int m, int n, const double* alpha, const double* a, int lda,
                           double* b, int ldb) {
  return handle->queue([=, scale = *alpha] { dtrsm_(&side, &half, &op, &diagonal, &m, &n, &scale, a, &lda, b, &ldb); });
}
