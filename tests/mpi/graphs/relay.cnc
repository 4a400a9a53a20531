// Values pass through S stations, one of which may be slow, throw, or kill its own process.
param S, N;
param int slow = 0, throws = 0, dies = 0;
[uint64_t x : s, i];

cpp {
#include <unistd.h>
#include <csignal>
}

env -> [first @ x : 0, 0..<N];
env <- [last @ x : S, 0..<N];

(pass : s, i) where 1 <= s <= S, 0 <= i < N
  <- [before @ x : s-1, i] -> [after @ x : s, i]
  {
    if (s == slow && i % 4096 == 0) usleep(500);
    if (s == throws && i == N / 2) throw std::runtime_error("out of order");
    if (s == dies && i == N / 2) std::raise(SIGKILL);
    after = 3 * before + i;
  }

tile (pass) along s, i;
