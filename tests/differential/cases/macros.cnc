// The user's macros and names are also those of generated code.
// verify: p=9
param p;
cpp {
#define first 1
#define x0 2
#define wave(value) (value + first)
enum Side { west, east };
struct Index { short row; };
using namespace std;
}
[Index frame : t, i];
[Side side : i];
[std::array<float, 2> b0 : i];
env <- [frame : p, 0..<p], [side : 0..p] else 1, [b0 : 0..p] else { 0.5 };
(main : steps, lo0) where 0 <= steps <= p, 0 <= lo0 < p
  <- [last @ frame : steps-1, lo0-1..lo0] else { x0 }
  -> [frame : steps, lo0], [side : lo0] if steps == 0, [b0 : lo0] if steps == p
  { frame.row = wave(last(lo0-1).row) + last(lo0).row; side = west; b0[1] = frame.row; }
