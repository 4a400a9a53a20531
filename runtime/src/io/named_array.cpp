#include "io/named_array.hpp"

#include <fmt/format.h>

#include "model/command_line.hpp"
#include "model/errors.hpp"

namespace cnc {

std::string sole_array(const ArrayPath& path, std::vector<std::string> names) {
  if (path.set.empty() && names.size() == 1) return names[0];
  if (names.empty()) throw RunError(fmt::format("'{}' holds no array", path.file));
  if (const std::string hint = did_you_mean(path.set, names); !hint.empty())
    throw RunError(fmt::format("'{}' has no array '{}'{}", path.file, path.set, hint));
  if (constexpr std::size_t most = 12; names.size() > most) {
    names[most] = fmt::format("and {} more", names.size() - most);
    names.resize(most + 1);
  }
  if (path.set.empty()) {
    throw RunError(
        fmt::format("'{0}' holds {1}; name one, as in {0}:{2}", path.file, fmt::join(names, ", "), names[0]));
  }
  throw RunError(fmt::format("'{}' has no array '{}'; it holds {}", path.file, path.set, fmt::join(names, ", ")));
}

}  // namespace cnc
