#include "cost/forecast.hpp"

#include <map>
#include <utility>

namespace cnc {
namespace {

double real(Index number) { return static_cast<double>(number); }

double mean(const StageSurvey& survey, const auto& value_at) {
  double sum = 0;
  for (const StageSurvey::Sample& sample : survey.samples) sum += sample.work * value_at(sample);
  return sum;
}

double largest_part(const Deal& deal, Interval tiles) {
  return real(deal.most_in_one_part(tiles)) / real(length(tiles));
}

// The busiest part's fraction of the work along one axis.
double busiest_part(const Deal& deal, const std::vector<double>& profile) {
  const Interval tiles = deal.tiles();
  const Index slabs = std::ssize(profile);
  if (slabs == length(tiles)) {
    std::map<int, double> parts;
    double most = 0;
    for (Index slab = 0; slab < slabs; ++slab)
      most = std::max(most, parts[deal.part_of(tiles.lo + slab)] += profile[slab]);
    return most;
  }
  const double share = largest_part(deal, tiles);
  const double peak = std::ranges::max(profile) * real(slabs);
  if (deal.cyclic()) {
    // Over many turns, heavy runs and light ones even out.
    const double turns = real(length(tiles)) / real(deal.share().distribution.run) / deal.share().parts;
    return share * (1 + (peak - 1) / std::max(turns * turns, 1.0));
  }
  if (deal.share().parts > slabs) return share * peak;
  double most = 0;
  for (int part = 0; part < deal.share().parts; ++part) {
    const Interval span = deal.span_of(part);
    const double first = real(span.lo - tiles.lo) / real(length(tiles)) * real(slabs);
    const double end = real(span.hi + 1 - tiles.lo) / real(length(tiles)) * real(slabs);
    double work = 0;
    for (auto slab = static_cast<Index>(first); slab < slabs && real(slab) < end; ++slab)
      work += profile[slab] * (std::min(end, real(slab + 1)) - std::max(first, real(slab)));
    most = std::max(most, work);
  }
  return most;
}

// A domain that is not a box leaves ranks without tiles, first of all at the corners of the grid.
double ranks_with_tiles(const Tiling& tiling, const std::vector<Deal>& deals) {
  double ranks = 1;
  std::vector<int> cut;
  for (int axis = 0; axis < std::ssize(deals); ++axis) {
    const Index parts = deals[axis].parts_within(deals[axis].tiles());
    ranks *= real(parts);
    if (parts > 1) cut.push_back(axis);
  }
  for (int corner = 0; cut.size() > 1 && corner < 1 << cut.size(); ++corner) {
    Box indices = tiling.indices();
    for (std::size_t bit = 0; bit < cut.size(); ++bit) {
      const Deal& deal = deals[cut[bit]];
      const Interval span = deal.span_of(deal.part_of((corner >> bit & 1) != 0 ? deal.tiles().hi : deal.tiles().lo));
      indices.lo[cut[bit]] = span.lo;
      indices.hi[cut[bit]] = span.hi;
    }
    if (Box points = tiling.points_of(indices); !tiling.space().clip(points)) ranks -= 1;
  }
  return std::max(ranks, 1.0);
}

double array_bytes(const StageSurvey::Array& array, const std::vector<Deal>& deals) {
  double bytes = array.bytes;
  for (int axis = 0; axis < std::ssize(deals); ++axis) {
    if (array.splits[axis]) bytes *= largest_part(deals[axis], interval_of(array.tiles, axis));
  }
  return bytes;
}

struct Traffic {
  double bytes = 0;
  double letters = 0;
  double packed_bytes = 0;  // A letter for several ranks is packed once.
  double most_ranks = 1;    // That one tile sends to.
};

// Faces that differ only along axes that are not cut go to the same rank, in one letter.
void add_faces(const Route& route, const std::vector<Deal>& deals, Traffic& traffic) {
  std::map<Point, double> letters;
  for (const Route::Face& face : route.faces) {
    Point direction{};
    double stays = 1;
    for (std::size_t axis = 0; axis < deals.size(); ++axis) {
      const double crossing = deals[axis].crossing(face.distance[axis]);
      stays *= 1 - crossing;
      if (crossing > 0) direction[axis] = face.distance[axis];
    }
    if (stays == 1) continue;
    traffic.bytes += face.bytes * (1 - stays);
    traffic.packed_bytes += face.bytes * (1 - stays);
    letters[direction] = std::max(letters[direction], face.tiles * (1 - stays));
  }
  for (const auto& [direction, count] : letters) traffic.letters += count;
}

void add_sample(const Route::Sample& sample, const StageForecast& from, const StageForecast& to, Traffic& traffic) {
  const int writer = owner_of(sample.writer, from.deals);
  int grid = 1;
  for (const Share& share : to.shares) grid *= share.parts;

  thread_local std::vector<std::pair<int, double>> single_ranks;
  single_ranks.clear();
  double bytes = 0;
  double letters = 0;
  for (const Route::Readers& readers : sample.readers) {
    double ranks = 1;
    double copies = 1;
    bool includes_writer = writer < grid;
    for (int axis = 0; axis < readers.tiles.rank; ++axis) {
      const Deal& deal = to.deals[axis];
      if (deal.share().parts == 1) continue;
      const Interval tiles = interval_of(readers.tiles, axis);
      const double parts = length(tiles) == 1 ? 1 : real(deal.parts_within(tiles));
      ranks *= parts;
      copies *= readers.splits[axis] ? 1 : parts;
      includes_writer = includes_writer && deal.next_in_part(tiles.lo, deal.part_of_rank(writer)) <= tiles.hi;
    }
    if (ranks > 1) {
      letters += ranks - (includes_writer ? 1 : 0);
      bytes += readers.bytes * copies * (1 - (includes_writer ? 1 / ranks : 0));
    } else if (!includes_writer) {
      const int rank = owner_of(readers.tiles.lo, to.deals);
      auto known = std::ranges::find(single_ranks, rank, &std::pair<int, double>::first);
      if (known == single_ranks.end()) known = single_ranks.emplace(known, rank, 0);
      known->second = std::min(known->second + readers.bytes, sample.bytes);
    }
  }
  for (const auto& [rank, read] : single_ranks) bytes += read;
  letters = std::min(letters + real(std::ssize(single_ranks)), real(writer < grid ? grid - 1 : grid));
  bytes = std::min(bytes, letters * sample.bytes);

  traffic.bytes += sample.tiles * bytes;
  traffic.letters += sample.tiles * letters;
  traffic.packed_bytes += sample.tiles * std::min(bytes, sample.bytes);
  traffic.most_ranks = std::max(traffic.most_ranks, letters);
}

// Tiles run roughly in the order of their numbers, each thread in a row of its own. This is the part of that time for
// which a value waits, if its reader is so many tiles away.
double waiting_share(const Tiling& tiling, const Point& distance, double threads) {
  double rows = 1;
  for (int axis = 0; axis < tiling.indices().rank; ++axis) {
    const double length = real(extent(tiling.indices(), axis));
    if (distance[axis] != 0)
      return std::min(std::min(threads / rows, 1.0) * real(std::abs(distance[axis])) / length, 1.0);
    rows *= length;
  }
  return 0;
}

double waiting_bytes(const Tiling& tiling, const Route::Sample& sample, double threads) {
  double bytes = 0;
  for (const Route::Readers& readers : sample.readers) {
    Point distance{};
    for (int axis = 0; axis < readers.tiles.rank; ++axis) distance[axis] = readers.tiles.hi[axis] - sample.writer[axis];
    bytes = std::max(bytes, readers.bytes * waiting_share(tiling, distance, threads));
  }
  return bytes;
}

}  // namespace

double CostModel::work_seconds(int stage) const {
  const StagePlan& plan = *graph_.problem().stages[stage].plan;
  const double scale = plan.register_blocked || !plan.coarse.steps.empty() ? costs_.register_scale
                       : !plan.vectorised                                  ? costs_.serial_scale
                       : runs_by_diagonals(plan)                           ? costs_.wave_scale
                                                                           : costs_.vector_scale;
  // Stalls are as much slower than usual as copies from main memory are.
  const double memory_scale = costs_.pack_per_byte / MachineCosts{}.pack_per_byte;
  const StageSurvey& survey = survey_.stages[stage];
  double seconds =
      survey.tile_seconds * costs_.tile_scale + survey.step_seconds * scale + survey.stall_seconds * memory_scale;
  for (const Route& route : survey_.routes) {
    for (const int end : {route.from_stage, route.to_stage})
      seconds += end == stage ? route.edges * costs_.per_edge / 2 : 0;
  }
  return seconds;
}

ExchangeForecast CostModel::exchange(const Route& route, const StageForecast& from, const StageForecast& to) const {
  Traffic traffic;
  add_faces(route, from.deals, traffic);
  const double face_bytes = traffic.bytes;
  for (const Route::Sample& sample : route.samples) add_sample(sample, from, to, traffic);
  if (traffic.letters == 0) return {};

  ExchangeForecast exchange{ExchangeKind::neighbour, traffic.bytes, traffic.letters, traffic.letters};
  const Problem& problem = graph_.problem();
  const double rounds = std::min(survey_.stages[route.from_stage].rounds, survey_.stages[route.to_stage].rounds);
  double hops = 1;
  if (problem.plan.items[problem.stages[route.from_stage].buffers[route.buffer].plan->item].reducer >= 0) {
    exchange.kind = ExchangeKind::reduction;
    if (is_relayed(graph_, problem.channels[route.channels.front()], from.shares)) {
      const double letters = std::max(survey_.stages[route.from_stage].rounds * (from.ranks - 1), 1.0);
      exchange.bytes = traffic.packed_bytes = traffic.bytes *= std::min(letters / traffic.letters, 1.0);
      exchange.messages = exchange.letters = traffic.letters = letters;
      for (double left = from.ranks; left > relay_width; left /= relay_width) ++hops;
    }
  } else if (route.shared && traffic.bytes > face_bytes) {
    exchange.kind = ExchangeKind::broadcast;
    for (double left = traffic.most_ranks; left > tree_width; left = left / tree_width - 1) ++hops;
  } else if (traffic.bytes - face_bytes > route.written_bytes / 5) {
    exchange.kind = ExchangeKind::reorganisation;
    exchange.messages = std::min(traffic.letters, rounds * from.ranks * to.ranks + traffic.bytes / batch_bytes);
  }

  // Workers pack and unpack side by side, but a rank has one link.
  const double sending = traffic.letters * costs_.per_letter + traffic.packed_bytes * costs_.pack_per_byte;
  const double receiving = traffic.letters * costs_.per_letter + traffic.bytes * costs_.unpack_per_byte;
  const double transfer = exchange.messages * costs_.message_latency + traffic.bytes * costs_.transfer_per_byte;
  exchange.hop_seconds = hops * (sending + receiving + transfer) / traffic.letters;
  exchange.seconds = (sending * from.moment_share + receiving * to.moment_share) / threads_ +
                     transfer * std::max(from.moment_share, to.moment_share) + rounds * exchange.hop_seconds;
  return exchange;
}

// A round takes the busiest rank's time, after the pipeline of ranks has filled, and no less than its longest chain.
double CostModel::elapsed(const StageForecast& forecast, double busy_seconds, double hop_seconds) const {
  const StageSurvey& survey = survey_.stages[forecast.stage];
  const StageSpace& space = graph_.problem().stages[forecast.stage];
  const double tile = forecast.work_seconds / survey.tiles;
  double chain = tile;
  double fill = 0;
  double pipeline = 0;  // Ranks that wait for those before them to finish a pencil of tiles.
  double pencil = 1;
  double longest = 0;
  double inner_tiles = 1;
  for (int axis = space.sequential + space.tiled - 1; axis >= space.sequential; --axis) {
    const Deal& deal = forecast.deals[axis];
    const auto on_lines = [&](auto count) {
      return mean(survey, [&](const auto& sample) { return real((deal.*count)(interval_of(sample.lines, axis))); });
    };
    const double own = on_lines(&Deal::most_in_one_part);
    if (space.plan->axes[axis].carries) {
      const double links = mean(survey, [&](const auto& sample) { return real(extent(sample.round, axis) - 1); });
      chain += links * (tile + deal.crossing(1) * hop_seconds);
      const double waiting = on_lines(&Deal::parts_within) - 1;
      fill += waiting * hop_seconds;
      if (deal.cyclic()) {
        fill +=
            waiting * tile * (1 + (std::min(real(deal.share().distribution.run), own) - 1) * inner_tiles / threads_);
      } else if (deal.share().parts > 1) {
        pipeline += waiting;
        pencil *= own;
        longest = std::max(longest, own);
      }
    }
    inner_tiles *= own;
  }
  fill += pipeline * std::max(longest, pencil / threads_) * tile + (1 - 1 / threads_) * tile;
  return std::max(busy_seconds + survey.rounds * fill, survey.rounds * chain);
}

StageForecast CostModel::stage(int stage, Shares shares) const {
  const Tiling& tiling = graph_.tiling(stage);
  const StageSurvey& survey = survey_.stages[stage];
  StageForecast forecast{stage, std::move(shares)};
  for (int axis = 0; axis < tiling.indices().rank; ++axis)
    forecast.deals.emplace_back(forecast.shares[axis], interval_of(tiling.indices(), axis));
  if (survey.samples.empty()) return forecast;
  forecast.ranks = ranks_with_tiles(tiling, forecast.deals);

  // Tiles that wait for each other are at work a line at a time, and the lines may move from rank to rank. With
  // `cyclic`, a rank that has less of one line may have more of the next.
  bool first_cut = true;
  for (int axis = 0; axis < tiling.indices().rank; ++axis) {
    const Deal& deal = forecast.deals[axis];
    if (deal.share().parts == 1) continue;
    const double overall = busiest_part(deal, survey.profiles[axis]);
    const bool by_rounds = std::exchange(first_cut, false) && !tiling.space().plan->axes[axis].carries;
    const double at_once =
        std::max(overall, mean(survey, [&](const StageSurvey::Sample& sample) {
                   return largest_part(deal, interval_of(by_rounds ? sample.round : sample.lines, axis));
                 }));
    forecast.work_share *= overall;
    if (axis >= tiling.space().sequential) forecast.moment_share *= deal.cyclic() ? (overall + at_once) / 2 : at_once;
  }

  forecast.work_seconds = work_seconds(stage);
  double busy = forecast.work_seconds * forecast.moment_share / threads_;
  double hop = 0;
  for (const Route& route : survey_.routes) {
    if (route.from_stage != stage || route.to_stage != stage) continue;
    const ExchangeForecast inside = exchange(route, forecast, forecast);
    busy += inside.seconds;
    hop = std::max(hop, inside.hop_seconds);
  }
  for (const StageSurvey::Array& array : survey.arrays) forecast.array_bytes += array_bytes(array, forecast.deals);
  forecast.seconds = elapsed(forecast, busy, hop) + forecast.array_bytes * costs_.array_per_byte / threads_;
  return forecast;
}

// A face lives until the next slab of tiles along its axis has run. Other values may live for a whole round.
double CostModel::live_bytes(const RunForecast& forecast, int stage) const {
  double bytes = survey_.stages[stage].scratch_bytes * threads_;
  for (std::size_t index = 0; index < survey_.routes.size(); ++index) {
    const Route& route = survey_.routes[index];
    if (route.from_stage > stage || (route.to_stage < stage && route.from_stage != stage)) continue;
    const StageSurvey& survey = survey_.stages[route.from_stage];
    const StageForecast& from = forecast.stages[route.from_stage];
    double held = 0;
    const Tiling& tiling = graph_.tiling(route.from_stage);
    const bool inner = route.from_stage == route.to_stage;
    for (const Route::Sample& sample : route.samples)
      held += sample.tiles * (inner ? waiting_bytes(tiling, sample, threads_) : sample.bytes / survey.rounds);
    for (const Route::Face& face : route.faces) held += face.bytes * waiting_share(tiling, face.distance, threads_);
    bytes += held * from.work_share;
    if (!route.samples.empty())
      bytes += forecast.exchanges[index].bytes / survey.rounds * forecast.stages[route.to_stage].work_share;
  }
  return bytes;
}

RunForecast CostModel::run(int ranks) const {
  RunForecast forecast;
  std::map<int, double> arrays;
  double work = 0;
  double busiest = 0;
  for (int index = 0; index < graph_.stages(); ++index) {
    const StageForecast& placed = forecast.stages.emplace_back(stage(index, graph_.tiling(index).shares()));
    forecast.seconds += placed.seconds;
    work += placed.work_seconds;
    busiest += placed.work_seconds * placed.work_share;
    for (const StageSurvey::Array& array : survey_.stages[index].arrays)
      arrays[array.number] = std::max(arrays[array.number], array_bytes(array, placed.deals));
  }
  for (const Route& route : survey_.routes) {
    forecast.exchanges.push_back(exchange(route, forecast.stages[route.from_stage], forecast.stages[route.to_stage]));
    if (route.from_stage != route.to_stage) forecast.seconds += forecast.exchanges.back().seconds;
  }
  if (busiest > 0) forecast.balance = std::min(work / ranks / busiest, 1.0);
  for (const auto& [number, bytes] : arrays) forecast.array_bytes += bytes;
  for (int index = 0; index < graph_.stages(); ++index)
    forecast.live_bytes = std::max(forecast.live_bytes, live_bytes(forecast, index));
  forecast.seconds += forecast.live_bytes * costs_.allocate_per_byte / threads_;
  return forecast;
}

}  // namespace cnc
