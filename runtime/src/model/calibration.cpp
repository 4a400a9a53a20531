#include "model/calibration.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>

#include "model/errors.hpp"

namespace cnc {
namespace {

constexpr int calibration_version = 1;  // Raise it when a cost changes its meaning.
constexpr std::size_t most_calibration_bytes = 1 << 16;
constexpr double largest_cost = 1e6;

[[noreturn]] void refuse_calibration(const std::string& path, std::string_view fault) {
  throw RunError(fmt::format("the calibration '{}' {}; run cncc calibrate again, or delete it", path, fault));
}

}  // namespace

std::string calibration_path() {
  if (const char* path = std::getenv(calibration_variable)) return path;
  for (const auto& [variable, below] : {std::pair{"XDG_CONFIG_HOME", ""}, {"HOME", "/.config"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return fmt::format("{}{}/cncc/calibration.json", folder, below);
  }
  return "";
}

std::string calibration_text(const MachineCosts& costs) {
  std::string text = fmt::format("{{\n  \"version\": {}", calibration_version);
  for (const auto& [name, value] : cost_fields) text += fmt::format(",\n  \"{}\": {:.3g}", name, costs.*value);
  return text + "\n}\n";
}

MachineCosts parse_calibration(std::string_view text, const std::string& path) {
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) refuse_calibration(path, "is damaged: it is not a JSON object");
  const auto number = [&](std::string_view name) {
    const auto found = json.find(name);
    const double value = found != json.end() && found->is_number() ? found->get<double>() : 0;
    if (value > 0 && value <= largest_cost) return value;
    refuse_calibration(path,
                       fmt::format("is damaged: \"{}\" must be a number above 0, at most {}", name, largest_cost));
  };
  if (const double version = number("version"); version != calibration_version) {
    refuse_calibration(path,
                       fmt::format("has version {}, and this program reads version {}", version, calibration_version));
  }
  MachineCosts costs{.calibrated = true};
  for (const auto& [name, value] : cost_fields) costs.*value = number(name);
  return costs;
}

MachineCosts saved_costs() {
  const std::string path = calibration_path();
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  // A home that is not this user's own holds no calibration of theirs.
  if (!file &&
      (errno == ENOENT || errno == ENOTDIR || (errno == EACCES && std::getenv(calibration_variable) == nullptr)))
    return {};
  std::string text(most_calibration_bytes, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0)
    refuse_calibration(path, fmt::format("cannot be read: {}", std::strerror(errno)));
  return parse_calibration(text, path);
}

}  // namespace cnc
