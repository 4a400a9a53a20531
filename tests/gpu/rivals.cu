// What the GPU's speed targets compare with. Like a graph, each starts and ends in ordinary host memory.
//   rivals heat N T    one plain kernel for each time step
//   rivals gemm N      copy in, one cublasDgemm, copy out
// Prints the seconds of a second run, so that starting CUDA is not counted.
#define CNC_GPU
#include <chrono>
#include <cnc/gpu_blas.hpp>
#include <cnc/gpu_cuda.hpp>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

__global__ void relax(const double* __restrict__ old, double* __restrict__ next, int n) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || j >= n) return;
  const long at = static_cast<long>(i) * n + j;
  next[at] = 0.2 * (old[at] + (j > 0 ? old[at - 1] : 0) + (j + 1 < n ? old[at + 1] : 0) + (i > 0 ? old[at - n] : 0) +
                    (i + 1 < n ? old[at + n] : 0));
}

int main(int count, char** words) {
  const bool heat = count == 4 && std::string(words[1]) == "heat";
  if (!heat && (count != 3 || std::string(words[1]) != "gemm")) return 2;
  const int n = std::stoi(words[2]);
  std::vector<double> input(static_cast<std::size_t>(n) * n), output(input.size());
  std::mt19937_64 random;
  for (double& value : input) value = std::generate_canonical<double, 53>(random);
  const std::size_t bytes = input.size() * sizeof(double);
  double *a, *b, *c;
  for (double** array : {&a, &b, &c}) CNC_CUDA(cudaMalloc, array, bytes);

  std::chrono::duration<double> seconds{};
  for (int run = 0; run < 2; ++run) {
    const auto start = std::chrono::steady_clock::now();
    CNC_CUDA(cudaMemcpy, a, input.data(), bytes, cudaMemcpyDefault);
    if (heat) {
      for (int step = std::stoi(words[3]); step > 0; --step, std::swap(a, b))
        relax<<<dim3((n + 63) / 64, (n + 3) / 4), dim3(64, 4)>>>(a, b, n);
      cnc::gpu::check(cudaGetLastError(), "relax");
    } else {
      const cudaStream_t stream = nullptr;
      const double one = 1, zero = 0;
      CNC_CUDA(cudaMemcpy, b, input.data(), bytes, cudaMemcpyDefault);
      CNC_CUBLAS(cublasDgemm, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
    }
    CNC_CUDA(cudaMemcpy, output.data(), heat ? a : c, bytes, cudaMemcpyDefault);
    seconds = std::chrono::steady_clock::now() - start;
  }
  std::printf("%.6f\n", seconds.count());
}
