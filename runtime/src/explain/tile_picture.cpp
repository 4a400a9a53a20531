#include "explain/tile_picture.hpp"

#include <fmt/format.h>

#include <array>
#include <bitset>
#include <set>

#include "model/dot.hpp"
#include "model/errors.hpp"
#include "tiling/tile_samples.hpp"

namespace cnc {
namespace {

constexpr std::size_t most_drawn_tiles = 300;
constexpr std::size_t most_drawn_arrows = 1000;

constexpr std::array rank_colours{"#a6cee3", "#fdbf6f", "#b2df8a", "#f7b6d2",
                                  "#cab2d6", "#fff59d", "#8dd3c7", "#d9d9d9"};

[[noreturn]] void refuse_picture(std::size_t limit, std::string_view what) {
  throw RunError(fmt::format(
      "a picture of more than {} {} cannot be read; give smaller sizes or larger tiles (--tile), or use cncc explain",
      limit, what));
}

std::vector<Tile> drawn_tiles(const TileGraph& graph) {
  std::optional<std::vector<Tile>> tiles = ordered_tiles(graph, most_drawn_tiles);
  if (!tiles) refuse_picture(most_drawn_tiles, "tiles");
  return std::move(*tiles);
}

// The edges that no longer path implies.
std::string direct_arrows(const TileGraph& graph, const std::vector<Tile>& tiles) {
  std::vector<std::bitset<most_drawn_tiles>> waits_for(tiles.size());
  std::vector<Edge> edges;
  std::string text;
  std::size_t arrows = 0;
  for (std::size_t to = 0; to < tiles.size(); ++to) {
    graph.predecessors(tiles[to], edges);
    for (std::size_t from = to; from-- > 0;) {
      const auto is_from = [&](const Edge& edge) {
        return edge.tile.stage == tiles[from].stage && edge.tile.number == tiles[from].number;
      };
      if (waits_for[to][from] || std::ranges::none_of(edges, is_from)) continue;
      if (++arrows > most_drawn_arrows) refuse_picture(most_drawn_arrows, "arrows");
      waits_for[to] |= waits_for[from];
      waits_for[to].set(from);
      const bool crosses = graph.owner(tiles[from]) != graph.owner(tiles[to]);
      text += fmt::format("  t{} -> t{}{};\n", from, to, crosses ? " [color=\"#d62728\"]" : "");
    }
  }
  return text;
}

std::string stage_caption(const Tiling& tiling) {
  const StageSpace& space = tiling.space();
  std::vector<std::string> axes;
  for (int axis = 0; axis < tiling.indices().rank; ++axis) {
    const Index size = axis < space.sequential ? 1 : tiling.sizes()[axis - space.sequential];
    axes.push_back(fmt::format("{} along {}", size, space.plan->axes[axis].name));
  }
  return fmt::format("{}: {}{}", fmt::join(space.plan->steps, ", "), axes.empty() ? "one tile" : "tiles of ",
                     fmt::join(axes, ", "));
}

std::string rank_legend(const std::set<int>& ranks) {
  std::string cells;
  for (const int rank : ranks) cells += fmt::format(R"(<td bgcolor="{}">rank {}</td>)", rank_colours.at(rank), rank);
  return fmt::format(R"(  {{ rank=sink; legend [shape=plain, style="", label=<<table border="0" cellpadding="4"><tr>{})"
                     "</tr></table>>]; }}\n",
                     cells);
}

}  // namespace

std::string tile_picture(const Layout& layout) {
  const TileGraph& graph = layout.graph();
  const std::vector<Tile> tiles = drawn_tiles(graph);
  const bool colours_repeat = layout.machine().ranks > std::ssize(rank_colours);
  std::set<int> ranks;
  std::set<int> stages;
  std::string nodes;
  for (const Tile& tile : tiles) {
    const Tiling& tiling = graph.tiling(tile.stage);
    const int rank = graph.owner(tile);
    std::vector<std::string> lines;
    if (graph.stages() > 1 || tiling.indices().rank == 0) lines.push_back(tiling.space().plan->steps.front());
    if (const int axes = tiling.indices().rank; axes > 0) {
      lines.push_back(fmt::format("{}", fmt::join(tile.index.begin(), tile.index.begin() + axes, ", ")));
    }
    if (colours_repeat) lines.push_back(fmt::format("rank {}", rank));
    nodes += fmt::format("  t{} [label={}, fillcolor=\"{}\", tooltip=\"rank {}\"];\n", &tile - tiles.data(),
                         dot_label(fmt::format("{}", fmt::join(lines, "\n"))),
                         rank_colours.at(rank % rank_colours.size()), rank);
    ranks.insert(rank);
    stages.insert(tile.stage);
  }
  if (layout.machine().ranks > 1 && !colours_repeat && !tiles.empty()) nodes += rank_legend(ranks);

  std::string caption = tiles.empty() ? "no step runs at these sizes" : "";
  for (const int stage : stages) caption += stage_caption(graph.tiling(stage)) + "\n";
  return fmt::format(
      "digraph tiles {{\n{}  graph [label={}, rankdir=LR, nodesep=0.15, ranksep=0.3];\n"
      "  node [shape=box, width=0, height=0, margin=\"0.07,0.05\"];\n{}{}}}\n",
      dot_style, dot_label(caption), nodes, direct_arrows(graph, tiles));
}

}  // namespace cnc
