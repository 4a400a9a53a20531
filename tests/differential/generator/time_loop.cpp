// Each phase writes one field, and reads the phase before it and a few others: earlier ones at this time, and the
// rest at earlier times. Instances are ordered by time, then by phase, then along the grid.
#include <fmt/core.h>

#include <array>

#include "differential/generator/item_types.hpp"
#include "differential/generator/shapes.hpp"

namespace cncc::test {
namespace {

using ir::Expr;
using Keys = std::vector<ir::Key>;

struct Field {
  enum class Kind {
    grid,
    colours,    // Two steps, on the even and the odd cells. The second reads the first.
    sweep,      // Reads its own neighbour along one axis.
    reduction,  // Over the whole grid, or over each row.
    scalar,
    diagonal,  // One index, twice.
  };

  Kind kind = Kind::grid;
  int item = 0;
  int axes = 0;   // How many of the grid's axes index it.
  int lanes = 0;  // If not 0, the length of a last index.
  int swept_axis = 0;
  int direction = 1;
};

using Kind = Field::Kind;

class TimeLoop {
 public:
  explicit TimeLoop(std::uint64_t seed)
      : dice_(seed), axes_(dice_.one_of({1, 2, 2, 2, 3})), type_(random_type(dice_, dice_.percent(20))) {}

  std::optional<RandomGraph> run(bool is_solver) {
    graph_.sizes = {{"N"}, {"M"}, {"T"}};
    result_.largest_size = std::array{90, 30, 9}.at(axes_ - 1);
    result_.largest_time = std::array{12, 6, 5}.at(axes_ - 1);
    result_.is_optimised = dice_.percent(25);
    add_field(dice_.one_of({Kind::grid, Kind::grid, Kind::colours, Kind::sweep}));
    for (int count = dice_.between(0, 3); count > 0; --count) {
      add_field(dice_.one_of(
          {Kind::grid, Kind::grid, Kind::colours, Kind::sweep, Kind::reduction, Kind::reduction, Kind::diagonal}));
    }
    for (int phase = 0; phase < std::ssize(fields_); ++phase) add_steps(phase);
    for (const Field& field : fields_) add_arrays(field, &field == fields_.data());
    if (is_solver) make_solver();
    if (dice_.percent(40)) add_irregular_accesses(result_, dice_);
    return finished(result_, dice_, 1);
  }

 private:
  static Expr time() { return ir::variable(0); }
  static Expr place(int axis) { return ir::variable(axis + 1); }
  static ir::Key extent(int axis) { return {number(0), shifted(ir::size(axis % 2), -1)}; }

  void add_field(Kind kind, const Field* reverses = nullptr) {
    Field field{kind, static_cast<int>(graph_.items.size()), axes_};
    if (kind == Kind::reduction) field.axes = axes_ > 1 && dice_.percent(50) ? 1 : 0;
    if (kind == Kind::scalar) field.axes = 0;
    if (kind == Kind::diagonal) field.axes = 1;
    if (kind == Kind::grid && dice_.percent(35)) field.lanes = dice_.one_of({2, 3, 5});
    field.swept_axis = reverses != nullptr ? reverses->swept_axis : dice_.between(0, axes_ - 1);
    field.direction = reverses != nullptr ? -reverses->direction : dice_.one_of({1, 1, -1});

    const bool reduces = kind == Kind::reduction;
    const ir::Reduction reduction = dice_.one_of({ir::Reduction::sum, ir::Reduction::sum, ir::Reduction::max});
    graph_.items.push_back({fmt::format("x{}", field.item),
                            {reduces || dice_.percent(15) ? random_type(dice_, false) : type_},
                            static_cast<int>(cells(field, {time()}, own_place()).keys.size()),
                            reduces ? reduction : ir::Reduction::none});
    fields_.push_back(field);
    if (reduces && field.axes == 0 && dice_.percent(50)) add_field(Kind::scalar);
    if (kind == Kind::sweep && reverses == nullptr && dice_.percent(60)) add_field(Kind::sweep, &field);
  }

  [[nodiscard]] Keys own_place() const {
    Keys keys;
    for (int axis = 0; axis < axes_; ++axis) keys.push_back({place(axis)});
    return keys;
  }

  [[nodiscard]] Keys whole_grid() const {
    Keys keys;
    for (int axis = 0; axis < axes_; ++axis) keys.push_back(extent(axis));
    return keys;
  }

  // With all its lanes.
  static ir::Reference cells(const Field& field, const ir::Key& when, const Keys& where) {
    ir::Reference reference{field.item, {when}};
    reference.keys.insert(reference.keys.end(), where.begin(), where.begin() + field.axes);
    if (field.kind == Kind::diagonal) reference.keys.push_back(where[0]);
    if (field.lanes > 0) reference.keys.push_back({number(0), number(field.lanes - 1)});
    return reference;
  }

  static Expr clamped(int axis, int offset) {
    const Expr near = shifted(place(axis), offset);
    return offset < 0 ? ir::max(near, number(0)) : ir::min(near, *extent(axis).last);
  }

  // The places that one style of stencil reads, for a step that spans the grid.
  std::vector<Keys> neighbourhood() {
    std::vector<Keys> places{own_place()};
    const int style = dice_.between(0, 9);
    const bool clamps = dice_.percent(30);
    const auto near = [&](int axis, int offset) {
      return clamps ? clamped(axis, offset) : shifted(place(axis), offset);
    };
    if (style < 4) {
      const int reach = dice_.one_of({1, 1, 1, 2, 4});
      for (int axis = 0; axis < axes_; ++axis) {
        for (const int offset : {-reach, reach}) places.emplace_back(own_place())[axis] = {near(axis, offset)};
      }
    } else if (style < 8) {
      // The large windows have 33 to 45 cells.
      const std::array<std::array<int, 3>, 3> large{{{16}, {2, 3}, {1, 1, 2}}};
      for (int axis = 0; axis < axes_; ++axis) {
        const int reach = style < 6 ? 1 : large.at(axes_ - 1).at(axis);
        places[0][axis] = {near(axis, -reach), near(axis, reach)};
      }
    }
    return places;
  }

  void add_read(ir::Step& step, ir::Reference reference) {
    step.reads.push_back({fmt::format("r{}", step.reads.size()),
                          {{std::move(reference)}},
                          ir::Value{{std::to_string(dice_.one_of({0, 0, 7}))}}});
  }

  void add_reads(ir::Step& step, int reader, int producer) {
    const Field& from = fields_[producer];
    const int back = producer < reader && dice_.percent(90) ? 0 : dice_.one_of({1, 1, 1, 2});
    const int axes = static_cast<int>(step.variables.size()) - 1;
    std::vector<Keys> places{own_place()};
    if (axes < from.axes) {
      for (int axis = axes; axis < axes_; ++axis) places[0][axis] = {axes == 0 ? number(0) : place(0)};
    } else if (from.kind == Kind::diagonal) {
      places[0][0] = {dice_.one_of({place(0), place(axes - 1), ir::subtract(*extent(0).last, place(0))})};
    } else if (from.axes == axes_) {
      places = neighbourhood();
    }
    for (const Keys& where : places) {
      ir::Reference reference = cells(from, {shifted(time(), -back)}, where);
      if (from.lanes > 0 && dice_.percent(50)) reference.keys.back() = {number(dice_.between(0, from.lanes - 1))};
      add_read(step, reference);
    }
  }

  // Reads its own field at this time, one cell away.
  void add_neighbour(ir::Step& step, const Field& field, int axis, int offset) {
    Keys where = own_place();
    where[axis] = {shifted(place(axis), offset)};
    add_read(step, cells(field, {time()}, where));
  }

  ir::Step& add_step(int phase, int colour) {
    const Field& field = fields_[phase];
    const int axes = field.kind == Kind::reduction ? axes_ : field.axes;
    ir::Step step{fmt::format("s{}", graph_.steps.size()), {"t"}};
    RandomGraph::Secret secret{{{number(1), ir::size(2)}}, {time(), number(2 * phase + colour)}};
    for (int axis = 0; axis < axes; ++axis) {
      step.variables.emplace_back(std::array{"i", "j", "k"}.at(axis));
      secret.loops.push_back(extent(axis));
      secret.order.push_back(ir::scale(place(axis), axis == field.swept_axis ? field.direction : 1));
    }
    for (int k = 0; k <= axes; ++k) {
      step.domain = ir::all({step.domain, ir::less_equal(secret.loops[k].first, ir::variable(k)),
                             ir::less_equal(ir::variable(k), *secret.loops[k].last)});
    }
    step.writes.push_back({"w0", cells(field, {time()}, own_place())});

    const int phases = static_cast<int>(fields_.size());
    add_reads(step, phase, (phase + phases - 1) % phases);
    if (dice_.percent(60)) add_reads(step, phase, dice_.between(0, phases - 1));
    secret.salt = dice_.between(1, 999);
    result_.secrets.push_back(secret);
    return graph_.steps.emplace_back(step);
  }

  void add_steps(int phase) {
    const Field& field = fields_[phase];
    if (field.kind != Kind::colours) {
      ir::Step& step = add_step(phase, 0);
      if (field.kind == Kind::sweep) add_neighbour(step, field, field.swept_axis, -field.direction);
      return;
    }
    // A chessboard, or stripes across one axis.
    const bool is_striped = dice_.percent(30);
    const auto counts = [&](int axis) { return !is_striped || axis == field.swept_axis; };
    Expr sum = number(0);
    for (int axis = 0; axis < axes_; ++axis) sum = counts(axis) ? ir::add(sum, place(axis)) : sum;
    for (const int colour : {0, 1}) {
      ir::Step& step = add_step(phase, colour);
      step.domain = ir::all({step.domain, ir::equal(ir::floor_mod(sum, 2), number(colour))});
      for (int axis = 0; axis < axes_ && colour == 1; ++axis) {
        if (!counts(axis)) continue;
        for (const int offset : {-1, 1}) add_neighbour(step, field, axis, offset);
      }
    }
  }

  void add_arrays(const Field& field, bool is_first) {
    if (field.kind == Kind::diagonal) return;
    if (field.kind != Kind::reduction && dice_.percent(75)) {
      const ir::Key when = dice_.percent(25) ? ir::Key{number(-1), number(0)} : ir::Key{number(0)};
      graph_.inputs.push_back({fmt::format("in{}", field.item), cells(field, when, whole_grid())});
    }
    if (!is_first && dice_.percent(65)) return;
    const ir::Key when = field.axes == 0 ? ir::Key{number(1), ir::size(2)} : ir::Key{ir::size(2)};
    graph_.outputs.push_back({fmt::format("out{}", field.item), cells(field, when, whole_grid()), ir::Value{{"5"}}});
  }

  // A sweep or a colour would wait for itself across a border.
  void add_borders(const Field& field) {
    using Border = ir::Border::Kind;
    if (field.kind != Kind::grid || dice_.percent(40)) return;
    ir::Item& item = graph_.items[field.item];
    item.borders.resize(item.dimensions);
    for (int axis = 0; axis < std::min(axes_, 2); ++axis) {
      const Border kind = dice_.one_of({Border::wrap, Border::clamp, Border::mirror});
      if (dice_.percent(70)) item.borders[axis + 1] = {kind, number(0), *extent(axis).last};
    }
    for (ir::Step& step : graph_.steps) {
      for (ir::Read& read : step.reads) {
        ir::Reference& reference = read.choices[0].reference;
        for (int index = 0; index < item.dimensions && reference.item == field.item; ++index)
          reference.keys[index].border = item.borders[index];
      }
    }
  }

  void make_solver() {
    for (const Field& field : fields_) add_borders(field);
    for (ir::Item& item : graph_.items) {
      if (item.reduction != ir::Reduction::sum || dice_.percent(50)) continue;
      item.reduction = ir::Reduction::custom;
      item.combiner = {{fmt::format("added<{}>", item.type.text)}, {{"0"}}};
    }
    result_.is_used = dice_.percent(50);
    if (dice_.percent(25)) return;
    const Field& watched = fields_[dice_.between(0, static_cast<int>(fields_.size()) - 1)];
    ir::Reference cell = cells(watched, {ir::size(2)}, Keys(axes_, {number(0)}));
    if (watched.lanes > 0) cell.keys.back() = {number(0)};
    result_.stop = {cell, dice_.one_of({1, 1, 2, 3}), dice_.one_of({3, 5, 9})};
    result_.largest_time = 2 * result_.largest_time.value_or(0);
    if (result_.is_used)
      std::erase_if(graph_.outputs, [](const ir::Array& output) { return output.reference.keys[0].last.has_value(); });
  }

  Dice dice_;
  int axes_;          // Of the grid.
  std::string type_;  // Of most fields.
  RandomGraph result_;
  ir::Graph& graph_ = result_.graph;
  std::vector<Field> fields_;  // One for each phase.
};

}  // namespace

std::optional<RandomGraph> draw_time_loop(std::uint64_t seed, bool is_solver) { return TimeLoop(seed).run(is_solver); }

}  // namespace cncc::test
