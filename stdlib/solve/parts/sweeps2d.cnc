// The coarsest grid of a V-cycle: over-relaxed red-black sweeps from zero, enough for its narrowest side.
// Each round moves the cells of one colour.
type Real = double;
param X, Y;
param Real gap_x = 1, gap_y = 1;
let SWEEPS = { std::min({X, Y}) + 2 };
let Real omega = { 2 / (1 + std::sin(3.14159265 / (SWEEPS - 0.5))) };
let Real extra_x = { 1 / gap_x - 1 };
let Real extra_y = { 1 / gap_y - 1 };
require SWEEPS >= 1;

[Real f : i, j];
[Real v : s, i, j];

env -> [f : 1..X, 1..Y];
env <- [u @ v : 2*SWEEPS, 1..X, 1..Y];

(sweep : s, i, j) where 1 <= s <= 2*SWEEPS, 1 <= i <= X, 1 <= j <= Y
  <- [f : i, j], [old @ v : s-1, i, j] else 0,
     [x0 @ v : s-1, i-1, j] else 0, [x1 @ v : s-1, i+1, j] else 0,
     [y0 @ v : s-1, i, j-1] else 0, [y1 @ v : s-1, i, j+1] else 0
  -> [v : s, i, j]
  {
    const Real weight = omega / (4 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0));
    const Real moved = (1 - omega) * old + weight * (f + x1 + y1 + x0 + y0);
    v = (s + i + j) % 2 == 0 ? moved : old;
  }
