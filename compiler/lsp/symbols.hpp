// What each name in a file stands for. It is worked out from the AST, so it survives errors elsewhere in the file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/sources.hpp"
#include "syntax/ast.hpp"

namespace cncc::lsp {

struct Symbol {
  // Those up to `type` are ports that take a value. Those from `variable` on are not in the outline.
  enum class Kind {
    size,
    parameter,
    constant,
    type,
    derived,
    item,
    tags,
    step,
    input,
    output,
    use,
    variable,
    binding,
    file
  };

  struct Mention {
    SourceRange range;
    bool is_short = false;  // The x of [x : i], which names both an item and its value.
  };

  // A step, an array or a port, and the items that it names.
  struct Access {
    std::string who;
    SourceRange reference;
  };

  Kind kind = Kind::size;
  std::string name;
  SourceRange declared;           // Its name there. For a port or a used graph's step, this is in another file.
  SourceRange extent;             // What an outline selects.
  std::string declaration;        // As source text. A step's begins with that of its tag collection.
  std::vector<Mention> mentions;  // In the indexed file, with the declaration.
  std::vector<Access> writers;    // Of an item.
  std::vector<Access> readers;
};

// `file` is the AST of source 0. The other sources are the files that it uses, as far as they were found.
std::vector<Symbol> index_symbols(const Sources& sources, const syntax::File& file);

struct SymbolAt {
  const Symbol* symbol = nullptr;
  SourceRange range;
};

// A cursor just past a name is on it. The x of [x : i] is the item.
std::optional<SymbolAt> symbol_at(const std::vector<Symbol>& symbols, std::size_t offset);

// A letter, a digit or an underscore.
bool is_name_character(char character);

}  // namespace cncc::lsp
