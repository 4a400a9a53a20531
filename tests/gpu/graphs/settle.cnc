// Relaxes along links until little changes. Any round after that throws, so a segment that runs ahead fails.
param N, T = 500;
param double tolerance = 1e-9;
require N >= 1;
[double link : i];
[double x : t, i];
[double change : t] reduce +;

env -> [link : 0..<N];
env <- [result @ x : T, 0..<N] else 0, [change : 1..T];

(relax : t, i) where 1 <= t <= T, 0 <= i < N
  <- [old @ x : t-1, 0..<N] else 0, [link : i], [before @ change : t-1] else 1 -> [x : t, i], [change : t]
  {
    if (before < tolerance) throw std::logic_error("the values " "have settled");
    x = link + old(static_cast<int>(link * N) % N) / 2;
    change = std::abs(x - old(i));
  }

stop T <- [change : T] else 1 { return change < tolerance; }
