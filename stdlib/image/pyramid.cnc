// One level of a Laplacian pyramid: image(y, x) = half(y/2, x/2) + detail(y, x). Use it on `half` for the next.
param H, W;
[float image : y, x];
[float narrow : y, x];
[float half : y, x];
[float detail : y, x];

env -> [image : 0..<H, 0..<W];
env <- [half : 0..<(H+1)/2, 0..<(W+1)/2], [detail : 0..<H, 0..<W];

(across : y, x) where 0 <= y < H, 0 <= 2*x < W
  <- [a @ image : y, max(2*x-1, 0)], [b @ image : y, 2*x], [c @ image : y, min(2*x+1, W-1)]
  -> [mean @ narrow : y, x]
  { mean = (a + 2 * b + c) / 4; }

(down : y, x) where 0 <= 2*y < H, 0 <= 2*x < W
  <- [a @ narrow : max(2*y-1, 0), x], [b @ narrow : 2*y, x], [c @ narrow : min(2*y+1, H-1), x]
  -> [mean @ half : y, x]
  { mean = (a + 2 * b + c) / 4; }

(subtract : y, x) where 0 <= y < H, 0 <= x < W
  <- [fine @ image : y, x], [smooth @ half : y/2, x/2] -> [detail : y, x]
  { detail = fine - smooth; }
