#include "cuts/window_plan.hpp"

#include <numeric>

#include "cuts/cell_pieces.hpp"

namespace cnc {
namespace {

// What one item's values do at one end of the window.
struct Crossing {
  std::vector<Relation> cells;
  std::set<std::pair<int, int>> buffers;  // With their stages.
};

bool is_folded(const ItemPlan& item) {
  return std::ranges::any_of(item.moduli, [](Index modulus) { return modulus > 0; });
}

class WindowPlanner {
 public:
  WindowPlanner(const Cuts& cuts, const Signature& signature, const Window& window, const History& history)
      : cuts_(cuts),
        parts_(cuts.parts()),
        whole_(parts_.problem()),
        window_(window),
        history_(history),
        result_{whole_.plan, signature},
        plan_(result_.plan) {
    for (int part = 0; part < parts_.size(); ++part) {
      const bool runs_early = cuts.open_sum(part, window.to) != nullptr;
      running_.push_back(window.repeats(part) ? window.again[part]
                         : runs_early         ? parts_.rest(part, window.from)
                                              : window.fresh(part));
    }
  }

  WindowPlan run() {
    for (int stage = 0; stage < std::ssize(plan_.stages); ++stage) restrict_stage(stage);
    if (plan_.plain) part_arrays();
    for (int input = 0; input < std::ssize(plan_.inputs); ++input) restrict_input(input);
    for (int output = 0; output < std::ssize(plan_.outputs); ++output) restrict_output(output);
    if (window_.to != parts_.end()) plan_.fills.clear();
    add_crossings();
    for (int part = 0; part < parts_.size(); ++part) add_open_sums(part);
    return std::move(result_);
  }

 private:
  void restrict_stage(int stage) {
    const int part = parts_.of_stage(stage);
    Region& domain = plan_.stages[stage].domain;
    if (part < 0 || running_[part].empty()) domain.clear();
    for (Polytope& piece : domain) {
      const int axis = parts_[part].axis;
      const Box points = parts_.points(stage, running_[part]);
      if (axis >= 0) bound_variable(piece, axis, {points.lo[axis], points.hi[axis]}, whole_.sizes.size());
    }
  }

  // Whether a part writes one of the items before an earlier part has finished with them.
  [[nodiscard]] bool is_out_of_order(const std::function<bool(int item)>& counts) const {
    bool earlier_is_open = false;   // At the end of the window.
    bool earlier_was_open = false;  // At its start.
    for (int part = 0; part < parts_.size(); ++part) {
      bool touches = false;
      bool writes = false;
      for (const int stage : parts_[part].stages) {
        for (const BufferPlan& buffer : whole_.plan.stages[stage].buffers) {
          touches = touches || counts(buffer.item);
          writes = writes || (counts(buffer.item) && !buffer.writes.empty());
        }
      }
      const bool has_begun = window_.from[part] > 0 || cuts_.open_sum(part, window_.from) != nullptr;
      if (writes && ((has_begun && earlier_was_open) || (!running_[part].empty() && earlier_is_open))) return true;
      earlier_is_open |= touches && (window_.repeats(part) || !parts_.rest(part, window_.to).empty());
      earlier_was_open |= touches && (window_.repeats(part) || !parts_.rest(part, window_.from).empty());
    }
    return false;
  }

  // Items share an array, and slices a slot, on the strength of the whole run's order.
  void part_arrays() {
    int arrays = static_cast<int>(plan_.items.size());
    for (int item = 0; item < std::ssize(plan_.items); ++item) {
      const ItemPlan& own = whole_.plan.items[item];
      if (is_out_of_order([&](int other) { return whole_.plan.items[other].array == own.array; }))
        plan_.items[item].array = arrays++;
      if (is_folded(own) && is_out_of_order([&](int other) { return other == item; })) result_.suits_phases = false;
    }
  }

  // The array's cells that the points of those rounds read, or write.
  [[nodiscard]] std::vector<Relation> touched(int array, bool writes, const std::function<Rounds(int)>& rounds) const {
    std::vector<Relation> relations;
    for (int stage = 0; stage < std::ssize(whole_.stages); ++stage) {
      const int part = parts_.of_stage(stage);
      if (part < 0 || rounds(part).empty()) continue;
      for (const BufferSpace& buffer : whole_.stages[stage].buffers) {
        const std::vector<ArrayUse>& uses = writes ? buffer.outputs : buffer.inputs;
        const auto use = std::ranges::find(uses, array, &ArrayUse::array);
        for (std::size_t index = 0; use != uses.end() && index < use->relations.size(); ++index) {
          Ends ends = use->relations[index].bounds();
          (writes ? ends.writer : ends.reader) = parts_.points(stage, rounds(part));
          if (auto relation = use->relations[index].within(ends)) relations.push_back(std::move(*relation));
        }
      }
    }
    return relations;
  }

  // A cell that no step needs any more must not be loaded over one that has taken its place. An open sum has had its
  // input, and the pieces of any other must stay disjoint.
  void restrict_input(int input) {
    ArrayPlan& array = plan_.inputs[input];
    const ItemPlan& item = plan_.items[array.item];
    std::vector<Relation> read = touched(input, /*writes=*/false, [&](int part) {
      return item.reducer >= 0 && cuts_.open_sum(part, window_.from) != nullptr ? Rounds{} : running_[part];
    });
    const bool shares = std::ranges::count(plan_.items, item.array, &ItemPlan::array) > 1;
    if (read.empty() || (plan_.plain && item.reducer < 0 && (shares || is_folded(item)))) {
      array.cells = united_cells(whole_, array.item, std::move(read));
      return;
    }
    Hull around;
    for (const Relation& relation : read) around.add(relation.bounds().cells);
    for (Polytope& piece : array.cells) {
      for (int axis = 0; axis < around.box.rank; ++axis)
        bound_variable(piece, axis, {around.box.lo[axis], around.box.hi[axis]}, whole_.sizes.size());
    }
  }

  void restrict_output(int output) {
    ArrayPlan& array = plan_.outputs[output];
    array.cells = united_cells(whole_, array.item,
                               touched(output, /*writes=*/true, [&](int part) { return window_.fresh(part); }));
    result_.signature.outputs[output].in_pieces = true;
  }

  void add_flow(const Link& link, Rounds writers, Rounds readers, bool leaves,
                std::map<int, Crossing>& crossings) const {
    const std::optional<Ends> ends = parts_.between(link, writers, readers);
    std::optional<Relation> relation = ends ? link.flow->within(*ends) : std::nullopt;
    if (!relation) return;
    const ChannelPlan& channel = *link.channel;
    crossings[link.item].cells.push_back(std::move(*relation));
    crossings[link.item].buffers.emplace(leaves ? channel.from_stage : channel.to_stage,
                                         leaves ? channel.from_buffer : channel.to_buffer);
  }

  void add_crossings() {
    std::map<int, Crossing> arriving;
    std::map<int, Crossing> leaving;
    for (const Link& link : parts_.links()) {
      if (link.partial || history_.holds(parts_, link)) continue;
      const Index done = window_.from[link.from];
      const Rounds again = window_.repeats(link.from) ? window_.again[link.from] : Rounds{done, done};
      for (const Rounds writers : {Rounds{0, again.begin}, Rounds{again.end, done}})
        add_flow(link, writers, running_[link.to], /*leaves=*/false, arriving);
      add_flow(link, window_.fresh(link.from), parts_.rest(link.to, window_.to), /*leaves=*/true, leaving);
    }
    for (auto& [item, crossing] : arriving) add_arrays(item, item, std::move(crossing), /*leaves=*/false);
    for (auto& [item, crossing] : leaving) add_arrays(item, item, std::move(crossing), /*leaves=*/true);
  }

  // The totals that the part cannot give yet leave as the partial values so far.
  void add_open_sums(int part) {
    for (const bool leaves : {false, true}) {
      const Link* const open = cuts_.open_sum(part, leaves ? window_.to : window_.from);
      if (open == nullptr || running_[part].empty()) continue;
      const int stage = open->channel->to_stage;
      const Box points = parts_.points(stage, leaves ? parts_.rest(part, window_.to) : running_[part]);
      const std::vector<BufferSpace>& buffers = whole_.stages[stage].buffers;
      for (int buffer = 0; buffer < std::ssize(buffers); ++buffer) {
        Crossing crossing{.buffers = {{stage, buffer}}};
        for (const Relation& access : leaves ? buffers[buffer].writes : buffers[buffer].reads) {
          if (auto relation = access.within({access.bounds().cells, leaves ? points : Box{}, leaves ? Box{} : points}))
            crossing.cells.push_back(std::move(*relation));
        }
        add_arrays(buffers[buffer].plan->item, open->item, std::move(crossing), leaves);
      }
    }
  }

  void add_arrays(int item, int kept_as, Crossing crossing, bool leaves) {
    std::vector<ArrayPlan::User> users;
    for (const auto& [stage, buffer] : crossing.buffers) {
      const BufferPlan& plan = plan_.stages[stage].buffers[buffer];
      std::vector<int> accesses((leaves ? plan.writes : plan.reads).size());
      std::iota(accesses.begin(), accesses.end(), 0);
      users.push_back({stage, buffer, std::move(accesses)});
    }
    for (CellPieces& group : grouped_cells(whole_, item, std::move(crossing.cells))) {
      const std::string& name = plan_.items[kept_as].name;
      Signature::Array array{.name = name, .item = plan_.items[item].type, .item_name = name};
      for (int index = 0; index < group.indices.rank; ++index)
        array.keys.push_back({Expr::constant(group.indices.lo[index]), Expr::constant(group.indices.hi[index])});
      (leaves ? result_.signature.outputs : result_.signature.inputs).push_back(std::move(array));
      (leaves ? plan_.outputs : plan_.inputs).push_back({item, std::move(group.cells), users});
    }
  }

  const Cuts& cuts_;
  const Parts& parts_;
  const Problem& whole_;
  const Window& window_;
  const History& history_;
  WindowPlan result_;
  Plan& plan_;
  std::vector<Rounds> running_;  // For each part.
};

}  // namespace

WindowPlan plan_window(const Cuts& cuts, const Signature& signature, const Window& window, const History& history) {
  return WindowPlanner(cuts, signature, window, history).run();
}

}  // namespace cnc
