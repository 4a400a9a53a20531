// What every rival shares: its inputs, its command line (KERNEL N [T]) and its one line of output.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <map>
#include <random>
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

// The cells that workloads.py compares.
inline double probe_square(const std::vector<double>& padded, Index n) {
  return padded[(n / 3 + 1) * (n + 2) + n / 2 + 1];
}
inline double probe_cube(const std::vector<double>& padded, Index n) {
  return padded[((n / 3 + 1) * (n + 2) + n / 2 + 1) * (n + 2) + 1];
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
  double checksum;
};

using Kernels = std::map<std::string, Outcome (*)(Sizes)>;

// Prints the seconds that the named kernel takes, then its checksum.
inline int run_rival(const std::vector<std::string>& words, const Kernels& kernels) {
  if (words.size() < 3 || !kernels.contains(words[1])) {
    fmt::print(stderr, "arguments: KERNEL N [T]\n");
    return 2;
  }
  try {
    const Outcome outcome = kernels.at(words[1])({std::stol(words[2]), words.size() > 3 ? std::stol(words[3]) : 0});
    fmt::print("{} {}\n", outcome.seconds, outcome.checksum);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
