#include "lsp/rename.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace cncc::lsp {
namespace {

// [x : i] is written out, so that the other thing called x keeps its name.
std::string replacement(const Symbol& symbol, const Symbol::Mention& mention, const std::string& name) {
  if (!mention.is_short) return name;
  return symbol.kind == Symbol::Kind::item ? symbol.name + " @ " + name : name + " @ " + symbol.name;
}

// The front end has the rules about names, so it is asked. A name that C++ text already uses would gain mentions.
void check_outcome(const Document& before, const Document& after, const std::string& name) {
  if (!after.parsed) throw Refusal(fmt::format("'{}' is a reserved word", name));
  if (after.diagnostics.error_count() > before.diagnostics.error_count()) {
    for (const Diagnostic& diagnostic : after.diagnostics.all()) {
      const bool is_new = std::ranges::count(before.diagnostics.all(), diagnostic.message, &Diagnostic::message) == 0;
      if (is_new && info(diagnostic.code).severity == Severity::error) throw Refusal(diagnostic.message);
    }
  }
  const auto mentions = [](const Symbol& symbol) { return symbol.mentions.size(); };
  if (!std::ranges::equal(before.symbols, after.symbols, {}, mentions, mentions)) {
    throw Refusal(fmt::format("'{}' already means something else where this name is used", name));
  }
}

}  // namespace

std::vector<Edit> rename_symbol(const Document& document, const Symbol& symbol, const std::string& name) {
  if (symbol.declared.file != 0) throw Refusal(fmt::format("'{}' belongs to another file", symbol.name));
  if (!document.parsed) throw Refusal("mend the syntax errors first: they may hide uses of this name");
  if (name.empty() || !std::ranges::all_of(name, is_name_character) || std::isdigit(name[0]) != 0) {
    throw Refusal(fmt::format("'{}' is not a name: use ASCII letters, digits and '_'", name));
  }
  if (name == symbol.name) return {};

  std::vector<Edit> edits;
  for (const Symbol::Mention& mention : symbol.mentions)
    edits.push_back({mention.range, replacement(symbol, mention, name)});
  std::ranges::sort(edits, {}, [](const Edit& edit) { return edit.range.begin; });
  check_outcome(document, document.with_text(edited(document.source().text(), edits)), name);
  return edits;
}

std::string edited(const std::string& text, const std::vector<Edit>& edits) {
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    result += text.substr(copied, edit.range.begin - copied) + edit.text;
    copied = edit.range.end;
  }
  return result + text.substr(copied);
}

}  // namespace cncc::lsp
