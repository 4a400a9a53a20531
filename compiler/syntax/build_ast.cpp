#include "syntax/build_ast.hpp"

#include <fmt/core.h>

#include "support/limits.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::syntax {
namespace {

using P = CnCParser;
using Kind = Expression::Kind;

struct Malformed : std::exception {
  explicit Malformed(Diagnostic fault) : diagnostic(std::move(fault)) {}
  Diagnostic diagnostic;
};

class AstBuilder {
 public:
  AstBuilder(const Tokens& tokens, File& file) : tokens_(tokens), file_(file) {}

  void add(P::StatementContext* statement) {
    if (auto* node = statement->parameters()) add_parameters(node);
    if (auto* node = statement->constant()) file_.constants.push_back({text(node->name()), whole(node->expression())});
    if (auto* node = statement->let()) add_let(node);
    if (auto* node = statement->alias()) file_.aliases.push_back({text(node->name()), text(node->declarator())});
    if (auto* node = statement->requirement()) add_requirement(node);
    if (auto* node = statement->preamble()) file_.preamble.push_back(inside(node->CODE()));
    if (auto* node = statement->link()) append(file_.links, each(node->STRING(), &AstBuilder::inside));
    if (auto* node = statement->item()) file_.items.push_back(item(node));
    if (auto* node = statement->tags()) {
      file_.tags.push_back({text(node->name()), names(node->names()), conditions(node->where())});
    }
    if (auto* node = statement->prescription()) add_prescriptions(node);
    if (auto* node = statement->step()) file_.steps.push_back(step(node));
    if (auto* node = statement->stop()) file_.stops.push_back(stop(node));
    if (auto* node = statement->inputs()) append(file_.inputs, each(node->bound(), &AstBuilder::input));
    if (auto* node = statement->outputs()) append(file_.outputs, each(node->block(), &AstBuilder::block));
    if (auto* node = statement->coarse()) file_.coarse_steps.push_back(coarse(node));
    if (auto* node = statement->use()) file_.uses.push_back(use(node));
    if (auto* node = statement->tile()) {
      file_.tiles.push_back({step_name(node->stepName()), list(node->axes), list(node->sizes), range(node)});
    }
    if (auto* node = statement->place()) {
      file_.places.push_back({step_name(node->stepName()), each(node->distribution(), &AstBuilder::axis), range(node)});
    }
  }

 private:
  template <class Node, class Result, class Argument>
  [[nodiscard]] std::vector<Result> each(const std::vector<Node*>& nodes,
                                         Result (AstBuilder::*build)(Argument*) const) const {
    std::vector<Result> results;
    results.reserve(nodes.size());
    for (Node* node : nodes) results.push_back((this->*build)(node));
    return results;
  }

  template <class Node, class Result>
  std::optional<Result> maybe(Node* node, Result (AstBuilder::*build)(Node*) const) const {
    return node == nullptr ? std::nullopt : std::optional((this->*build)(node));
  }

  template <class T>
  static void append(std::vector<T>& to, const std::vector<T>& more) {
    to.insert(to.end(), more.begin(), more.end());
  }

  [[noreturn]] static void fail(SourceRange range, std::string message, std::string help = {}) {
    throw Malformed({Code::syntax, range, std::move(message), std::move(help)});
  }

  SourceRange range(antlr4::Token* first, antlr4::Token* last) const {
    SourceRange result = tokens_.range(first->getTokenIndex());
    result.end = tokens_.range(last->getTokenIndex()).end;
    return result;
  }
  SourceRange range(antlr4::ParserRuleContext* node) const { return range(node->getStart(), node->getStop()); }

  [[nodiscard]] Text text_at(SourceRange at) const { return {tokens_.text(at), at}; }
  Text text(antlr4::ParserRuleContext* node) const { return text_at(range(node)); }
  Text step_name(P::StepNameContext* node) const { return {node->getText(), range(node)}; }

  Text inside(antlr4::tree::TerminalNode* delimited) const {
    const SourceRange outer = tokens_.range(delimited->getSymbol()->getTokenIndex());
    return text_at({outer.file, outer.begin + 1, outer.end - 1});
  }

  std::vector<Text> names(P::NamesContext* node) const {
    return node == nullptr ? std::vector<Text>() : each(node->name(), &AstBuilder::text);
  }

  Text number(antlr4::tree::TerminalNode* node) const {
    Text result = text_at(range(node->getSymbol(), node->getSymbol()));
    if (is_cpp_number(result.text)) return result;
    const std::size_t letters = result.text.find_first_not_of("0123456789");
    const bool is_product = letters != std::string::npos && result.text.find_first_of(".'+-") == std::string::npos;
    fail(result.range, fmt::format("'{:.40}' is not a number", result.text),
         is_product ? fmt::format("to multiply, write {:.40}", std::string(result.text).insert(letters, "*")) : "");
  }

  // Expressions

  void check_length(antlr4::ParserRuleContext* node) const {
    std::size_t terms = 0;
    for (std::size_t at = node->getStart()->getTokenIndex(); at <= node->getStop()->getTokenIndex(); ++at) {
      if (tokens_.type(at) == CnCLexer::NUMBER || Tokens::is_name(tokens_.type(at))) ++terms;
    }
    if (terms <= limits::expression_terms) return;
    throw Malformed({Code::limit, range(node), fmt::format("this has more than {} terms", limits::expression_terms)});
  }

  Expression whole(P::ExpressionContext* node) const {
    check_length(node);
    return expression(node);
  }

  std::vector<Expression> list(P::ExpressionsContext* node) const {
    if (node == nullptr) return {};
    check_length(node);
    return each(node->expression(), &AstBuilder::expression);
  }

  std::vector<Expression> conditions(P::WhereContext* node) const {
    return list(node == nullptr ? nullptr : node->expressions());
  }

  Expression chain(Kind kind, antlr4::ParserRuleContext* node, std::vector<Expression> operands,
                   const std::vector<antlr4::Token*>& operators = {}) const {
    if (operands.size() == 1) return std::move(operands[0]);
    Expression result{kind, range(node), {}, std::move(operands)};
    for (antlr4::Token* symbol : operators) result.operators.push_back(symbol->getText());
    return result;
  }

  // A pair of these operators cancels, so a long run of them makes no deep tree.
  Expression repeat(Kind kind, std::size_t times, antlr4::ParserRuleContext* node, Expression operand) const {
    for (std::size_t left = times == 0 ? 0 : 2 - times % 2; left > 0; --left) {
      Expression outer{kind, range(node)};
      outer.operands.push_back(std::move(operand));
      operand = std::move(outer);
    }
    return operand;
  }

  Expression expression(P::ExpressionContext* node) const {
    return chain(Kind::any, node, each(node->conjunction(), &AstBuilder::conjunction));
  }
  Expression conjunction(P::ConjunctionContext* node) const {
    return chain(Kind::all, node, each(node->negation(), &AstBuilder::negation));
  }
  Expression negation(P::NegationContext* node) const {
    return repeat(Kind::negation, node->NOT().size(), node, comparison(node->comparison()));
  }
  Expression comparison(P::ComparisonContext* node) const {
    return chain(Kind::comparison, node, each(node->sum(), &AstBuilder::sum), node->operators);
  }
  Expression sum(P::SumContext* node) const {
    return chain(Kind::arithmetic, node, each(node->product(), &AstBuilder::product), node->operators);
  }
  Expression product(P::ProductContext* node) const {
    return chain(Kind::arithmetic, node, each(node->factor(), &AstBuilder::factor), node->operators);
  }
  Expression factor(P::FactorContext* node) const {
    const auto is_minus = [](antlr4::Token* sign) { return sign->getType() == CnCLexer::MINUS; };
    return repeat(Kind::minus, std::count_if(node->signs.begin(), node->signs.end(), is_minus), node,
                  primary(node->primary()));
  }
  Expression primary(P::PrimaryContext* node) const {
    if (node->NUMBER() != nullptr) return {Kind::number, range(node), number(node->NUMBER()).text};
    if (node->name() != nullptr) return {Kind::name, range(node), node->getText(), {}, {}, range(node)};
    if (node->expressions() != nullptr) {
      const Kind kind = node->getStart()->getType() == CnCLexer::MIN ? Kind::min : Kind::max;
      return {kind, range(node), {}, list(node->expressions())};
    }
    Expression inner = expression(node->expression());
    inner.range = range(node);
    return inner;
  }

  // References and values

  Key key(P::KeyContext* node) const {
    const bool half_open = node->getToken(CnCLexer::UNTIL, 0) != nullptr;
    return {whole(node->expression(0)), maybe(node->expression(1), &AstBuilder::whole), half_open,
            maybe(node->expression(2), &AstBuilder::whole)};
  }
  Reference reference(P::ReferenceContext* node) const {
    return {text(node->name()), text(node->name()), each(node->key(), &AstBuilder::key), range(node)};
  }
  Reference bound(P::BoundContext* node) const {
    return {text(node->name().front()), text(node->name().back()), each(node->key(), &AstBuilder::key), range(node)};
  }

  Value literal(P::LiteralContext* node) const {
    if (node->NUMBER() != nullptr) number(node->NUMBER());
    return {node->NUMBER() != nullptr ? Value::Kind::number : Value::Kind::name, {node->getText(), range(node)}};
  }
  Value value(P::ValueContext* node) const {
    return node->CODE() != nullptr ? Value{Value::Kind::code, inside(node->CODE())} : literal(node->literal());
  }

  Read read(P::ReadContext* node) const {
    Read result{{{bound(node->bound())}}};
    for (P::FallbackContext* fallback : node->fallback()) {
      if (result.fallback) fail(range(fallback), "nothing can follow a fallback value, which always exists");
      result.choices.back().condition = maybe(fallback->expression(), &AstBuilder::whole);
      result.fallback = maybe(fallback->value(), &AstBuilder::value);
      if (!result.fallback) result.choices.push_back({reference(fallback->reference())});
    }
    return result;
  }
  Guarded write(P::WriteContext* node) const {
    return {bound(node->bound()), maybe(node->expression(), &AstBuilder::whole)};
  }
  Block input(P::BoundContext* node) const { return {bound(node)}; }
  Block block(P::BlockContext* node) const { return {bound(node->bound()), maybe(node->value(), &AstBuilder::value)}; }

  // Statements

  Parameter declarator(P::DeclaratorContext* node) const {
    antlr4::Token* const last = node->getStop();
    const std::size_t index = last->getTokenIndex();
    if (!Tokens::is_name(last->getType()) || tokens_.type(index - 1) == CnCLexer::DOUBLE_COLON) {
      fail(range(node), "expected a name after this type");
    }
    Parameter result{text_at(range(last, last))};
    if (node->getStart() != last) {
      SourceRange type = range(node);
      type.end = tokens_.range(index - 1).end;
      result.type = text_at(type);
    }
    return result;
  }

  void add_parameters(P::ParametersContext* node) {
    std::vector<Parameter> all{declarator(node->declarator())};
    all[0].default_value = maybe(node->literal(), &AstBuilder::literal);
    for (P::ParameterContext* more : node->parameter()) {
      all.push_back({text(more->name()), all[0].type, maybe(more->literal(), &AstBuilder::literal)});
    }
    append(file_.parameters, all);
  }

  Item item(P::ItemContext* node) const {
    const Parameter declared = declarator(node->declarator());
    if (!declared.type) {
      fail(declared.name.range, "an item is declared with a type and a name",
           fmt::format("for example: [double {} : i];", declared.name.text));
    }
    Item result{declared.name, *declared.type};
    for (P::IndexContext* index : node->index()) {
      if (index->border != nullptr) {
        const bool half_open = index->getToken(CnCLexer::UNTIL, 0) != nullptr;
        result.borders.push_back({result.indices.size(),
                                  index->border->getText(),
                                  {whole(index->expression(0)), whole(index->expression(1)), half_open}});
      }
      result.indices.push_back(text(index->name()));
    }
    if (P::ReductionContext* reduction = node->reduction()) {
      result.reduction = text(reduction).text;
      if (reduction->function() != nullptr) result.combiner = {text(reduction->function()), value(reduction->value())};
    }
    return result;
  }

  void add_let(P::LetContext* node) {
    const Parameter declared = declarator(node->declarator());
    if (node->CODE() != nullptr) {
      file_.derived.push_back({declared.name, declared.type, inside(node->CODE())});
    } else if (declared.type) {
      fail(range(node->expression()), "a 'let' with a type takes C++, in braces",
           fmt::format("write: {} = {{ {:.60} }};", declared.name.text, text(node->expression()).text));
    } else {
      file_.constants.push_back({declared.name, whole(node->expression()), true});
    }
  }

  void add_requirement(P::RequirementContext* node) {
    if (node->CODE() != nullptr) file_.checks.push_back({inside(node->CODE()), inside(node->STRING())});
    append(file_.requirements, list(node->expressions()));
  }

  Stop stop(P::StopContext* node) const {
    return {text(node->name()), range(node->getStart(), node->name()->getStop()), conditions(node->where()),
            each(node->read(), &AstBuilder::read), inside(node->CODE())};
  }

  Use use(P::UseContext* node) const {
    P::HeadContext* const head = node->head();
    return {text(head != nullptr ? head->name() : node->name()), inside(node->STRING()),
            each(node->port(), &AstBuilder::port), names(head != nullptr ? head->names() : nullptr),
            conditions(node->where())};
  }

  void add_prescriptions(P::PrescriptionContext* node) {
    const std::vector<Text> all = each(node->name(), &AstBuilder::text);
    for (std::size_t i = 1; i < all.size(); ++i) file_.prescriptions.push_back({all[0], all[i]});
  }

  Step step(P::StepContext* node) const {
    return {text(node->head()->name()), names(node->head()->names()),          range(node->head()),
            conditions(node->where()),  each(node->read(), &AstBuilder::read), each(node->write(), &AstBuilder::write),
            inside(node->CODE())};
  }

  Coarse::Span span(P::SpanContext* node) const { return {text(node->name(0)), text(node->name(1))}; }
  Coarse::Update update(P::UpdateContext* node) const {
    if (node->reference() == nullptr) return {bound(node->bound())};
    return {bound(node->bound()), Block{reference(node->reference()), maybe(node->value(), &AstBuilder::value)}};
  }
  Coarse coarse(P::CoarseContext* node) const {
    return {step_name(node->stepName()),
            range(node->getStart(), node->getToken(CnCLexer::CLOSE_PAREN, 0)->getSymbol()),
            each(node->span(), &AstBuilder::span),
            node->getToken(CnCLexer::GPU, 0) != nullptr,
            conditions(node->where()),
            each(node->block(), &AstBuilder::block),
            each(node->update(), &AstBuilder::update),
            inside(node->CODE())};
  }

  Use::Port port(P::PortContext* node) const {
    return {text(node->name()), maybe(node->expression(), &AstBuilder::whole),
            maybe(node->reference(), &AstBuilder::reference)};
  }
  Place::Axis axis(P::DistributionContext* node) const {
    return {node->getStart()->getText(), maybe(node->expression(), &AstBuilder::whole)};
  }

  const Tokens& tokens_;
  File& file_;
};

}  // namespace

std::optional<Diagnostic> add_statement(CnCParser::StatementContext* statement, const Tokens& tokens, File& file) {
  try {
    AstBuilder(tokens, file).add(statement);
    return std::nullopt;
  } catch (const Malformed& malformed) {
    return malformed.diagnostic;
  }
}

}  // namespace cncc::syntax
