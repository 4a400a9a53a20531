// A second-order recursive filter: both ways along the rows, summed, and then the same along the columns.
param H, W;
[float image : i, j];
[float east : i, j];
[float west : i, j];
[float rows : i, j];
[float south : i, j];
[float north : i, j];
[float smooth : i, j];

cpp {
constexpr float filter(float x0, float x1, float y1, float y2) {
  return 0.25f * x0 + 0.125f * x1 + 0.5f * y1 - 0.0625f * y2;
}
}

env -> [image : 0..<H, 0..<W];
env <- [smooth : 0..<H, 0..<W];

<pixel : i, j> where 0 <= i < H, 0 <= j < W;
<pixel> :: (go_east), (go_west), (add_rows), (go_south), (go_north), (add_columns);

(go_east : i, j) <- [x @ image : i, j-1..j] else 0, [y @ east : i, j-2..<j] else 0 -> [east : i, j]
  { east = filter(x(j), x(j-1), y(j-1), y(j-2)); }
(go_west : i, j) <- [x @ image : i, j+1..j+2] else 0, [y @ west : i, j+1..j+2] else 0 -> [west : i, j]
  { west = filter(x(j+1), x(j+2), y(j+1), y(j+2)); }
(add_rows : i, j) <- [east : i, j], [west : i, j] -> [rows : i, j] { rows = east + west; }

(go_south : i, j) <- [x @ rows : i-1..i, j] else 0, [y @ south : i-2..<i, j] else 0 -> [south : i, j]
  { south = filter(x(i), x(i-1), y(i-1), y(i-2)); }
(go_north : i, j) <- [x @ rows : i+1..i+2, j] else 0, [y @ north : i+1..i+2, j] else 0 -> [north : i, j]
  { north = filter(x(i+1), x(i+2), y(i+1), y(i+2)); }
(add_columns : i, j) <- [south : i, j], [north : i, j] -> [smooth : i, j] { smooth = south + north; }
