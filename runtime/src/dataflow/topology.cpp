#include "dataflow/topology.hpp"

#include <dlfcn.h>
#include <tbb/info.h>

#include <algorithm>

namespace cnc {
namespace {

// Asking hwloc takes milliseconds, and fewer workers do not exhaust the path to one node's memory.
constexpr int fewest_placed_workers = 8;

std::span<const Topology::Offer> own_nodes() {
  static const std::vector<Topology::Offer> offers = [] {
    std::vector<Topology::Offer> all;
    // A sanitizer ends the process when oneTBB loads hwloc, which it does with RTLD_DEEPBIND.
    if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr) return all;
    for (const tbb::numa_node_id id : tbb::info::numa_nodes()) all.push_back({id, tbb::info::default_concurrency(id)});
    return all;
  }();
  return offers;
}

}  // namespace

Topology::Topology(int workers)
    : Topology(workers, workers < fewest_placed_workers ? std::span<const Offer>{} : own_nodes()) {}

Topology::Topology(int workers, std::span<const Offer> offers) {
  int cores = 0;
  for (const Offer& offer : offers) cores += offer.cores;
  int passed = 0;
  int first = 0;
  for (const Offer& offer : offers) {
    passed += offer.cores;
    const int end = workers * passed / std::max(cores, 1);
    if (end > first) nodes_.push_back({offer.id, first, end - first});
    first = end;
  }
  if (nodes_.size() < 2) nodes_ = {{.workers = workers}};
}

const Topology::Node& Topology::node_of(int worker) const {
  return *std::prev(std::ranges::upper_bound(nodes_, worker, {}, &Node::first));
}

}  // namespace cnc
