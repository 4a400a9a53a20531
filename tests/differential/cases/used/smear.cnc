type Word = uint32_t;
const REACH = 1;
param N;
let HALF = { N / 2 };
require N >= 2;
require { HALF > 0 } "the row is too short";
[Word x : i];
[Word y : i];

env -> [x : 0..<N];
env <- [y : 0..<N];

(smear : i) where 0 <= i < N <- [x : i-REACH..i+REACH] else 6 -> [y : i] { y = x(i-REACH) + 3 * x(i+REACH) + HALF; }
