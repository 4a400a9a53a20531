// Every keyword, once at least. In a comment, param and [x : i] mean nothing.
param N, size = 4;
param std::complex<double> z = 1;
const B = 2;
require N >= B and not (N == 3 or N == 5);
link "m";

cpp {
inline bool closes(char c) {
  return c == '}' || c == *"}" || c == *R"x(}")x";  // }
}
}

[std::array<int, 3> from : i];
[unsigned long tile] reduce max;
[double plain : i, j];

env -> [given @ plain : 0, 0..<N];
env <- [tile] else 0;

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
tile (other.step) along i, j size 4, B;
place (block) by block, cyclic(B);
