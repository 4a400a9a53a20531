// A separable 5 x 5 binomial blur, close to a Gaussian of deviation 1. The image's edge pixels continue outwards.
param H, W;
[float image : y, x];
[float rows : y, x];
[float blurred : y, x];

env -> [image : 0..<H, 0..<W];
env <- [blurred : 0..<H, 0..<W];

<pixel : y, x> where 0 <= y < H, 0 <= x < W;
<pixel> :: (across), (down);

(across : y, x)
  <- [a @ image : y, max(x-2, 0)], [b @ image : y, max(x-1, 0)], [c @ image : y, x],
     [d @ image : y, min(x+1, W-1)], [e @ image : y, min(x+2, W-1)]
  -> [mean @ rows : y, x]
  { mean = (a + 4 * b + 6 * c + 4 * d + e) / 16; }

(down : y, x)
  <- [a @ rows : max(y-2, 0), x], [b @ rows : max(y-1, 0), x], [c @ rows : y, x],
     [d @ rows : min(y+1, H-1), x], [e @ rows : min(y+2, H-1), x]
  -> [mean @ blurred : y, x]
  { mean = (a + 4 * b + 6 * c + 4 * d + e) / 16; }
