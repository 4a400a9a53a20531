// Solves A x = b by conjugate gradients, for a symmetric positive definite A. It starts from zero, and stops when the
// residual's norm is at most `tolerance` times that of b. T is only a limit.
type Real = double;
param N, T = 100000;
param Real tolerance = 1e-10;

[Real a : i, j];
[Real x : t, i];
[Real r : t, i];  // The residual.
[Real p : t, i];  // The direction of the next move.
[Real ap : t, i] reduce +;
[Real pap : t] reduce +;
[Real rr : t] reduce +;
[Real norm : t];
[Real first_norm];

env -> [A @ a : 0..<N, 0..<N], [b @ r : 0, 0..<N];
env <- [x : T, 0..<N] else 0, [residuals @ norm : 0..T];

(square : t, i) where 0 <= t <= T, 0 <= i < N <- [r : t, i] -> [rr : t] { rr = r * r; }

(root : t) where 0 <= t <= T <- [rr : t] else 0 -> [norm : t], [first_norm] if t == 0
  { norm = first_norm = std::sqrt(rr); }

(aim : t, i) where 0 <= t < T, 0 <= i < N
  <- [r : t, i], [rr : t], [old_rr @ rr : t-1] else 1, [old @ p : t-1, i] else 0 -> [p : t, i]
  { p = r + rr / old_rr * old; }

(multiply : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N
  <- [a : i, j], [p : t, j] -> [ap : t, i]
  { ap = a * p; }

(project : t, i) where 0 <= t < T, 0 <= i < N <- [p : t, i], [ap : t, i] -> [pap : t] { pap = p * ap; }

(move : t, i) where 0 <= t < T, 0 <= i < N
  <- [rr : t], [pap : t], [p : t, i], [ap : t, i], [old_x @ x : t, i] else 0, [old_r @ r : t, i]
  -> [x : t+1, i], [r : t+1, i]
  {
    if (!(pap > 0)) throw std::domain_error("the matrix is not positive definite");
    x = old_x + rr / pap * p;
    r = old_r - rr / pap * ap;
  }

stop T <- [norm : T], [first_norm]
  {
    if (!std::isfinite(norm)) throw std::domain_error("the residual is not finite");
    return norm <= tolerance * first_norm;
  }
