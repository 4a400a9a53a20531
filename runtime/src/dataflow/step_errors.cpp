// The messages for a step that fails, which generated code calls so as to need no formatting library.
#include "dataflow/step_errors.hpp"

#include <fmt/format.h>

#include "cnc/kernel.hpp"
#include "model/errors.hpp"

namespace cnc {

void step_failed(const char* step, std::initializer_list<Index> tag) {
  rethrow_from(fmt::format("({}{}{})", step, tag.size() > 0 ? " : " : "", fmt::join(tag, ", ")));
}

void rethrow_from(const std::string& instance) {
  try {
    throw;
  } catch (const std::exception& error) {
    throw RunError(fmt::format("{} failed: {}", instance, error.what()));
  } catch (const char* text) {
    throw RunError(fmt::format("{} failed: {}", instance, text));
  } catch (const std::string& text) {
    throw RunError(fmt::format("{} failed: {}", instance, text));
  } catch (...) {
    throw RunError(fmt::format("{} failed: it threw something that is not a std::exception", instance));
  }
}

void fault_vanished(const char* step) {
  throw RunError(fmt::format("({}) read outside a range, but not when it ran again to find where", step));
}

void outside_range(const char* name, int position, Index index, Index first, Index last) {
  const std::string which = position < 0 ? "" : fmt::format(" in position {}", position + 1);
  throw std::out_of_range(fmt::format("index {}{} of {} is outside its range {}..{}", index, which, name, first, last));
}

}  // namespace cnc
