// The tokens of one file. Private to this layer, as is every header that includes ANTLR's.
#pragma once

#include <CnCLexer.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/sources.hpp"

namespace cncc::syntax {

class Tokens {
 public:
  Tokens(const Sources& sources, int file);

  [[nodiscard]] antlr4::CommonTokenStream& stream() { return stream_; }
  [[nodiscard]] const SourceFile& source() const { return source_; }

  // Tokens are numbered from 0, and the last is the end of the file.
  [[nodiscard]] std::size_t last() const { return tokens_.size() - 1; }
  [[nodiscard]] std::size_t type(std::size_t token) const { return tokens_[token]->getType(); }
  [[nodiscard]] SourceRange range(std::size_t token) const;
  [[nodiscard]] std::string text(std::size_t token) const { return text(range(token)); }
  [[nodiscard]] std::string text(SourceRange range) const;
  [[nodiscard]] bool starts_line(std::size_t token) const;

  static bool is_name(std::size_t type) { return type >= CnCLexer::LINK && type <= CnCLexer::NAME; }

 private:
  // Finishes the tokens that the grammar cannot.
  class Lexer : public CnCLexer {
   public:
    Lexer(antlr4::CharStream* input, std::string_view text) : CnCLexer(input), text_(text) {}
    using CnCLexer::emit;
    antlr4::Token* emit() override;

   private:
    std::string_view text_;
  };

  const SourceFile& source_;
  int file_;
  antlr4::ANTLRInputStream input_;
  Lexer lexer_;
  antlr4::CommonTokenStream stream_;
  std::vector<antlr4::Token*> tokens_;
};

}  // namespace cncc::syntax
