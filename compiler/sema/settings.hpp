// The constants and types of a file that its user, or the command line, sets.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "support/diagnostics.hpp"
#include "syntax/ast.hpp"

namespace cncc::sema {

struct Unit;

struct Settings {
  std::map<std::string, ir::Index> constants;
  std::map<std::string, std::string> types;

  bool operator==(const Settings&) const = default;

  [[nodiscard]] bool has(const std::string& name) const { return constants.contains(name) || types.contains(name); }
};

// From the ports of a `use` of the file `used`. Both return nothing after an error.
std::optional<Settings> settings_of(Unit& user, const syntax::Use& use, const syntax::File& used);

// From the NAME=VALUE of each -D.
std::optional<Settings> settings_of(const std::vector<std::string>& definitions, const syntax::File& file,
                                    Diagnostics& diagnostics);

// Those of its constants and types.
std::vector<std::string> settable_names(const syntax::File& file);

}  // namespace cncc::sema
