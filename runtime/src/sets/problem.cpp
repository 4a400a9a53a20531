#include "sets/problem.hpp"

#include <optional>
#include <stdexcept>

#include "model/errors.hpp"

namespace cnc {
namespace {

using Role = Relation::Role;

void keep_if_possible(std::vector<Relation>& relations, Relation relation) {
  if (relation.possible()) relations.push_back(std::move(relation));
}

Ends ends_for(const StageSpace& stage, const BufferSpace& buffer, Role role) {
  Ends ends{everything(buffer.rank), {}, {}};
  (role == Role::write ? ends.writer : ends.reader) = stage.bounds;
  return ends;
}

// Whether all the writes have the same equations cell[a] = point[a] + constant.
bool writes_by_shift(const BufferPlan& buffer, int cells, int axes) {
  const auto equation = [&](const Polytope& write, int axis) -> std::optional<AffineRow> {
    for (AffineRow row : write.equalities) {
      if (row[axis] < 0) std::ranges::transform(row, row.begin(), std::negate{});
      const bool only_these = std::count(row.begin(), row.begin() + write.variables, 0) == write.variables - 2;
      if (only_these && row[axis] == 1 && row[cells + axis] == -1)
        return AffineRow(row.begin() + write.variables, row.end());
    }
    return std::nullopt;
  };
  for (int axis = 0; axis < axes && cells == axes; ++axis) {
    const auto agrees = [&](const Polytope& write) {
      return equation(write, axis) && equation(write, axis) == equation(buffer.writes[0], axis);
    };
    if (!std::ranges::all_of(buffer.writes, agrees)) return false;
  }
  return cells == axes;
}

// What a block holds beside its values must never replace a true value. Exact copies come later, and win; so do
// the tile's own writes, unless a plane is loaded after them. A partial value that no step wrote is the identity.
void choose_whole_channels(const StageSpace& stage, Problem& problem) {
  for (const int index : stage.incoming) {
    Channel& channel = problem.channels[index];
    const BufferSpace& source = problem.stages[channel.plan->from_stage].buffers[channel.plan->from_buffer];
    const BufferSpace& target = stage.buffers[channel.plan->to_buffer];
    const bool alone = std::ranges::none_of(stage.incoming, [&](int other) {
      return other != index && problem.channels[other].plan->to_buffer == channel.plan->to_buffer;
    });
    channel.whole = source.plan->aligned || problem.plan.items[source.plan->item].reducer >= 0 ||
                    (source.boxed && alone && target.plan->planes == 0);
    // Finding out what is read costs more than it saves in one round or two.
    constexpr double fewest_rounds = 3;
    Box rounds = stage.bounds;
    rounds.rank = stage.sequential;
    channel.on_demand = target.plan->gathers && !stage.pieces.empty() && volume(rounds) >= fewest_rounds;
  }
}

CoarseSpace coarse_space(const CoarseStagePlan& plan, int rank, const Problem& problem) {
  Hull hull;
  for (const Relation& piece : relations_of(plan.bounding_box, rank, problem.sizes)) {
    piece.scan_strided(everything(rank), [&](const StridedBox& points) { hull.add(points.box); });
  }
  CoarseSpace space{hull.any ? hull.box : everything(rank), relations_of(plan.instances, rank, problem.sizes), {}};
  for (const CoarsePlan& step : plan.steps) {
    auto& missing = space.missing.emplace_back();
    for (const CoarsePlan::Block& block : step.blocks) {
      missing.push_back(relations_of(block.missing, static_cast<int>(block.source.first.size()), problem.sizes));
    }
  }
  return space;
}

StageSpace stage_space(const StagePlan& plan, const Problem& problem) {
  const int rank = static_cast<int>(plan.axes.size());
  StageSpace stage{.plan = &plan,
                   .sequential = count_axes(plan, AxisPlan::Kind::sequential),
                   .tiled = count_axes(plan, AxisPlan::Kind::tiled),
                   .pieces = relations_of(plan.domain, rank, problem.sizes),
                   .bounds = everything(rank)};
  if (!stage.clip(stage.bounds)) {
    stage.pieces.clear();
    stage.bounds = uniform_box(rank, 0, 0);
  }
  stage.uncut = stage.bounds;
  stage.coarse = coarse_space(plan.coarse, rank, problem);
  for (const BufferPlan& planned : plan.buffers) {
    BufferSpace& buffer = stage.buffers.emplace_back(BufferSpace{.plan = &planned,
                                                                 .rank = problem.plan.items[planned.item].dimensions,
                                                                 .element_size = problem.element_sizes[planned.item]});
    if (stage.pieces.empty()) continue;
    buffer.boxed = writes_by_shift(planned, buffer.rank, rank);
    for (const Polytope& write : planned.writes) {
      keep_if_possible(buffer.writes, {{{&write, Role::write}}, ends_for(stage, buffer, Role::write), problem.sizes});
    }
    for (const Polytope& read : planned.reads) {
      keep_if_possible(buffer.reads, {{{&read, Role::read}}, ends_for(stage, buffer, Role::read), problem.sizes});
    }
  }
  return stage;
}

void add_channel(const ChannelPlan& plan, Problem& problem) {
  StageSpace& from = problem.stages[plan.from_stage];
  StageSpace& to = problem.stages[plan.to_stage];
  if (from.pieces.empty() || to.pieces.empty()) return;
  const BufferSpace& source = from.buffers[plan.from_buffer];

  Channel channel{.plan = &plan};
  for (const ChannelPlan::Flow& flow : plan.flows) {
    Relation relation({{&source.plan->writes[flow.write], Role::write},
                       {&to.buffers[plan.to_buffer].plan->reads[flow.read], Role::read}},
                      {everything(source.rank), from.bounds, to.bounds}, problem.sizes);
    if (!relation.possible()) continue;
    channel.flows.push_back(std::move(relation));
    if (flow.shift.empty()) {
      std::swap(channel.flows[channel.general++], channel.flows.back());
    } else if (std::ranges::count(channel.shifts, flow.shift) == 0) {
      channel.shifts.push_back(flow.shift);
    }
  }
  if (channel.flows.empty()) return;
  from.outgoing.push_back(static_cast<int>(problem.channels.size()));
  to.incoming.push_back(static_cast<int>(problem.channels.size()));
  problem.channels.push_back(std::move(channel));
}

void add_array_uses(const std::vector<ArrayPlan>& arrays, Role role, Problem& problem) {
  for (int array = 0; array < std::ssize(arrays); ++array) {
    for (const ArrayPlan::User& user : arrays[array].users) {
      StageSpace& stage = problem.stages[user.stage];
      if (stage.pieces.empty()) continue;
      BufferSpace& buffer = stage.buffers[user.buffer];
      const Region& accesses = role == Role::write ? buffer.plan->writes : buffer.plan->reads;
      ArrayUse use{.array = array};
      for (const int access : user.accesses) {
        for (const Polytope& cells : arrays[array].cells) {
          keep_if_possible(
              use.relations,
              {{{&cells, Role::cells}, {&accesses[access], role}}, ends_for(stage, buffer, role), problem.sizes});
        }
      }
      if (!use.relations.empty()) (role == Role::write ? buffer.outputs : buffer.inputs).push_back(std::move(use));
    }
  }
}

std::vector<Hull> bound_items(const Problem& problem) {
  std::vector<Hull> bounds(problem.plan.items.size());
  for (const StageSpace& stage : problem.stages) {
    for (const BufferSpace& buffer : stage.buffers) {
      for (const Relation& write : buffer.writes) bounds[buffer.plan->item].add(write.bounds().cells);
    }
  }
  for (std::size_t input = 0; input < problem.input_cells.size(); ++input) {
    for (const Relation& piece : problem.input_cells[input])
      bounds[problem.plan.inputs[input].item].add(piece.bounds().cells);
  }
  return bounds;
}

// A window may read a rim far from the values that it has, and combine partial values that no step has given yet.
void reach_reads(const Problem& whole, Problem& window) {
  for (const StageSpace& stage : window.stages) {
    for (const BufferSpace& buffer : stage.buffers) {
      const int item = buffer.plan->item;
      const Hull& values = whole.item_bounds[item];
      const bool is_partial = window.plan.items[item].reducer >= 0;
      if (!values.any || (!is_partial && std::ranges::count(window.plan.rims, item, &RimPlan::item) == 0)) continue;
      for (const Relation& read : buffer.reads) {
        Box nearest = read.bounds().cells;
        for (int axis = 0; axis < nearest.rank; ++axis) {
          for (Index* end : {&nearest.lo[axis], &nearest.hi[axis]})
            *end = std::clamp(*end, values.box.lo[axis], values.box.hi[axis]);
        }
        window.item_bounds[item].add(nearest);
      }
    }
  }
}

// A rim leaves some dimensions free, such as time. In those it needs only the item's own range.
std::vector<Relation> rim_pieces(const RimPlan& rim, const Hull& item, std::span<const Index> sizes) {
  std::vector<Relation> pieces;
  for (const Polytope& polytope : item.any ? rim.cells : Region{}) {
    Box around = item.box;
    for (int dimension = 0; dimension < around.rank; ++dimension) {
      const auto uses = [&](const AffineRow& row) { return row[dimension] != 0; };
      if (std::ranges::none_of(polytope.equalities, uses) && std::ranges::none_of(polytope.inequalities, uses))
        continue;
      around.lo[dimension] -= widest_rim;
      around.hi[dimension] += widest_rim;
    }
    keep_if_possible(pieces, {{{&polytope, Role::cells}}, {around, {}, {}}, sizes});
  }
  return pieces;
}

Hull touched_cells(std::span<const Relation> relations, const Box& box, Box Ends::* side) {
  Hull hull;
  for (const Relation& relation : relations) {
    if (!overlap(box, relation.bounds().*side)) continue;
    Ends ends = relation.bounds();
    ends.*side = box;
    if (relation.narrow(ends.cells, ends.writer, ends.reader)) hull.add(ends.cells);
  }
  return hull;
}

}  // namespace

bool StageSpace::clip(Box& box) const {
  if (pieces.size() == 1) return pieces.front().narrow(box);
  Hull hull;
  for (const Relation& piece : pieces) {
    if (Box part = box; piece.narrow(part)) hull.add(part);
  }
  if (hull.any) box = hull.box;
  return hull.any;
}

Problem::Problem(Plan plan_to_keep, std::vector<Index> sizes_to_keep, std::span<const ElementType> item_types,
                 const Problem* whole) try
    : plan(std::move(plan_to_keep)), sizes(std::move(sizes_to_keep)) {
  for (const ItemPlan& item : plan.items) element_sizes.push_back(item_types[item.type].size);
  for (const StagePlan& stage : plan.stages) stages.push_back(stage_space(stage, *this));
  for (std::size_t stage = 0; whole != nullptr && stage < stages.size(); ++stage) {
    if (!stages[stage].pieces.empty()) stages[stage].uncut = whole->stages[stage].bounds;
  }
  for (const ChannelPlan& channel : plan.channels) add_channel(channel, *this);
  for (const StageSpace& stage : stages) choose_whole_channels(stage, *this);
  add_array_uses(plan.inputs, Role::read, *this);
  add_array_uses(plan.outputs, Role::write, *this);
  for (const ArrayPlan& input : plan.inputs) {
    input_cells.push_back(relations_of(input.cells, plan.items[input.item].dimensions, sizes));
  }
  for (const FillPlan& fill : plan.fills) {
    fill_cells.push_back(relations_of(fill.cells, plan.items[plan.outputs[fill.output].item].dimensions, sizes));
  }
  if (!plan.plain) return;
  item_bounds = bound_items(*this);
  if (whole != nullptr) reach_reads(*whole, *this);
  for (const RimPlan& rim : plan.rims) rim_cells.push_back(rim_pieces(rim, item_bounds[rim.item], sizes));
  for (const ArrayPlan& output : plan.outputs)
    output_cells.push_back(relations_of(output.cells, plan.items[output.item].dimensions, sizes));
} catch (const std::overflow_error&) {
  throw RunError("these sizes are too large: index arithmetic would overflow, since an index may pass 2^56");
}

bool gathers_nearby(const Problem& problem, int stage) {
  const auto length = [&](int index) {
    const StageSpace& space = problem.stages[index];
    return space.pieces.empty() || space.tiled == 0 ? 0 : extent(space.bounds, space.sequential);
  };
  return std::ranges::any_of(problem.channels, [&](const Channel& channel) {
    const ChannelPlan& ends = *channel.plan;
    return channel.on_demand && (ends.from_stage == stage || ends.to_stage == stage) && length(stage) > 0 &&
           length(ends.from_stage) == length(ends.to_stage);
  });
}

Hull written_cells(std::span<const Relation> relations, const Box& box) {
  return touched_cells(relations, box, &Ends::writer);
}

Hull read_cells(std::span<const Relation> relations, const Box& box) {
  return touched_cells(relations, box, &Ends::reader);
}

}  // namespace cnc
