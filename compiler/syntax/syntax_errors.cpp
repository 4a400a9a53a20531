#include "syntax/syntax_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/suggest.hpp"

namespace cncc::syntax {
namespace {

using L = CnCLexer;
using TokenSet = std::set<std::size_t>;

// ANTLR reports what it expected where its lookahead began. Following every path through the grammar at once finds
// what could stand at the faulty token itself.
class GrammarWalk {
 public:
  explicit GrammarWalk(const antlr4::atn::ATNState* start) { close({start}); }

  // False, and no change, if no path takes the token.
  bool take(std::size_t type) {
    const std::vector<Path> next = successors(type);
    if (next.empty()) return false;
    paths_.clear();
    for (const Path& path : next) close(path);
    return true;
  }

  [[nodiscard]] TokenSet expected() const {
    TokenSet types;
    for (std::size_t type = 1; type <= L::STRAY; ++type) {
      if (!successors(type).empty()) types.insert(type);
    }
    return types;
  }

 private:
  using Path = std::vector<const antlr4::atn::ATNState*>;  // The states to return to, then the current one.

  static Path moved(Path path, const antlr4::atn::ATNState* state) {
    path.back() = state;
    return path;
  }

  [[nodiscard]] std::vector<Path> successors(std::size_t type) const {
    std::vector<Path> next;
    for (const Path& path : paths_) {
      for (const auto& edge : path.back()->transitions) {
        if (!edge->isEpsilon() && edge->matches(type, 1, L::STRAY)) next.push_back(moved(path, edge->target));
      }
    }
    return next;
  }

  void close(const Path& path) {
    if (path.empty() || !paths_.insert(path).second) return;
    if (dynamic_cast<const antlr4::atn::RuleStopState*>(path.back()) != nullptr) {
      close({path.begin(), path.end() - 1});
      return;
    }
    for (const auto& edge : path.back()->transitions) {
      if (const auto* call = dynamic_cast<const antlr4::atn::RuleTransition*>(&*edge)) {
        Path inner = moved(path, call->followState);
        inner.push_back(edge->target);
        close(inner);
      } else if (edge->isEpsilon()) {
        close(moved(path, edge->target));
      }
    }
  }

  std::set<Path> paths_;
};

bool has(const TokenSet& set, std::size_t type) { return set.count(type) != 0; }

// Leaves out the tokens that would only lengthen a complete expression or type.
TokenSet worth_naming(TokenSet expected) {
  const auto drop = [&](std::initializer_list<std::size_t> types) {
    for (const std::size_t type : types) expected.erase(type);
  };
  const bool in_type = has(expected, L::CONST) && has(expected, L::STAR);
  if (in_type && has(expected, L::GREATER)) return {L::GREATER};
  if (has(expected, L::NAME)) expected.erase(expected.find(L::LINK), expected.find(L::NAME));
  drop({L::WRAP, L::CLAMP, L::MIRROR});
  if (has(expected, L::PERCENT)) drop({L::BY});
  if (in_type) drop({L::NAME, L::STAR, L::LESS});
  if (has(expected, L::CONST)) drop({L::CONST, L::DOUBLE_COLON});
  if (has(expected, L::PERCENT)) {
    drop({L::AND, L::OR, L::OPEN_PAREN});
    expected.erase(expected.find(L::LESS_EQUAL), std::next(expected.find(L::PERCENT)));
  }
  return expected;
}

std::string describe_expected(const TokenSet& expected, const antlr4::dfa::Vocabulary& vocabulary) {
  if (has(expected, L::PARAM)) return "a statement";
  if (has(expected, L::NUMBER) && !has(expected, L::CONST)) {
    return has(expected, L::OPEN_PAREN) ? "an expression" : "a value";
  }
  std::vector<std::string> names;
  for (const std::size_t type : worth_naming(expected)) {
    if (type == L::NAME) {
      names.emplace_back(has(expected, L::CONST) ? "a type or a name" : "a name");
    } else {
      names.emplace_back(type == L::STRING ? "a quoted string" : vocabulary.getDisplayName(type));
    }
  }
  if (names.size() == 1) return names[0];
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string describe_token(const Tokens& tokens, std::size_t token) {
  if (token == tokens.last()) return "the end of the file";
  if (tokens.type(token) == L::CODE) return "'{'";
  if (tokens.type(token) == L::STRING) return "a string";
  const auto lead = static_cast<unsigned char>(tokens.text(token)[0]);
  if (lead >= 0x80) return "a character outside ASCII";
  if (lead < ' ' || lead == 0x7F) return "a control character";
  return fmt::format("'{:.40}'", tokens.text(token));
}

std::string misspelt_keyword(const std::string& word, const TokenSet& expected,
                             const antlr4::dfa::Vocabulary& vocabulary) {
  std::vector<std::string> keywords;
  for (const std::size_t type : expected) {
    const std::string quoted(vocabulary.getLiteralName(type));
    if (type < L::NAME && !quoted.empty()) keywords.push_back(quoted.substr(1, quoted.size() - 2));
  }
  return did_you_mean(word, keywords);
}

// Advice for the usual slips.
std::string syntax_help(const Tokens& tokens, std::size_t token, const TokenSet& expected) {
  const std::size_t type = tokens.type(token);
  const std::string text = tokens.text(token);
  const bool after_operand = has(expected, L::PERCENT) && !tokens.starts_line(token);
  if (type == L::STRAY && static_cast<unsigned char>(text[0]) >= 0x80) {
    return "outside comments, strings and C++, use plain letters, spaces, quotes and minus signs";
  }
  if (text == "#") return "comments start with //, and #include goes inside cpp { ... }";
  if (text == "\"") return "this string is not closed on its line";
  if (type <= L::NOT && has(expected, L::NAME) && text[0] >= 'a' && !tokens.starts_line(token)) {
    return fmt::format("'{}' is a reserved word", text);
  }
  if (type == L::SEMICOLON && token > 0 && tokens.type(token - 1) == L::CODE && has(expected, L::PARAM)) {
    return "no ';' follows a closing brace";
  }
  if (type == L::ASSIGN && after_operand) return "compare with '=='";
  std::string no_data = "indices and conditions cannot depend on data: read a range, and choose in the body";
  if (type == L::OPEN_PAREN && after_operand) return "the only functions are min and max, and " + no_data;
  // As in `col[i]`, `p.x` and `[x : [col : i]]`.
  const bool touches_name = after_operand && Tokens::is_name(tokens.type(token - 1)) &&
                            tokens.range(token - 1).end == tokens.range(token).begin;
  const bool wants_operand = has(expected, L::NUMBER) && has(expected, L::OPEN_PAREN);
  if ((type == L::OPEN_BRACKET && (touches_name || wants_operand)) || (type == L::DOT && touches_name)) return no_data;
  if (type == L::CODE && has(expected, L::RIGHT_ARROW)) return "a step writes at least one item: -> [name : ...]";
  if (type == L::LESS && has(expected, L::LEFT_ARROW)) return "'<-' is followed by an item in square brackets";
  return {};
}

}  // namespace

SyntaxError explain_syntax_error(const Tokens& tokens, std::size_t start, const antlr4::Recognizer& grammar,
                                 std::size_t rule) {
  GrammarWalk walk(grammar.getATN().ruleToStartState[rule]);
  std::size_t token = start;
  while (token < tokens.last() && walk.take(tokens.type(token))) ++token;

  SourceRange range = tokens.range(token);
  const std::size_t type = tokens.type(token);
  if (type == L::CODE || type == L::UNCLOSED_CODE) range.end = range.begin + 1;
  if (type == L::UNCLOSED_CODE) return {{Code::syntax, range, "this '{' is never closed"}, token};
  if (type == L::UNCLOSED_COMMENT) return {{Code::syntax, range, "this comment is never closed"}, token};

  const TokenSet expected = walk.expected();
  const bool at_end = token == tokens.last();
  const bool lacks_semicolon = has(expected, L::SEMICOLON) && (at_end || tokens.starts_line(token)) &&
                               (at_end || GrammarWalk(grammar.getATN().ruleToStartState[rule]).take(type));
  if (at_end || lacks_semicolon) range.begin = range.end = tokens.range(token - 1).end;
  if (lacks_semicolon) return {{Code::syntax, range, "expected ';' at the end of the statement"}, token, true};

  const auto& vocabulary = grammar.getVocabulary();
  const std::string message =
      fmt::format("expected {}, found {}", describe_expected(expected, vocabulary), describe_token(tokens, token));
  const std::string help = type == L::NAME ? misspelt_keyword(tokens.text(token), expected, vocabulary)
                                           : syntax_help(tokens, token, expected);
  return {{Code::syntax, range, message, help}, token};
}

}  // namespace cncc::syntax
