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
  ir::Graph graph;  // After an error, the faulty parts are left out or stand-ins.
};

// In the order in which they must be called, with each `use` inlined before the last two.
void lower_declarations(Unit& unit);
void lower_steps(Unit& unit);
void lower_directives(Unit& unit);
void lower_coarse_steps(Unit& unit);

std::optional<ir::Reference> lower_reference(Unit& unit, const syntax::Reference& reference, Variables variables = {});
std::optional<ir::Value> lower_fallback(Unit& unit, const std::optional<syntax::Value>& value,
                                        Variables variables = {});

// Reports a list of tag variables or indices that is too long.
void check_dimensions(Unit& unit, const std::vector<syntax::Text>& names, std::string_view what);

}  // namespace cncc::sema
