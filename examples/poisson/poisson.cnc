// Some sweeps towards a solution of Poisson's equation, and how far from one they end. main.cpp calls it.
param N, SWEEPS;
param double omega;
[double source : i, j];
[double before : i, j];
[double after : i, j];
[double residual] reduce max;

env -> [source : 0..<N, 0..<N], [before : 0..<N, 0..<N];
env <- [after : 0..<N, 0..<N], [residual] else 0;

use relax = "stencil/gauss_seidel.cnc"
  (T = SWEEPS, omega = omega, source = [source : 0..<N, 0..<N],
   initial = [before : 0..<N, 0..<N], result = [after : 0..<N, 0..<N]);

(measure : i, j) where 0 <= i < N, 0 <= j < N
  <- [source : i, j], [u @ after : i-1..i+1, j-1..j+1] else 0 -> [residual]
  { residual = std::abs(source + u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) - 4 * u(i, j)); }
