// Red-black successive over-relaxation for Poisson's equation in a box.
param Z, Y, X, T;
param float omega = 1.5;
[float phi : t, z, y, x];
[float rho : z, y, x];

env -> [guess @ phi : 0, 0..<Z, 0..<Y, 0..<X], [rho : 0..<Z, 0..<Y, 0..<X];
env <- [phi : T, 0..<Z, 0..<Y, 0..<X];

(even : t, z, y, x) where 0 <= t < T, 0 <= z < Z, 0 <= y < Y, 0 <= x < X, (x + y + z) % 2 == 0
  <- [old @ phi : t, z, y, x], [rho : z, y, x],
     [below @ phi : t, z-1, y, x] else 0, [above @ phi : t, z+1, y, x] else 0,
     [front @ phi : t, z, y-1, x] else 0, [back @ phi : t, z, y+1, x] else 0,
     [left @ phi : t, z, y, x-1] else 0, [right @ phi : t, z, y, x+1] else 0
  -> [phi : t+1, z, y, x]
  { phi = old + omega * ((below + above + front + back + left + right + rho) / 6 - old); }

(odd : t, z, y, x) where 0 <= t < T, 0 <= z < Z, 0 <= y < Y, 0 <= x < X, (x + y + z) % 2 == 1
  <- [old @ phi : t, z, y, x], [rho : z, y, x],
     [below @ phi : t+1, z-1, y, x] else 0, [above @ phi : t+1, z+1, y, x] else 0,
     [front @ phi : t+1, z, y-1, x] else 0, [back @ phi : t+1, z, y+1, x] else 0,
     [left @ phi : t+1, z, y, x-1] else 0, [right @ phi : t+1, z, y, x+1] else 0
  -> [phi : t+1, z, y, x]
  { phi = old + omega * ((below + above + front + back + left + right + rho) / 6 - old); }
