// CUDA's runtime for a test device. It has memory of its own, and does queued work late and in a random order, as far
// as streams and events allow. The environment sets it up:
//   TEST_DEVICE_SEED    of that order
//   TEST_DEVICE_COUNT   the devices (2)
//   TEST_DEVICE_OWN     if 1, each process has devices of its own, as under Slurm's --gpus-per-task
//   TEST_DEVICE_BYTES   the memory of each (32 MiB)
//   TEST_DEVICE_SHARED  the shared memory that a kernel may ask for, in KiB (48)
//   TEST_DEVICE_FAIL    a function that fails, once it has been called TEST_DEVICE_FAIL_AFTER times
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "cuda_runtime_api.h"
#include "thread_blocks.hpp"

// One recording of an event.
struct Moment {
  bool reached = false;
  std::chrono::steady_clock::time_point time;
};

struct TestEvent {
  std::shared_ptr<Moment> last;
};

struct TestStream {
  struct Work {
    std::function<void()> run;
    std::shared_ptr<Moment> after;
  };

  int device = 0;
  std::deque<Work> queue;
};

namespace {

long setting(const char* name, long otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stol(text);
}

using Blocks = std::map<const std::byte*, std::size_t>;

std::mutex mutex;
std::mt19937_64 chance(setting("TEST_DEVICE_SEED", 1));
const long devices = setting("TEST_DEVICE_COUNT", 2);
const std::size_t capacity = setting("TEST_DEVICE_BYTES", 32 << 20);
constexpr std::size_t unasked_shared_bytes = 48 << 10;
const int most_shared_bytes = static_cast<int>(setting("TEST_DEVICE_SHARED", 48) << 10);
long calls_before_failing = setting("TEST_DEVICE_FAIL_AFTER", 0);
thread_local int selected = 0;
std::vector<TestStream*> streams;
Blocks on_device;
Blocks pinned;
std::map<std::pair<const void*, int>, std::size_t> asked_shared_bytes;  // By kernel and device.

// Does the next work of one stream that is free to go on. Returns false if none is.
bool advance() {
  std::vector<TestStream*> free;
  std::ranges::copy_if(streams, std::back_inserter(free), [](const TestStream* stream) {
    return !stream->queue.empty() && (!stream->queue.front().after || stream->queue.front().after->reached);
  });
  if (free.empty()) return false;
  std::deque<TestStream::Work>& queue = free[chance() % free.size()]->queue;
  queue.front().run();
  queue.pop_front();
  return true;
}

void finish_all() {
  while (advance()) {
  }
}

cudaError_t call(std::string_view name, const std::function<cudaError_t()>& work) {
  const std::lock_guard lock(mutex);
  if (chance() % 8 == 0) advance();
  static const char* const failing = std::getenv("TEST_DEVICE_FAIL");
  if (failing != nullptr && name == failing && calls_before_failing-- <= 0) return cudaErrorInvalidValue;
  return devices == 0 ? cudaErrorNoDevice : work();
}

cudaError_t queue(cudaStream_t stream, TestStream::Work work) {
  if (stream->device != selected) return cudaErrorInvalidResourceHandle;
  stream->queue.push_back(std::move(work));
  return cudaSuccess;
}

bool lies_in(const Blocks& blocks, const void* start, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(start);
  const auto after = blocks.upper_bound(first);
  return after != blocks.begin() && first + bytes <= std::prev(after)->first + std::prev(after)->second;
}

cudaError_t allocate(Blocks& blocks, void** memory, std::size_t bytes) {
  auto* block = new (std::align_val_t{256}) std::byte[bytes];
  std::fill_n(block, bytes, std::byte{0xCD});
  blocks[block] = bytes;
  *memory = block;
  return cudaSuccess;
}

cudaError_t release(Blocks& blocks, void* memory) {
  finish_all();
  blocks.erase(static_cast<std::byte*>(memory));
  operator delete[](memory, std::align_val_t{256});
  return cudaSuccess;
}

std::size_t free_bytes() {
  std::size_t free = capacity;
  for (const auto& [start, bytes] : on_device) free -= bytes;
  return free;
}

}  // namespace

const char* cudaGetErrorName(cudaError_t status) {
  return std::array{"cudaSuccess",           "cudaErrorInvalidValue",          "cudaErrorMemoryAllocation",
                    "cudaErrorNoDevice",     "cudaErrorInvalidResourceHandle", "cudaErrorNotReady",
                    "cudaErrorLaunchFailure"}
      .at(status);
}

const char* cudaGetErrorString(cudaError_t /*status*/) { return "on the test device"; }

cudaError_t cudaGetDeviceCount(int* count) {
  return call(__func__, [&] { return *count = static_cast<int>(devices), cudaSuccess; });
}

cudaError_t cudaSetDevice(int device) {
  return call(__func__, [&] { return (selected = device) < devices ? cudaSuccess : cudaErrorInvalidValue; });
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDevice(int* device) {
  return call(__func__, [&] { return *device = selected, cudaSuccess; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const std::array<long, 2> uuid{device, setting("TEST_DEVICE_OWN", 0) * getpid()};
  return call(__func__, [&] { return std::memcpy(properties->uuid.bytes, uuid.data(), sizeof uuid), cudaSuccess; });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, const void* /*kernel*/) {
  return call(__func__, [] { return cudaSuccess; });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*device*/) {
  return call(__func__, [&] { return *value = most_shared_bytes, cudaSuccess; });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute /*attribute*/, int value,
                                            int device) {
  return call(__func__, [&] {
    if (value > most_shared_bytes) return cudaErrorInvalidValue;
    asked_shared_bytes[{kernel, device}] = value;
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call(__func__, [&] { return *free = free_bytes(), *total = capacity, cudaSuccess; });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return call(__func__,
              [&] { return bytes > free_bytes() ? cudaErrorMemoryAllocation : allocate(on_device, memory, bytes); });
}

cudaError_t cudaFree(void* memory) {
  return call(__func__, [&] { return release(on_device, memory); });
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return call(__func__, [&] { return allocate(pinned, memory, bytes); });
}

cudaError_t cudaFreeHost(void* memory) {
  return call(__func__, [&] { return release(pinned, memory); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call(__func__, [&] { return *stream = streams.emplace_back(new TestStream{selected, {}}), cudaSuccess; });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, [&] {
    finish_all();
    std::erase(streams, stream);
    delete stream;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call(__func__, [&] { return queue(stream, {[] {}, event->last}); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return call(__func__, [&] { return *event = new TestEvent, cudaSuccess; });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(__func__, [&] { return delete event, cudaSuccess; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(__func__, [&] {
    event->last = std::make_shared<Moment>();
    return queue(stream, {[moment = event->last] { *moment = {true, std::chrono::steady_clock::now()}; }, {}});
  });
}

// As in CUDA, an event that was never recorded counts as reached.
cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(__func__, [&] { return !event->last || event->last->reached ? cudaSuccess : cudaErrorNotReady; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__, [&] {
    while (event->last && !event->last->reached) {
      if (!advance()) return cudaErrorLaunchFailure;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t from, cudaEvent_t to) {
  return call(__func__, [&] {
    if (!from->last || !to->last) return cudaErrorInvalidResourceHandle;
    *milliseconds = std::chrono::duration<float, std::milli>(to->last->time - from->last->time).count();
    return from->last->reached && to->last->reached ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, void* /*jit_options*/, void** /*jit_values*/,
                                unsigned /*jit_count*/, void* /*options*/, void** /*values*/, unsigned /*count*/) {
  return call(__func__, [&] {
    const auto* header = static_cast<const Elf64_Ehdr*>(image);
    const int file = memfd_create("kernels", 0);
    if (write(file, image, header->e_shoff + header->e_shnum * header->e_shentsize) < 0) return cudaErrorInvalidValue;
    *library = static_cast<cudaLibrary_t>(dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW));
    return *library == nullptr ? cudaErrorInvalidValue : cudaSuccess;
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return call(__func__, [&] { return finish_all(), dlclose(library), cudaSuccess; });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return call(__func__, [&] {
    *kernel = static_cast<cudaKernel_t>(dlsym(library, (std::string(name) + "_kernel").c_str()));
    return *kernel == nullptr ? cudaErrorInvalidValue : cudaSuccess;
  });
}

// Stricter than CUDA: one end must be pinned, or the copy would not overlap with anything.
cudaError_t cudaMemcpyAsync(void* into, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return call(__func__, [&] {
    const bool crosses = (lies_in(on_device, into, bytes) && lies_in(pinned, from, bytes)) ||
                         (lies_in(pinned, into, bytes) && lies_in(on_device, from, bytes));
    return crosses ? queue(stream, {[=] { std::memcpy(into, from, bytes); }, {}}) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                             cudaStream_t stream) {
  return call(__func__, [&] {
    const std::size_t allowed = std::max(unasked_shared_bytes, asked_shared_bytes[{kernel, selected}]);
    if (grid.x == 0 || block.x != test_device::block_size || shared_bytes > allowed) return cudaErrorInvalidValue;
    const auto& code = *static_cast<const test_device::Kernel*>(kernel);
    std::vector<std::vector<std::byte>> copies;
    for (const std::size_t size : code.argument_sizes) {
      if (size == 0) break;
      const auto* argument = static_cast<const std::byte*>(arguments[copies.size()]);
      copies.emplace_back(argument, argument + size);
    }
    const auto run = [=]() mutable {
      std::vector<void*> pointers;
      for (std::vector<std::byte>& copy : copies) pointers.push_back(copy.data());
      test_device::run_blocks(code, grid.x, shared_bytes, pointers.data(), chance());
    };
    return queue(stream, {run, {}});
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, void (*function)(void*), void* argument) {
  return call(__func__, [&] { return queue(stream, {[=] { function(argument); }, {}}); });
}
