// Declaring and finding the names of one kind.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "support/diagnostics.hpp"
#include "syntax/ast.hpp"

namespace cncc::sema {

// A name that is missing or declared twice is reported once, and after that is quietly not found.
class NameTable {
 public:
  // `kind` is as messages say it: "item". Names in `lost` are never reported missing.
  NameTable(std::string kind, const std::set<std::string>& lost, Diagnostics& diagnostics)
      : kind_(std::move(kind)), lost_(lost), diagnostics_(diagnostics) {}

  bool declare(const syntax::Text& name, int number);

  // `others` could also have been meant.
  std::optional<int> find(const syntax::Text& name, std::span<const std::string> others = {});

  [[nodiscard]] std::optional<SourceRange> declaration(const std::string& name) const;

 private:
  struct Entry {
    int number = 0;
    SourceRange range;
  };

  std::string kind_;
  const std::set<std::string>& lost_;
  Diagnostics& diagnostics_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> reported_;
};

// Reports a name that C++ bodies could not use.
void check_cpp_name(const syntax::Text& name, Diagnostics& diagnostics, const std::string& help = {});

std::vector<std::string> texts_of(const std::vector<syntax::Text>& names);

// "1 index", "2 indices".
std::string count_of(std::size_t count, std::string_view one, std::string_view many);

}  // namespace cncc::sema
