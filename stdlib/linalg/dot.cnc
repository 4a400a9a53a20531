// The dot product of x and y.
param N;
[double x : i];
[double y : i];
[double product] reduce +;

env -> [x : 0..<N], [y : 0..<N];
env <- [product] else 0;

(multiply : i) where 0 <= i < N
  <- [x : i], [y : i] -> [term @ product]
  { term = x * y; }
