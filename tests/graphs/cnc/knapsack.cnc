// The 0-1 knapsack. How far back a step reads depends on an item's weight, which is at most HEAVIEST.
param N, CAPACITY, HEAVIEST;
[int weight : i];
[int value : i];
[int best : i, c];

env -> [weight : 0..<N], [value : 0..<N];
env <- [best : N-1, 0..CAPACITY] else 0;

(choose : i, c) where 0 <= i < N, 0 <= c <= CAPACITY
  <- [weight : i], [value : i], [before @ best : i-1, max(c-HEAVIEST, 0)..c] else 0
  -> [best : i, c]
  { best = weight <= c ? std::max(before(c), before(c - weight) + value) : before(c); }
