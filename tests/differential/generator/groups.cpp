// A graph is a row of groups, each one item and the one or two steps that write it. Instances are ordered by some
// leading variables that all groups share, then by group, then by their other variables. Reads only look back.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "differential/generator/item_types.hpp"
#include "differential/generator/shapes.hpp"

namespace cncc::test {
namespace {

using ir::Expr;
using Keys = std::vector<ir::Key>;

struct Group {
  // One index of the item: factor * variable + offset, perhaps plus the first variable.
  struct Index {
    int variable = 0;
    int factor = 1;
    int offset = 0;
    bool is_skewed = false;
  };

  int item = 0;
  Keys box;    // Over the sizes alone.
  Keys loops;  // Near the box, but may lean on earlier variables.
  std::vector<int> directions;
  std::vector<Index> indices;
  bool is_reduction = false;  // Its indices leave out its last variable.
  int lanes = 0;              // If not 0, each instance writes this many items, along one more index.

  [[nodiscard]] int depth() const { return static_cast<int>(box.size()); }
};

class GroupGenerator {
 public:
  GroupGenerator(std::uint64_t seed, bool is_stencil)
      : dice_(seed),
        is_stencil_(is_stencil),
        depth_(is_stencil ? dice_.one_of({3, 3, 4}) : dice_.one_of({1, 2, 2, 2, 2, 3, 3, 3, 4})),
        shared_(dice_.between(0, std::min(depth_ - 1, dice_.one_of({1, 1, 1, 2})))),
        wildness_(is_stencil ? 0 : dice_.one_of({0, 0, 10, 25, 50})),
        accumulates_(!is_stencil && depth_ > 1 && wildness_ <= 10 && dice_.percent(20)),
        type_(random_type(dice_, dice_.percent(15))) {}

  std::optional<RandomGraph> run() {
    graph_.sizes = {{"N"}, {"M"}, {"T"}};
    result_.largest_size = std::array{70, 26, 11, 6}.at(depth_ - 1);
    result_.is_optimised = dice_.percent(is_pair(type_) ? 40 : 12) && wildness_ <= 10;
    for (int count = accumulates_ ? 2 : dice_.between(0, 2); count > 0; --count) add_input();
    first_group_ = static_cast<int>(groups_.size());
    for (int count = is_stencil_ ? 1 : dice_.one_of({1, 1, 2, 2, 3, 4}); count > 0; --count) add_group();
    for (int group = first_group_; group < std::ssize(groups_); ++group) {
      add_steps(group);
      if (group + 1 == std::ssize(groups_) || dice_.percent(25)) add_output(groups_[group]);
    }
    return finished(result_, dice_, shared_);
  }

 private:
  bool wild() { return dice_.percent(wildness_); }
  Expr any_size() { return ir::size(dice_.between(0, 1)); }

  int add_item(int dimensions, ir::Reduction reduction = ir::Reduction::none) {
    const bool is_plain = reduction == ir::Reduction::none;
    const std::string type = is_pair(type_) && is_plain && dice_.percent(80) ? type_ : random_type(dice_, false);
    graph_.items.push_back({fmt::format("x{}", graph_.items.size()), {type}, dimensions, reduction});
    return static_cast<int>(graph_.items.size()) - 1;
  }

  ir::Key random_range(const Expr& size) {
    if (wild() && dice_.percent(30)) return {ir::scale(size, -1), number(dice_.between(-1, 2))};
    if (dice_.percent(5)) return {number(0), number(dice_.between(0, 4))};
    return {number(dice_.one_of({0, 0, 0, 1, -3})), shifted(size, dice_.one_of({-1, -1, 0}))};
  }

  void add_input() {
    Group input;
    for (int k = 0, depth = accumulates_ ? 2 : dice_.between(0, std::min(depth_, 3)); k < depth; ++k) {
      input.box.push_back(random_range(any_size()));
      input.indices.push_back({k});
    }
    input.item = add_item(input.depth());
    graph_.inputs.push_back({fmt::format("in{}", input.item), {input.item, input.box}});
    groups_.push_back(input);
  }

  ir::Key leaning(ir::Key range, int level) {
    const Expr outer = ir::variable(dice_.between(0, level - 1));
    switch (dice_.between(0, 3)) {
      case 0:
        return {range.first, outer};
      case 1:
        return {shifted(outer, dice_.between(0, 1)), range.last};
      case 2:
        return {range.first, ir::subtract(*range.last, outer)};
      default:
        return {ir::add(range.first, outer), ir::add(*range.last, outer)};
    }
  }

  void add_group() {
    Group group;
    const bool is_first = std::ssize(groups_) == first_group_;
    const int depth = is_first || dice_.percent(70) ? depth_ : dice_.between(shared_, depth_);
    for (int k = 0; k < depth; ++k) {
      const bool follows = !is_first && k < groups_[first_group_].depth() && (k < shared_ || dice_.percent(70));
      group.box.push_back(follows ? groups_[first_group_].box[k]
                                  : random_range(k < shared_ ? ir::size(2) : any_size()));
      group.loops.push_back(k > 0 && dice_.percent(10 + wildness_ / 2) ? leaning(group.box[k], k) : group.box[k]);
      group.directions.push_back(follows && k < shared_ ? groups_[first_group_].directions[k] : (wild() ? -1 : 1));
      group.indices.push_back({k, wild() ? dice_.one_of({-1, 2}) : 1, dice_.percent(20) ? dice_.between(-2, 2) : 0});
    }
    group.is_reduction = depth > shared_ && dice_.percent(8);
    if (group.is_reduction) group.indices.pop_back();
    if (group.indices.size() > 1 && wild()) group.indices.back().is_skewed = dice_.percent(30);
    if (group.indices.size() > 1 && wild()) std::swap(group.indices.front(), group.indices.back());
    if (dice_.percent(8)) group.lanes = dice_.between(1, 3);

    const ir::Reduction reduction = dice_.one_of({ir::Reduction::sum, ir::Reduction::min, ir::Reduction::max});
    group.item = add_item(static_cast<int>(group.indices.size()) + (group.lanes > 0 ? 1 : 0),
                          group.is_reduction ? reduction : ir::Reduction::none);
    if (depth > 0 && !group.is_reduction && dice_.percent(50)) add_starting_values(group);
    groups_.push_back(group);
  }

  // An input for the plane just before the group's first.
  void add_starting_values(const Group& group) {
    Keys tags = group.box;
    tags[0] = {group.directions[0] > 0 ? shifted(tags[0].first, -1) : shifted(*tags[0].last, 1)};
    graph_.inputs.push_back({fmt::format("in{}", group.item), written_by(group, tags)});
  }

  // The items that these tags of the group write, or more. The first tag is taken as a point where an index is skewed.
  static ir::Reference written_by(const Group& group, const Keys& tags) {
    ir::Reference reference{group.item};
    for (const Group::Index& index : group.indices) {
      const auto at = [&](const Expr& tag) {
        const Expr plain = shifted(ir::scale(tag, index.factor), index.offset);
        return index.is_skewed ? ir::add(plain, tags[0].first) : plain;
      };
      const ir::Key& tag = tags[index.variable];
      ir::Key& key = reference.keys.emplace_back(ir::Key{at(tag.first)});
      if (tag.last) key.last = at(*tag.last);
      if (tag.last && index.factor < 0) std::swap(key.first, *key.last);
    }
    if (group.lanes > 0) reference.keys.push_back({number(0), number(group.lanes - 1)});
    return reference;
  }

  // Any value of a producer's variable, for a reader with `depth` variables. It is most often near `level`.
  ir::Key free_tag(const ir::Key& box, int level, int depth, bool may_range) {
    if (level < 0 || level >= depth)
      return may_range && dice_.percent(30) ? box : ir::Key{dice_.one_of({box.first, *box.last})};
    const Expr own = ir::variable(level);
    if (!wild()) {
      const int offset = dice_.one_of({0, 0, 0, 0, -1, -1, 1, 1, -2, 2});
      if (may_range && dice_.percent(20)) return {shifted(own, offset - 1), shifted(own, offset + dice_.between(0, 2))};
      return {shifted(own, offset)};
    }
    const Expr other = ir::variable(dice_.between(0, depth - 1));
    if (may_range && dice_.percent(30)) return dice_.one_of<ir::Key>({box, {box.first, own}, {other, own}});
    return {
        dice_.one_of({other, other, box.first, *box.last, ir::subtract(*box.last, own), ir::floor_div(own, 2),
                      ir::scale(own, 2), shifted(own, 7), shifted(own, -9), ir::floor_mod(own, 3), ir::add(own, other),
                      ir::max(shifted(own, -1), box.first), ir::min(shifted(own, 1), *box.last)})};
  }

  // A value of a producer's variable that comes before the reader's own.
  ir::Key earlier_tag(const Group& producer, int level, bool may_range) {
    const int direction = producer.directions[level];
    const Expr own = ir::variable(level);
    const Expr before = shifted(own, -direction);
    const Expr start = direction > 0 ? producer.box[level].first : *producer.box[level].last;
    if (may_range && dice_.percent(10 + wildness_ / 2)) {
      const Expr far = wild() ? start : shifted(own, -direction * dice_.between(2, 3));
      return direction > 0 ? ir::Key{far, before} : ir::Key{before, far};
    }
    if (!wild()) return {shifted(own, -direction * dice_.one_of({1, 1, 1, 1, 2, 3}))};
    return {
        dice_.one_of({shifted(own, -direction * 7), (direction > 0 ? ir::min : ir::max)(before, ir::floor_div(own, 2)),
                      (direction > 0 ? ir::min : ir::max)(before, start)})};
  }

  [[nodiscard]] int ordered_levels(int reader, int producer) const {
    if (producer < first_group_) return 0;
    return producer == reader && !groups_[reader].is_reduction ? groups_[reader].depth() : shared_;
  }

  [[nodiscard]] bool can_read(int reader, int producer) const {
    return producer < reader || ordered_levels(reader, producer) > 0;
  }

  ir::Reference random_reference(int reader, int producer, bool may_range) {
    const Group& from = groups_[producer];
    const int depth = groups_[reader].depth();
    const int levels = is_stencil_ && producer == reader && dice_.percent(70) ? 1 : ordered_levels(reader, producer);
    // The tags agree up to this level, where the producer's is earlier. Past the last, the groups' order decides.
    const int deciding =
        producer < reader && (levels == 0 || dice_.percent(75)) ? levels : dice_.between(0, levels - 1);
    int ranges = may_range && std::ranges::none_of(from.indices, &Group::Index::is_skewed) ? 2 : 0;

    Keys tags;
    for (int level = 0; level < from.depth(); ++level) {
      if (level < deciding) {
        tags.push_back({ir::variable(level)});
      } else if (level == deciding && level < levels) {
        tags.push_back(earlier_tag(from, level, ranges > 0));
      } else {
        const int like = producer < first_group_ ? level + depth - from.depth() : level;
        tags.push_back(free_tag(from.box[level], like, depth, ranges > 0));
      }
      ranges -= tags.back().last ? 1 : 0;
    }
    ir::Reference reference = written_by(from, tags);
    if (from.lanes > 0 && (!may_range || dice_.percent(50))) reference.keys.back() = {number(from.lanes - 1)};
    return reference;
  }

  Expr random_condition(const Group& group) {
    if (group.depth() == 0) return ir::less_equal(any_size(), number(3));
    const int level = dice_.between(0, group.depth() - 1);
    const Expr own = ir::variable(level);
    const Expr other = ir::variable(dice_.between(0, group.depth() - 1));
    const ir::Key& range = group.loops[level];
    return dice_.one_of({multiple_of(own, 2), multiple_of(ir::add(own, shifted(other, 1)), 3),
                         ir::less_equal(ir::scale(own, 2), *range.last), ir::equal(own, range.first),
                         ir::any({ir::equal(own, range.first), ir::equal(own, *range.last)})});
  }

  // An L, which is two convex pieces.
  static Expr bend(const Group& group) {
    const auto early = [&](int level) {
      return ir::less_equal(ir::scale(ir::variable(level), 2), *group.loops[level].last);
    };
    return ir::any({early(1), early(2)});
  }

  ir::Value random_value(const std::vector<std::string>& variables) {
    if (variables.empty() || dice_.percent(70)) return {{std::to_string(dice_.one_of({0, 0, 1, 7}))}};
    return {{variables[dice_.between(0, static_cast<int>(variables.size()) - 1)]}};
  }

  int random_producer(int reader) {
    if (is_stencil_ && can_read(reader, reader)) return reader;
    const int producer = dice_.percent(35) ? reader : dice_.between(0, static_cast<int>(groups_.size()) - 1);
    return can_read(reader, producer) ? producer : reader - 1;
  }

  void add_read(ir::Step& step, int reader, int producer) {
    if (producer < 0) return;
    const bool has_two_choices = dice_.percent(5 + wildness_ / 4);
    ir::Read read{fmt::format("r{}", step.reads.size()), {{random_reference(reader, producer, !has_two_choices)}}};
    const int second = dice_.percent(70) ? producer : random_producer(reader);
    const auto type = [&](int group) { return graph_.items[groups_[group].item].type.text; };
    const bool converts =
        second >= 0 && (type(second) == type(producer) || !(is_pair(type(second)) || is_pair(type(producer))));
    if (has_two_choices && converts) read.choices.push_back({random_reference(reader, second, false)});
    read.fallback = random_value(step.variables);
    step.reads.push_back(read);
  }

  // Its own last value, and from each input an element that some of its variables pick.
  void add_accumulating_reads(ir::Step& step, const Group& group, Keys tags) {
    for (int input = 0; input < first_group_; ++input) {
      const int row = dice_.between(0, group.depth() - 1);
      const Keys picked{tags[row], tags[(row + dice_.between(1, group.depth() - 1)) % group.depth()]};
      step.reads.push_back({fmt::format("r{}", input), {{written_by(groups_[input], picked)}}, random_value({})});
    }
    if (group.is_reduction) return;
    const int level = dice_.between(0, group.depth() - 1);
    tags[level] = {shifted(tags[level].first, -group.directions[level])};
    step.reads.push_back({"sum", {{written_by(group, tags)}}, random_value({})});
  }

  void add_steps(int which) {
    const Group& group = groups_[which];
    ir::Step shape;
    RandomGraph::Secret secret{group.loops};
    Keys own;
    for (int k = 0; k < group.depth(); ++k) {
      own.push_back({ir::variable(k)});
      shape.variables.emplace_back(std::array{"t", "i", "j", "k"}.at(k));
      shape.domain = ir::all({shape.domain, ir::less_equal(group.loops[k].first, own[k].first),
                              ir::less_equal(own[k].first, *group.loops[k].last)});
      secret.order.push_back(ir::scale(own[k].first, group.directions[k]));
    }
    secret.order.insert(secret.order.begin() + shared_, number(which));
    shape.writes.push_back({"w0", written_by(group, own)});
    if (dice_.percent(6)) shape.writes[0].condition = ir::negation(random_condition(group));

    const Expr part = random_condition(group);
    std::vector<Expr> parts{dice_.percent(10) ? ir::negation(part) : Expr::always()};
    if (dice_.percent(25)) parts = {part, ir::negation(part)};
    if (is_stencil_ && dice_.percent(80)) parts = {dice_.percent(25) ? bend(group) : Expr::always()};
    for (const Expr& condition : parts) {
      ir::Step step = shape;
      step.name = fmt::format("s{}", graph_.steps.size());
      step.domain = ir::all({step.domain, condition});
      if (accumulates_ && which == first_group_) {
        add_accumulating_reads(step, group, own);
      } else {
        add_read(step, which, which - 1);
        for (int count = dice_.between(1, 3); count > 0; --count) add_read(step, which, random_producer(which));
      }
      if (dice_.percent(8)) add_side_write(step, group);
      secret.salt = dice_.between(1, 999);
      graph_.steps.push_back(step);
      result_.secrets.push_back(secret);
    }
  }

  // A second write, to an item that only an output holds.
  void add_side_write(ir::Step& step, const Group& group) {
    ir::Reference reference{add_item(group.depth())};
    graph_.outputs.push_back({fmt::format("out{}", reference.item), {reference.item, group.box}, ir::Value{{"5"}}});
    for (int k = 0; k < group.depth(); ++k) reference.keys.push_back({ir::variable(k)});
    step.writes.push_back({"w1", reference, dice_.percent(50) ? random_condition(group) : Expr::always()});
  }

  void add_output(const Group& group) {
    Keys tags = group.box;
    if (group.depth() > 1 && dice_.percent(50)) tags[0] = {group.directions[0] > 0 ? *tags[0].last : tags[0].first};
    graph_.outputs.push_back({fmt::format("out{}", group.item), written_by(group, tags), ir::Value{{"5"}}});
  }

  Dice dice_;
  bool is_stencil_;  // One item whose steps read their neighbours, which is what folds the most.
  int depth_;
  int shared_;        // The leading variables that order all groups.
  int wildness_;      // The chance, in percent, of an irregular choice.
  bool accumulates_;  // Its first step is like a matrix product.
  std::string type_;  // If it is a pair, most items have it.
  RandomGraph result_;
  ir::Graph& graph_ = result_.graph;
  std::vector<Group> groups_;  // The inputs come first, as groups without steps.
  int first_group_ = 0;
};

}  // namespace

std::optional<RandomGraph> draw_groups(std::uint64_t seed, bool is_stencil) {
  return GroupGenerator(seed, is_stencil).run();
}

}  // namespace cncc::test
