// Every keyword, once at least. In a comment, param and [x : i] mean nothing.
param N, size = 4;
param std::complex<double> z = 1;
const B = 2;
require N >= B and not (N == 3 or N == 5);
link "m";
type Real = double;
let stop = N / 2;
let Real wrap = { 0.5 };

cpp {
inline bool closes(char c) {
  return c == '}' || c == *"}" || c == *R"x(}")x";  // }
}
}

[std::array<int, 3> from : i];
[unsigned long tile] reduce max;
[double plain : i wrap 0..<N, j clamp 0..stop];
[Real type : mirror mirror 0..<N] reduce std::max<Real> from 0;

env -> [given @ plain : 0, 0..<N];
env <- [tile] else 0, [type : 0..N by 2];

<place : i> where 0 <= i < min(N, size);
<place> :: (block);

(block : i)
  <- [a @ plain : 0, i-1] else { 2 * i },
     [b @ plain : 0, i] if i<-1 else 0
  -> [from : i], [tile]
  {
    for (int env = 0; env < B; ++env) {
      tile += std::max(a,
                       b);
    }
  }

/* A comment { of
two lines. */
coarse (block : i0..<i1) on cpu -> [from : i0..<i1] from [from : i0..<i1] { while (true) {} }
coarse (block : i0..<i1) on gpu -> [from : i0..<i1] {}
use other = "other.cnc" (A = [plain : 0, 0..<(N)]);
use (each : t) = "other.cnc" (B = 3) where 0 <= t < N;
stop N where N > 0 <- [tile] { return true; }
tile (other.step) along i, j size 4, B;
place (block) by block, cyclic(B);
