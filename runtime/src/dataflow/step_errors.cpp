// The messages for a step that fails, which generated code calls so as to need no formatting library.
#include "dataflow/step_errors.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cnc/kernel.hpp"
#include "cnc/view_index.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

std::string in_position(int position) { return position < 0 ? "" : fmt::format(" in position {}", position + 1); }

// As the narrowest type that holds it, so that 0.1f does not read 0.10000000149011612.
std::string shortest_text(long double value) {
  if (std::isnan(value)) return "NaN";
  if (static_cast<float>(value) == value) return fmt::to_string(static_cast<float>(value));
  return static_cast<double>(value) == value ? fmt::to_string(static_cast<double>(value)) : fmt::to_string(value);
}

}  // namespace

std::string instance_name(const char* step, std::span<const Index> tag) {
  return fmt::format("({}{}{})", step, tag.empty() ? "" : " : ", fmt::join(tag, ", "));
}

void step_failed(const char* step, std::initializer_list<Index> tag) { rethrow_from(instance_name(step, tag)); }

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
  throw std::out_of_range(
      fmt::format("index {}{} of {} is outside its range {}..{}", index, in_position(position), name, first, last));
}

void not_an_index(const char* name, int position, long double value) {
  const bool is_whole = std::isfinite(value) && std::trunc(value) == value;
  throw std::out_of_range(fmt::format("index {}{} of {} {}", shortest_text(value), in_position(position), name,
                                      is_whole ? "does not fit in 64 bits" : "is not a whole number"));
}

}  // namespace cnc
