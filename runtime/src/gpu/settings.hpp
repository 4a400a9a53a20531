// The run options that concern a GPU.
#pragma once

#include <optional>

#include "model/command_line.hpp"

namespace cnc::gpu {

struct Code;

struct Settings {
  enum class Device { automatic, cpu, gpu };

  const Code* code = nullptr;  // None unless the program was built with `--gpu`.
  Device device = Device::automatic;
  std::optional<double> memory;  // Bytes, for each rank.

  [[nodiscard]] bool may_use_gpu() const { return code != nullptr && device != Device::cpu; }
};

// Throws UsageError.
Settings read_settings(const CommandLine& line);

}  // namespace cnc::gpu
