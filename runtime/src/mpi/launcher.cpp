#include "mpi/launcher.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <optional>

#include "model/errors.hpp"

namespace cnc {
namespace {

std::optional<long long> launcher_number(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? std::nullopt : std::optional(std::strtoll(text, nullptr, 10));
}

// What is typed into the shell of salloc or of `srun --pty` runs once, however many tasks the step has.
bool in_slurm_shell() {
  constexpr long long first_special_step = 0xfffffff0;
  const long long step = launcher_number("SLURM_STEP_ID").value_or(0);
  return step < 0 || step >= first_special_step ||
         (launcher_number("SLURM_PTY_PORT") && launcher_number("SLURM_PROCID") == 0);
}

}  // namespace

void check_started_alone() {
  // An mpirun inside a Slurm job knows better than the step that carries its daemons.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const std::optional<long long> copies = launcher_number(variable);
    if (!copies) continue;
    if (*copies <= 1) return;
    throw RunError(
        fmt::format("{} copies of this program were started, but MPI did not join them, so each would run the whole "
                    "graph; use the mpirun of the MPI that cncc was built with, or srun --mpi=pmix",
                    *copies));
  }
  // Unlike SLURM_NTASKS, this is not set in a batch script.
  if (const long long tasks = launcher_number("SLURM_STEP_NUM_TASKS").value_or(1); tasks > 1 && !in_slurm_shell()) {
    throw RunError(
        fmt::format("srun started {} tasks, but MPI did not join them, so each would run the whole graph; use srun "
                    "--mpi=pmix or mpirun, or unset SLURM_STEP_NUM_TASKS if the tasks are separate runs",
                    tasks));
  }
}

}  // namespace cnc
