// The Gray-Scott reaction of two chemicals, which share a struct.
param H, W, T;
param float feed = 0.04, decay = 0.06;

cpp {
struct Mix { float u, v; };
}

[Mix mix : t, y, x];

env -> [start @ mix : 0, 0..<H, 0..<W];
env <- [end @ mix : T, 0..<H, 0..<W];

(react : t, y, x) where 1 <= t <= T, 0 <= y < H, 0 <= x < W
  <- [old @ mix : t-1, y-1..y+1, x-1..x+1] else { 1, 0 }
  -> [mix : t, y, x]
  {
    const auto laplacian = [&](auto part) {
      return part(old(y-1, x)) + part(old(y+1, x)) + part(old(y, x-1)) + part(old(y, x+1)) - 4 * part(old(y, x));
    };
    const auto [u, v] = old(y, x);
    mix.u = u + 0.16f * laplacian([](Mix m) { return m.u; }) - u * v * v + feed * (1 - u);
    mix.v = v + 0.08f * laplacian([](Mix m) { return m.v; }) + u * v * v - (feed + decay) * v;
  }
