#include "lsp/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "syntax/cpp_text.hpp"
#include "syntax/parse.hpp"

namespace cncc::lsp {
namespace {

using Kind = Symbol::Kind;
using Names = std::map<std::string, std::size_t, std::less<>>;  // To positions among the symbols.
using syntax::Text;

std::string indexed(std::string_view name, const std::vector<Text>& indices) {
  std::string text(name);
  for (const Text& index : indices) text += (&index == indices.data() ? " : " : ", ") + index.text;
  return text;
}

class Indexer {
 public:
  Indexer(const Sources& sources, const syntax::File& file, int number) : sources_(sources), file_(file), at_(number) {
    declare_values();
    for (const syntax::Item& item : file.items) add_item(item);
    for (const syntax::Tags& tags : file.tags) add_tags(tags);
    for (const syntax::Block& input : file.inputs) add_array(Kind::input, input);
    for (const syntax::Block& output : file.outputs) add_array(Kind::output, output);
    for (const syntax::Step& step : file.steps) add_step(step);
    for (const syntax::Stop& stop : file.stops) add_stop(stop);
    for (const syntax::Prescription& prescription : file.prescriptions) prescribe(prescription);
    for (const syntax::Use& use : file.uses) add_use(use);
    for (const syntax::Coarse& coarse : file.coarse_steps) add_coarse(coarse);
    add_directives();
  }

  std::vector<Symbol> take() { return std::move(symbols_); }

 private:
  Symbol& declare(Names& names, Kind kind, const Text& name, std::string declaration) {
    names.emplace(name.text, symbols_.size());
    return symbols_.emplace_back(
        Symbol{kind, name.text, name.range, name.range, std::move(declaration), {{name.range}}});
  }

  Symbol* mention(const Names& names, std::string_view name, SourceRange range) {
    const auto found = names.find(name);
    if (found == names.end()) return nullptr;
    symbols_[found->second].mentions.push_back({range});
    return &symbols_[found->second];
  }

  Symbol* mention(const Names& names, const Text& name) { return mention(names, name.text, name.range); }

  void mention_value(std::string_view name, SourceRange range) {
    if (mention(locals_, name, range) == nullptr) mention(values_, name, range);
  }

  void visit(const syntax::Expression& expression) {
    if (expression.kind == syntax::Expression::Kind::name) mention_value(expression.text, expression.word);
    visit(expression.operands);
  }

  void visit(const std::vector<syntax::Expression>& expressions) {
    for (const syntax::Expression& expression : expressions) visit(expression);
  }

  template <class Part>
  void visit(const std::optional<Part>& part) {
    if (part) visit(*part);
  }

  void visit(const syntax::Value& value) { visit_cpp(value.text.range); }

  // Members and qualified names are C++'s own.
  template <class Visit>
  void for_each_cpp_name(SourceRange range, const Visit& visit_name) const {
    const std::string_view code = sources_.text(range);
    std::size_t previous_end = 0;
    for (const std::string_view token : syntax::cpp_tokens(code)) {
      const std::string_view before = code.substr(0, previous_end);
      const std::size_t offset = token.data() - code.data();
      previous_end = offset + token.size();
      const bool is_member = before.ends_with('.') || (before.ends_with("->") && !before.ends_with("-->"));
      if (is_member || before.ends_with("::") || code.substr(offset + token.size()).starts_with("::")) continue;
      visit_name(token, SourceRange{range.file, range.begin + offset, range.begin + offset + token.size()});
    }
  }

  void visit_cpp(SourceRange code) {
    for_each_cpp_name(code, [&](std::string_view name, SourceRange range) { mention_value(name, range); });
  }

  void visit_type(const Text& type) {
    for_each_cpp_name(type.range, [&](std::string_view name, SourceRange range) {
      if (mention(types_, name, range) == nullptr && range.begin > type.range.begin) mention(constants_, name, range);
    });
  }

  void access(const syntax::Reference& reference, std::vector<Symbol::Access> Symbol::* role, const std::string& who) {
    if (Symbol* item = mention(items_, reference.item)) (item->*role).push_back({who, reference.range});
    for (const syntax::Key& key : reference.keys) {
      visit(key.first);
      visit(key.end);
      visit(key.stride);
    }
  }

  // Call it after `access`.
  Symbol& bind(Names& names, Kind kind, const syntax::Reference& reference, std::string_view arrow) {
    Symbol& symbol = declare(names, kind, reference.name, fmt::format("{} {}", arrow, sources_.text(reference.range)));
    symbol.extent = reference.range;
    if (reference.name.range.begin == reference.item.range.begin) {
      symbol.mentions[0].is_short = true;
      if (const auto item = items_.find(reference.item.text); item != items_.end()) {
        symbols_[item->second].mentions.back().is_short = true;
      }
    }
    return symbol;
  }

  [[nodiscard]] std::string where(const std::vector<syntax::Expression>& conditions) const {
    if (conditions.empty()) return "";
    return fmt::format(" where {}", sources_.text({at_, conditions.front().range.begin, conditions.back().range.end}));
  }

  void declare_values() {
    for (const auto& [name, type, value] : file_.parameters) {
      declare(
          values_, type ? Kind::parameter : Kind::size, name,
          fmt::format("param {}{}{}", type ? type->text + " " : "", name.text, value ? " = " + value->text.text : ""));
    }
    for (const auto& [name, value, is_let] : file_.constants) {
      constants_.emplace(name.text, symbols_.size());
      declare(values_, is_let ? Kind::derived : Kind::constant, name,
              fmt::format("{} {} = {}", is_let ? "let" : "const", name.text, sources_.text(value.range)));
    }
    for (const auto& [name, type, code] : file_.derived) {
      declare(values_, Kind::derived, name,
              fmt::format("let {}{} = {{{}}}", type ? type->text + " " : "", name.text, code.text));
    }
    for (const auto& [name, type] : file_.aliases) {
      types_.emplace(name.text, symbols_.size());
      declare(values_, Kind::type, name, fmt::format("type {} = {}", name.text, type.text));
    }
    for (const syntax::Alias& alias : file_.aliases) visit_type(alias.type);
    for (const syntax::Derived& derived : file_.derived) {
      if (derived.type) visit_type(*derived.type);
      visit_cpp(derived.code.range);
    }
    for (const syntax::Check& check : file_.checks) visit_cpp(check.code.range);
    std::optional<std::size_t> last_type;  // Several parameters may share one.
    for (const syntax::Parameter& parameter : file_.parameters) {
      if (!parameter.type || last_type == parameter.type->range.begin) continue;
      last_type = parameter.type->range.begin;
      visit_type(*parameter.type);
    }
    for (const syntax::Constant& constant : file_.constants) visit(constant.value);
    visit(file_.requirements);
  }

  void add_item(const syntax::Item& item) {
    std::vector<Text> indices = item.indices;
    for (const auto& [index, kind, range] : item.borders) {
      const std::size_t end = range.end.value_or(range.first).range.end;
      indices[index].text += fmt::format(" {} {}", kind, sources_.text({at_, range.first.range.begin, end}));
      visit(range.first);
      visit(range.end);
    }
    declare(items_, Kind::item, item.name,
            fmt::format("[{} {}]{}", item.type.text, indexed(item.name.text, indices),
                        item.reduction.empty() ? "" : " reduce " + item.reduction));
    visit_type(item.type);
    if (!item.combiner) return;
    visit_type(item.combiner->function);
    visit(item.combiner->identity);
  }

  void open_scope(const std::vector<Text>& variables, const std::string& owner) {
    locals_.clear();
    for (const Text& variable : variables) declare(locals_, Kind::variable, variable, owner);
  }

  void add_tags(const syntax::Tags& tags) {
    const std::string text = fmt::format("<{}>{}", indexed(tags.name.text, tags.variables), where(tags.conditions));
    declare(tags_, Kind::tags, tags.name, text);
    open_scope(tags.variables, text);
    visit(tags.conditions);
  }

  void add_array(Kind kind, const syntax::Block& block) {
    const bool is_input = kind == Kind::input;
    locals_.clear();
    access(block.reference, is_input ? &Symbol::writers : &Symbol::readers, "env");
    Names unreferenced;
    bind(unreferenced, kind, block.reference, is_input ? "env ->" : "env <-");
    visit(block.fallback);
  }

  // Keys, conditions and fallbacks do not see the bindings.
  void visit_body(const Text& body, Names bindings) {
    locals_.merge(bindings);
    visit_cpp(body.range);
  }

  Names bind_reads(const std::vector<syntax::Read>& reads, const std::string& who) {
    Names bindings;
    for (const syntax::Read& read : reads) {
      for (const syntax::Guarded& choice : read.choices) {
        access(choice.reference, &Symbol::readers, who);
        if (&choice == read.choices.data()) bind(bindings, Kind::binding, choice.reference, "<-");
        visit(choice.condition);
      }
      visit(read.fallback);
    }
    return bindings;
  }

  void add_stop(const syntax::Stop& stop) {
    locals_.clear();
    mention(values_, stop.size);
    visit(stop.conditions);
    visit_body(stop.body, bind_reads(stop.reads, "stop"));
  }

  void add_step(const syntax::Step& step) {
    const std::string who = "(" + step.name.text + ")";
    const std::string head = fmt::format("({}){}", indexed(step.name.text, step.variables), where(step.conditions));
    declare(steps_, Kind::step, step.name, head).extent = {at_, step.head.begin, step.body.range.end + 1};
    open_scope(step.variables, head);
    step_variables_.emplace(step.name.text, locals_);
    visit(step.conditions);

    Names bindings = bind_reads(step.reads, who);
    for (const syntax::Guarded& write : step.writes) {
      access(write.reference, &Symbol::writers, who);
      bind(bindings, Kind::binding, write.reference, "->");
      visit(write.condition);
    }
    visit_body(step.body, bindings);
  }

  void prescribe(const syntax::Prescription& prescription) {
    const auto tags = tags_.find(prescription.tags.text);
    Symbol* step = mention(steps_, prescription.step);
    if (tags == tags_.end()) return;
    Symbol& collection = symbols_[tags->second];
    // One line may prescribe several steps.
    if (collection.mentions.back().range.begin != prescription.tags.range.begin) mention(tags_, prescription.tags);
    if (step != nullptr) step->declaration = collection.declaration + "\n" + step->declaration;
  }

  void add_coarse(const syntax::Coarse& coarse) {
    const std::string who = "coarse (" + coarse.step.text + ")";
    mention_step(coarse.step);
    std::vector<Text> bounds;
    for (const auto& [first, end] : coarse.spans) bounds.insert(bounds.end(), {first, end});
    open_scope(bounds, std::string(sources_.text(coarse.head)));
    visit(coarse.conditions);

    Names bindings;
    for (const syntax::Block& read : coarse.reads) {
      access(read.reference, &Symbol::readers, who);
      bind(bindings, Kind::binding, read.reference, "<-");
      visit(read.fallback);
    }
    for (const auto& [reference, from] : coarse.updates) {
      access(reference, &Symbol::writers, who);
      bind(bindings, Kind::binding, reference, "->");
      if (!from) continue;
      access(from->reference, &Symbol::readers, who);
      visit(from->fallback);
    }
    visit_body(coarse.body, bindings);
  }

  [[nodiscard]] std::optional<int> source_of(const syntax::Use& use) const {
    for (int number = 0; number < std::ssize(sources_.files()); ++number) {
      const std::optional<SourceRange>& at = sources_.file(number).used_at();
      if (at && at->file == at_ && at->begin == use.path.range.begin) return number;
    }
    return std::nullopt;
  }

  // Gives a used file's symbol its mention here.
  Symbol& adopt(Symbol symbol, const std::string& name, SourceRange range) {
    symbol.name = name;
    symbol.mentions = {{range}};
    return symbols_.emplace_back(std::move(symbol));
  }

  void add_use(const syntax::Use& use) {
    const std::string head = use.variables.empty() ? use.name.text : "(" + indexed(use.name.text, use.variables) + ")";
    const std::string text = fmt::format("use {} = \"{}\"{}", head, use.path.text, where(use.conditions));
    declare(uses_, Kind::use, use.name, text);
    std::vector<Symbol> used;
    if (const std::optional<int> number = source_of(use)) {
      Diagnostics reported_elsewhere;
      const syntax::File parsed = syntax::parse(sources_, *number, reported_elsewhere);
      used = Indexer(sources_, parsed, *number).take();
      adopt({Kind::file, {}, {*number, 0, 0}}, use.path.text, use.path.range);
    }
    open_scope(use.variables, text);
    visit(use.conditions);
    std::vector<const Symbol*> connected;  // An input and an output may share a name.
    for (const syntax::Use::Port& port : use.ports) {
      const auto inner = std::ranges::find_if(used, [&](const Symbol& symbol) {
        const bool is_array = symbol.kind == Kind::input || symbol.kind == Kind::output;
        const bool fits = port.reference ? is_array : symbol.kind <= Kind::type;
        return fits && symbol.name == port.name.text && std::ranges::count(connected, &symbol) == 0;
      });
      const std::string name = use.name.text + "." + port.name.text;
      if (inner != used.end()) {
        connected.push_back(&*inner);
        adopt(*inner, name, port.name.range);
      }
      visit(port.value);
      const bool writes = inner != used.end() && inner->kind == Kind::output;
      if (port.reference) access(*port.reference, writes ? &Symbol::writers : &Symbol::readers, name);
    }
    // Its steps, which a file that uses this one may name too.
    for (const Symbol& step : used) {
      if (step.kind != Kind::step) continue;
      steps_.emplace(use.name.text + "." + step.name, symbols_.size());
      adopt(step, use.name.text + "." + step.name, {}).mentions.clear();
    }
  }

  // `use.step` mentions the use as well.
  void mention_step(const Text& name) {
    SourceRange range = name.range;
    if (const std::size_t dot = name.text.find('.'); dot != std::string::npos) {
      mention(uses_, name.text.substr(0, dot), {at_, range.begin, range.begin + dot});
      range.begin += sources_.text(range).find('.') + 1;
    }
    mention(steps_, name.text, range);
  }

  void add_directives() {
    for (const syntax::Tile& tile : file_.tiles) {
      mention_step(tile.step);
      locals_ = step_variables_[tile.step.text];
      visit(tile.axes);
      locals_.clear();
      visit(tile.sizes);
    }
    locals_.clear();
    for (const syntax::Place& place : file_.places) {
      mention_step(place.step);
      for (const syntax::Place::Axis& axis : place.axes) visit(axis.run);
    }
  }

  const Sources& sources_;
  const syntax::File& file_;
  int at_;
  std::vector<Symbol> symbols_;
  Names values_, constants_, types_, items_, tags_, steps_, uses_;
  Names locals_;  // Of the statement being visited.
  std::map<std::string, Names> step_variables_;
};

}  // namespace

std::vector<Symbol> index_symbols(const Sources& sources, const syntax::File& file) {
  return Indexer(sources, file, 0).take();
}

// Items are declared before whatever binds them.
std::optional<SymbolAt> symbol_at(const std::vector<Symbol>& symbols, std::size_t offset) {
  for (const Symbol& symbol : symbols) {
    for (const Symbol::Mention& mention : symbol.mentions) {
      if (mention.range.begin <= offset && offset <= mention.range.end) return SymbolAt{&symbol, mention.range};
    }
  }
  return std::nullopt;
}

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

}  // namespace cncc::lsp
