// The dot product of x and y.
type Real = double;
param N;
[Real x : i];
[Real y : i];
[Real product] reduce +;

env -> [x : 0..<N], [y : 0..<N];
env <- [product] else 0;

(multiply : i) where 0 <= i < N
  <- [x : i], [y : i] -> [term @ product]
  { term = x * y; }
