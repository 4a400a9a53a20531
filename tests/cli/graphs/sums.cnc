// Running sums of bytes, with ways to fail on request.
param N;
param int scale = 1, divisor = 1, refused = -1, leave = 0;
param bool interrupt = false;

cpp {
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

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
    if (leave == 1) std::exit(0);
    if (leave == 2) std::quick_exit(0);
    if (leave == 3) std::_Exit(0);
    if (leave == 4) _exit(0);
    if (leave == 5) pthread_exit(nullptr);
    if (leave == 6) reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "exit"))(0);  // As a shared library would.
    if (leave == 7) std::raise(SIGKILL);
    after = before + scale * (d - '0') / divisor;
  }
