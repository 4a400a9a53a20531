type Real = double;
const K = 1;
param N;
let HALF = { N / 2 };
[Real x : i];
env -> [x : 0..<N];
env <- [y @ x : 0..<N];
use again = "generic.cnc" (x = [x : 0..<N], K = 2) where K == 2;
