#include "syntax/lexer.hpp"

#include <algorithm>

#include "syntax/cpp_text.hpp"

namespace cncc::syntax {
namespace {

// ANTLR counts code points. Over ASCII alone, its positions are byte offsets.
std::string masked_to_ascii(std::string text) {
  std::replace_if(text.begin(), text.end(), [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; }, '?');
  return text;
}

}  // namespace

antlr4::Token* Tokens::Lexer::emit() {
  const std::size_t start = tokenStartCharIndex;
  std::size_t end = getCharIndex();
  if (getType() == NUMBER) {
    end = start + std::min(end - start, text_.substr(start, end - start).find(".."));
  } else if (getType() == CODE) {
    const std::optional<std::size_t> closed = end_of_braces(text_, start);
    if (!closed) setType(UNCLOSED_CODE);
    end = closed.value_or(text_.size());
  } else if (std::size_t next = end; getType() == LEFT_ARROW && next_cpp_token(text_, next) != "[") {
    setType(LESS);
    end = start + 1;
  }
  getInputStream()->seek(end);
  return CnCLexer::emit();
}

Tokens::Tokens(const Sources& sources, int file)
    : source_(sources.file(file)),
      file_(file),
      input_(masked_to_ascii(source_.text())),
      lexer_(&input_, source_.text()),
      stream_(&lexer_) {
  lexer_.removeErrorListeners();
  stream_.fill();
  tokens_ = stream_.getTokens();
}

SourceRange Tokens::range(std::size_t token) const {
  const std::size_t size = source_.text().size();
  if (token == last()) return {file_, size, size};
  return {file_, tokens_[token]->getStartIndex(), std::min(size, tokens_[token]->getStopIndex() + 1)};
}

std::string Tokens::text(SourceRange range) const {
  return source_.text().substr(range.begin, range.end - range.begin);
}

bool Tokens::starts_line(std::size_t token) const {
  return token == 0 || text({file_, range(token - 1).end, range(token).begin}).find('\n') != std::string::npos;
}

}  // namespace cncc::syntax
