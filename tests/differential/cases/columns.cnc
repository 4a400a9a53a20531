// A recurrence whose views of columns read a transposed copy, and sums whose rows run side by side.
// verify: N=71 --threads 2 --in weight=random
// verify: N=23 --plan plain --tile 5 --ranks 2 --in weight=random
// verify: N=1 --in weight=random
param N;
[long weight : i];
[long best : i, j];
[long across : i] reduce +;
[long down : j] reduce max;

env -> [weight : 0..<N];
env <- [best : 0..<N, 0..<N] else 0, [across : 0..<N], [down : 0..<N];

(split : i, j) where 0 <= i < j < N
  <- [weight : j], [head @ best : i, i..<j] else 1, [tail @ best : i+1..j, j] else 2 -> [best : i, j]
  { for (auto k = i; k < j; ++k) best = (best + head(k) * tail(k + 1) + weight) % 1013; }

(add : i, j) where 0 <= i < N, 0 <= j < N <- [best : i, j] else 0, [weight : j] -> [across : i] { across = best * weight; }
(top : i, j) where 0 <= i < N, 0 <= j < N <- [best : i, j] else 0, [across : i] -> [down : j] { down = best - across; }
