// Running sums of bytes, with ways to fail on request.
param N;
param int scale = 1, divisor = 1, refused = -1;
param bool interrupt = false;

cpp {
#include <csignal>
}

[uint8_t digit : i];
[int sum : i];

env -> [digits @ digit : 0..<N];
env <- [sums @ sum : 0..<N];

(add : i) where 0 <= i < N
  <- [d @ digit : i], [before @ sum : i-1] else 0
  -> [after @ sum : i]
  {
    if (i == refused) throw std::runtime_error("this digit is refused");
    if (interrupt) std::raise(SIGINT);
    after = before + scale * (d - '0') / divisor;
  }
