#include "execution/parsed.hpp"

#include <map>
#include <mutex>

namespace cnc {
namespace {

// The key is the text and not its address, which another library may come to have.
template <class Parsed>
const Parsed& remembered(std::string_view text, Parsed (*parse)(std::string_view)) {
  static std::mutex mutex;
  static std::map<std::string, Parsed, std::less<>> known;
  const std::scoped_lock lock(mutex);
  const auto found = known.find(text);
  return (found != known.end() ? found : known.emplace(text, parse(text)).first)->second;
}

}  // namespace

const Plan& parsed_plan(std::string_view json_text) { return remembered(json_text, parse_plan); }
const Signature& parsed_signature(std::string_view json_text) { return remembered(json_text, parse_signature); }

}  // namespace cnc
