#include "gpu/settings.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "model/errors.hpp"

namespace cnc::gpu {
namespace {

double parse_bytes(const std::string& text) {
  double count = 0;
  const char* const end = text.data() + text.size();
  const std::string_view unit(std::from_chars(text.data(), end, count, std::chars_format::fixed).ptr, end);
  double scale = unit.empty() || unit == "B" ? 1 : 0;
  int power = 0;
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    power += 10;
    if (unit == prefix || unit == prefix + "B" || unit == prefix + "iB") scale = std::ldexp(1, power);
  }
  if (std::isfinite(count * scale) && count * scale >= 1) return std::floor(count * scale);
  throw UsageError(fmt::format("--device-memory takes bytes, or a size such as 512M or 1.5G, not '{}'", text));
}

}  // namespace

Settings read_settings(const CommandLine& line) {
  Settings settings;
  const std::string device = line.last("--device").value_or("auto");
  if (device == "cpu" || device == "gpu") {
    settings.device = device == "cpu" ? Settings::Device::cpu : Settings::Device::gpu;
  } else if (device != "auto") {
    throw UsageError(fmt::format("--device takes cpu, gpu or auto, not '{}'", device));
  }
  if (const auto text = line.last("--device-memory")) settings.memory = parse_bytes(*text);
  return settings;
}

}  // namespace cnc::gpu
