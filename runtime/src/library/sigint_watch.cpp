#include "library/sigint_watch.hpp"

#include <csignal>

namespace cnc {
namespace {

std::atomic<bool> is_watched = false;
std::atomic<bool> has_arrived = false;
struct sigaction callers_action{};

void note_and_pass_on(int signal, siginfo_t* details, void* context) {
  has_arrived = true;
  if ((callers_action.sa_flags & SA_SIGINFO) != 0) {
    callers_action.sa_sigaction(signal, details, context);
  } else {
    callers_action.sa_handler(signal);
  }
}

}  // namespace

SigintWatch::SigintWatch(bool wanted) {
  if (!wanted || is_watched.exchange(true)) return;
  sigaction(SIGINT, nullptr, &callers_action);
  watches_ = callers_action.sa_handler != SIG_DFL && callers_action.sa_handler != SIG_IGN;
  if (!watches_) {
    is_watched = false;
    return;
  }
  has_arrived = false;
  struct sigaction action = callers_action;
  action.sa_flags |= SA_SIGINFO;
  action.sa_sigaction = note_and_pass_on;
  sigaction(SIGINT, &action, nullptr);
}

SigintWatch::~SigintWatch() {
  if (!watches_) return;
  sigaction(SIGINT, &callers_action, nullptr);
  is_watched = false;
}

const std::atomic<bool>* SigintWatch::flag() const { return watches_ ? &has_arrived : nullptr; }

}  // namespace cnc
