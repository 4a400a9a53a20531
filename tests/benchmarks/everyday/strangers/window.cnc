// A 7 x 7 filter over bytes. The image's edge pixels continue outwards.
param H, W;
const R = 3;
[uint8_t image : y, x];
[float weight : dy, dx];
[float filtered : y, x];

env -> [image : 0..<H, 0..<W], [weight : -R..R, -R..R];
env <- [filtered : 0..<H, 0..<W];

(filter : y, x) where 0 <= y < H, 0 <= x < W
  <- [image : max(y-R, 0)..min(y+R, H-1), max(x-R, 0)..min(x+R, W-1)], [weight : -R..R, -R..R]
  -> [filtered : y, x]
  {
    for (int dy = -R; dy <= R; ++dy)
      for (int dx = -R; dx <= R; ++dx)
        filtered +=
            weight(dy, dx) * image(std::clamp<int64_t>(y + dy, 0, H - 1), std::clamp<int64_t>(x + dx, 0, W - 1));
  }
