// One V-cycle from a guess of zero, with two Jacobi sweeps on each side. It uses itself for the coarser grid.
// After halving a grid of any size, its far border lies only a fraction of a cell beyond the last point: the gap.
type Real = double;
const LEVELS = 1;
param X, Y, Z;
param Real gap_x = 1, gap_y = 1, gap_z = 1;
let Real damping = { 6.0 / 7 };
let Real extra_x = { 1 / gap_x - 1 };
let Real extra_y = { 1 / gap_y - 1 };
let Real extra_z = { 1 / gap_z - 1 };
let Real next_x = { (X % 2 + gap_x) / 2 };
let Real next_y = { (Y % 2 + gap_y) / 2 };
let Real next_z = { (Z % 2 + gap_z) / 2 };
let Real edge_x = { X % 2 == 1 ? 2 * gap_x / (1 + gap_x) : 1 };
let Real edge_y = { Y % 2 == 1 ? 2 * gap_y / (1 + gap_y) : 1 };
let Real edge_z = { Z % 2 == 1 ? 2 * gap_z / (1 + gap_z) : 1 };

[Real f : i, j, k];
[Real rough : i, j, k];
[Real rest : i, j, k];
[Real coarse_f : i, j, k];
[Real coarse_u : i, j, k];
[Real corrected : i, j, k];
[Real smoother : i, j, k];
[Real u : i, j, k];

env -> [f : 1..X, 1..Y, 1..Z];
env <- [u : 1..X, 1..Y, 1..Z];

<cell : i, j, k> where 1 <= i <= X, 1 <= j <= Y, 1 <= k <= Z;
<cell> :: (guess), (measure), (correct), (smooth), (finish);

// The first sweep from zero only scales f, so this makes both.
(guess : i, j, k)
  <- [c @ f : i, j, k],
     [x0 @ f : i-1, j, k] else 0, [x1 @ f : i+1, j, k] else 0,
     [y0 @ f : i, j-1, k] else 0, [y1 @ f : i, j+1, k] else 0,
     [z0 @ f : i, j, k-1] else 0, [z1 @ f : i, j, k+1] else 0
  -> [rough : i, j, k]
  {
    const Real around = damping / 6 * (x0 + x1 + y0 + y1 + z0 + z1);
    rough = damping * ((2 - damping) * c + around)
      / (6 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0) + (k == Z ? extra_z : 0));
  }

(measure : i, j, k)
  <- [f : i, j, k], [c @ rough : i, j, k],
     [x0 @ rough : i-1, j, k] else 0, [x1 @ rough : i+1, j, k] else 0,
     [y0 @ rough : i, j-1, k] else 0, [y1 @ rough : i, j+1, k] else 0,
     [z0 @ rough : i, j, k-1] else 0, [z1 @ rough : i, j, k+1] else 0
  -> [rest : i, j, k]
  {
    rest = f + x0 + x1 + y0 + y1 + z0 + z1
      - (6 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0) + (k == Z ? extra_z : 0)) * c;
  }

(coarsen : i, j, k) where 1 <= i <= X/2, 1 <= j <= Y/2, 1 <= k <= Z/2
  <- [r @ rest : 2*i-1..2*i+1, 2*j-1..2*j+1, 2*k-1..2*k+1] else 0
  -> [coarse_f : i, j, k]
  {
    const auto row = [&](std::int64_t a, std::int64_t b) { return r(a, b, 2*k-1) + 2 * r(a, b, 2*k) + r(a, b, 2*k+1); };
    const auto plane = [&](std::int64_t a) { return row(a, 2*j-1) + 2 * row(a, 2*j) + row(a, 2*j+1); };
    coarse_f = (plane(2*i-1) + 2 * plane(2*i) + plane(2*i+1)) / 16;
  }

use coarser = "cycle3d.cnc"
  (f = [coarse_f : 1..X/2, 1..Y/2, 1..Z/2], u = [coarse_u : 1..X/2, 1..Y/2, 1..Z/2],
   gap_x = next_x, gap_y = next_y, gap_z = next_z, Real = Real, LEVELS = LEVELS - 1) where LEVELS > 1;
use coarsest = "sweeps3d.cnc"
  (f = [coarse_f : 1..X/2, 1..Y/2, 1..Z/2], u = [coarse_u : 1..X/2, 1..Y/2, 1..Z/2],
   gap_x = next_x, gap_y = next_y, gap_z = next_z, Real = Real) where LEVELS <= 1;

(correct : i, j, k)
  <- [rough : i, j, k],
     [c0 @ coarse_u : i/2, j/2, k/2] else 0, [c1 @ coarse_u : i/2, j/2, (k+1)/2] else 0,
     [c2 @ coarse_u : i/2, (j+1)/2, k/2] else 0, [c3 @ coarse_u : i/2, (j+1)/2, (k+1)/2] else 0,
     [c4 @ coarse_u : (i+1)/2, j/2, k/2] else 0, [c5 @ coarse_u : (i+1)/2, j/2, (k+1)/2] else 0,
     [c6 @ coarse_u : (i+1)/2, (j+1)/2, k/2] else 0, [c7 @ coarse_u : (i+1)/2, (j+1)/2, (k+1)/2] else 0
  -> [corrected : i, j, k]
  {
    const Real share = (i == X ? edge_x : 1) * (j == Y ? edge_y : 1) * (k == Z ? edge_z : 1);
    corrected = rough + share * (c0 + c1 + c2 + c3 + c4 + c5 + c6 + c7) / 8;
  }

(smooth : i, j, k)
  <- [f : i, j, k], [c @ corrected : i, j, k],
     [x0 @ corrected : i-1, j, k] else 0, [x1 @ corrected : i+1, j, k] else 0,
     [y0 @ corrected : i, j-1, k] else 0, [y1 @ corrected : i, j+1, k] else 0,
     [z0 @ corrected : i, j, k-1] else 0, [z1 @ corrected : i, j, k+1] else 0
  -> [smoother : i, j, k]
  {
    smoother = (1 - damping) * c + damping * (f + x0 + x1 + y0 + y1 + z0 + z1)
      / (6 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0) + (k == Z ? extra_z : 0));
  }

(finish : i, j, k)
  <- [f : i, j, k], [c @ smoother : i, j, k],
     [x0 @ smoother : i-1, j, k] else 0, [x1 @ smoother : i+1, j, k] else 0,
     [y0 @ smoother : i, j-1, k] else 0, [y1 @ smoother : i, j+1, k] else 0,
     [z0 @ smoother : i, j, k-1] else 0, [z1 @ smoother : i, j, k+1] else 0
  -> [u : i, j, k]
  {
    u = (1 - damping) * c + damping * (f + x0 + x1 + y0 + y1 + z0 + z1)
      / (6 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0) + (k == Z ? extra_z : 0));
  }
