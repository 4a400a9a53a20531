#include "driver/destinations.hpp"

#include <fmt/core.h>

#include "model/errors.hpp"

namespace cncc::driver {

Destinations::Destinations(const cnc::CommandLine& line) {
  const auto after_name = [](const std::string& word) { return word.substr(word.find('=') + 1); };
  for (const char* option : {"-o", "--stats", "--trace", "--depfile"}) {
    if (const auto path = line.last(option)) all_.push_back({option, *path});
  }
  for (const std::string& input : line.all("--in")) {
    if (after_name(input) != "random") keep_off(after_name(input), "the input " + input.substr(0, input.find('=')));
  }
  for (const std::string& output : line.all("--out")) {
    if (after_name(output) != "none") all_.push_back({"--out", after_name(output)});
  }
}

void Destinations::keep_off(const fs::path& file, std::string_view what) const {
  for (const auto& [option, path] : all_) {
    if (std::error_code absent; is_regular_file(path, absent) && equivalent(path, file, absent)) {
      throw cnc::UsageError(fmt::format("{} '{}' would overwrite {}", option, path.string(), what));
    }
  }
}

void Destinations::keep_off(const CheckedGraph& checked) const {
  for (const SourceFile& file : checked.sources().files()) keep_off(file.path(), "a graph");
}

}  // namespace cncc::driver
