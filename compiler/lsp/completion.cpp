// The statement at the cursor is seldom whole, so this reads its tokens, and asks the parser only about the others.
#include "lsp/completion.hpp"

#include <algorithm>

#include "syntax/cpp_text.hpp"

namespace cncc::lsp {
namespace {

using Kind = Symbol::Kind;
using Tokens = std::vector<std::string_view>;

// A statement, up to the word at the cursor.
struct Prefix {
  std::size_t begin = 0;
  Tokens tokens;  // Without C++ text.
  bool in_cpp = false;
  bool in_comment_or_string = false;
};

// A line that is not indented starts a statement, even if the one before is unfinished.
bool starts_afresh(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  return at > 0 && text[at - 1] == '\n' && !rest.starts_with("->") && !rest.starts_with("<-") && !rest.starts_with('{');
}

Prefix prefix_at(std::string_view text, std::size_t cursor) {
  while (cursor > 0 && is_name_character(text[cursor - 1])) --cursor;
  // The mark is the last token, unless a comment swallows it.
  const std::string marked = std::string(text.substr(0, cursor)) + '$';
  Prefix prefix{.begin = cursor, .in_comment_or_string = true};
  int depth = 0;
  bool ended = true;
  bool unclosed_string = false;
  for (std::size_t end = 0; end < marked.size();) {
    const std::size_t length = syntax::next_cpp_token(marked, end).size();
    if (length == 0) break;
    const std::size_t begin = end - length;
    if (depth == 0 && (ended || starts_afresh(marked, begin))) prefix = {.begin = begin, .in_comment_or_string = true};
    if (begin == cursor) {
      prefix.in_comment_or_string = unclosed_string;
      break;
    }
    const std::string_view token = text.substr(begin, length);
    if (token == "\"") unclosed_string = marked.find('\n', begin) == std::string::npos;
    if (depth == 0) prefix.tokens.push_back(token);
    if (token == "{") ++depth;
    const bool closes = token == "}" && depth > 0;
    if (closes) --depth;
    const bool is_fallback = prefix.tokens.size() > 1 && prefix.tokens.end()[-2] == "else";
    ended = depth == 0 && (token == ";" || (closes && !is_fallback));
  }
  prefix.in_cpp = depth > 0;
  return prefix;
}

class Completer {
 public:
  Completer(const Document& document, const Prefix& prefix, std::size_t cursor)
      : tokens_(prefix.tokens), in_cpp_(prefix.in_cpp), rest_(without_statement(document, prefix.begin, cursor)) {}

  std::vector<Completion> run() {
    if (tokens_.empty()) {
      add_keywords(
          {"param", "const", "let", "type", "require", "cpp", "link", "env", "stop", "coarse", "use", "tile", "place"});
    } else if (in_cpp_) {
      if (tokens_[0] != "cpp") add_values({Kind::size, Kind::parameter, Kind::constant, Kind::derived, Kind::type});
    } else if (tokens_ == Tokens{"<"}) {
      add_symbols({Kind::tags});
    } else if (tokens_ == Tokens{"stop"}) {
      add_symbols({Kind::size});
    } else if (tokens_ == Tokens{"["} || tokens_[0] == "type") {
      add_symbols({Kind::type});
    } else if (expects_step()) {
      add_symbols({Kind::step});
    } else if (tokens_.size() > 1 && (tokens_.back() == "[" || tokens_.back() == "@")) {
      add_symbols({Kind::item});
    } else if (tokens_[0] != "param" && tokens_[0] != "link") {
      add_clause_words();
    }
    return std::move(found_);
  }

 private:
  // A faulty statement can take the next one with it.
  static Document without_statement(const Document& document, std::size_t begin, std::size_t cursor) {
    std::string text = document.source().text();
    return document.with_text(text.erase(begin, text.find('\n', cursor) - begin));
  }

  [[nodiscard]] bool is_directive() const {
    return tokens_[0] == "tile" || tokens_[0] == "place" || tokens_[0] == "coarse";
  }

  [[nodiscard]] bool expects_step() const {
    if (tokens_.back() != "(") return false;
    const bool prescribes = tokens_[0] == "<" && tokens_.size() > 4 && tokens_[2] == ">" && tokens_[3] == ":";
    return prescribes || (is_directive() && tokens_.size() == 2);
  }

  void add_keywords(const Tokens& words) {
    for (const std::string_view word : words) found_.push_back({std::string(word)});
  }

  void add_symbols(const std::vector<Kind>& kinds) {
    for (const Symbol& symbol : rest_.symbols) {
      const bool is_visible = symbol.declared.file == 0 || (symbol.kind == Kind::step && is_directive());
      if (is_visible && std::ranges::count(kinds, symbol.kind) > 0) {
        found_.push_back({symbol.name, symbol.kind, symbol.declaration});
      }
    }
  }

  // The names between the head's colon and its closing bracket.
  void add_head_variables() {
    const std::size_t colon = tokens_[0] == "coarse" || tokens_[0] == "use" ? 3 : 2;
    if (tokens_.size() <= colon || tokens_[colon] != ":" || (colon == 2 && tokens_[0] != "(" && tokens_[0] != "<"))
      return;
    for (std::size_t at = colon + 1; at < tokens_.size() && tokens_[at] != ")" && tokens_[at] != ">"; ++at) {
      if (is_name_character(tokens_[at][0])) found_.push_back({std::string(tokens_[at]), Kind::variable});
    }
  }

  void add_tiled_variables() {
    const auto step = std::ranges::find_if(
        rest_.symbols, [&](const Symbol& symbol) { return symbol.kind == Kind::step && symbol.name == tokens_[2]; });
    if (step == rest_.symbols.end()) return;
    for (auto next = step + 1; next != rest_.symbols.end() && next->kind == Kind::variable; ++next) {
      found_.push_back({next->name, Kind::variable});
    }
  }

  void add_values(const std::vector<Kind>& kinds) {
    add_head_variables();
    if (tokens_[0] == "tile" && tokens_.size() > 2) add_tiled_variables();
    const bool in_body = in_cpp_ && tokens_.size() > 1 && tokens_.end()[-2] != "else";
    for (std::size_t at = 1; in_body && at + 1 < tokens_.size(); ++at) {
      const bool binds = tokens_[at] == "[" && tokens_[at - 1] != "else" && tokens_[at - 1] != "from";
      if (binds) found_.push_back({std::string(tokens_[at + 1]), Kind::binding});
    }
    add_symbols(kinds);
  }

  void add_clause_words() {
    const std::string_view first = tokens_[0];
    const std::string_view last = tokens_.back();
    if (first == "[") {
      const bool ends_index =
          tokens_.size() > 4 && (tokens_.end()[-2] == "," || tokens_.end()[-2] == ":") && tokens_.end()[-3] != ":";
      if (ends_index && is_name_character(last[0])) add_keywords({"wrap", "clamp", "mirror"});
      if (last == "]") add_keywords({"reduce"});
      if (last == "reduce") add_keywords({"min", "max"});
    } else if (first == "place" && last != "(") {
      add_keywords(tokens_.size() > 2 && last == ")" ? Tokens{"by"} : Tokens{"block", "cyclic"});
    } else if (first == "coarse" && last == "on") {
      add_keywords({"cpu", "gpu"});
    } else if (last == "]") {
      add_keywords(first == "coarse" ? Tokens{"else", "from"} : Tokens{"else", "if"});
    } else {
      add_values(last == "else" || first == "use"
                     ? std::vector{Kind::size, Kind::parameter, Kind::constant, Kind::derived, Kind::type}
                     : std::vector{Kind::size, Kind::constant, Kind::derived});
      add_keywords(first == "tile" ? Tokens{"along", "size", "min", "max"}
                                   : Tokens{"where", "else", "and", "or", "not", "min", "max"});
    }
  }

  const Tokens& tokens_;
  bool in_cpp_;
  Document rest_;
  std::vector<Completion> found_;
};

}  // namespace

std::vector<Completion> completions(const Document& document, std::size_t offset) {
  const Prefix prefix = prefix_at(document.source().text(), offset);
  if (prefix.in_comment_or_string) return {};
  return Completer(document, prefix, offset).run();
}

}  // namespace cncc::lsp
