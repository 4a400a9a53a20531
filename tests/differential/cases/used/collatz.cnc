// Scrambles a row until its sum is a multiple of 5.
type Word = uint32_t;
const LEAST = 1;
param N, T = 1000000000;
param int salt = 1;
let Word offset = { salt * 11 };
cpp {
#define SCRAMBLED(x) ((x) % 2 == 0 ? (x) / 2 : 3 * (x) + 1)
}
[Word u : t, i];
[Word sum : t] reduce +;
[int clock : t];

env -> [start @ u : 0, 0..<N];
env <- [end @ u : T, 0..<N], [count @ clock : T], [movie @ u : 0..T by 2, 0..<N];

(step : t, i) where 1 <= t <= T, 0 <= i < N <- [old @ u : t-1, i] -> [u : t, i], [sum : t]
  { sum = u = SCRAMBLED(old) + offset + t; }
(tick : t) where 0 <= t <= T -> [clock : t] { clock = t; }

stop T where T >= LEAST <- [sum : T] else 0 { return sum % 5 == 0; }
