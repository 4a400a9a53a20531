#include "passes/kernel.hpp"

#include <algorithm>
#include <numeric>

#include "passes/interior.hpp"
#include "poly/export.hpp"

namespace cncc::passes {
namespace {

// A step is pure by contract, but people count and print while they debug. Such a body runs once for each tag.
bool plainly_pure(const ir::Graph& graph, const ir::Step& step) {
  const auto mentions = [&](std::string_view word) { return step.body.text.find(word) != std::string::npos; };
  return graph.preamble.empty() &&
         std::ranges::none_of(std::array{"static", "thread_local", "\"", "rand", "put"}, mentions);
}

class KernelBuilder {
 public:
  KernelBuilder(const poly::Model& model, const Dataflow& flow, const PlacedStage& placed, const StageBuffers& buffers,
                const LoopOrder& order, const Storage& storage)
      : graph_(model.graph()),
        placed_(placed),
        buffers_(buffers),
        order_(order),
        storage_(storage),
        flow_(flow),
        nests_(placed, order, model.context()) {}

  Kernel run() {
    Kernel kernel{.shared_loops = order_.shared, .rows_descend = storage_.rows_descend, .streams = storage_.streams};
    for (const int index : order_.statements) {
      InteriorSearch search(nests_, placed_.statements[index].points);
      const KernelStatement& built = kernel.statements.emplace_back(statement(index, search));
      if (index != placed_.stage->dominant) continue;
      kernel.dominant = static_cast<int>(kernel.statements.size()) - 1;
      const std::optional<isl::basic_set> interior = search.convex_interior();
      if (const std::optional<int> accumulated = accumulated_read(built); accumulated && interior) {
        kernel.register_block = RegisterBlock{kernel.dominant, *accumulated, nests_.holds_plane(*interior),
                                              can_cut(order_.loops.end()[-2]), can_cut(order_.loops.back())};
      }
    }
    return kernel;
  }

 private:
  [[nodiscard]] bool streamed(int buffer) const { return storage_.buffers[buffer].planes > 0; }
  [[nodiscard]] bool has_own_loop() const { return order_.shared < std::ssize(order_.loops); }

  [[nodiscard]] Expr condition(const Site& site) const {
    const isl::set& points = placed_.statements[site.statement].points;
    return points.is_subset(site.where) ? Expr::always() : poly::to_expr(site.where.gist(points));
  }

  [[nodiscard]] CellAccess access(const Site& site, int buffer) const {
    CellAccess access{.buffer = buffer};
    const isl::multi_aff& cell = site.cell.value();
    for (int index = 0; index < static_cast<int>(cell.size()); ++index)
      access.cell.push_back(poly::to_expr(cell.at(index)));
    if (streamed(buffer)) access.distance = distance_behind(site).value();
    return access;
  }

  [[nodiscard]] std::vector<int> fed_buffers(int site) const {
    std::vector<int> fed;
    for (int buffer = 0; buffer < std::ssize(buffers_.buffers); ++buffer) {
      if (std::ranges::count(buffers_.buffers[buffer].feeders, site) > 0) fed.push_back(buffer);
    }
    return fed;
  }

  [[nodiscard]] std::optional<int> usual_choice(const std::vector<int>& sites, bool falls_back, const isl::set& points,
                                                InteriorSearch& search) const {
    if (sites.size() == 1 && points.is_subset(placed_.sites[sites[0]].where)) return 0;
    if (!has_own_loop()) return std::nullopt;
    std::vector<isl::set> choices;
    choices.reserve(sites.size());
    for (const int site : sites) choices.push_back(placed_.sites[site].where);
    if (const std::optional<int> choice = search.settle(choices); choice || !falls_back) return choice;

    isl::set absent = points;
    for (const isl::set& choice : choices) absent = absent.subtract(choice);
    return search.settle({absent.coalesce()}) ? std::optional(static_cast<int>(sites.size())) : std::nullopt;
  }

  KernelRead read(const SiteGroup& group, const isl::set& points, InteriorSearch& search) const {
    KernelRead read{.extents = group.extents, .present = group.present};
    if (group.range) read.buffer = buffers_.buffer_of[*group.range];

    for (const std::vector<int>& sites : group.cells) {
      CellRead& cell = read.cells.emplace_back(CellRead{.falls_back = group.falls_back});
      for (const int site : sites) {
        cell.choices.push_back({condition(placed_.sites[site]), access(placed_.sites[site], buffers_.buffer_of[site])});
      }
      cell.usual = usual_choice(sites, group.falls_back, points, search);
    }
    return read;
  }

  // Clears `independent` if two iterations of the innermost loop may update one partial value.
  [[nodiscard]] KernelWrite write(const SiteGroup& group, bool& independent) const {
    const auto reduces = [&](int site) {
      return flow_.items[placed_.sites[site].item].reduction != ir::Reduction::none;
    };
    KernelWrite write{.extents = group.extents};
    if (group.range) {
      write.buffer = buffers_.buffer_of[*group.range];
      write.feeds = fed_buffers(*group.range);
      independent = independent && !reduces(*group.range);
    }
    for (const std::vector<int>& sites : group.cells) {
      CellWrite& cell = write.cells.emplace_back();
      for (const int index : sites) {
        const Site& site = placed_.sites[index];
        CellWrite::Piece& piece =
            cell.pieces.emplace_back(CellWrite::Piece{condition(site), access(site, buffers_.buffer_of[index]), {}});
        for (const int buffer : fed_buffers(index)) piece.feeds.push_back(access(site, buffer));
        if (!reduces(index)) continue;
        const auto step = cell_step(site, order_.step(placed_.axes()));
        const bool fixed = step && std::ranges::count(*step, 0) == std::ssize(*step);
        piece.gathers = fixed && has_own_loop() && piece.condition == Expr::always();
        const bool alone = buffers_.buffers[piece.home.buffer].sites.size() == 1;
        independent = independent && alone && step && (!fixed || piece.gathers);
      }
    }
    return write;
  }

  [[nodiscard]] bool repeatable(int index, const KernelStatement& statement) const {
    const int step = flow_.actions[statement.action].step;
    if (step < 0 || !plainly_pure(graph_, graph_.steps[step]) || statement.nests.size() > 1) return false;
    for (std::size_t number = 0; number < placed_.sites.size(); ++number) {
      const Site& site = placed_.sites[number];
      if (site.statement != index) continue;
      const int buffer = buffers_.buffer_of[number];
      const cnc::BufferPlan& plan = storage_.buffers[buffer];
      const auto stream = std::ranges::find(storage_.streams, buffer, &Stream::buffer);
      const bool in_place = plan.overwrites >= 0 || (stream != storage_.streams.end() && stream->rewrites_rows);
      if (in_place || !site.cell || flow_.items[site.item].reduction != ir::Reduction::none) return false;
    }
    const std::vector<CellWrite>& cells = statement.writes.front().cells;
    if (cells.size() != 1 || cells[0].pieces.size() != 1 || cells[0].pieces[0].condition != Expr::always())
      return false;
    const cnc::BufferPlan& stored = storage_.buffers[cells[0].pieces[0].home.buffer];
    return stored.planes > 0 || (stored.unit_dimension >= 0 && stored.unit_stride > 0);
  }

  KernelStatement statement(int index, InteriorSearch& search) const {
    const PlacedStatement& placed = placed_.statements[index];
    KernelStatement built{.action = placed.action,
                          .nests = nests_.nests(placed.points, order_.ordered[index] || storage_.rows_descend),
                          .vectorised = !order_.serial[index]};
    for (int variable = 0; variable < static_cast<int>(placed.tag.size()); ++variable) {
      built.tag.push_back(poly::to_expr(placed.tag.at(variable)));
    }
    for (const SiteGroup& group : placed.reads) built.reads.push_back(read(group, placed.points, search));
    for (const SiteGroup& group : placed.writes) built.writes.push_back(write(group, built.vectorised));
    built.repeatable = built.vectorised && repeatable(index, built);
    built.interior = search.interior();
    return built;
  }

  // Not if a plane would be overwritten under its neighbour, or a reduction's order would follow the vector's width.
  [[nodiscard]] bool can_cut(int axis) const {
    return placed_.stage->axes[axis].kind == cnc::AxisPlan::Kind::tiled &&
           std::ranges::none_of(storage_.buffers, [&](const cnc::BufferPlan& buffer) {
             return (buffer.planes > 0 && buffer.halo[axis] > 0) ||
                    flow_.items[buffer.item].reduction != ir::Reduction::none;
           });
  }

  // The read of the statement's own last value, if its other operands each stay fixed along rows or along columns.
  [[nodiscard]] std::optional<int> accumulated_read(const KernelStatement& statement) const {
    const bool plain =
        order_.shared == 1 && order_.loops.size() >= 3 && std::reduce(order_.wave.begin(), order_.wave.end()) == 1 &&
        statement.vectorised && statement.nests.size() == 1 && statement.nests[0].filter == Expr::always() &&
        statement.nests[0].stride == 1 && statement.writes.size() == 1 && statement.writes[0].cells.size() == 1 &&
        statement.writes[0].cells[0].pieces.size() == 1 && !order_.ordered[placed_.stage->dominant];
    if (!plain || !std::ranges::all_of(storage_.streams, &Stream::loads_afterwards) ||
        std::ranges::any_of(storage_.buffers, &cnc::BufferPlan::turns)) {
      return std::nullopt;
    }
    const CellWrite::Piece& result = statement.writes[0].cells[0].pieces[0];
    if (storage_.buffers[result.home.buffer].planes != 1 || !result.feeds.empty() ||
        result.condition != Expr::always()) {
      return std::nullopt;
    }

    std::optional<int> accumulated;
    for (int index = 0; index < std::ssize(statement.reads); ++index) {
      const std::vector<CellRead>& cells = statement.reads[index].cells;
      if (cells.size() != 1 || cells[0].usual_access() == nullptr) return std::nullopt;
      const CellAccess& operand = *cells[0].usual_access();
      if (operand.buffer == result.home.buffer && operand.distance == order_.wave && !accumulated) {
        accumulated = index;
      } else if (streamed(operand.buffer) || buffers_.buffers[operand.buffer].written ||
                 (follows(operand, order_.loops.back()) && follows(operand, order_.loops.end()[-2]))) {
        return std::nullopt;
      }
    }
    return accumulated;
  }

  const ir::Graph& graph_;
  const PlacedStage& placed_;
  const StageBuffers& buffers_;
  const LoopOrder& order_;
  const Storage& storage_;
  const Dataflow& flow_;
  NestBuilder nests_;
};

bool mentions(const Expr& expr, int variable) {
  return (expr.op == Expr::Op::variable && expr.value == variable) ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions(operand, variable); });
}

}  // namespace

bool follows(const CellAccess& access, int axis) {
  return std::ranges::any_of(access.cell, [&](const Expr& index) { return mentions(index, axis); });
}

Kernel build_kernel(const poly::Model& model, const Dataflow& flow, const PlacedStage& placed,
                    const StageBuffers& buffers, const LoopOrder& order, const Storage& storage) {
  return KernelBuilder(model, flow, placed, buffers, order, storage).run();
}

}  // namespace cncc::passes
