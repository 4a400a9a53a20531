// Each value of `fault` puts a NaN or an infinity into another kind of write.
param N = 40, fault = 0;
param double edge = 0;

cpp {
struct Body { int id; float mass; std::complex<double> phase; double at[2]; };
struct Hit { double cost; long where; };
inline Hit better(Hit a, Hit b) { return a.cost < b.cost || (a.cost == b.cost && a.where < b.where) ? a : b; }
constexpr double inf = std::numeric_limits<double>::infinity();
}

[double x : i];
[float narrow : i];
[std::complex<float> wave : i];
[std::array<double, 20> row : i];
[Body body : i];
[long double wide : i];
[double pair : i];
[double dot : i];
[double bin : b] reduce +;
[double total] reduce +;
[double least] reduce min;
[Hit best] reduce better from { Hit{inf, -1} };
[double scaled];
[int count : i];

env -> [start @ x : 0..<N];
env <- [wave : 0..<N], [row : 0..<N], [body : 0..<N], [wide : 0..<N], [pair : 0..<2*N-2], [bin : 0..<N] else 0,
       [total] else 0, [best] else {}, [scaled], [count : 0..<N];

(shrink : i) where 0 <= i < N <- [x : i], [left @ x : i-1] else { edge } -> [narrow : i]
  { narrow = fault == 1 && i >= 7 ? 1e300 : x + left; }

(spread : i) where 0 <= i < N <- [narrow : i] -> [wave : i], [row : i], [body : i], [wide : i] {
  wave = {1, fault == 2 && i == 3 ? NAN : 0};
  row[11] = fault == 3 && i == 3 ? -inf : 0;
  body = {7, 1, {2, 3}, {4, fault == 4 && i == 3 ? inf : narrow}};
  wide = fault == 5 && i == 3 ? inf : 1e1000L;
}

(double_up : i) where 0 <= i < N <- [near @ narrow : i-1..i+1] else 0 -> [pair : 2*i..2*i+1] if i < N - 1
  { pair(2 * i + 1) = i == N - 1 || (fault == 6 && i == 5) ? inf : near(i - 1) + near(i) + near(i + 1);
    if (i == 5) pair(2 * i) = near(i + 1) - near(i); }

(gather : i) where 0 <= i < N <- [all @ narrow : 0..<N] -> [dot : i] {
  for (int k = 0; k < N; ++k) dot += all(k);
  if (fault == 7 && i == 9) dot /= 0.0;
  if (fault == 11) dot = 1 / (all(i + N) - 1);
}

(scatter : i) where 0 <= i < N <- [dot : i] -> [bin : 0..<N], [total], [least], [best] {
  bin(i / 2) = fault == 8 && i == 9 ? NAN : dot;
  total = fault == 9 ? 1e308 : 1;
  if (i % 2 == 1 && fault != 10) least = dot;
  if (i % 2 == 1) best = {dot, i};
}

(scale) <- [least] else 0 -> [scaled] { scaled = 2 * least; }

// This would never end for a NaN.
(halve : i) where 0 <= i < N <- [dot : i] -> [count : i] { for (double rest = dot; !(rest < 1); rest /= 2) ++count; }
