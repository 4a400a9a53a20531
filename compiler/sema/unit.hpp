// One source file on its way to the graph IR.
#pragma once

#include "sema/values.hpp"

namespace cncc::sema {

struct Unit {
  Unit(const syntax::File& parsed, const Sources& all_sources, Diagnostics& sink)
      : file(parsed),
        sources(all_sources),
        diagnostics(sink),
        values(parsed, all_sources, sink),
        items("item", parsed.lost_names, sink),
        steps("step", parsed.lost_names, sink) {}

  const syntax::File& file;
  const Sources& sources;
  Diagnostics& diagnostics;
  Values values;
  NameTable items;
  NameTable steps;
  ir::Graph graph;                   // After an error, the faulty parts are left out or stand-ins.
  std::set<std::string> idle_items;  // Those at the ports of a `use` that was dropped.
};

// In the order in which they must be called, with each `use` inlined before the last three.
void lower_declarations(Unit& unit, const Settings& settings);
void lower_derivations(Unit& unit);
void lower_steps(Unit& unit);
void lower_directives(Unit& unit);
void lower_coarse_steps(Unit& unit);
void lower_stop(Unit& unit);

std::optional<ir::Reference> lower_reference(Unit& unit, const syntax::Reference& reference, Variables variables = {});
std::optional<ir::Value> lower_fallback(Unit& unit, const std::optional<syntax::Value>& value,
                                        Variables variables = {});

ir::Read lower_read(Unit& unit, const syntax::Read& read, Variables variables);

// The reference as a read sees it, through the borders of its item.
ir::Reference with_borders(const ir::Graph& graph, ir::Reference reference);

// An `env` array with `by` is a dense array of a hidden item, and a step copies between that and the named item.
// `strides` has one for each key.
ir::Array strided_array(Unit& unit, ir::Array array, const std::vector<ir::Index>& strides, bool is_input);

// Reports a step with too many reads and writes.
void check_accesses(Unit& unit, const std::vector<ir::Read>& reads, std::size_t writes, SourceRange head);

// Reports a list of tag variables or indices that is too long.
void check_dimensions(Unit& unit, const std::vector<syntax::Text>& names, std::string_view what);

}  // namespace cncc::sema
