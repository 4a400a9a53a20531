// The loops a newcomer would write for each graph here: OpenMP on a plainly parallel loop, and no tiling.
#include "../loops.hpp"

#include <limits>
#include <numeric>

namespace {

// A box with a rim of zeros. row(z, y)[x] takes indices from -1.
template <class T>
struct Box {
  Index depth, height, width;
  std::vector<T> cells;

  Box(Index depth, Index height, Index width, const T* values = nullptr)
      : depth(depth), height(height), width(width), cells((depth + 2) * (height + 2) * (width + 2)) {
    for (Index r = 0; values && r < depth * height; ++r)
      std::copy_n(values + r * width, width, row(r / height, r % height));
  }
  T* row(Index z, Index y) { return &cells[((z + 1) * (height + 2) + y + 1) * (width + 2) + 1]; }
  void save(T* values) {
    for (Index r = 0; r < depth * height; ++r) std::copy_n(row(r / height, r % height), width, values + r * width);
  }
};

// One row of the operator of bicgstab.cnc.
void apply(Box<double>& u, Index i, Index j, double* out) {
  const double *row = u.row(i, j), *front = u.row(i, j - 1), *back = u.row(i, j + 1);
  const double *below = u.row(i - 1, j), *above = u.row(i + 1, j);
#pragma omp simd
  for (Index k = 0; k < u.width; ++k)
    out[k] = 7 * row[k] - 1.25 * row[k - 1] - 0.75 * row[k + 1] - front[k] - back[k] - below[k] - above[k];
}

double dot(const double* a, const double* b, Index count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace

extern "C" {

void sor3d(Index d, Index h, Index w, Index steps, const float* guess, const float* rho, float* result) {
  Box<float> phi(d, h, w, guess);
  for (Index half = 0; half < 2 * steps; ++half)
#pragma omp parallel for
    for (Index z = 0; z < d; ++z)
      for (Index y = 0; y < h; ++y) {
        float* row = phi.row(z, y);
        const float *below = phi.row(z - 1, y), *above = phi.row(z + 1, y);
        const float *front = phi.row(z, y - 1), *back = phi.row(z, y + 1), *charge = rho + (z * h + y) * w;
        for (Index x = (z + y + half) % 2; x < w; x += 2)
          row[x] +=
              1.5f * ((below[x] + above[x] + front[x] + back[x] + row[x - 1] + row[x + 1] + charge[x]) / 6 - row[x]);
      }
  phi.save(result);
}

struct Mix {
  float u = 1, v = 0;  // The rim's values.
};

void grayscott(Index h, Index w, Index steps, const Mix* start, Mix* end) {
  const float feed = 0.04f, decay = 0.06f;
  Grid<Mix> old(h, w, 1, start), next(h, w);
  for (Index t = 0; t < steps; ++t, std::swap(old, next))
#pragma omp parallel for
    for (Index y = 0; y < h; ++y) {
      Mix *north = old[y - 1], *row = old[y], *south = old[y + 1], *out = next[y];
#pragma omp simd
      for (Index x = 0; x < w; ++x) {
        const float u = row[x].u, v = row[x].v;
        out[x].u =
            u + 0.16f * (north[x].u + south[x].u + row[x - 1].u + row[x + 1].u - 4 * u) - u * v * v + feed * (1 - u);
        out[x].v = v + 0.08f * (north[x].v + south[x].v + row[x - 1].v + row[x + 1].v - 4 * v) + u * v * v -
                   (feed + decay) * v;
      }
    }
  old.save(end);
}

void window(Index h, Index w, const Byte* image, const float (*weight)[7], float* filtered) {
#pragma omp parallel for
  for (Index y = 0; y < h; ++y)
    for (Index x = 0; x < w; ++x) {
      float sum = 0;
      for (int dy = -3; dy <= 3; ++dy)
        for (int dx = -3; dx <= 3; ++dx)
          sum += weight[dy + 3][dx + 3] *
                 image[std::clamp<Index>(y + dy, 0, h - 1) * w + std::clamp<Index>(x + dx, 0, w - 1)];
      filtered[y * w + x] = sum;
    }
}

// One thread: a round is too short to pay for a barrier.
void guitar(Index n, Index steps, const double* pluck, double* shape, double* sound) {
  Grid<double> before(1, n, 1, pluck), now = before;
  for (Index t = 0; t < steps; ++t, std::swap(before, now)) {
    double *y = now[0], *out = before[0];
#pragma omp simd
    for (Index i = 0; i < n; ++i) out[i] = 2 * y[i] - out[i] + 0.81 * (y[i - 1] - 2 * y[i] + y[i + 1]);
    sound[t] = out[n / 2];
  }
  now.save(shape);
}

void matmul(Index m, Index inner, Index n, const float* a, const float* b, float* c) {
#pragma omp parallel for
  for (Index i = 0; i < m; ++i) {
    std::fill_n(c + i * n, n, 0.0f);
    for (Index k = 0; k < inner; ++k) {
      const float factor = a[i * inner + k];
#pragma omp simd
      for (Index j = 0; j < n; ++j) c[i * n + j] += factor * b[k * n + j];
    }
  }
}

void softmax(Index rows, Index columns, const float* score, float* chance) {
#pragma omp parallel for
  for (Index r = 0; r < rows; ++r) {
    const float* in = score + r * columns;
    float* out = chance + r * columns;
    const float top = *std::max_element(in, in + columns);
    float total = 0;
    for (Index c = 0; c < columns; ++c) total += out[c] = std::exp(in[c] - top);
    for (Index c = 0; c < columns; ++c) out[c] /= total;
  }
}

void kmeans(Index n, Index clusters, Index steps, const double (*point)[3], const double* seeds, double* centre) {
  std::copy_n(seeds, 3 * clusters, centre);
  for (Index t = 0; t < steps; ++t) {
    std::vector<double> totals(4 * clusters);  // Three coordinates and a count for each.
    double* sum = totals.data();
#pragma omp parallel for reduction(+ : sum[ : 4 * clusters])
    for (Index i = 0; i < n; ++i) {
      double nearest = std::numeric_limits<double>::infinity();
      Index label = 0;
      for (Index k = 0; k < clusters; ++k) {
        double distance = 0;
        for (int d = 0; d < 3; ++d) distance += (point[i][d] - centre[3 * k + d]) * (point[i][d] - centre[3 * k + d]);
        if (distance < nearest) nearest = distance, label = k;
      }
      for (int d = 0; d < 3; ++d) sum[4 * label + d] += point[i][d];
      sum[4 * label + 3] += 1;
    }
    for (Index k = 0; k < clusters; ++k)
      for (int d = 0; d < 3; ++d)
        if (sum[4 * k + 3] > 0) centre[3 * k + d] = sum[4 * k + d] / sum[4 * k + 3];
  }
}

void bicgstab(Index n, Index steps, const double* b, double* x) {
  const Index cells = n * n * n;
  Box<double> p(n, n, n), s(n, n, n);
  std::vector<double> r(b, b + cells), v(cells), t(cells);
  std::fill_n(x, cells, 0.0);
  double rho = dot(b, b, cells), before = 1, alpha = 1, omega = 1;
  for (Index round = 0; round < steps; ++round) {
    const double beta = rho / before * (alpha / omega);
#pragma omp parallel for
    for (Index row = 0; row < n * n; ++row) {
      double* out = p.row(row / n, row % n);
#pragma omp simd
      for (Index k = 0; k < n; ++k) out[k] = r[row * n + k] + beta * (out[k] - omega * v[row * n + k]);
    }
    double bv = 0, ts = 0, tt = 0;
#pragma omp parallel for reduction(+ : bv)
    for (Index row = 0; row < n * n; ++row) {
      apply(p, row / n, row % n, &v[row * n]);
      bv += dot(b + row * n, &v[row * n], n);
    }
    alpha = rho / bv;
#pragma omp parallel for
    for (Index row = 0; row < n * n; ++row) {
      double* out = s.row(row / n, row % n);
#pragma omp simd
      for (Index k = 0; k < n; ++k) out[k] = r[row * n + k] - alpha * v[row * n + k];
    }
#pragma omp parallel for reduction(+ : ts, tt)
    for (Index row = 0; row < n * n; ++row) {
      apply(s, row / n, row % n, &t[row * n]);
      ts += dot(&t[row * n], s.row(row / n, row % n), n);
      tt += dot(&t[row * n], &t[row * n], n);
    }
    omega = ts / tt;
    before = std::exchange(rho, 0);
#pragma omp parallel for reduction(+ : rho)
    for (Index row = 0; row < n * n; ++row) {
      const double *direction = p.row(row / n, row % n), *half = s.row(row / n, row % n);
#pragma omp simd
      for (Index k = 0; k < n; ++k) {
        x[row * n + k] = x[row * n + k] + alpha * direction[k] + omega * half[k];
        r[row * n + k] = half[k] - omega * t[row * n + k];
      }
      rho += dot(b + row * n, &r[row * n], n);
    }
  }
}

void shallow(Index rows, Index w, Index steps, const double* start, double* h, double* u, double* v) {
  const double dt = 0.1;
  std::vector<double> hu(rows * w), hv(rows * w);
  std::copy_n(start, rows * w, h);
  std::fill_n(u, rows * w, 0.0);
  std::fill_n(v, rows * w, 0.0);
  for (Index t = 0; t < steps; ++t) {
#pragma omp parallel for
    for (Index y = 0; y < rows; ++y)
      for (Index x = 0; x < w; ++x) {
        const Index c = y * w + x;
        const double here = h[c], east = h[x + 1 < w ? c + 1 : y * w], south = h[y + 1 < rows ? c + w : x];
        u[c] -= dt * (east - here);
        v[c] -= dt * (south - here);
        hu[c] = u[c] * (here + east) / 2;
        hv[c] = v[c] * (here + south) / 2;
      }
#pragma omp parallel for
    for (Index y = 0; y < rows; ++y)
      for (Index x = 0; x < w; ++x) {
        const Index c = y * w + x;
        h[c] -= dt * (hu[c] - hu[x > 0 ? c - 1 : c + w - 1] + hv[c] - hv[y > 0 ? c - w : (rows - 1) * w + x]);
      }
  }
}

void d2q5(Index h, Index w, Index steps, const float* start, float* end) {
  const Index plane = h * w;
  std::vector<float> old(start, start + 5 * plane), next(5 * plane);
  for (Index t = 0; t < steps; ++t, old.swap(next))
#pragma omp parallel for
    for (Index y = 0; y < h; ++y)
      for (Index x = 0; x < w; ++x) {
        const float* f = &old[y * w + x];
        const float arrived[] = {f[0], x > 0 ? f[plane - 1] : f[2 * plane], x + 1 < w ? f[2 * plane + 1] : f[plane],
                                 y > 0 ? f[3 * plane - w] : f[4 * plane], y + 1 < h ? f[4 * plane + w] : f[3 * plane]};
        const float share[] = {0.3f, 0.2f, 0.15f, 0.18f, 0.17f};
        const float dye = arrived[0] + arrived[1] + arrived[2] + arrived[3] + arrived[4];
        for (int q = 0; q < 5; ++q) next[q * plane + y * w + x] = arrived[q] + 1.2f * (share[q] * dye - arrived[q]);
      }
  std::copy(old.begin(), old.end(), end);
}

void levenshtein(Index n, Index m, const Byte* a, const Byte* b, int* distances) {
  std::vector<int> above(m + 1), row(m + 1);
  std::iota(above.begin(), above.end(), 0);
  for (Index i = 1; i <= n; ++i, above.swap(row)) {
    row[0] = static_cast<int>(i);
    for (Index j = 1; j <= m; ++j)
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
  }
  std::copy(above.begin(), above.end(), distances);
}

void diagonal(Index n, Index steps, const double* a, const double* b, double* x) {
  std::vector<double> old(n), next(n);
  for (Index t = 0; t < steps; ++t, old.swap(next))
#pragma omp parallel for
    for (Index i = 0; i < n; ++i) {
      const double* row = a + i * n;
      next[i] = (b[i] - dot(row, old.data(), i) - dot(row + i + 1, old.data() + i + 1, n - i - 1)) / row[i];
    }
  std::copy(old.begin(), old.end(), x);
}
}
