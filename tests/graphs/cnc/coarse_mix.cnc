// A stencil whose time axis is sequential. The tiles of the first row keep their fine steps.
param N, M, T;
param bool refuse = false;
[uint32_t u : t, i, j];
[uint32_t gain];
[uint32_t total : t] reduce +;

env -> [initial @ u : 0, 0..<N, 0..<M], [gain];
env <- [result @ u : T, 0..<N, 0..<M], [total : 1..T] else 0;

(mix : t, i, j) where 1 <= t <= T, 0 <= i < N, 0 <= j < M
  <- [up @ u : t-1, i-1, j] else 7, [right @ u : t-1, i, j+1] else 7, [down @ u : t-1, i+1, j] else 7, [gain]
  -> [next @ u : t, i, j], [total : t]
  { total = next = gain * up + 3 * right + down; }

tile (mix) size 1, 8, 8;

coarse (mix : t0..<t1, i0..<i1, j0..<j1) where i0 > 0
  <- [old @ u : t0-1, i0-1..i1, j0..j1] else 7, [gain]
  -> [next @ u : t0, i0..<i1, j0..<j1], [total : t0]
  {
    if (refuse) throw std::runtime_error("refused");
    for (auto i = i0; i < i1; ++i) {
      for (auto j = j0; j < j1; ++j) total += next(i, j) = gain * old(i-1, j) + 3 * old(i, j+1) + old(i+1, j);
    }
  }
