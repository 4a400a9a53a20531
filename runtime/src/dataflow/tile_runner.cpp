#include "dataflow/tile_runner.hpp"

#include "dataflow/coarse_tile.hpp"
#include "dataflow/offload.hpp"
#include "messages/on_demand.hpp"

namespace cnc {
namespace {

// What later tiles want of a tile that found no room would have had to be kept, whatever its size.
std::string with_requests(Shortage shortage, const TilePorts& ports) {
  for (std::size_t buffer = 0; buffer < ports.outboxes.size(); ++buffer) {
    Hull all;
    double cells = 0;
    for (const Box& request : ports.outboxes[buffer].requests) {
      all.add(request);
      cells += volume(request);
    }
    if (!all.any) continue;
    const BufferSpace& space = ports.stage.buffers[buffer];
    shortage.by_item[ports.run.graph.problem().plan.items[space.plan->item].name] +=
        std::min(cells, volume(all.box)) * static_cast<double>(space.element_size);
  }
  return shortage.text();
}

}  // namespace

TileRunner::TileRunner(const RunContext& run, LocalGraph& graph, Faces& faces, Pool& pool, const Courier* courier)
    : run_(run),
      graph_(graph),
      problem_(run.graph.problem()),
      pool_(pool),
      courier_(courier),
      on_demand_(courier == nullptr ? nullptr : courier->on_demand()),
      fine_(pool),
      routines_(run, faces, pool, fine_) {}

void TileRunner::set_aside_withheld(int rank, Remote& remote) {
  const auto gathered = std::ranges::stable_partition(
      remote.edges, [&](const Edge& edge) { return !problem_.channels[edge.channel].on_demand; });
  if (gathered.empty() || !on_demand_->withholds(rank, gathered)) return;
  remote.withheld.assign(gathered.begin(), gathered.end());
  remote.edges.erase(gathered.begin(), gathered.end());
  for (const Edge& edge : remote.withheld)
    outboxes_[problem_.channels[edge.channel].plan->from_buffer].requests.push_back(edge.cells);
}

void TileRunner::route(const Tile& tile, std::vector<Edge>& local) {
  graph_.successors(tile, local);
  remotes_.clear();
  std::erase_if(local, [&](const Edge& edge) {
    if (courier_ == nullptr || courier_->sums().channels()[edge.channel]) return false;
    const int owner = run_.graph.owner(edge.tile);
    if (owner != run_.rank) remotes_[owner].edges.push_back(edge);
    return owner != run_.rank;
  });
  for (const Edge& edge : local)
    outboxes_[problem_.channels[edge.channel].plan->from_buffer].requests.push_back(edge.cells);
  for (auto& [rank, remote] : remotes_) {
    if (on_demand_ != nullptr) set_aside_withheld(rank, remote);
    remote.parcels = parcels_for(problem_, tile.stage, remote.edges);
    for (const Parcel& parcel : remote.parcels) outboxes_[parcel.buffer].requests.push_back(parcel.cells);
  }
}

// Later exports have later readers, so a corner that lies in two faces keeps neither alive much longer.
const SuperItem& TileRunner::export_of(int buffer, const Box& cells) const {
  const std::vector<SuperItem>& exports = outboxes_[buffer].exports;
  return *std::find_if(exports.rbegin(), exports.rend(),
                       [&](const SuperItem& block) { return contains(block.view.box, cells); });
}

void TileRunner::deliver(const Tile& tile, TileResult& result) {
  for (const Edge& edge : result.signals.edges) {
    const int buffer = problem_.channels[edge.channel].plan->from_buffer;
    const SuperItem& block = export_of(buffer, edge.cells);
    block.memory.label(problem_.plan.items[problem_.stages[tile.stage].buffers[buffer].plan->item].name);
    // In place: at a few steps to a tile, copies of a view are much of the cost.
    View& view = result.signals.deliveries.emplace_back(block, edge.channel, tile.number).block.view;
    view.data = address(block.view, edge.cells.lo, problem_.stages[tile.stage].buffers[buffer].element_size);
    view.box = edge.cells;
    result.signals.ends.push_back(result.signals.deliveries.size());
  }
  if (remotes_.empty()) return;
  for (auto& [rank, remote] : remotes_) {
    if (remote.withheld.empty()) continue;
    remote.note = on_demand_->withhold(tile, rank, remote.withheld, [&](const Edge& edge) -> const SuperItem& {
      return export_of(problem_.channels[edge.channel].plan->from_buffer, edge.cells);
    });
  }
  const auto source = [&](const Parcel& parcel) -> const SuperItem& { return export_of(parcel.buffer, parcel.cells); };
  pack(problem_, tile, remotes_, source, pool_, result.shipments);
}

void TileRunner::run(Task& task, TileResult& result) {
  result.signals.clear();
  result.handoffs.clear();
  result.shipments.clear();
  const int pattern = graph_.pattern(task.tile);
  if (const std::optional<Index> steps = routines_.repeat(pattern, task, result.handoffs)) {
    result.steps = *steps;
    result.coarse = false;
    return;
  }
  task.spell_out();
  work_out(task.tile, task.deliveries, pattern, result);
}

void TileRunner::work_out(const Tile& tile, std::vector<Delivery>& deliveries, int pattern, TileResult& result) {
  const StageSpace& stage = problem_.stages[tile.stage];
  if (outboxes_.size() < stage.buffers.size()) outboxes_.resize(stage.buffers.size());
  route(tile, result.signals.edges);

  TilePorts ports{run_, tile, stage, deliveries, std::span(outboxes_).first(stage.buffers.size())};
  ports.is_recorded = remotes_.empty() && routines_.begin_recording(pattern, ports);
  try {
    if (run_.offload == nullptr || !run_.offload->run(ports, result)) {
      const auto coarse = stage.plan->coarse.steps.empty() ? std::nullopt : choose_coarse(run_.graph, tile);
      if (coarse) run_coarse_tile(ports, *coarse, pool_);
      result.coarse = coarse.has_value();
      result.steps = coarse ? coarse->replaced : fine_.run(ports);
    }
  } catch (const OutOfMemory& error) {
    throw RunError(with_requests(error.shortage, ports));
  }

  deliver(tile, result);
  if (ports.is_recorded) routines_.keep(pattern, ports, result.signals);
  for (Outbox& outbox : ports.outboxes) {
    outbox.requests.clear();
    outbox.exports.clear();
  }
}

}  // namespace cnc
