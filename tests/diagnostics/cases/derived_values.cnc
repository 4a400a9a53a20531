param N;
let double half = 1;
let double a = { b + 1 };
let double b = { a + 1 };
type Pair = std::array<Pair, 2>;
type Real = double;
const TWICE = 2 * N;
[Real best : i wrap 0..Real] reduce better from { Real(N) };
env <- [best : 0..N by N];
(copy : i) where 0 <= i < N <- [x @ best : 0..i by 2] -> [best : i] { best = x(0); }
