// Three graphs tiled and vectorised by hand, for two threads: the speed the compiler has to reach.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/global_control.h>
#include <tbb/scalable_allocator.h>
#include <tbb/task_group.h>

#include <atomic>
#include <cstring>
#include <functional>
#include <thread>

#include "rival.hpp"

namespace {

template <class T>
T* acquire(Index count) {
  return static_cast<T*>(scalable_aligned_malloc(count * sizeof(T), 64));
}
void release(void* memory) { scalable_aligned_free(memory); }

// Runs tile (a, b, c) once its three lower neighbours are done.
template <class Tile>
void wavefront(Index A, Index B, Index C, Tile tile) {
  std::vector<std::atomic<int>> arrived(A * B * C);
  tbb::task_group group;
  std::function<void(Index, Index, Index)> run = [&](Index a, Index b, Index c) {
    tile(a, b, c);
    const auto signal = [&](Index a, Index b, Index c) {
      if (a < A && b < B && c < C && ++arrived[(a * B + b) * C + c] == (a > 0) + (b > 0) + (c > 0))
        group.run([&, a, b, c] { run(a, b, c); });
    };
    signal(a + 1, b, c), signal(a, b + 1, c), signal(a, b, c + 1);
  };
  group.run_and_wait([&] { run(0, 0, 0); });
}

// Tiles along (t, x = t + i, y = t + j). Scratch holds two planes; only faces leave a tile.
Outcome heat2d(Sizes sizes) {
  const Index n = sizes.n, steps = sizes.steps;
  constexpr Index St = 100, Sx = 32, Sy = 512, pitch = Sy + 8, rows = Sx + 2;
  const Index A = (steps + St - 1) / St, B = (n + steps + Sx) / Sx, C = (n + steps + Sy) / Sy;
  const auto in = noise<double>(n * n, 1);
  std::vector<double> out(n * n);
  struct Faces {
    double *t = nullptr, *x = nullptr, *y = nullptr;
  };
  std::vector<Faces> faces(A * B * C);
  tbb::enumerable_thread_specific<double*> scratches([] { return acquire<double>(2 * rows * pitch); });

  const auto tile = [&](Index a, Index b, Index c) {
    const Index t0 = a * St + 1, t1 = std::min(steps, t0 + St - 1), x0 = b * Sx, y0 = c * Sy;
    if (x0 + Sx < t0 || y0 + Sy < t0 || x0 > t1 + n + 1 || y0 > t1 + n + 1) return;
    double* const scratch = scratches.local();
    const auto at = [&](Index t, Index x, Index y) {
      return scratch + ((t & 1) * rows + x - x0 + 2) * pitch + y - y0 + 8;
    };
    Faces* const mine = &faces[(a * B + b) * C + c];
    double* const from_t = a ? mine[-B * C].t : nullptr;
    double* const from_x = b ? mine[-C].x : nullptr;
    double* const from_y = c ? mine[-1].y : nullptr;
    const bool interior = std::min(x0, y0) - 2 >= t1 && std::max(x0 + Sx, y0 + Sy) < t0 + n;

    if (!interior) std::fill_n(scratch, 2 * rows * pitch, 0.0);
    for (Index x = x0; x < x0 + Sx; ++x) {
      if (from_t)
        std::copy_n(from_t + (x - x0) * Sy, Sy, at(t0 - 1, x, y0));
      else if (a == 0 && x < n && y0 < n)
        std::copy_n(&in[x * n + y0], std::min(Sy, n - y0), at(0, x, y0));
    }
    mine->x = acquire<double>(St * 2 * (Sy + 2));
    mine->y = acquire<double>(St * Sx * 2);
    for (Index t = t0, k = 0; t <= t1; ++t, ++k) {
      for (Index r = 0; from_x && r < 2; ++r)
        std::copy_n(from_x + (2 * k + r) * (Sy + 2), Sy + 2, at(t - 1, x0 - 2 + r, y0 - 2));
      for (Index x = 0; x < Sx; ++x) {
        if (from_y) std::memcpy(at(t - 1, x0 + x, y0 - 2), from_y + 2 * (k * Sx + x), 16);
        std::memcpy(mine->y + 2 * (k * Sx + x), at(t - 1, x0 + x, y0 + Sy - 2), 16);
      }
      for (Index r = 0; r < 2; ++r)
        std::copy_n(at(t - 1, x0 + Sx - 2 + r, y0 - 2), Sy + 2, mine->x + (2 * k + r) * (Sy + 2));
      if (!interior) {  // The fallback is written into the rim, so the loop below needs no test.
        for (Index x = std::max(x0, t - 2); x < std::min(x0 + Sx, t); ++x) std::fill_n(at(t, x, y0), Sy, 0.0);
        for (Index x = x0; x < x0 + Sx; ++x)
          for (Index y = std::max(y0, t - 2); y < std::min(y0 + Sy, t); ++y) *at(t, x, y) = 0;
      }
      const Index first = std::max(y0, t), length = std::min(y0 + Sy, t + n) - first;
      for (Index x = std::max(x0, t); x < std::min(x0 + Sx, t + n); ++x) {
        double* __restrict q = at(t, x, first);
        const double* __restrict p = at(t - 1, x - 1, first - 1);
#pragma omp simd
        for (Index y = 0; y < length; ++y) q[y] = 0.2 * (p[y] + p[y - 1] + p[y + 1] + p[y - pitch] + p[y + pitch]);
      }
    }
    release(from_x), release(from_y);
    if (b == B - 1) release(mine->x);
    if (c == C - 1) release(mine->y);
    if (t1 < steps) {
      mine->t = from_t ? from_t : acquire<double>(Sx * Sy);
      for (Index x = 0; x < Sx; ++x) std::copy_n(at(t1, x0 + x, y0), Sy, mine->t + x * Sy);
      return;
    }
    release(from_t);
    const Index first = std::max(y0, steps), length = std::min(y0 + Sy, steps + n) - first;
    for (Index x = std::max(x0, steps); length > 0 && x < std::min(x0 + Sx, steps + n); ++x)
      std::copy_n(at(steps, x, first), length, &out[(x - steps) * n + first - steps]);
  };
  const double seconds = seconds_of([&] { wavefront(A, B, C, tile); });
  return {seconds, out};
}

// A tile is swept by anti-diagonals, stored contiguously and folded to three.
Outcome edit(Sizes sizes) {
  const Index n = sizes.n;
  constexpr Index S = 2048;
  const Index tiles = (n + S - 1) / S;
  const auto a = noise<std::uint8_t>(n, 4, 1), b = noise<std::uint8_t>(n, 4, 2);
  std::vector<int> row(n + 1), column(n + 1), corner((tiles + 1) * (tiles + 1));
  for (Index i = 0; i <= n; ++i) row[i] = column[i] = i;
  for (Index i = 0; i <= tiles; ++i) corner[i] = corner[i * (tiles + 1)] = std::min(i * S, n);

  const auto tile = [&](Index, Index x, Index y) {
    const Index height = std::min(S, n - x * S), width = std::min(S, n - y * S);
    alignas(64) int diagonals[3][S + 16], down[S + 1], reversed[S];
    for (Index i = 1; i <= height; ++i) down[i] = a[x * S + i - 1];
    for (Index j = 1; j <= width; ++j) reversed[width - j] = b[y * S + j - 1];
    int *top = &row[y * S], *side = &column[x * S], *older = diagonals[0], *old = diagonals[1], *now = diagonals[2];
    older[0] = corner[x * (tiles + 1) + y], old[0] = top[1], old[1] = side[1];
    for (Index d = 2; d <= height + width; ++d) {
      const Index last = std::min(height, d - 1);
#pragma omp simd
      for (Index i = std::max<Index>(1, d - width); i <= last; ++i) {
        const int up = old[i - 1] + 1, left = old[i] + 1, paired = older[i - 1] + (down[i] != reversed[width - d + i]);
        now[i] = std::min(std::min(up, left), paired);
      }
      if (d <= width) now[0] = top[d];
      if (d <= height) now[d] = side[d];
      if (d > height) top[d - height] = now[height];
      if (d > width) side[d - width] = now[d - width];
      std::swap(older, old), std::swap(old, now);
    }
    corner[(x + 1) * (tiles + 1) + y + 1] = top[width];
  };
  const double seconds = seconds_of([&] { wavefront(1, tiles, tiles, tile); });
  return {seconds, {static_cast<double>(row[n])}};
}

// Cells with equal w = 2i + j are independent, so each such wave is stored as one row.
// Bands of sweeps follow each other four waves apart; the two threads take bands in turn.
Outcome seidel2d(Sizes sizes) {
  const Index n = sizes.n, steps = sizes.steps;
  constexpr Index band = 10;
  const Index waves = 3 * n - 2, pitch = n + 10, bands = (steps + band - 1) / band;
  const auto in = noise<double>(n * n, 1);
  std::vector<double> out(n * n), u((waves + 6) * pitch);
  std::vector<std::atomic<Index>> finished(bands);
  const auto at = [&](Index w, Index i) { return &u[(w + 3) * pitch + i + 1]; };

  const auto sweep = [&](Index thread) {
    for (Index b = thread; b < bands; b += 2) {
      const Index depth = std::min(band, steps - b * band);
      for (Index front = 0; front < waves + 4 * depth; ++front) {
        while (b > 0 && finished[b - 1] < std::min(front + 8, waves)) std::this_thread::yield();
        for (Index w = front; w > front - 4 * depth && w >= 0; w -= 4) {
          double* p = at(w, 0);
          const Index last = std::min(n - 1, w / 2);
#pragma omp simd
          for (Index i = std::max<Index>(0, (w - n + 2) / 2); i <= last; ++i)
            p[i] = (p[i - 1 - 3 * pitch] + p[i - 1 - 2 * pitch] + p[i - 1 - pitch] + p[i - pitch] + p[i] +
                    p[i + pitch] + p[i + 1 + pitch] + p[i + 1 + 2 * pitch] + p[i + 1 + 3 * pitch]) /
                   9.0;
        }
        finished[b] = front - 4 * (depth - 1);
      }
    }
  };
  const double seconds = seconds_of([&] {
    for (Index i = 0; i < n * n; ++i) *at(i / n * 2 + i % n, i / n) = in[i];
    std::thread second(sweep, 1);
    sweep(0);
    second.join();
    for (Index i = 0; i < n * n; ++i) out[i] = *at(i / n * 2 + i % n, i / n);
  });
  return {seconds, out};
}

}  // namespace

int main(int count, char** words) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);
  return run_rival({words, words + count}, {{"heat2d", heat2d}, {"edit", edit}, {"seidel2d", seidel2d}});
}
