#include "cli/checkpointer.hpp"

#include <fmt/core.h>

#include <atomic>
#include <csignal>

#include "io/element.hpp"
#include "model/checksum.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

std::atomic<bool> asked_to_save = false;
std::atomic<bool> asked_to_leave = false;

void note_signal(int signal) { (signal == SIGUSR1 ? asked_to_save : asked_to_leave) = true; }

void handle_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  for (const int signal : {SIGTERM, SIGUSR1, SIGUSR2}) {
    sigaddset(&action.sa_mask, signal);
    sigaction(signal, &action, nullptr);
  }
  // A launcher may have held them back until the program could save itself.
  pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
}

}  // namespace

Checkpointer::Checkpointer(const Program& program, const Signature& signature, const RunOptions& options,
                           std::span<const Index> sizes, const void* const* values, const Communicator* world)
    : signature_(signature),
      world_(world),
      interval_(options.checkpoint_seconds),
      identity_{signature.name, signature.fingerprint},
      folder_(options.checkpoint_folder.value(), world) {
  for (std::size_t size = 0; size < signature.sizes.size(); ++size)
    identity_.parameters[signature.sizes[size].name] = std::to_string(sizes[size]);
  for (std::size_t value = 0; value < signature.values.size(); ++value) {
    identity_.parameters[signature.values[value].name] =
        element_text(program.value_types[value], static_cast<const std::byte*>(values[value]));
  }
  folder_.check_is_of(identity_);
  handle_signals(note_signal);
}

void Checkpointer::ignore_signals() { handle_signals(SIG_IGN); }

void Checkpointer::tell(const std::string& text) const {
  if (world_ == nullptr || world_->rank() == 0) fmt::print(stderr, "{}: {}\n", signature_.name, text);
}

void Checkpointer::begin(const std::vector<HostArray>& inputs, KeptValues& values) {
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const HostArray& array = inputs[input];
    const ElementRun own = share_of({0, element_count(array.shape())}, world_);
    identity_.inputs[signature_.inputs[input].name] =
        checksum_text(summed(checksum(own.first * array.type().size, array.bytes(own)), world_));
  }
  folder_.check_is_of(identity_);
  folder_.prepare();
  if (const Bookmark* const bookmark = resumed()) {
    folder_.load(values);
    tell(fmt::format("going on at {}, from the checkpoint in '{}'", bookmark->next_round, folder_.path()));
  }
  saved_at_ = Clock::now();
}

void Checkpointer::save_if_due(PiecewiseRun& run, Results& results) {
  const bool leaves = summed(asked_to_leave ? 1 : 0, world_) > 0;
  const bool is_due = asked_to_save.exchange(false) || Clock::now() - saved_at_ >= interval_;
  if (summed(is_due ? 1 : 0, world_) == 0 && !leaves) return;

  const Bookmark bookmark = run.bookmark();
  try {
    folder_.save({.identity = identity_, .bookmark = bookmark, .outputs = results.sync()}, run.kept());
  } catch (const RunError& error) {
    const std::string text =
        fmt::format("no checkpoint was saved at {}: {}{}", bookmark.next_round, error.what(),
                    resumed() == nullptr ? "" : fmt::format("; the one at {} is kept", resumed()->next_round));
    if (leaves) throw RunError(text);
    tell("warning: " + text);  // Ending here would lose more work than going on risks.
  }
  saved_at_ = Clock::now();
  if (leaves) {
    throw Paused(fmt::format("saved a checkpoint at {} in '{}'; run the same command again to go on",
                             bookmark.next_round, folder_.path()));
  }
}

}  // namespace cnc
