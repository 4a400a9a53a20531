// Shallow water on a staggered grid that wraps around both ways.
param H, W, T;
param double dt = 0.1;
[double h : t, y, x];
[double u : t, y, x];
[double v : t, y, x];
[double hu : t, y, x];
[double hv : t, y, x];

env -> [start @ h : 0, 0..<H, 0..<W];
env <- [h : T, 0..<H, 0..<W], [u : T, 0..<H, 0..<W] else 0, [v : T, 0..<H, 0..<W] else 0;

<cell : t, y, x> where 1 <= t <= T, 0 <= y < H, 0 <= x < W;
<cell> :: (accelerate), (flow);

(accelerate : t, y, x)
  <- [h : t-1, y, x], [east @ h : t-1, y, x+1] else [h : t-1, y, 0], [south @ h : t-1, y+1, x] else [h : t-1, 0, x],
     [u0 @ u : t-1, y, x] else 0, [v0 @ v : t-1, y, x] else 0
  -> [u : t, y, x], [v : t, y, x], [hu : t, y, x], [hv : t, y, x]
  {
    u = u0 - dt * (east - h);
    v = v0 - dt * (south - h);
    hu = u * (h + east) / 2;
    hv = v * (h + south) / 2;
  }

(flow : t, y, x)
  <- [old @ h : t-1, y, x], [hu : t, y, x], [hv : t, y, x],
     [west @ hu : t, y, x-1] else [hu : t, y, W-1], [north @ hv : t, y-1, x] else [hv : t, H-1, x]
  -> [h : t, y, x]
  { h = old - dt * (hu - west + hv - north); }
