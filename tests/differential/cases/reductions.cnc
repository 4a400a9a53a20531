// Reductions with an input among their writers, with NaN and with signed zeros.
// verify: N=45 --in start=random --in x=random
// verify: N=45 --in start=random --in x=random --tile 4 --ranks 3
// verify: N=0 --in start=random --in x=random
param N;
[double x : i];
[double sum] reduce +;
[double least : k] reduce min;
[uint32_t product] reduce *;
env -> [x : 0..<N], [start @ sum];
env <- [sum], [least : 0..2] else 7, [product] else 1;
(add : i) where 0 <= i < N <- [x : i] -> [sum], [least : 0..1], [product] if i % 3 == 0
  {
    sum = x;
    least(0) = i == 20 ? NAN : x;
    least(1) = i == 31 ? -0.0 : 0.0;
    product = 2 * i + 1;
  }
