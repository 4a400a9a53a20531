#include <cstdio>

int main() {
  std::fputs("cncc: error: no command is supported yet\n", stderr);
  return 2;
}
