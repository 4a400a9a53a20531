#include "sema/data_names.hpp"

#include <fmt/core.h>

namespace cncc::sema {

DataNames::DataNames(const syntax::File& file) {
  for (const syntax::Item& item : file.items) collections_.insert(item.name.text);
  for (const syntax::Block& input : file.inputs) collections_.insert(input.reference.name.text);
}

Diagnostic DataNames::misuse(const syntax::Text& name, const Purpose& purpose, bool has_tags) const {
  const auto error = [&](std::string_view what, std::string help) {
    return Diagnostic{Code::data_dependent, name.range,
                      fmt::format("'{}' is data, and {} cannot depend on data", name.text, what), std::move(help)};
  };
  const bool in_step = has_tags || !bindings_.empty();
  const std::string as_size = "use a size, which is set when the graph is run: param N;";
  switch (purpose.kind) {
    case Purpose::Kind::index:
      return error("an index", !in_step ? as_size
                                        : fmt::format("give the range that '{0}' can lie in, as in [{1} : 0..<N], and "
                                                      "index it in the body: {1}({0})",
                                                      name.text, purpose.item));
    case Purpose::Kind::condition:
      return error("a condition", !in_step ? as_size
                                           : fmt::format("run the step for every tag, and test '{0}' in the body: "
                                                         "{{ if ({0} ...) ... else ... }}",
                                                         name.text));
    case Purpose::Kind::fallback:
      return error("a fallback value", in_step ? "fall back to the item itself: else [item : ...]" : "");
    default:
      return error("a size or a constant", as_size);
  }
}

}  // namespace cncc::sema
