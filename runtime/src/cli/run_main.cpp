#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <optional>

#include "cli/checkpointer.hpp"
#include "cli/crash_report.hpp"
#include "cli/early_exit.hpp"
#include "cli/run.hpp"
#include "cnc/gpu_program.hpp"
#include "io/file.hpp"
#include "model/command_line.hpp"
#include "model/errors.hpp"
#include "mpi/launcher.hpp"

namespace cnc {

int run_main(const Program& program, int argc, char** argv) { return run_main(program, nullptr, argc, argv); }

int run_main(const Program& program, const gpu::Code* gpu, int argc, char** argv) {
  const Signature signature = parse_signature(program.signature);
  const std::string prefix = signature.name + ": error: ";
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, and is reported as any other.

  std::optional<MpiSession> session;
  std::optional<Communicator> communicator;
  const Communicator* world = nullptr;
  bool speaks = true;
  const auto fail = [&](const std::exception& error, int status) {
    if (speaks) fmt::print(stderr, "{}{}\n", prefix, error.what());
    return status;
  };

  try {
    if (MpiSession::launched()) {
      session.emplace();
      if (communicator.emplace(MPI_COMM_WORLD).size() > 1) world = &*communicator;
      speaks = communicator->rank() == 0;
    }
    if (world == nullptr) check_started_alone();
    report_crashes(prefix);
    const ExitReport exits(prefix);

    RunOptions options;
    together(world, [&] { options = parse_run_options(std::vector<std::string>(argv + 1, argv + argc), signature); });
    options.device.code = gpu;
    const std::string text = options.action == RunOptions::Action::help ? program_help(argv[0], signature)
                                                                        : perform(program, signature, options, world);
    if (speaks && (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0))
      fail_on_file("write", "standard output");
    return 0;
  } catch (const Paused& paused) {
    if (speaks) fmt::print(stderr, "{}: {}\n", signature.name, paused.what());
    return paused_status;
  } catch (const UsageError& error) {
    return fail(error, 2);
  } catch (const RunError& error) {
    return fail(error, 1);
  } catch (const std::exception& error) {
    // The other ranks know nothing of this one, and would wait for ever.
    speaks = true;
    fail(error, 1);
    if (world != nullptr) MPI_Abort(world->handle(), 1);
    return 1;
  }
}

}  // namespace cnc
