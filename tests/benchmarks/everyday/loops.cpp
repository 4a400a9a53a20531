// The loops a user would write for each graph here: OpenMP on a plainly parallel loop, and no tiling.
#include "loops.hpp"

extern "C" {

void redblack(Index n, Index steps, const double* initial, double* result) {
  Grid<double> u(n, n, 1, initial);
  std::fill_n(u[-1], n, 1.0);
  for (Index half = 0; half < 2 * steps; ++half)
#pragma omp parallel for
    for (Index i = 0; i < n; ++i) {
      double *north = u[i - 1], *row = u[i], *south = u[i + 1];
      for (Index j = (i + half) % 2; j < n; j += 2) row[j] = 0.25 * (north[j] + south[j] + row[j - 1] + row[j + 1]);
    }
  u.save(result);
}

void life(Index h, Index w, Index steps, const Byte* start, Byte* end) {
  Grid<Byte> old(h, w, 1, start), next(h, w);
  for (Index t = 0; t < steps; ++t, std::swap(old, next))
#pragma omp parallel for
    for (Index y = 0; y < h; ++y) {
      Byte *a = old[y - 1], *b = old[y], *c = old[y + 1], *out = next[y];
#pragma omp simd
      for (Index x = 0; x < w; ++x) {
        const Byte count = a[x - 1] + a[x] + a[x + 1] + b[x - 1] + b[x] + b[x + 1] + c[x - 1] + c[x] + c[x + 1];
        out[x] = (count == 3) | ((count == 4) & b[x]);
      }
    }
  old.save(end);
}

void cg(Index n, Index steps, const double* b, double* x) {
  Grid<double> p(n, n);
  std::vector<double> r(b, b + n * n), q(n * n);
  std::fill_n(x, n * n, 0.0);
  double now = 0, before = 1;
  for (double value : r) now += value * value;
  for (Index t = 0; t < steps; ++t) {
#pragma omp parallel for
    for (Index i = 0; i < n; ++i) {
      double *row = p[i], beta = now / before;
#pragma omp simd
      for (Index j = 0; j < n; ++j) row[j] = r[i * n + j] + beta * row[j];
    }
    double pq = 0;
#pragma omp parallel for reduction(+ : pq)
    for (Index i = 0; i < n; ++i) {
      double *north = p[i - 1], *row = p[i], *south = p[i + 1], *out = &q[i * n];
#pragma omp simd reduction(+ : pq)
      for (Index j = 0; j < n; ++j)
        pq += row[j] * (out[j] = 4 * row[j] - row[j - 1] - row[j + 1] - north[j] - south[j]);
    }
    const double alpha = now / pq;
    before = std::exchange(now, 0);
#pragma omp parallel for reduction(+ : now)
    for (Index i = 0; i < n; ++i) {
      double *row = p[i], *rest = &r[i * n], *image = &q[i * n];
#pragma omp simd reduction(+ : now)
      for (Index j = 0; j < n; ++j) {
        x[i * n + j] += alpha * row[j];
        rest[j] -= alpha * image[j];
        now += rest[j] * rest[j];
      }
    }
  }
}

void watched(Index n, Index steps, const double* initial, double* result, double* change) {
  Grid<double> old(n, n, 1, initial), next(n, n);
  for (Index t = 0; t < steps; ++t, std::swap(old, next)) {
    double most = 0;
#pragma omp parallel for reduction(max : most)
    for (Index i = 0; i < n; ++i) {
      double *north = old[i - 1], *row = old[i], *south = old[i + 1], *out = next[i];
#pragma omp simd reduction(max : most)
      for (Index j = 0; j < n; ++j) {
        out[j] = 0.25 * (row[j - 1] + row[j + 1] + north[j] + south[j]);
        const double step = std::abs(out[j] - row[j]);
        most = most > step ? most : step;
      }
    }
    change[t] = most;
  }
  old.save(result);
}

void acoustic(Index n, Index steps, const float* start, const float* courant, float* field) {
  static constexpr float weight[] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};
  const Index w = n + 8, plane = w * w;
  const auto at = [&](Index r) { return (r / n + 4) * plane + (r % n + 4) * w + 4; };
  std::vector<float> old(plane * w), now(plane * w);
  for (Index r = 0; r < n * n; ++r) {
    std::copy_n(start + r * n, n, &old[at(r)]);
    std::copy_n(start + (n * n + r) * n, n, &now[at(r)]);
  }
  for (Index t = 0; t < steps; ++t, old.swap(now))
#pragma omp parallel for
    for (Index r = 0; r < n * n; ++r) {
      float *p = &now[at(r)], *out = &old[at(r)];
#pragma omp simd
      for (Index x = 0; x < n; ++x) {
        float curve = 3 * weight[0] * p[x];
#pragma GCC unroll 4
        for (Index k = 1; k <= 4; ++k)
          curve +=
              weight[k] * (p[x - k] + p[x + k] + p[x - k * w] + p[x + k * w] + p[x - k * plane] + p[x + k * plane]);
        out[x] = 2 * p[x] - out[x] + courant[r * n + x] * curve;
      }
    }
  for (Index r = 0; r < n * n; ++r) std::copy_n(&now[at(r)], n, field + r * n);
}

void conv(Index filters, Index channels, Index h, Index w, const float* image, const float* filter, float* active) {
#pragma omp parallel for
  for (Index r = 0; r < filters * (h - 2); ++r) {
    const Index k = r / (h - 2), y = r % (h - 2);
    float* sum = active + r * (w - 2);
    std::fill_n(sum, w - 2, 0.0f);
    for (Index c = 0; c < channels; ++c)
      for (Index a = 0; a < 3; ++a) {
        const float *in = image + (c * h + y + a) * w, *f = filter + ((k * channels + c) * 3 + a) * 3;
#pragma omp simd
        for (Index x = 0; x < w - 2; ++x) sum[x] += in[x] * f[0] + in[x + 1] * f[1] + in[x + 2] * f[2];
      }
    for (Index x = 0; x < w - 2; ++x) sum[x] = std::max(sum[x], 0.0f);
  }
}

void nbody(Index n, const double (*body)[4], double (*pull)[3]) {
#pragma omp parallel for
  for (Index i = 0; i < n; ++i) {
    double x = 0, y = 0, z = 0;
#pragma omp simd reduction(+ : x, y, z)
    for (Index j = 0; j < n; ++j) {
      const double dx = body[j][0] - body[i][0], dy = body[j][1] - body[i][1], dz = body[j][2] - body[i][2];
      const double square = dx * dx + dy * dy + dz * dz + 1e-4, scale = body[j][3] / (square * std::sqrt(square));
      x += dx * scale, y += dy * scale, z += dz * scale;
    }
    pull[i][0] = x, pull[i][1] = y, pull[i][2] = z;
  }
}

void histogram(Index n, const Byte* text, Index* count) {
  std::fill_n(count, 256, 0);
#pragma omp parallel for reduction(+ : count[ : 256])
  for (Index i = 0; i < n; ++i) ++count[text[i]];
}

void knapsack(Index n, Index capacity, const int* weight, const int* value, int* best) {
  std::vector<int> old(capacity + 1), next(capacity + 1);
  for (Index i = 0; i < n; ++i, old.swap(next)) {
    const int *before = old.data(), cost = weight[i], gain = value[i];
    int* out = next.data();
    std::copy_n(before, std::min<Index>(cost, capacity + 1), out);
#pragma omp parallel for simd
    for (Index c = cost; c <= capacity; ++c) out[c] = std::max(+before[c], before[c - cost] + gain);
  }
  std::copy(old.begin(), old.end(), best);
}

void pivot(Index n, const double* input, double* a, Index* pivots) {
  std::copy_n(input, n * n, a);
  for (Index k = 0; k < n; ++k) {
    Index& best = pivots[k] = k;
    for (Index i = k; i < n; ++i)
      if (std::abs(a[i * n + k]) > std::abs(a[best * n + k])) best = i;
    std::swap_ranges(a + k * n, a + (k + 1) * n, a + best * n);
#pragma omp parallel for
    for (Index i = k + 1; i < n; ++i) {
      const double factor = a[i * n + k] /= a[k * n + k];
#pragma omp simd
      for (Index j = k + 1; j < n; ++j) a[i * n + j] -= factor * a[k * n + j];
    }
  }
}

void seismic(Index h, Index w, Index steps, Index sources, Index receivers, const float* courant, const float* wavelet,
             const Index (*source)[2], const Index (*receiver)[2], float* trace) {
  Grid<float> old(h, w), now(h, w);
  for (Index t = 0; t < steps; ++t, std::swap(old, now)) {
#pragma omp parallel for
    for (Index y = 0; y < h; ++y) {
      float *north = now[y - 1], *row = now[y], *south = now[y + 1], *out = old[y];
#pragma omp simd
      for (Index x = 0; x < w; ++x)
        out[x] =
            2 * row[x] - out[x] + courant[y * w + x] * (north[x] + south[x] + row[x - 1] + row[x + 1] - 4 * row[x]);
    }
    for (Index s = 0; s < sources; ++s) old[source[s][0]][source[s][1]] += wavelet[s * steps + t];
    for (Index r = 0; r < receivers; ++r) trace[r * steps + t] = old[receiver[r][0]][receiver[r][1]];
  }
}

using Complex = std::complex<double>;
void fft(Index half, Index rounds, const Complex* signal, const Complex* root, Complex* spectrum) {
  std::vector<Complex> old(signal, signal + 2 * half), next(2 * half);
  for (Index s = 0; s < rounds; ++s, old.swap(next))
#pragma omp parallel for
    for (Index k = 0; k < half; ++k) {
      const Complex a = old[k], b = old[k + half];
      next[2 * k] = a + b;
      next[2 * k + 1] = (a - b) * root[k >> s << s];
    }
  std::copy(old.begin(), old.end(), spectrum);
}

void lbm(Index h, Index w, Index steps, const double* start, double* end) {
  std::vector<double> old(start, start + h * w * 9), next(h * w * 9);
  for (Index t = 0; t < steps; ++t, old.swap(next))
#pragma omp parallel for
    for (Index y = 0; y < h; ++y)
      for (Index x = 0; x < w; ++x) {
        const Index ys[] = {y ? y - 1 : h - 1, y, y + 1 < h ? y + 1 : 0},
                    xs[] = {x ? x - 1 : w - 1, x, x + 1 < w ? x + 1 : 0};
        const double* f = &old[(y * w + x) * 9];
        double mass = 0, east = 0, south = 0;
#pragma GCC unroll 9
        for (int k = 0; k < 9; ++k) mass += f[k], east += (k % 3 - 1) * f[k], south += (k / 3 - 1) * f[k];
        east /= mass, south /= mass;
#pragma GCC unroll 9
        for (int k = 0; k < 9; ++k) {
          const int v = k / 3 - 1, u = k % 3 - 1;
          const double c = 3 * (u * east + v * south), weight = (v ? 1 : 4) * (u ? 1 : 4) / 36.0;
          next[(ys[v + 1] * w + xs[u + 1]) * 9 + k] =
              0.5 * f[k] + 0.5 * weight * mass * (1 + c + 0.5 * c * c - 1.5 * (east * east + south * south));
        }
      }
  std::copy(old.begin(), old.end(), end);
}

void atax(Index m, Index n, const double* a, const double* x, double* y) {
  std::fill_n(y, n, 0.0);
#pragma omp parallel for reduction(+ : y[ : n])
  for (Index i = 0; i < m; ++i) {
    double ax = 0;
#pragma omp simd reduction(+ : ax)
    for (Index j = 0; j < n; ++j) ax += a[i * n + j] * x[j];
#pragma omp simd
    for (Index j = 0; j < n; ++j) y[j] += a[i * n + j] * ax;
  }
}

void power(Index n, Index steps, const double* a, double* x, double* estimates) {
  std::vector<double> y(n);
  std::fill_n(x, n, 1.0);
  for (Index t = 0; t < steps; ++t) {
#pragma omp parallel for
    for (Index i = 0; i < n; ++i) {
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index j = 0; j < n; ++j) sum += a[i * n + j] * x[j];
      y[i] = sum;
    }
    estimates[t] = 0;
    for (double value : y) estimates[t] = std::max(estimates[t], std::abs(value));
    for (Index i = 0; i < n; ++i) x[i] = y[i] / estimates[t];
  }
}

void pagerank(Index n, Index, Index steps, const int* first, const int* from, const double* share, double* rank) {
  std::vector<double> old(n, 1.0 / n), next(n);
  for (Index t = 0; t < steps; ++t, old.swap(next))
#pragma omp parallel for
    for (Index i = 0; i < n; ++i) {
      double sum = 0;
      for (int e = first[i]; e < first[i + 1]; ++e) sum += share[e] * old[from[e]];
      next[i] = 0.15 / n + 0.85 * sum;
    }
  std::copy(old.begin(), old.end(), rank);
}

void nussinov(Index n, const Byte* base, int* table) {
  Grid<int> best(n, n);
  for (Index span = 1; span < n; ++span)
#pragma omp parallel for
    for (Index i = 0; i < n - span; ++i) {
      const Index j = i + span;
      int score = best[i + 1][j - 1] + (base[i] + base[j] == 3 && span > 1);
      for (Index k = i; k < j; ++k) score = std::max(score, best[i][k] + best[k + 1][j]);
      best[i][j] = score;
    }
  best.save(table);
}

void sweeps(Index n, Index steps, const double* initial, double* result) {
  Grid<double> u(n, n, 1, initial);
  for (Index t = 0; t < steps; ++t) {
#pragma omp parallel for
    for (Index i = 0; i < n; ++i) {
      double* row = u[i];
      for (Index j = 0; j < n; ++j) row[j] = 0.75 * row[j] + 0.25 * row[j - 1];
      for (Index j = n - 1; j >= 0; --j) row[j] = 0.75 * row[j] + 0.25 * row[j + 1];
    }
    for (Index pass = 0; pass < 2 * n; ++pass) {
      const Index i = pass < n ? pass : 2 * n - 1 - pass;
      double *row = u[i], *last = u[pass < n ? i - 1 : i + 1];
#pragma omp simd
      for (Index j = 0; j < n; ++j) row[j] = 0.75 * row[j] + 0.25 * last[j];
    }
  }
  u.save(result);
}

void fdtd2d(Index h, Index w, Index steps, const float* initial, float* result) {
  Grid<float> ex(h, w), ey(h, w), hz(h, w, 1, initial);
  for (Index t = 0; t < steps; ++t) {
#pragma omp parallel for
    for (Index i = 0; i < h; ++i) {
      float *x = ex[i], *y = ey[i], *z = hz[i], *above = hz[i - 1];
#pragma omp simd
      for (Index j = 1; j < w; ++j) x[j] -= 0.5f * (z[j] - z[j - 1]);
      if (i > 0)
#pragma omp simd
        for (Index j = 0; j < w; ++j) y[j] -= 0.5f * (z[j] - above[j]);
    }
#pragma omp parallel for
    for (Index i = 0; i < h; ++i) {
      float *x = ex[i], *y = ey[i], *below = ey[i + 1], *z = hz[i];
#pragma omp simd
      for (Index j = 0; j < w; ++j) z[j] -= 0.7f * (x[j + 1] - x[j] + below[j] - y[j]);
    }
  }
  hz.save(result);
}

void heat2d(Index n, Index steps, const double* initial, double* result) {
  Grid<double> old(n, n, 1, initial), next(n, n);
  for (Index t = 0; t < steps; ++t, std::swap(old, next))
#pragma omp parallel for
    for (Index i = 0; i < n; ++i) {
      double *north = old[i - 1], *row = old[i], *south = old[i + 1], *out = next[i];
#pragma omp simd
      for (Index j = 0; j < n; ++j) out[j] = 0.2 * (row[j] + row[j - 1] + row[j + 1] + north[j] + south[j]);
    }
  old.save(result);
}

void align(Index n, Index m, const Byte* a, const Byte* b, int* score) {
  std::vector<int> best(m), gap_b(m);
  int top = 0;
  for (Index i = 0; i < n; ++i)
    for (int j = 0, left = 0, gap_a = 0, diagonal = 0; j < m; ++j) {
      gap_a = std::max(left - 5, gap_a - 2);
      gap_b[j] = std::max(best[j] - 5, gap_b[j] - 2);
      left = std::max(std::max(0, diagonal + (a[i] == b[j] ? 2 : -3)), std::max(gap_a, gap_b[j]));
      diagonal = std::exchange(best[j], left);
      top = std::max(top, left);
    }
  *score = top;
}
}
