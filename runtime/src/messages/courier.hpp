// Gets letters to their ranks: at once, in batches, or along a tree. Workers drive it between tiles, one at a time.
// While they are all in long tiles, a thread of its own keeps the transfers moving.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <mutex>
#include <random>
#include <thread>

#include "messages/on_demand.hpp"
#include "messages/routing.hpp"
#include "messages/sum_relay.hpp"
#include "model/statistics.hpp"
#include "mpi/transport.hpp"
#include "storage/run_context.hpp"

namespace cnc {

struct CourierSettings {
  Index soft_limit = 0;
  Index chunk_limit = 0;
  double link_timeout = 0;
  std::optional<Index> jitter;
  std::vector<bool> batched;  // For each channel: whether its letters may wait for others.
};

class Courier {
 public:
  // Collective, and a barrier, so that the ranks' clocks start together.
  Courier(const RunContext& run, const CourierSettings& settings, const Communicator& world, Pool& pool, bool trace);

  // Null unless some channel needs it.
  [[nodiscard]] OnDemand* on_demand() const { return on_demand_.get(); }

  [[nodiscard]] const SumRelay& sums() const { return sums_; }

  // For every tile that has run. Empties `shipments`, and passes the signals through the relay of sums.
  void send(const Tile& tile, std::vector<Shipment>& shipments, Signals& signals);

  // Whether other ranks have yet to get values that this one keeps.
  [[nodiscard]] bool keeps_values() const { return sums_.holds_values() || (on_demand_ && on_demand_->keeps_values()); }

  // Replaces `signals` with those of a letter, if one has arrived and no other thread is here.
  // A rank that `is_full` has work to do and more live bytes than it should.
  bool receive(Signals& signals, bool is_full);

  // Sends the letters that are waiting for others. A worker that has nothing to do must call it.
  void flush();

  // Whether so much of what this rank sent is still to be taken that it should make no more.
  [[nodiscard]] bool held_back() const { return held_back_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool aborted() const {
    return aborted_.load(std::memory_order_relaxed) || (on_demand_ && on_demand_->aborted());
  }

  // Collective, once no worker is left. `failed` tells the other ranks to stop.
  void close(bool failed, RankStatistics& statistics, std::vector<MessageEvent>& trace);

 private:
  using Clock = std::chrono::steady_clock;

  struct Batch {
    Message message;
    Index bytes = 0;
  };

  struct Arrival {
    Letter letter;
    int sender = 0;
    Clock::time_point due;
  };

  void spread(const Letter& letter, std::span<const int> ranks, bool batched);
  void post(const Letter& letter, int rank, std::span<const int> relays, bool batched);
  void send_batch(std::map<int, Batch>::iterator batch);
  void send_batches();
  void open(Message message);
  void post(const std::vector<SumRelay::Mail>& mail);
  bool poll(bool is_full);
  std::optional<Arrival> next_arrival(bool is_full);
  bool catch_up();
  void attend(const std::stop_token& stop);
  void publish_state();

  const RunContext& run_;
  const CourierSettings& settings_;
  int ranks_;
  Pool& pool_;
  bool tracing_;

  std::mutex mutex_;
  Transport transport_;
  Pulse pulse_;
  SumRelay sums_;
  std::unique_ptr<OnDemand> on_demand_;
  std::map<int, Batch> batches_;  // By how far their rank lies after this one.
  Clock::time_point oldest_batch_;
  std::deque<Arrival> arrivals_;
  Index unread_bytes_ = 0;  // Of their words, which the pool does not count.
  std::minstd_rand random_;
  Index messages_sent_ = 0;
  Index values_sent_ = 0;
  std::vector<MessageEvent> trace_;
  bool was_polled_ = false;     // By a worker, since the attendant last looked.
  std::exception_ptr failure_;  // The attendant's, for a worker to throw.

  std::atomic<bool> any_batch_ = false;
  std::atomic<bool> held_back_ = false;
  std::atomic<bool> aborted_ = false;
  std::jthread attendant_;
};

}  // namespace cnc
