// One stage of each kind that a GPU runs, after one that it cannot.
param N, T = 9;
param double stray = 0;
require N >= 1;

cpp {
struct Path { int cost; std::uint8_t turns; };

inline constexpr int tolls[4] = {3, 1, 4, 2};

constexpr int toll(float height) { return tolls[static_cast<int>(height * 1000) & 3]; }

CNC_DEVICE inline Path cheaper(Path up, Path left) {
  return up.cost <= left.cost ? up : Path{left.cost, static_cast<std::uint8_t>(left.turns + 1)};
}

inline float on_host(float value) { return value / 2; }
}

[float seed : i, j];
[float bias : j];
[float e : t, i, j];
[float h : t, i, j];
[Path path : i, j];
[float picked : i];
[float row : k, i];
[float highest] reduce max;

env -> [seed : 0..<N, 0..<N], [first @ h : 0, 0..<N, 0..<N];
env <- [field @ h : T, 0..<N, 0..<N], [history @ e : 1..T, 0, 0..<N], [picked : 0..<N], [highest],
       [last @ row : 3, 0..<N];

(prepare : j) where 0 <= j < N <- [seed : 0, j] -> [bias : j] { bias = on_host(seed); }

// Folded, with a statement that trails another in the same wave.
(electric : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [old @ e : t-1, i, j] else 0, [near @ h : t-1, i, j-1..j] else 1, [up @ h : t-1, i-1, j] else { t }, [bias : j]
  -> [next @ e : t, i, j]
  { next = 0.5f * old - 0.25f * (near(j) - near(j-1) + up) + bias; }

(magnetic : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < N
  <- [old @ h : t-1, i, j], [right @ e : t, i, j+1] else 0, [down @ e : t, i+1, j] else 0
  -> [next @ h : t, i, j]
  { next = 0.5f * old - 0.25f * (right - down); }

// Folded, with a skewed wave.
(walk : i, j) where 0 <= i < N, 0 <= j < N
  <- [height @ h : T, N-1-i, j], [up @ path : i-1, j] else { static_cast<int>(j), 0 },
     [left @ path : i, j-1] else { static_cast<int>(i), 1 }
  -> [here @ path : i, j]
  {
    here = cheaper(up, left);
    here.cost += toll(height);
  }

// Unfolded, with an index that depends on data.
(pick : i) where 0 <= i < N
  <- [heights @ seed : i, 0..<N], [end @ path : N-1-i, N-1]
  -> [picked : i]
  { picked = heights((end.cost + end.turns) % N + (i == 2 ? stray : 0)); }

// Reads from the other end of the last row. C's `abs` would drop the fraction.
(mirror : k, i) where 1 <= k <= 3, 0 <= i < N
  <- [far @ row : k-1, N-1-i] else 1, [own @ row : k-1, i] else 2, [picked : i]
  -> [next @ row : k, i]
  { next = fma(abs(far - 3), picked, own); }

(survey : i) where 0 <= i < N <- [value @ row : 3, i] -> [highest] { highest = value; }
