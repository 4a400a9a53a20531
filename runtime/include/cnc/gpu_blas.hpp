// cuBLAS for the bodies of coarse steps `on gpu`. Without `--gpu` this header is empty.
#pragma once

#ifdef CNC_GPU

#include <cublas_v2.h>

#include <stdexcept>
#include <string>

// Queues a cuBLAS routine on the step's stream, and throws if it fails. The handle is left out of the arguments.
#define CNC_CUBLAS(function, ...) ::cnc::gpu::check(function(::cnc::gpu::cublas(stream), __VA_ARGS__), #function)

namespace cnc::gpu {

inline void check(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string(call) + " failed with " + cublasGetStatusName(status));
}

// A process has one GPU, and calls its coarse steps one at a time. The handle lasts as long as the process.
inline cublasHandle_t cublas(cudaStream_t stream) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) check(cublasCreate(&handle), "cublasCreate");
  check(cublasSetStream(handle, stream), "cublasSetStream");
  return handle;
}

}  // namespace cnc::gpu

#endif
