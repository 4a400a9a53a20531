// cncc graph.
#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

using Pictures = CommandTest;
using testing::AllOf;

std::ptrdiff_t occurrences(const std::string& text, const std::string& part) {
  std::ptrdiff_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_F(Pictures, ShowCollectionsAndUses) {
  output_of({"graph", heat_graph, "-o", "heat.dot"});
  EXPECT_THAT(folder.read("heat.dot"), AllOf(HasSubstr("\"<cell>\""), HasSubstr("\"(relax : t, i, j)\""),
                                             HasSubstr("step0 -> item0 [label=\" t, i, j \"]")));
  output_of({"graph", CNCC_SOURCE_DIR "/examples/solve.cnc", "-o", "solve.svg"});
  EXPECT_EQ(occurrences(folder.read("solve.svg"), "class=\"cluster\""), 4);
}

TEST_F(Pictures, KeepNamesAsText) {
  const std::string name = "a\"]; <b> &lt; \\N\t\xFF é";
  folder.write(name + ".cnc", "[std::array<int, 2> node];\nenv <- [node];\n(graph) -> [node] { node = {}; }\n");
  output_of({"graph", name + ".cnc", "-o", name + ".svg"});
  EXPECT_THAT(folder.read(name + ".svg"), AllOf(HasSubstr(">a&quot;]; &lt;b&gt; &amp;lt; \\N?? é</text>"),
                                                HasSubstr(">std::array&lt;int, 2&gt;</text>")));
}

// A cube of 3 x 3 x 3 tiles, each of which waits for three neighbours.
TEST_F(Pictures, ShowTilesByRank) {
  const std::string graph = CNCC_SOURCE_DIR "/examples/cube3d.cnc";
  const Words cube{"graph", graph, "--tiles", "-o", "tiles.dot", "--tile", "10"};
  const auto with = [&](const Words& more) {
    Words words = cube;
    driver::append(words, more);
    return words;
  };
  output_of(with({"N=30", "--ranks", "3", "--place", "sum=block,*,*"}));
  const std::string picture = folder.read("tiles.dot");
  for (const std::string rank : {"0", "1", "2"}) EXPECT_EQ(occurrences(picture, "tooltip=\"rank " + rank), 9);
  EXPECT_EQ(occurrences(picture, " -> "), 54);
  EXPECT_EQ(occurrences(picture, "[color="), 18);

  expect_refusal(with({"N=100000"}), 1, "larger tiles (--tile)");
  expect_refusal(with({"M=1"}), 2, "no parameter 'M'");
  EXPECT_EQ(folder.read("tiles.dot"), picture);
}

TEST_F(Pictures, RefuseWhatCannotBeDrawn) {
  expect_refusal({"graph", heat_graph}, 2, "-o OUT.svg");
  expect_refusal({"graph", heat_graph, "-o", "heat.gif"}, 2, ".dot, .svg");
  expect_refusal({"graph", heat_graph, "N=4", "-o", "heat.svg"}, 2, "add --tiles");
  EXPECT_THAT(run({"env", "PATH=/nowhere", CNCC_PATH, "graph", heat_graph, "-o", "heat.svg"}).errors,
              HasSubstr("install the package graphviz"));
}

}  // namespace
}  // namespace cncc::test
