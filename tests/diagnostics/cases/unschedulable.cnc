// The Collatz map, cut off at N: nobody knows whether it has a cycle.
param N;
[int length : i];
env <- [length : 2..N];
(follow : i) where 2 <= i <= N
  <- [rest @ length : i/2] if i % 2 == 0 and i > 2 else [length : 3*i + 1] if i % 2 == 1 and 3*i < N else 0
  -> [length : i]
  { length = rest + 1; }
//| unschedulable.cnc:5:1: error: no piecewise affine order runs (follow) [unschedulable]
//|     5 | (follow : i) where 2 <= i <= N
//|       | ^~~~~~~~~~~~
//|       = help: split the step by `where` into parts that each run in one direction
