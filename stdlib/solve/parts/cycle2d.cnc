// One V-cycle from a guess of zero, with two Jacobi sweeps on each side. It uses itself for the coarser grid.
// After halving a grid of any size, its far border lies only a fraction of a cell beyond the last point: the gap.
type Real = double;
const LEVELS = 1;
param X, Y;
param Real gap_x = 1, gap_y = 1;
let Real damping = { 0.8 };
let Real extra_x = { 1 / gap_x - 1 };
let Real extra_y = { 1 / gap_y - 1 };
let Real next_x = { (X % 2 + gap_x) / 2 };
let Real next_y = { (Y % 2 + gap_y) / 2 };
let Real edge_x = { X % 2 == 1 ? 2 * gap_x / (1 + gap_x) : 1 };
let Real edge_y = { Y % 2 == 1 ? 2 * gap_y / (1 + gap_y) : 1 };

[Real f : i, j];
[Real rough : i, j];
[Real rest : i, j];
[Real coarse_f : i, j];
[Real coarse_u : i, j];
[Real corrected : i, j];
[Real smoother : i, j];
[Real u : i, j];

env -> [f : 1..X, 1..Y];
env <- [u : 1..X, 1..Y];

<cell : i, j> where 1 <= i <= X, 1 <= j <= Y;
<cell> :: (guess), (measure), (correct), (smooth), (finish);

// The first sweep from zero only scales f, so this makes both.
(guess : i, j)
  <- [c @ f : i, j],
     [x0 @ f : i-1, j] else 0, [x1 @ f : i+1, j] else 0,
     [y0 @ f : i, j-1] else 0, [y1 @ f : i, j+1] else 0
  -> [rough : i, j]
  {
    const Real around = damping / 4 * (x0 + x1 + y0 + y1);
    rough = damping * ((2 - damping) * c + around)
      / (4 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0));
  }

(measure : i, j)
  <- [f : i, j], [c @ rough : i, j],
     [x0 @ rough : i-1, j] else 0, [x1 @ rough : i+1, j] else 0,
     [y0 @ rough : i, j-1] else 0, [y1 @ rough : i, j+1] else 0
  -> [rest : i, j]
  {
    rest = f + x0 + x1 + y0 + y1
      - (4 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0)) * c;
  }

(coarsen : i, j) where 1 <= i <= X/2, 1 <= j <= Y/2
  <- [r @ rest : 2*i-1..2*i+1, 2*j-1..2*j+1] else 0
  -> [coarse_f : i, j]
  {
    const auto row = [&](std::int64_t a) { return r(a, 2*j-1) + 2 * r(a, 2*j) + r(a, 2*j+1); };
    coarse_f = (row(2*i-1) + 2 * row(2*i) + row(2*i+1)) / 4;
  }

use coarser = "cycle2d.cnc"
  (f = [coarse_f : 1..X/2, 1..Y/2], u = [coarse_u : 1..X/2, 1..Y/2],
   gap_x = next_x, gap_y = next_y, Real = Real, LEVELS = LEVELS - 1) where LEVELS > 1;
use coarsest = "sweeps2d.cnc"
  (f = [coarse_f : 1..X/2, 1..Y/2], u = [coarse_u : 1..X/2, 1..Y/2],
   gap_x = next_x, gap_y = next_y, Real = Real) where LEVELS <= 1;

(correct : i, j)
  <- [rough : i, j],
     [c0 @ coarse_u : i/2, j/2] else 0, [c1 @ coarse_u : i/2, (j+1)/2] else 0,
     [c2 @ coarse_u : (i+1)/2, j/2] else 0, [c3 @ coarse_u : (i+1)/2, (j+1)/2] else 0
  -> [corrected : i, j]
  {
    const Real share = (i == X ? edge_x : 1) * (j == Y ? edge_y : 1);
    corrected = rough + share * (c0 + c1 + c2 + c3) / 4;
  }

(smooth : i, j)
  <- [f : i, j], [c @ corrected : i, j],
     [x0 @ corrected : i-1, j] else 0, [x1 @ corrected : i+1, j] else 0,
     [y0 @ corrected : i, j-1] else 0, [y1 @ corrected : i, j+1] else 0
  -> [smoother : i, j]
  {
    smoother = (1 - damping) * c + damping * (f + x0 + x1 + y0 + y1)
      / (4 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0));
  }

(finish : i, j)
  <- [f : i, j], [c @ smoother : i, j],
     [x0 @ smoother : i-1, j] else 0, [x1 @ smoother : i+1, j] else 0,
     [y0 @ smoother : i, j-1] else 0, [y1 @ smoother : i, j+1] else 0
  -> [u : i, j]
  {
    u = (1 - damping) * c + damping * (f + x0 + x1 + y0 + y1)
      / (4 + (i == X ? extra_x : 0) + (j == Y ? extra_y : 0));
  }
