// Names that are macros, a struct with padding, and each form of fallback value.
// verify: errno=13 --in flag=random
// verify: errno=13 EOF=-2.5 --in flag=random --tile 4 --ranks 2
param errno;
param double EOF = 0.5;
const WIDTH = 2;
cpp {
#include <cerrno>
#include <cstdio>
struct Padded { char mark; double value; };
inline const char* const brace = R"(})";
}
[bool flag : i];
[Padded cell : i];
[std::complex<float> z : i];
[std::array<int, WIDTH> pair : i];
env -> [flag : 0..<errno];
env <- [cell : 0..errno] else { 'e', EOF }, [z : 0..<errno], [pair : 0..<errno] else {};
(mix : NULL) where 0 <= NULL < errno
  <- [stdin @ flag : NULL], [std @ cell : NULL-1] else { .mark = 'a', .value = EOF }, [min @ z : NULL-2] else 1.5f
  -> [cell : NULL], [z : NULL], [pair : NULL] if NULL % 2 == 0
  {
    cell = {brace[0], std.value + (stdin ? EOF : 1)};
    z = min * std::complex<float>(0, 1);
    if (NULL == 4) return;
    pair[WIDTH - 1] = std.mark;
  }
