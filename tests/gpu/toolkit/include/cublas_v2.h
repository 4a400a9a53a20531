// As much of cuBLAS as the standard library calls, for the test device.
#pragma once

#include "cuda_runtime_api.h"

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_EXECUTION_FAILED };

// The values are BLAS's letters for the same options.
enum cublasOperation_t : char { CUBLAS_OP_N = 'N', CUBLAS_OP_T = 'T' };
enum cublasFillMode_t : char { CUBLAS_FILL_MODE_LOWER = 'L', CUBLAS_FILL_MODE_UPPER = 'U' };
enum cublasSideMode_t : char { CUBLAS_SIDE_LEFT = 'L', CUBLAS_SIDE_RIGHT = 'R' };
enum cublasDiagType_t : char { CUBLAS_DIAG_NON_UNIT = 'N', CUBLAS_DIAG_UNIT = 'U' };

using cublasHandle_t = struct TestBlas*;

const char* cublasGetStatusName(cublasStatus_t status);
cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, int k,
                           const double* alpha, const double* a, int lda, const double* b, int ldb, const double* beta,
                           double* c, int ldc);
cublasStatus_t cublasDsyrk(cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t op, int n, int k,
                           const double* alpha, const double* a, int lda, const double* beta, double* c, int ldc);
cublasStatus_t cublasDtrsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op,
                           cublasDiagType_t diagonal, int m, int n, const double* alpha, const double* a, int lda,
                           double* b, int ldb);
