// What every rival shares: its inputs, its command line (OUTPUT KERNEL N [T]) and how it reports.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

using Index = std::int64_t;

struct Sizes {
  Index n;
  Index steps;
};

// workloads.py makes the same values for cncc.
template <class T>
std::vector<T> noise(Index count, double scale, unsigned seed = 1) {
  std::minstd_rand random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(scale * static_cast<double>(random() % 1024) / 1024);
  return values;
}

// An n-by-n grid of noise inside a rim of zeros.
inline std::vector<double> padded_square(Index n) {
  const auto grid = noise<double>(n * n, 1);
  std::vector<double> padded((n + 2) * (n + 2));
  for (Index i = 0; i < n; ++i) std::copy_n(&grid[i * n], n, &padded[(i + 1) * (n + 2) + 1]);
  return padded;
}

inline std::vector<double> padded_cube(Index n) {
  const auto grid = noise<double>(n * n * n, 1);
  const Index w = n + 2;
  std::vector<double> padded(w * w * w);
  for (Index row = 0; row < n * n; ++row) {
    std::copy_n(&grid[row * n], n, &padded[((row / n + 1) * w + row % n + 1) * w + 1]);
  }
  return padded;
}

inline std::vector<double> unpadded_square(const std::vector<double>& padded, Index n) {
  std::vector<double> grid(n * n);
  for (Index i = 0; i < n; ++i) std::copy_n(&padded[(i + 1) * (n + 2) + 1], n, &grid[i * n]);
  return grid;
}

inline std::vector<double> unpadded_cube(const std::vector<double>& padded, Index n) {
  const Index w = n + 2;
  std::vector<double> grid(n * n * n);
  for (Index row = 0; row < n * n; ++row) {
    std::copy_n(&padded[((row / n + 1) * w + row % n + 1) * w + 1], n, &grid[row * n]);
  }
  return grid;
}

// Needs no pivoting, and its lower triangle stands for a positive definite matrix.
inline std::vector<double> dominant_matrix(Index n) {
  auto matrix = noise<double>(n * n, 1);
  for (Index i = 0; i < n; ++i) matrix[i * n + i] += static_cast<double>(n);
  return matrix;
}

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct Outcome {
  double seconds;
  std::vector<double> output;  // Every cell of the graph's output, row-major.
};

// Prints the seconds, and saves the output as raw doubles for bench.py to compare.
inline void report(const Outcome& outcome, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(outcome.output.data()), std::ssize(outcome.output) * sizeof(double));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
  fmt::print("{}\n", outcome.seconds);
}

using Kernels = std::map<std::string, Outcome (*)(Sizes)>;

inline int run_rival(const std::vector<std::string>& words, const Kernels& kernels) {
  if (words.size() < 4 || !kernels.contains(words[2])) {
    fmt::print(stderr, "arguments: OUTPUT KERNEL N [T]\n");
    return 2;
  }
  try {
    report(kernels.at(words[2])({std::stol(words[3]), words.size() > 4 ? std::stol(words[4]) : 0}), words[1]);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
