#include "gpu/settings.hpp"

#include <fmt/format.h>

#include "model/errors.hpp"

namespace cnc::gpu {

Settings read_settings(const CommandLine& line) {
  Settings settings;
  const std::string device = line.last("--device").value_or("auto");
  if (device == "cpu" || device == "gpu") {
    settings.device = device == "cpu" ? Settings::Device::cpu : Settings::Device::gpu;
  } else if (device != "auto") {
    throw UsageError(fmt::format("--device takes cpu, gpu or auto, not '{}'", device));
  }
  if (const auto text = line.last("--device-memory")) settings.memory = parse_bytes("--device-memory", *text);
  return settings;
}

}  // namespace cnc::gpu
