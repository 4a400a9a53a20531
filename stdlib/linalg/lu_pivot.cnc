// LU with partial pivoting: row i of L U is row order[i] of A. Both factors are packed into one matrix, as LAPACK packs
// them. Each round takes a panel of B columns, so that the rest of the matrix passes through memory once for all of them.
type Real = double;
param N;
const B = 16;
let ROUNDS = (N + B - 1) / B;

cpp {
#include <vector>
}

[Real a : b, i, j];       // What is left after b rounds.
[Real panel : b, i, c];   // Its first B columns, factorised.
[int64_t from : b, i];    // The row of `a` that the panel's exchanges bring to i.
[Real u : b, r, j];       // The B rows of U beside the panel.
[int64_t place : b, i];   // Where the row that ends at i lies before round b.
[Real f : i, j];

env -> [A @ a : 0, 0..<N, 0..<N];
env <- [LU @ f : 0..<N, 0..<N], [order @ place : 0, 0..<N];

(factorise : b) where 0 <= b < ROUNDS
  <- [a : b, B*b..<N, B*b..<B*b+B] else 0 -> [panel : b, B*b..<N, 0..<B], [from : b, B*b..<N]
  {
    const auto top = B * b, height = N - top;
    std::vector<std::array<Real, B>> rows(height);
    for (std::int64_t i = 0; i < height; ++i) from(top + i) = top + i;
    for (std::int64_t n = 0; n < height * B; ++n) rows[n / B][n % B] = a(top + n / B, top + n % B);
    for (std::int64_t k = 0; k < std::min(B, height); ++k) {
      const auto smaller = [&](const auto& x, const auto& y) { return std::abs(x[k]) < std::abs(y[k]); };
      const auto best = std::max_element(rows.begin() + k, rows.end(), smaller) - rows.begin();
      if (rows[best][k] == 0) throw std::domain_error("the matrix is singular");
      std::swap(from(top + k), from(top + best));
      std::swap(rows[k], rows[best]);
      const auto pivot_row = rows[k];
      for (auto i = k + 1; i < height; ++i) {
        const Real factor = rows[i][k] /= pivot_row[k];
        for (auto c = k + 1; c < B; ++c) rows[i][c] -= factor * pivot_row[c];
      }
    }
    for (std::int64_t n = 0; n < height * B; ++n) panel(top + n / B, n % B) = rows[n / B][n % B];
  }

(solve : b, j) where 0 <= b, B*b + B <= j < N
  <- [a : b, B*b..<N, j], [from : b, B*b..<B*b+B], [l @ panel : b, B*b..<B*b+B, 0..<B] -> [u : b, 0..<B, j]
  {
#pragma GCC unroll 1
    for (int r = 0; r < B; ++r) {
      u(r) = a(from(B * b + r));
      for (int c = 0; c < r; ++c) u(r) -= l(B * b + r, c) * u(c);
    }
  }

(update : b, i, j) where 0 <= b, B*b + B <= i < N, B*b + B <= j < N
  <- [old @ a : b, 0..<N, j] else 0, [from : b, i], [l @ panel : b, i, 0..<B], [u : b, 0..<B, j] -> [a : b+1, i, j]
  {
    a = old(from);
    for (int c = 0; c < B; ++c) a = std::fma(-l(c), u(c), a);
  }

(trace : b, i) where 0 <= b < ROUNDS, 0 <= i < N
  <- [later @ place : b+1, i] else { i }, [from : b, B*b..<N] -> [place : b, i]
  { place = later < B * b ? later : from(later); }

(lower : b, i, c) where 0 <= b, B*b <= i < N, 0 <= c < B, B*b + c < N
  <- [later @ place : b+1, i] else { i }, [panel : b, B*b..<N, c] -> [f : i, B*b + c]
  { f = panel(later); }

(upper : b, r, j) where 0 <= b, 0 <= r < B, B*b + B <= j < N <- [u : b, r, j] -> [f : B*b + r, j] { f = u; }
