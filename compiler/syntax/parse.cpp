#include "syntax/parse.hpp"

#include <fmt/core.h>

#include "support/limits.hpp"
#include "syntax/build_ast.hpp"
#include "syntax/cpp_text.hpp"
#include "syntax/syntax_errors.hpp"

namespace cncc::syntax {
namespace {

// Parses one statement at a time, so that an error spoils only its own.
class FileParser {
 public:
  FileParser(const Sources& sources, int file, Diagnostics& diagnostics)
      : tokens_(sources, file), parser_(&tokens_.stream()), diagnostics_(diagnostics) {
    parser_.removeErrorListeners();
    parser_.setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
    parser_.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
    parser_.addParseListener(&depth_guard_);
  }

  File run() {
    std::size_t faults = 0;
    for (std::size_t start = 0, next = 0; start < tokens_.last(); start = next) {
      const std::optional<Diagnostic> fault = statement(start, next);
      if (!fault) continue;
      diagnostics_.report(*fault);
      if (++faults > limits::errors_shown) next = tokens_.last();
      lose_names(start, next);
    }
    return std::move(file_);
  }

 private:
  // Stops the parser before deep brackets can exhaust the stack.
  struct DepthGuard : antlr4::tree::ParseTreeListener {
    static bool nests(const antlr4::ParserRuleContext* node) {
      return node->getRuleIndex() == CnCParser::RulePrimary || node->getRuleIndex() == CnCParser::RuleTemplateArguments;
    }
    void enterEveryRule(antlr4::ParserRuleContext* node) override {
      if (nests(node) && ++depth > limits::nesting + 1) throw std::length_error("nesting");
    }
    void exitEveryRule(antlr4::ParserRuleContext* node) override { depth -= nests(node) ? 1 : 0; }
    void visitTerminal(antlr4::tree::TerminalNode* /*node*/) override {}
    void visitErrorNode(antlr4::tree::ErrorNode* /*node*/) override {}

    std::size_t depth = 0;
  };

  // Sets `next` to the token at which to go on.
  std::optional<Diagnostic> statement(std::size_t start, std::size_t& next) {
    parser_.reset();
    depth_guard_.depth = 0;
    tokens_.stream().seek(start);
    try {
      CnCParser::StatementContext* const tree = parser_.statement();
      next = tokens_.stream().index();
      return add_statement(tree, tokens_, file_);
    } catch (const antlr4::ParseCancellationException&) {
      const SyntaxError error = explain_syntax_error(tokens_, start, parser_, CnCParser::RuleStatement);
      next = error.lacks_semicolon ? error.token : next_statement(start, error.token);
      return error.diagnostic;
    } catch (const std::length_error&) {
      const std::size_t token = tokens_.stream().index();
      next = next_statement(start, token);
      return Diagnostic{Code::limit, tokens_.range(token),
                        fmt::format("brackets nest more than {} deep", limits::nesting)};
    }
  }

  [[nodiscard]] std::size_t indentation(std::size_t token) const {
    const SourceFile& source = tokens_.source();
    return source.line(source.position(tokens_.range(token).begin).line).find_first_not_of(" \t");
  }

  [[nodiscard]] bool may_start_statement(std::size_t token) const {
    const std::size_t type = tokens_.type(token);
    if (type >= CnCLexer::PARAM && type <= CnCLexer::ENV) return true;
    const bool follows_end =
        tokens_.type(token - 1) == CnCLexer::SEMICOLON || tokens_.type(token - 1) == CnCLexer::CODE;
    return follows_end && type != CnCLexer::RIGHT_ARROW && type != CnCLexer::LEFT_ARROW && type != CnCLexer::CODE &&
           type != CnCLexer::COMMA;
  }

  // The first line that may start a statement, and is not indented under the faulty one.
  [[nodiscard]] std::size_t next_statement(std::size_t start, std::size_t faulty) const {
    const std::size_t margin = indentation(start);
    std::size_t token = std::min(faulty + 1, tokens_.last());
    for (; token < tokens_.last(); ++token) {
      if (tokens_.starts_line(token) && may_start_statement(token) && indentation(token) <= margin) break;
    }
    return token;
  }

  void lose_names(std::size_t start, std::size_t end) {
    for (std::size_t token = start; token < end; ++token) {
      const std::size_t type = tokens_.type(token);
      if (type == CnCLexer::CODE) continue;
      // An unclosed brace or comment swallows statements.
      const std::string text = tokens_.text(token);
      const std::size_t opener = type == CnCLexer::UNCLOSED_COMMENT ? 2 : 0;
      for (const std::string_view word : cpp_tokens(std::string_view(text).substr(opener))) {
        file_.lost_names.emplace(word);
      }
    }
  }

  Tokens tokens_;
  DepthGuard depth_guard_;
  CnCParser parser_;
  Diagnostics& diagnostics_;
  File file_;
};

}  // namespace

File parse(const Sources& sources, int file, Diagnostics& diagnostics) {
  if (const std::optional<std::size_t> offset = find_non_text(sources.file(file).text())) {
    diagnostics.report(Code::encoding, {file, *offset, *offset}, "this is not UTF-8 text", "save the file as UTF-8");
    return {};
  }
  return FileParser(sources, file, diagnostics).run();
}

}  // namespace cncc::syntax
