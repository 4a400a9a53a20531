#include "gpu/kernels.hpp"

#include <fmt/core.h>

namespace cnc::gpu {
namespace {

LoadedStage load_stage(const Driver& driver, const Driver::Handle& library, const StageKernel& stage, int device,
                       int shared_bytes) {
  if (stage.name == nullptr) return {stage};
  int tier = tiers - 1;
  while (tier > 0 && !(stage.shapes[tier].by_passes && stage.shapes[tier].shared_bytes <= shared_bytes)) --tier;
  const std::string name = tier == 0 ? stage.name : fmt::format("{}_{}", stage.name, tier);
  LoadedStage loaded{stage, stage.shapes[tier], driver.kernel(library, name.c_str())};
  if (tier > 0) driver.ask_for_shared_bytes(loaded.kernel, loaded.shape.shared_bytes, device);
  const auto helper = [&](std::string_view job) {
    return driver.kernel(library, fmt::format("{}_{}", stage.name, job).c_str());
  };
  if (!stage.sums.empty()) loaded.add_terms = helper("sums");
  if (stage.combines) loaded.combine = helper("combine");
  return loaded;
}

}  // namespace

LoadedKernels load_kernels(const Code& code, int device, int shared_bytes) {
  const Driver& driver = *code.driver;
  LoadedKernels kernels{driver.library(code.image)};
  kernels.copy = driver.kernel(kernels.library, "cnc_copy");
  for (const StageKernel& stage : code.stages)
    kernels.stages.push_back(load_stage(driver, kernels.library, stage, device, shared_bytes));
  return kernels;
}

}  // namespace cnc::gpu
