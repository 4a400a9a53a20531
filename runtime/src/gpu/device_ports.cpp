#include "gpu/device_ports.hpp"

namespace cnc::gpu {

void DevicePorts::add_sources(int buffer, Sources& sources) const {
  for (const ArrayUse& use : ports_.stage.buffers[buffer].inputs) {
    if (const Hull read = read_cells(use.relations, ports_.tile.box); read.any)
      sources.push_back({nullptr, use.array, read.box});
  }
  for (const Delivery& delivery : ports_.deliveries) {
    if (ports_.target(delivery) == buffer) sources.push_back({&delivery, 0, delivery.block.view.box});
  }
}

const void* DevicePorts::name_of(const Source& source) const {
  // Not the array itself, which two inputs may share.
  if (source.delivery == nullptr) return static_cast<const void*>(&ports_.run.arguments.inputs[source.input]);
  return source.delivery->block.memory.data();
}

void DevicePorts::scan_values(const Source& source, const Box& cells, const BoxVisitor& visit) const {
  const Problem& problem = ports_.run.graph.problem();
  if (source.delivery == nullptr) {
    for (const Relation& piece : problem.input_cells[source.input]) piece.scan(cells, visit);
    return;
  }
  const Channel& channel = problem.channels[source.delivery->channel];
  const Tiling& tiling = ports_.run.graph.tiling(channel.plan->from_stage);
  const Box producer = tiling.points_of(tiling.index(source.delivery->producer));
  for (const Relation& flow : channel.flows) flow.scan(cells, producer, ports_.tile.box, visit);
}

DeviceBlock DevicePorts::fetch(const Source& source, const Box& cells, std::size_t element_size) const {
  if (const DeviceBlock* resident = residency_.find(name_of(source), cells)) return *resident;
  std::vector<Piece> pieces;
  if (source.delivery != nullptr) {
    pieces.push_back({residency_.host_view(source.delivery->block), cells});
  } else {
    scan_values(source, cells, [&](const Box& part) {
      pieces.push_back(
          {ports_.run.arrays.input(source.input).view(ports_.run.arguments.inputs[source.input], part), part});
    });
  }
  DeviceBlock copy = residency_.upload(cells, element_size, pieces);
  residency_.remember(name_of(source), source.delivery != nullptr ? source.delivery->block.memory : Memory(), copy);
  return copy;
}

// A source's box may hold anything beside its values, so it is copied whole only where it meets no earlier one.
DeviceBlock DevicePorts::gather(const Sources& sources, const Box& box, std::size_t element_size) const {
  DeviceBlock block = residency_.allocate(box, element_size);
  std::vector<Box> filled;
  for (const Source& source : sources) {
    Box cells = source.box;
    if (!intersect(cells, box)) continue;
    const DeviceBlock from = fetch(source, cells, element_size);
    const auto copy = [&](const Box& part) {
      pipeline_.copy(residency_.use(block), residency_.use(from), part, element_size);
    };
    if (std::ranges::any_of(filled, [&](const Box& earlier) { return overlap(earlier, cells); })) {
      scan_values(source, cells, copy);
    } else {
      copy(cells);
    }
    filled.push_back(cells);
  }
  return block;
}

DeviceBlock DevicePorts::borrow(const Sources& sources, const Box& box, std::size_t element_size) const {
  const auto meets = [&](const Source& source) { return overlap(source.box, box); };
  const auto source = std::ranges::find_if(sources, meets);
  const auto same_source = [&](const Source& other) { return !meets(other) || name_of(other) == name_of(*source); };
  if (volume(box) > 0 && source != sources.end() && contains(source->box, box) &&
      std::ranges::all_of(sources, same_source)) {
    // A larger copy would hold more memory than the tile was granted.
    const DeviceBlock* resident = residency_.find(name_of(*source), box);
    if (resident == nullptr || same_box(resident->box, box)) return fetch(*source, box, element_size);
  }
  return gather(sources, box, element_size);
}

Hull DevicePorts::find_outputs(int buffer, std::vector<Piece>& pieces) const {
  Hull hull;
  ports_.for_each_output(buffer, [&](const View& into, const StridedBox& cells) {
    for_each_dense(cells, [&](const Box& part) { pieces.push_back({into, part}); });
    hull.add(cells.box);
  });
  return hull;
}

std::vector<Box> DevicePorts::wanted(int buffer) const {
  std::vector<Box> boxes = ports_.outboxes[buffer].requests;
  std::vector<Piece> pieces;
  if (const Hull outputs = find_outputs(buffer, pieces); outputs.any) boxes.push_back(outputs.box);
  return boxes;
}

DeviceBlock DevicePorts::extract(std::span<const DeviceBlock> made, const Box& box, std::size_t element_size) const {
  const auto whole = std::ranges::find_if(made, [&](const DeviceBlock& block) { return contains(block.box, box); });
  if (whole != made.end() && same_box(whole->box, box)) return *whole;
  if (whole != made.end()) made = {whole, 1};
  DeviceBlock part = residency_.allocate(box, element_size);
  for (const DeviceBlock& block : made) {
    if (Box cells = box; intersect(cells, block.box))
      pipeline_.copy(residency_.use(part), residency_.use(block), cells, element_size);
  }
  return part;
}

void DevicePorts::hand_on(int buffer, std::span<const DeviceBlock> made) {
  const std::size_t size = ports_.stage.buffers[buffer].element_size;
  Outbox& outbox = ports_.outboxes[buffer];
  std::vector<Box> for_host = outbox.requests;
  std::vector<Box> for_device;
  for (const Edge& edge : staying_) {
    if (ports_.run.graph.problem().channels[edge.channel].plan->from_buffer != buffer) continue;
    for_device.push_back(edge.cells);
    for_host.erase(std::ranges::find_if(for_host, [&](const Box& cells) { return same_box(cells, edge.cells); }));
  }

  std::vector<SuperItem> on_host;
  merge_requests(for_host);
  for (const Box& cells : for_host) {
    const DeviceBlock part = extract(made, cells, size);
    const SuperItem& block = on_host.emplace_back(residency_.allocate_on_host(cells, size));
    exports_.push_back(residency_.download(part, {{block.view, cells}}, block.memory));
    if (std::erase_if(for_device, [&](const Box& other) { return contains(cells, other); }) > 0)
      residency_.remember(block.memory.data(), block.memory, part);
  }
  merge_requests(for_device);
  for (const Box& cells : for_device) outbox.exports.push_back(residency_.keep(extract(made, cells, size)));
  outbox.exports.insert(outbox.exports.end(), on_host.begin(), on_host.end());

  std::vector<Piece> pieces;
  if (const Hull outputs = find_outputs(buffer, pieces); outputs.any)
    residency_.download(extract(made, outputs.box, size), std::move(pieces));
}

void DevicePorts::wait_for_exports() const {
  for (const Stored& stored : exports_) stored.get();
}

}  // namespace cnc::gpu
