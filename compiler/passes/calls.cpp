#include "passes/calls.hpp"

#include <algorithm>

#include "poly/export.hpp"

namespace cncc::passes {
namespace {

std::vector<int> fed_buffers(const StageBuffers& buffers, int site) {
  std::vector<int> fed;
  for (int buffer = 0; buffer < std::ssize(buffers.buffers); ++buffer) {
    if (std::ranges::count(buffers.buffers[buffer].feeders, site) > 0) fed.push_back(buffer);
  }
  return fed;
}

std::vector<int> sites_among(const PlacedStage& placed, std::vector<int> sites, const isl::set& points) {
  std::erase_if(sites, [&](int site) {
    const isl::set& where = placed.sites[site].where;
    return where.get() != points.get() && where.is_disjoint(points);
  });
  return sites;
}

loops::Read read_of(const CallBuilder& builder, const SiteGroup& group, const isl::set& points) {
  loops::Read read{.extents = group.extents, .ends = group.ends, .present = group.present};
  if (group.range) read.buffer = builder.buffers.buffer_of[*group.range];
  for (const std::vector<int>& all : group.cells) {
    const std::vector<int> sites = sites_among(builder.placed, all, points);
    loops::Load& load = read.cells.emplace_back(loops::Load{.falls_back = group.falls_back});
    for (const int index : sites) {
      const Site& site = builder.placed.sites[index];
      load.choices.push_back(
          {builder.in_loops(membership(site.where, points)), builder.place(site, builder.buffers.buffer_of[index])});
    }
    if (builder.usual) load.usual = builder.usual(sites, group.falls_back);
  }
  return read;
}

loops::Write write_of(const CallBuilder& builder, const SiteGroup& group, const isl::set& points) {
  loops::Write write{.extents = group.extents, .ends = group.ends};
  if (group.range) {
    write.buffer = builder.buffers.buffer_of[*group.range];
    write.feeds = fed_buffers(builder.buffers, *group.range);
  }
  for (const std::vector<int>& all : group.cells) {
    std::vector<loops::Store>& stores = write.cells.emplace_back();
    for (const int index : sites_among(builder.placed, all, points)) {
      const Site& site = builder.placed.sites[index];
      const cnc::Expr condition = builder.in_loops(membership(site.where, points));
      stores.push_back({condition, builder.place(site, builder.buffers.buffer_of[index])});
      for (const int buffer : fed_buffers(builder.buffers, index)) {
        const loops::Place fed = builder.place(site, buffer);
        stores.push_back({condition, fed, fed.kind == loops::Place::Kind::cell});
      }
    }
  }
  return write;
}

// The C++ compiler cannot follow a natural variable along a row, which it must do to reach into a range of any size.
bool has_only_fixed_views(const loops::Call& call) {
  return std::ranges::any_of(call.reads, [](const loops::Read& read) { return !read.extents.empty(); }) &&
         std::ranges::all_of(call.reads,
                             [](const loops::Read& read) { return !read.cells.empty() || !read.extents.empty(); });
}

std::vector<std::pair<int, int>> meetings_of(const ir::Step& step) {
  const auto is_variable = [](const ir::Key& key) { return !key.last && key.first.op == cnc::Expr::Op::variable; };
  std::vector<std::pair<int, int>> meetings;
  for (const ir::Read& one : step.reads) {
    for (const ir::Read& other : step.reads) {
      const ir::Reference& a = one.choices.front().reference;
      const ir::Reference& b = other.choices.front().reference;
      for (std::size_t key = 0; a.item == b.item && key < a.keys.size(); ++key) {
        if (is_variable(a.keys[key]) && is_variable(b.keys[key]) && a.keys[key].first != b.keys[key].first)
          meetings.emplace_back(a.keys[key].first.value, b.keys[key].first.value);
      }
    }
  }
  return meetings;
}

}  // namespace

cnc::Expr membership(const isl::set& holds, const isl::set& known) {
  return known.is_subset(holds) ? cnc::Expr::always() : poly::to_expr(holds.gist(known));
}

loops::Call CallBuilder::build(const PlacedStatement& statement, const isl::set& points) const {
  // Neither a node that combines a reduction nor the port of a used graph is a step of the user's.
  const int step = flow.actions[statement.action].step;
  loops::Call call{.action = statement.action, .counted = step >= 0 && !graph.steps[step].is_port};
  for (int variable = 0; variable < static_cast<int>(statement.tag.size()); ++variable)
    call.tag.push_back(in_loops(poly::to_expr(statement.tag.at(variable))));
  for (const SiteGroup& group : statement.reads) call.reads.push_back(read_of(*this, group, points));
  for (const SiteGroup& group : statement.writes) call.writes.push_back(write_of(*this, group, points));
  if (step >= 0) call.meetings = meetings_of(graph.steps[step]);
  if (has_only_fixed_views(call)) {
    for (int variable = 0; variable < std::ssize(call.tag); ++variable)
      call.natural.push_back(points.is_subset(statement.tag.at(variable).ge_set(points.space().zero_aff_on_domain())));
  }
  return call;
}

}  // namespace cncc::passes
