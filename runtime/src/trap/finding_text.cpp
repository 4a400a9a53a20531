// The words of --trap-nan's error.
#include <fmt/format.h>

#include "cnc/nan_trap.hpp"
#include "dataflow/step_errors.hpp"
#include "io/element.hpp"
#include "io/record.hpp"

namespace cnc::trap {
namespace {

// A NaN's sign depends on the order in which the C++ compiler took the operands.
std::string number_text(ElementType type, const std::byte* value) {
  std::string text = element_text(type, value);
  if (text.starts_with("-nan")) text.erase(text.begin());
  if (text.ends_with("-nanj")) text[text.rfind('-')] = '+';
  return text;
}

std::string number_or_struct(ElementType type, const std::byte* value) {
  const std::optional<std::vector<RecordField>> fields = struct_fields(type);
  if (!fields) return number_text(type, value);
  std::vector<std::string> texts;
  for (const RecordField& field : *fields) texts.push_back(number_text(field.type, value + field.offset));
  return fmt::format("{{{}}}", fmt::join(texts, ", "));
}

std::string value_text(ElementType element, std::size_t count, const std::byte* value, std::size_t heaviest) {
  constexpr std::size_t most_in_full = 9;
  constexpr std::size_t kept_of_many = 3;
  const auto text_of = [&](std::size_t index) { return number_or_struct(element, value + index * element.size); };
  if (count == 1) return text_of(0);
  const std::size_t leading = count > most_in_full ? kept_of_many : count;
  std::vector<std::string> texts;
  while (texts.size() < leading) texts.push_back(text_of(texts.size()));
  if (heaviest > leading) texts.emplace_back("...");
  if (heaviest >= leading && count > 0) texts.push_back(fmt::format("[{}] = {}", heaviest, text_of(heaviest)));
  if (std::max(leading, heaviest + 1) < count) texts.emplace_back("...");
  return fmt::format("{{{}}}", fmt::join(texts, ", "));
}

}  // namespace

std::string cell_text(const char* name, Indices indices, ElementType element, std::size_t count, const void* value,
                      std::size_t heaviest) {
  return fmt::format("{}{} = {}", name, indices.empty() ? "" : fmt::format("({})", fmt::join(indices, ", ")),
                     value_text(element, count, static_cast<const std::byte*>(value), heaviest));
}

std::string view_text(const char* name, const std::vector<std::string>& cells, Index reads) {
  if (cells.empty()) return fmt::format("no cell of {}", name);
  return fmt::format("{}{}", fmt::join(cells, ", "), reads > 0 ? fmt::format(" (of {} reads)", reads) : "");
}

std::string step_text(const StepInfo& step, Indices tag, const std::vector<std::string>& written,
                      const std::vector<std::string>& read) {
  std::string text =
      fmt::format("{} wrote {}\n  at {}", instance_name(step.name, tag), fmt::join(written, " and "), step.place);
  for (const std::string& binding : read) text += "\n  read " + binding;
  return text;
}

std::string total_text(const std::string& value, const char* item, Indices indices, const char* cause) {
  return fmt::format("the total [{}{}{}]{}\n  {}", item, indices.empty() ? "" : " : ", fmt::join(indices, ", "), value,
                     cause);
}

std::string mark_text(const StepInfo& step, Indices tag) {
  return fmt::format("{} read a NaN that no step wrote\n  at {}", instance_name(step.name, tag), step.place);
}

}  // namespace cnc::trap
