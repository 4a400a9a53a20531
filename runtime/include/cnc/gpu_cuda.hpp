// The runtime's calls to CUDA. Only a program built with `--gpu` compiles this, so cncc itself needs no toolkit.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "cnc/gpu_program.hpp"

static_assert(CUDART_VERSION >= 12080, "--gpu needs CUDA 12.8 or later");

// Makes a call to CUDA, and throws if it fails: CNC_CUDA(cudaMemsetAsync, data, 0, bytes, stream).
#define CNC_CUDA(function, ...) ::cnc::gpu::check(function(__VA_ARGS__), #function)

namespace cnc::gpu {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the caller's own program would find the error there later.
  throw std::runtime_error(std::string(call) + " failed with " + cudaGetErrorName(status) + ": " +
                           cudaGetErrorString(status));
}

// A handle is freed after the run has reported its outcome, so a failure to free it is ignored.
class CudaDriver final : public Driver {
 public:
  [[nodiscard]] int count_devices() const override {
    int count = 0;
    CNC_CUDA(cudaGetDeviceCount, &count);
    return count;
  }

  void select(int device) const override { CNC_CUDA(cudaSetDevice, device); }

  [[nodiscard]] std::optional<int> selected() const override {
    int device = 0;
    if (cudaGetDevice(&device) == cudaSuccess) return device;
    cudaGetLastError();
    return std::nullopt;
  }

  void select_again(int device) const override {
    if (selected() != device) cudaSetDevice(device);
  }

  [[nodiscard]] Uuid uuid(int device) const override {
    cudaDeviceProp properties{};
    CNC_CUDA(cudaGetDeviceProperties, &properties, device);
    return std::to_array(properties.uuid.bytes);
  }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    CNC_CUDA(cudaMemGetInfo, &free, &total);
    return free;
  }

  [[nodiscard]] int most_shared_bytes(int device) const override {
    int bytes = 0;
    CNC_CUDA(cudaDeviceGetAttribute, &bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    return bytes;
  }

  [[nodiscard]] Handle device_memory(std::size_t bytes) const override {
    void* memory = nullptr;
    CNC_CUDA(cudaMalloc, &memory, bytes);
    return {memory, cudaFree};
  }

  [[nodiscard]] Handle pinned_memory(std::size_t bytes) const override {
    void* memory = nullptr;
    CNC_CUDA(cudaHostAlloc, &memory, bytes, cudaHostAllocMapped);
    return {memory, cudaFreeHost};
  }

  [[nodiscard]] Handle stream() const override {
    cudaStream_t made = nullptr;
    CNC_CUDA(cudaStreamCreateWithFlags, &made, cudaStreamNonBlocking);
    return {made, cudaStreamDestroy};
  }

  [[nodiscard]] Handle event() const override {
    cudaEvent_t made = nullptr;
    CNC_CUDA(cudaEventCreate, &made);
    return {made, cudaEventDestroy};
  }

  [[nodiscard]] Handle library(const void* image) const override {
    cudaLibrary_t made = nullptr;
    CNC_CUDA(cudaLibraryLoadData, &made, image, nullptr, nullptr, 0, nullptr, nullptr, 0);
    return {made, cudaLibraryUnload};
  }

  [[nodiscard]] void* kernel(const Handle& library, const char* name) const override {
    cudaKernel_t found = nullptr;
    CNC_CUDA(cudaLibraryGetKernel, &found, static_cast<cudaLibrary_t>(library.get()), name);
    // CUDA loads a kernel only when it is first needed, and finds only then that it does not suit the device.
    cudaFuncAttributes attributes{};
    CNC_CUDA(cudaFuncGetAttributes, &attributes, found);
    return found;
  }

  void ask_for_shared_bytes(void* kernel, int bytes, int device) const override {
    CNC_CUDA(cudaKernelSetAttributeForDevice, static_cast<cudaKernel_t>(kernel),
             cudaFuncAttributeMaxDynamicSharedMemorySize, bytes, device);
  }

  void copy(void* into, const void* from, std::size_t bytes, const Handle& stream) const override {
    CNC_CUDA(cudaMemcpyAsync, into, from, bytes, cudaMemcpyDefault, as_stream(stream));
  }

  void launch(void* kernel, unsigned blocks, int shared_bytes, void** arguments, const Handle& stream) const override {
    CNC_CUDA(cudaLaunchKernel, kernel, dim3(blocks), dim3(block_threads), arguments, shared_bytes, as_stream(stream));
  }

  void record(const Handle& event, const Handle& stream) const override {
    CNC_CUDA(cudaEventRecord, as_event(event), as_stream(stream));
  }

  void hold(const Handle& stream, const Handle& until_event) const override {
    CNC_CUDA(cudaStreamWaitEvent, as_stream(stream), as_event(until_event), 0);
  }

  [[nodiscard]] bool reached(const Handle& event) const override {
    const cudaError_t status = cudaEventQuery(as_event(event));
    if (status != cudaErrorNotReady) check(status, "cudaEventQuery");
    return status == cudaSuccess;
  }

  void wait(const Handle& event) const override { CNC_CUDA(cudaEventSynchronize, as_event(event)); }

  [[nodiscard]] double seconds(const Handle& from_event, const Handle& to_event) const override {
    float milliseconds = 0;
    CNC_CUDA(cudaEventElapsedTime, &milliseconds, as_event(from_event), as_event(to_event));
    return milliseconds * 1e-3;
  }

 private:
  static cudaStream_t as_stream(const Handle& handle) { return static_cast<cudaStream_t>(handle.get()); }
  static cudaEvent_t as_event(const Handle& handle) { return static_cast<cudaEvent_t>(handle.get()); }
};

}  // namespace cnc::gpu
