#include "io/reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

namespace cnc {
namespace {

// Every call from Python makes a report. An object that is built from a list, or that grows, copies all its members.
class ReportObject {
 public:
  ReportObject() { members_.reserve(16); }

  ReportObject& add(const std::string& name, nlohmann::ordered_json value) {
    members_.emplace_back(name, std::move(value));
    return *this;
  }

  nlohmann::ordered_json take() { return std::move(members_); }

 private:
  nlohmann::ordered_json::object_t members_;
};

// An arrow joins the slices in which its two ends lie.
void add_arrows(const Statistics& statistics, std::vector<std::string>& events) {
  if (statistics.messages.empty()) return;
  std::map<std::pair<int, std::vector<Index>>, const TraceEvent*> tiles;
  for (const TraceEvent& event : statistics.trace) tiles[{event.stage, event.tile}] = &event;
  Index number = 0;
  for (const MessageEvent& message : statistics.messages) {
    const auto add_end = [&](std::string_view phase, const TraceEvent& tile, double fraction) {
      events.push_back(fmt::format(
          R"({{"name":"message","cat":"message",{},"id":{},"pid":{},"tid":{},"ts":{:.3f},"args":{{"values":{},"sender":{}}}}})",
          phase, number, tile.rank, tile.thread, 1e6 * std::lerp(tile.start, tile.end, fraction), message.values,
          message.sender));
    };
    add_end(R"("ph":"s")", *tiles.at({message.from_stage, message.from_tile}), 0.95);
    add_end(R"("ph":"f","bp":"e")", *tiles.at({message.to_stage, message.to_tile}), 0.05);
    ++number;
  }
}

}  // namespace

RankStatistics total_of(const Statistics& statistics) {
  RankStatistics total;
  for (const RankStatistics& rank : statistics.ranks) {
    total.seconds = std::max(total.seconds, rank.seconds);
    total.steps += rank.steps;
    total.super_steps += rank.super_steps;
    total.coarse_steps += rank.coarse_steps;
    total.gpu_steps += rank.gpu_steps;
    total.bytes_to_device += rank.bytes_to_device;
    total.bytes_from_device += rank.bytes_from_device;
  }
  return total;
}

std::string statistics_json(const Statistics& statistics) {
  const RankStatistics total = total_of(statistics);
  ReportObject all;
  all.add("seconds", total.seconds).add("steps", total.steps).add("super_steps", total.super_steps);
  all.add("coarse_steps", total.coarse_steps).add("gpu_steps", total.gpu_steps);
  all.add("bytes_to_device", total.bytes_to_device).add("bytes_from_device", total.bytes_from_device);
  ReportObject sizes;
  for (const auto& [name, value] : statistics.sizes) sizes.add(name, value);
  all.add("sizes", sizes.take()).add("stopped", statistics.stopped).add("warnings", statistics.warnings);

  nlohmann::ordered_json::array_t stages;
  for (const StageStatistics& stage : statistics.stages)
    stages.push_back(ReportObject().add("steps", stage.steps).add("tile", stage.tile).take());
  nlohmann::ordered_json::array_t ranks;
  for (const RankStatistics& rank : statistics.ranks) {
    ReportObject one;
    one.add("seconds", rank.seconds).add("steps", rank.steps).add("super_steps", rank.super_steps);
    one.add("messages_sent", rank.messages_sent).add("values_sent", rank.values_sent);
    one.add("peak_bytes", rank.peak_bytes).add("gpu_steps", rank.gpu_steps);
    one.add("bytes_to_device", rank.bytes_to_device).add("bytes_from_device", rank.bytes_from_device);
    ranks.push_back(one.take());
  }
  return all.add("stages", std::move(stages)).add("ranks", std::move(ranks)).take().dump(2) + '\n';
}

// A trace may have millions of events, so it is written as text, without a document in memory.
std::string trace_json(const Statistics& statistics) {
  std::vector<std::string> quoted_names;
  quoted_names.reserve(statistics.stages.size());
  for (const StageStatistics& stage : statistics.stages) {
    quoted_names.push_back(nlohmann::ordered_json(fmt::format("{}", fmt::join(stage.steps, ", "))).dump());
  }

  std::vector<std::string> events;
  std::set<std::pair<int, int>> lanes;
  for (const TraceEvent& event : statistics.trace) {
    lanes.emplace(event.rank, event.thread);
    events.push_back(fmt::format(
        R"({{"name":{},"ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"tile":[{}],"steps":{}}}}})",
        quoted_names[event.stage], event.rank, event.thread, 1e6 * event.start, 1e6 * (event.end - event.start),
        fmt::join(event.tile, ","), event.steps));
  }
  add_arrows(statistics, events);
  for (std::size_t rank = 0; rank < statistics.ranks.size(); ++rank) {
    events.push_back(fmt::format(R"({{"name":"process_name","ph":"M","pid":{0},"args":{{"name":"rank {0}"}}}})", rank));
  }
  for (const auto& [rank, thread] : lanes) {
    constexpr std::array gpu_lanes{"GPU load", "GPU compute", "GPU store"};
    const int phase = thread - static_cast<int>(GpuLane::load);
    events.push_back(fmt::format(R"({{"name":"thread_name","ph":"M","pid":{0},"tid":{1},"args":{{"name":"{2}"}}}})",
                                 rank, thread, phase < 0 ? fmt::format("thread {}", thread) : gpu_lanes.at(phase)));
  }
  return fmt::format("{{\"traceEvents\":[\n{}\n]}}\n", fmt::join(events, ",\n"));
}

}  // namespace cnc
