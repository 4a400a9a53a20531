#include "differential/generator/reference.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "differential/generator/item_types.hpp"

namespace cncc::test {
namespace {

using Point = std::vector<ir::Index>;

class ReferenceRun {
 public:
  ReferenceRun(const RandomGraph& random, const Point& sizes)
      : random_(random), graph_(random.graph), sizes_(sizes), items_(graph_.items.size()), asked_(items_.size()) {}

  Expectation run() {
    Expectation result;
    for (const ir::Array& input : graph_.inputs) {
      std::uint64_t value = input.reference.item + 1;
      result.inputs.push_back(array(input, [&](const Point& cell) {
        const std::uint64_t made = value_of_hash(type_of(input.reference.item), value = mix(value, 1));
        store(input.reference.item, cell, made);
        return made;
      }));
    }

    std::multimap<Point, std::pair<std::size_t, Point>> instances;
    for (std::size_t step = 0; step < graph_.steps.size(); ++step) {
      for (const Point& tag : points(random_.secrets[step].loops, nullptr)) {
        if (value(graph_.steps[step].domain, tag) == 0) continue;
        Point time;
        for (const ir::Expr& level : random_.secrets[step].order) time.push_back(value(level, tag));
        instances.emplace(time, std::pair(step, tag));
      }
    }
    for (const auto& [time, instance] : instances) execute(instance.first, instance.second);
    result.steps = std::ssize(instances);

    for (const ir::Array& output : graph_.outputs) {
      result.outputs.push_back(array(output, [&](const Point& cell) {
        const std::optional<std::uint64_t> found = load(output.reference.item, cell);
        return found ? *found : value_of_number(type_of(output.reference.item), fallback(output.fallback, {}, {}));
      }));
    }
    return result;
  }

  // After the run.
  bool passes(const RandomGraph::Stop& stop) {
    const ir::Reference& cell = stop.cell;
    const std::uint64_t found =
        load_for(cell, points(cell.keys, nullptr)[0]).value_or(value_of_number(type_of(cell.item), 1));
    return mix(sizes_.back(), found) % stop.odds == 0;
  }

 private:
  [[nodiscard]] ir::Index value(const ir::Expr& expr, const Point& tag) const {
    return cnc::evaluate(expr, sizes_, tag);
  }

  // In row-major order. Without a tag, each key sees the indices before it.
  [[nodiscard]] std::vector<Point> points(const std::vector<ir::Key>& keys, const Point* tag) const {
    std::vector<Point> all{{}};
    for (const ir::Key& key : keys) {
      std::vector<Point> longer;
      for (const Point& start : all) {
        const Point& seen = tag != nullptr ? *tag : start;
        for (ir::Index i = value(key.first, seen), last = value(key.last.value_or(key.first), seen); i <= last; ++i) {
          longer.emplace_back(start).push_back(i);
        }
      }
      all = std::move(longer);
    }
    return all;
  }

  [[nodiscard]] const std::string& type_of(int item) const { return graph_.items[item].type.text; }

  template <class ValueAt>
  ArrayValues array(const ir::Array& declared, const ValueAt& value_at) {
    ArrayValues result{{}, byte_count(type_of(declared.reference.item)), numpy_type(type_of(declared.reference.item))};
    for (const ir::Key& key : declared.reference.keys) {
      if (key.last) result.shape.push_back(std::max<ir::Index>(value(*key.last, {}) - value(key.first, {}) + 1, 0));
    }
    for (const Point& cell : points(declared.reference.keys, nullptr)) {
      const std::uint64_t element = value_at(cell);
      for (int byte = 0; byte < result.element_bytes; ++byte) result.data += static_cast<char>(element >> 8 * byte);
    }
    return result;
  }

  void store(int item, const Point& cell, std::uint64_t more) {
    if (asked_[item].contains(cell)) throw std::logic_error("the generator's order is not legal");
    const auto [entry, is_first] = items_[item].emplace(cell, more);
    if (is_first) return;
    std::uint64_t& total = entry->second;
    switch (graph_.items[item].reduction) {
      case ir::Reduction::none:
        throw std::logic_error("an item is written twice");
      case ir::Reduction::min:
        total = std::min(total, more);
        break;
      case ir::Reduction::max:
        total = std::max(total, more);
        break;
      default:
        total = value_of_hash(type_of(item), total + more);
    }
  }

  std::optional<std::uint64_t> load(int item, const Point& cell) {
    asked_[item].insert(cell);
    const auto found = items_[item].find(cell);
    return found == items_[item].end() ? std::nullopt : std::optional(found->second);
  }

  // As a step reads it.
  std::optional<std::uint64_t> load_for(const ir::Reference& reference, Point cell) {
    const std::vector<std::optional<ir::Border>>& borders = graph_.items[reference.item].borders;
    for (std::size_t k = 0; k < borders.size(); ++k) {
      const std::optional<ir::Border>& border = borders[k];
      if (!border) continue;
      const ir::Index length = value(border->last, {}) + 1;  // They all start at 0.
      const ir::Index i = cell[k];
      if (border->kind == ir::Border::Kind::wrap && -length <= i && i < 2 * length) cell[k] = (i + length) % length;
      if (border->kind == ir::Border::Kind::clamp) cell[k] = std::min(std::max<ir::Index>(i, 0), length - 1);
      if (border->kind == ir::Border::Kind::mirror) cell[k] = i < length ? std::abs(i) : 2 * (length - 1) - i;
      if (cell[k] < 0 || cell[k] >= length) return std::nullopt;
    }
    return load(reference.item, cell);
  }

  static ir::Index fallback(const std::optional<ir::Value>& given, const std::vector<std::string>& variables,
                            const Point& tag) {
    if (!given) throw std::logic_error("an item without a fallback has no producer");
    const auto named = std::ranges::find(variables, given->code.text);
    return named == variables.end() ? std::stoll(given->code.text) : tag[named - variables.begin()];
  }

  // The read's value, whose first choice names `cell`.
  std::uint64_t element(const ir::Step& step, const ir::Read& read, const Point& tag, Point cell) {
    const std::string& type = type_of(read.choices[0].reference.item);
    for (const ir::Choice& choice : read.choices) {
      if (choice.condition && value(*choice.condition, tag) == 0) continue;
      if (&choice != read.choices.data()) cell = points(choice.reference.keys, &tag)[0];
      if (const std::optional<std::uint64_t> found = load_for(choice.reference, cell)) {
        return is_pair(type) ? *found : value_of_hash(type, *found);
      }
      if (choice.condition) throw std::logic_error("an item that an 'if' chooses has no producer");
    }
    return value_of_number(type, fallback(read.fallback, step.variables, tag));
  }

  // One cell of the reference, or none if it is empty.
  [[nodiscard]] std::vector<Point> picked(const ir::Reference& reference, const Point& tag, std::uint64_t hash) const {
    Point cell;
    for (const ir::Key& key : reference.keys) {
      const ir::Index first = value(key.first, tag);
      const ir::Index count = value(key.last.value_or(key.first), tag) - first + 1;
      if (count <= 0) return {};
      cell.push_back(first + static_cast<ir::Index>(mix(hash, cell.size()) % count));
    }
    return {cell};
  }

  // The types have no sign, so 0 is the identity of both operators.
  void scatter(const ir::Reference& reference, const Point& tag, std::uint64_t hash, std::size_t write) {
    std::map<Point, std::uint64_t> values;
    for (const Point& cell : points(reference.keys, &tag)) values[cell] = 0;
    for (std::uint64_t pick = 0; pick < hash % most_picks; ++pick) {
      for (const Point& cell : picked(reference, tag, mix(hash, pick)))
        values[cell] = value_of_hash(type_of(reference.item), mix(mix(hash, pick), write));
    }
    for (const auto& [cell, made] : values) store(reference.item, cell, made);
  }

  void execute(std::size_t number, const Point& tag) {
    const ir::Step& step = graph_.steps[number];
    std::uint64_t hash = random_.secrets[number].salt;
    for (const ir::Index index : tag) hash = mix(hash, index);
    for (const ir::Read& read : step.reads) {
      const ir::Reference& first = read.choices[0].reference;
      const std::vector<Point> cells =
          read.name.starts_with(sparse_prefix) ? picked(first, tag, hash) : points(first.keys, &tag);
      for (const Point& cell : cells) hash = mix(hash, element(step, read, tag, cell));
    }
    std::optional<std::uint64_t> product;
    if (const ir::Read* read = turned_read(random_, number)) {
      product = turned(element(step, *read, tag, points(read->choices[0].reference.keys, &tag)[0]));
    }
    for (std::size_t write = 0; write < step.writes.size(); ++write) {
      if (value(step.writes[write].condition, tag) == 0) continue;
      const ir::Reference& reference = step.writes[write].reference;
      if (step.writes[write].name.starts_with(sparse_prefix)) {
        scatter(reference, tag, hash, write);
        continue;
      }
      for (const Point& cell : points(reference.keys, &tag)) {
        std::uint64_t own = hash;
        for (std::size_t k = 0; k < cell.size(); ++k) own = reference.keys[k].last ? mix(own, cell[k]) : own;
        store(reference.item, cell,
              write == 0 && product ? *product : value_of_hash(type_of(reference.item), mix(own, write)));
      }
    }
  }

  const RandomGraph& random_;
  const ir::Graph& graph_;
  const Point& sizes_;
  std::vector<std::map<Point, std::uint64_t>> items_;
  std::vector<std::set<Point>> asked_;
};

}  // namespace

Expectation expectation(const RandomGraph& random, const std::vector<ir::Index>& sizes) {
  Point tried = sizes;
  for (tried.back() = 0; random.stop && tried.back() < sizes.back(); tried.back() += random.stop->period) {
    ReferenceRun run(random, tried);
    Expectation result = run.run();
    if (run.passes(*random.stop)) return result;
  }
  return ReferenceRun(random, sizes).run();
}

bool shows_its_work(const RandomGraph& random) {
  Point sizes(random.graph.sizes.size(), random.largest_size / 3 + 2);
  sizes.back() = random.largest_time.value_or(random.largest_size) / 3 + 2;
  RandomGraph changed = random;
  changed.secrets[0].salt += 3000;
  const Expectation plain = expectation(random, sizes);
  return plain.steps >= 20 && !std::ranges::equal(plain.outputs, expectation(changed, sizes).outputs, {},
                                                  &ArrayValues::data, &ArrayValues::data);
}

}  // namespace cncc::test
