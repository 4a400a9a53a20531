#include "checkpoints/manifest.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "model/checksum.hpp"
#include "model/errors.hpp"

namespace cnc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Identity, graph, source, parameters, inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueFile, bytes, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementRun, first, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EarlyOutput, discarded, header_bytes, runs, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepProgress, step, axis, next, downwards)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TileChoice, step, sizes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bookmark::Replayed, memory, items, cuts)

namespace {

using nlohmann::json;

constexpr int format_version = 1;
constexpr const char* format_name = "cncc checkpoint";

// The name of a graph comes from a file's, which need not be UTF-8.
std::string as_text(const json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace);
}

std::string checksum_of(const json& value) {
  const std::string text = as_text(value, -1);
  return checksum_text(checksum(0, std::as_bytes(std::span(text))));
}

template <class T>
void put(json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

template <class T>
void take(const json& object, const char* key, std::optional<T>& value) {
  if (object.contains(key)) value = object[key].get<T>();
}

json tiles_json(const Bookmark& bookmark) {
  const Tuning& tuning = bookmark.tuning;
  json tiles{{"kept", bookmark.keeps_tiles},
             {"aligned", tuning.align_tiles},
             {"stages", tuning.kept_tiles},
             {"given", tuning.tiles}};
  put(tiles, "volume", tuning.volume);
  if (tuning.plan) tiles["plan"] = *tuning.plan == PlanKind::plain ? "plain" : "tiled";
  return tiles;
}

void read_tiles(const json& tiles, Bookmark& bookmark) {
  Tuning& tuning = bookmark.tuning;
  tiles.at("kept").get_to(bookmark.keeps_tiles);
  tiles.at("aligned").get_to(tuning.align_tiles);
  tiles.at("stages").get_to(tuning.kept_tiles);
  tiles.at("given").get_to(tuning.tiles);
  take(tiles, "volume", tuning.volume);
  if (tiles.contains("plan")) tuning.plan = tiles["plan"] == "plain" ? PlanKind::plain : PlanKind::tiled;
}

json cut_json(const Bookmark& bookmark) {
  json cut{{"next_round", bookmark.next_round},
           {"steps", bookmark.progress},
           {"items", bookmark.items},
           {"unstopped", bookmark.unstopped}};
  put(cut, "replayed", bookmark.replayed);
  if (const auto& segments = bookmark.segments) {
    cut["stop"] = {{"next", segments->next},
                   {"rounds", segments->rounds},
                   {"sum_orders", segments->sum_orders},
                   {"sums_vary", segments->sums_vary}};
    put(cut["stop"], "held", segments->held);
  }
  return cut;
}

void read_cut(const json& cut, Bookmark& bookmark) {
  cut.at("next_round").get_to(bookmark.next_round);
  cut.at("steps").get_to(bookmark.progress);
  cut.at("items").get_to(bookmark.items);
  cut.at("unstopped").get_to(bookmark.unstopped);
  take(cut, "replayed", bookmark.replayed);
  if (!cut.contains("stop")) return;
  const json& stop = cut["stop"];
  Bookmark::Segments segments;
  stop.at("next").get_to(segments.next);
  stop.at("rounds").get_to(segments.rounds);
  stop.at("sum_orders").get_to(segments.sum_orders);
  stop.at("sums_vary").get_to(segments.sums_vary);
  take(stop, "held", segments.held);
  bookmark.segments = std::move(segments);
}

}  // namespace

std::string manifest_text(const Manifest& manifest) {
  json all{{"format", format_name},     {"version", format_version},          {"run", manifest.identity},
           {"number", manifest.number}, {"cut", cut_json(manifest.bookmark)}, {"tiles", tiles_json(manifest.bookmark)},
           {"values", manifest.values}, {"outputs", manifest.outputs}};
  all["checksum"] = checksum_of(all);
  return as_text(all, 1) + '\n';
}

Manifest parse_manifest(const std::string& text, const std::string& label) {
  const auto damaged = [&](std::string_view why) { return RunError(fmt::format("'{}' is damaged: {}", label, why)); };
  try {
    json all = json::parse(text);
    if (all.at("format") != format_name) throw damaged("it is not a checkpoint of cncc");
    if (all.at("version") != format_version) {
      throw RunError(fmt::format("'{}' has the format version {}, and this program reads version {}", label,
                                 all["version"].dump(), format_version));
    }
    const std::string sum = all.at("checksum");
    all.erase("checksum");
    if (sum != checksum_of(all)) throw damaged("its checksum is wrong");

    Manifest manifest{.identity = all.at("run"), .number = all.at("number")};
    read_cut(all.at("cut"), manifest.bookmark);
    read_tiles(all.at("tiles"), manifest.bookmark);
    all.at("values").get_to(manifest.values);
    all.at("outputs").get_to(manifest.outputs);
    return manifest;
  } catch (const json::exception&) {
    throw damaged("it is not the JSON of a checkpoint");
  }
}

}  // namespace cnc
