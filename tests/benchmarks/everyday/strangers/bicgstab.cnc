// T rounds of BiCGStab for convection and diffusion in a cube. Its scalars have steps of their own.
param N, T;
require N >= 1;

cpp {
template <class View>
double apply(const View& u, int64_t i, int64_t j, int64_t k) {
  return 7 * u(i, j, k) - 1.25 * u(i, j, k-1) - 0.75 * u(i, j, k+1)
         - u(i, j-1, k) - u(i, j+1, k) - u(i-1, j, k) - u(i+1, j, k);
}
}

[double x : n, i, j, k];
[double r : n, i, j, k];
[double p : n, i, j, k];
[double v : n, i, j, k];
[double s : n, i, j, k];
[double t : n, i, j, k];
[double rho : n] reduce +;
[double bv : n] reduce +;
[double ts : n] reduce +;
[double tt : n] reduce +;
[double alpha : n];
[double beta : n];
[double omega : n];

env -> [b @ r : 0, 0..<N, 0..<N, 0..<N];
env <- [x : T, 0..<N, 0..<N, 0..<N] else 0;

<round : n> where 1 <= n <= T;
<round> :: (find_beta), (find_alpha), (find_omega);
<cell : n, i, j, k> where 1 <= n <= T, 0 <= i < N, 0 <= j < N, 0 <= k < N;
<cell> :: (project), (direction), (first_product), (half_step), (second_product), (update);

(project : n, i, j, k) <- [b @ r : 0, i, j, k], [r : n-1, i, j, k] -> [rho : n] { rho = b * r; }

(find_beta : n) <- [rho : n], [before @ rho : n-1] else 1, [alpha : n-1] else 1, [omega : n-1] else 1 -> [beta : n]
  { beta = rho / before * (alpha / omega); }

(direction : n, i, j, k)
  <- [r : n-1, i, j, k], [old @ p : n-1, i, j, k] else 0, [v : n-1, i, j, k] else 0, [beta : n], [omega : n-1] else 1
  -> [p : n, i, j, k]
  { p = r + beta * (old - omega * v); }

(first_product : n, i, j, k)
  <- [p : n, i-1..i+1, j-1..j+1, k-1..k+1] else 0, [b @ r : 0, i, j, k] -> [v : n, i, j, k], [bv : n]
  { v = apply(p, i, j, k); bv = b * v; }

(find_alpha : n) <- [rho : n], [bv : n] -> [alpha : n] { alpha = rho / bv; }

(half_step : n, i, j, k) <- [r : n-1, i, j, k], [v : n, i, j, k], [alpha : n] -> [s : n, i, j, k] { s = r - alpha * v; }

(second_product : n, i, j, k)
  <- [s : n, i-1..i+1, j-1..j+1, k-1..k+1] else 0 -> [t : n, i, j, k], [ts : n], [tt : n]
  { t = apply(s, i, j, k); ts = t * s(i, j, k); tt = t * t; }

(find_omega : n) <- [ts : n], [tt : n] -> [omega : n] { omega = ts / tt; }

(update : n, i, j, k)
  <- [old @ x : n-1, i, j, k] else 0, [p : n, i, j, k], [s : n, i, j, k], [t : n, i, j, k], [alpha : n], [omega : n]
  -> [x : n, i, j, k], [r : n, i, j, k]
  { x = old + alpha * p + omega * s; r = s - omega * t; }
