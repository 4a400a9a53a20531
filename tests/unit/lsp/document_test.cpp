// What the server works out about one file, without the protocol.
#include <random>

#include "lsp/completion.hpp"
#include "lsp/coordinates.hpp"
#include "lsp/hover.hpp"
#include "lsp/rename.hpp"
#include "support/test_folder.hpp"

namespace cncc::lsp {
namespace {

using test::fails_with;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

const std::string rod = R"(param N, T = 9;
param double rate;
const W = 2;
[double u : t, i];
[std::array<int, W> pair];
env -> [u : 0, 0..<N];
env <- [result @ u : T, 0..<N];
<cell : t, i> where 1 <= t <= T, 0 <= i < N;
<cell> :: (relax);
(relax : t, i)
  <- [u : t-1, i], [west @ u : t-1, i-1] else { rate * i }
  -> [next @ u : t, i]
  { int local = s.N + p->N + a::N + N::b; next = u + rate * west + local + N; /* N */ }
tile (relax) along t, t + i size W, 8;
)";

Document document_of(const std::string& text) { return {"/nowhere/test.cnc", text, {CNCC_SOURCE_DIR "/stdlib"}}; }

std::string contents_of(const char* path) {
  Sources sources;
  return sources.file(sources.load(std::filesystem::path(CNCC_SOURCE_DIR) / path)).text();
}

// The symbol at the start of the first `text`.
const Symbol& symbol_of(const Document& document, const std::string& text) {
  return *symbol_at(document.symbols, document.source().text().find(text)).value().symbol;
}

std::string renamed(const std::string& text, const std::string& at, const std::string& name) {
  const Document document = document_of(text);
  return edited(text, rename_symbol(document, symbol_of(document, at), name));
}

std::string hover_over(const std::string& text, const std::string& at) {
  const Document document = document_of(text);
  const Proof proof(document, [](const Verdict&) {});
  return hover_text(document, symbol_of(document, at), proof.wait(std::chrono::minutes(5)));
}

// The cursor is at the `|` of `typed`, which stands before the step.
std::vector<std::string> offered(const std::string& typed) {
  std::string text = std::string(rod).insert(rod.find("(relax : t, i)"), typed + "\n");
  const std::size_t cursor = text.find('|');
  std::vector<std::string> words;
  for (const Completion& one : completions(document_of(text.erase(cursor, 1)), cursor)) words.push_back(one.word);
  return words;
}

TEST(Coordinates, CountUtf16Units) {
  const SourceFile file("a", "x\r\n/*é€😀*/y\n", {});
  const std::size_t y = file.text().find('y');
  EXPECT_EQ(cursor_at(file, y), (Cursor{1, 8}));
  EXPECT_EQ(offset_at(file, {1, 8}), y);
  EXPECT_EQ(offset_at(file, {1, 5}), file.text().find("😀"));
  EXPECT_EQ(offset_at(file, {1, 99}), y + 1);
  EXPECT_EQ(offset_at(file, {99, 0}), file.text().size());
  EXPECT_EQ(offset_at(file, {-1, -1}), 0);
}

TEST(Coordinates, PathsSurviveBeingUris) {
  EXPECT_EQ(uri_of("/é %41#.cnc"), "file:///%C3%A9%20%2541%23.cnc");
  EXPECT_EQ(path_of("file:///%c3%A9%20%2541%23"), "/é %41#");
  EXPECT_EQ(path_of("file://localhost/a%"), "/a%");
}

TEST(Hover, ShowsWhoWritesAndReadsAnItem) {
  EXPECT_THAT(hover_over(rod, "u : t, i]"),
              HasSubstr("Written by:\n```cnc\nenv [u : 0, 0..<N]\n(relax) [next @ u : t, i]\n```\n\nRead by:\n```cnc\n"
                        "env [result @ u : T, 0..<N]\n(relax) [u : t-1, i]\n(relax) [west @ u : t-1, i-1]\n```"));
  EXPECT_THAT(hover_over(contents_of("examples/solve.cnc"), "factors"),
              HasSubstr("Written by:\n```cnc\nfactor.LU [factors : 0..<N, 0..<N]\n```"));
}

TEST(Hover, ShowsAStepsDomainAndTiling) {
  EXPECT_THAT(hover_over(rod, "relax"),
              AllOf(HasSubstr("<cell : t, i> where 1 <= t <= T, 0 <= i < N\n(relax : t, i)"), HasSubstr("`t`, `t+i`")));
  EXPECT_THAT(hover_over(rod + "[", "relax"), HasSubstr("not known while the graph has errors"));
}

TEST(Symbols, LeadIntoUsedFiles) {
  const Document document = document_of(contents_of("examples/solve.cnc") + "tile (check.multiply) size 8, 8, 8;");
  for (const auto& [at, name] : {std::pair{"multiply)", "multiply"}, {"LU =", "LU"}, {"unit =", "unit"}}) {
    const SourceRange declared = symbol_of(document, at).declared;
    EXPECT_NE(declared.file, 0);
    EXPECT_EQ(document.sources.text(declared), name);
  }
  EXPECT_EQ(document.sources.file(symbol_of(document, "linalg/lu").declared.file).path().filename(), "lu_pivot.cnc");
  EXPECT_THAT(edited(document.source().text(), rename_symbol(document, symbol_of(document, "check ="), "test")),
              HasSubstr("tile (test.multiply)"));
  EXPECT_THAT([&] { rename_symbol(document, symbol_of(document, "LU ="), "x"); }, fails_with<Refusal>("another file"));
}

TEST(Rename, FollowsANameIntoCppAndNoFurther) {
  EXPECT_THAT(renamed(rod, "N,", "M"),
              HasSubstr("{ int local = s.N + p->N + a::N + N::b; next = u + rate * west + local + M; /* N */"));
  EXPECT_THAT(renamed(rod, "W =", "V"), AllOf(HasSubstr("<int, V>"), HasSubstr("size V, 8")));
  EXPECT_THAT(renamed(rod, "i)\n", "x"),
              AllOf(HasSubstr("<cell : t, i>"), HasSubstr("{ rate * x }"), HasSubstr("t + x size")));
}

TEST(Rename, WritesOutShortBindings) {
  EXPECT_THAT(renamed(rod, "u : t, i]", "v"),
              AllOf(HasSubstr("env -> [u @ v : 0"), HasSubstr("<- [u @ v : t-1, i], [west @ v"), HasSubstr("= u +")));
  EXPECT_THAT(renamed(rod, "u + rate", "old"), AllOf(HasSubstr("<- [old @ u : t-1, i]"), HasSubstr("= old +")));
}

TEST(Rename, RefusesToChangeTheMeaning) {
  for (const auto& [name, cause] : {std::pair{"T", "already means"},
                                    {"local", "already means"},
                                    {"int", "C++ keyword"},
                                    {"where", "reserved"},
                                    {"a b", "not a name"},
                                    {"", "not a name"}}) {
    EXPECT_THAT([name = name] { renamed(rod, "west @", name); }, fails_with<Refusal>(cause)) << name;
  }
  EXPECT_THAT([] { renamed(rod + "require N >", "N,", "M"); }, fails_with<Refusal>("syntax errors"));
}

// A mention that was missed would be an undefined name, and the rename would be refused.
TEST(Rename, FindsEveryMentionOfEveryName) {
  for (const char* path : {"examples/fasta.cnc", "examples/plate.cnc", "stdlib/image/pyramid.cnc"}) {
    const Document document = document_of(contents_of(path));
    ASSERT_GT(document.symbols.size(), 10);
    for (const Symbol& symbol : document.symbols) {
      EXPECT_EQ(rename_symbol(document, symbol, "fresh").size(), symbol.mentions.size());
    }
  }
}

TEST(Completion, OffersWhatFitsAnUnfinishedStatement) {
  EXPECT_THAT(offered("par|"), IsSupersetOf({"param", "tile"}));
  EXPECT_THAT(offered("<|"), ElementsAre("cell"));
  EXPECT_THAT(offered("<cell> :: (|)"), ElementsAre("relax"));
  EXPECT_THAT(offered("place (re|"), ElementsAre("relax"));
  EXPECT_THAT(offered("place (relax) by *, |"), ElementsAre("block", "cyclic"));
  EXPECT_THAT(offered("tile (relax) along |"), IsSupersetOf({"t", "i", "W"}));
  EXPECT_THAT(offered("(s : k)\n  <- [a @ |"), ElementsAre("u", "pair"));
  EXPECT_THAT(offered("(s : k) <- [a @ u : |"),
              AllOf(IsSupersetOf({"k", "N", "W"}), testing::Not(testing::Contains("rate"))));
  EXPECT_THAT(offered("(s : k) <- [a @ u : k, 0] else { 0 }, [b @ u : k, 1] else [u : 0, 0] -> [pair] { a; |"),
              UnorderedElementsAre("k", "a", "b", "pair", "N", "T", "rate", "W"));
  EXPECT_THAT(offered("// [|"), IsEmpty());
  EXPECT_THAT(offered("link \"|"), IsEmpty());
}

TEST(Document, ShowsAFaultOfAUsedFileOnItsUse) {
  const test::TestFolder folder;
  folder.write("part.cnc", "[int x];\nenv <- [y];\n");
  const Document document(folder / "whole.cnc", "use a = \"part.cnc\" ();", {});
  const std::vector<Diagnostic> shown = shown_diagnostics(document, document.diagnostics);
  ASSERT_EQ(shown.size(), 1);
  EXPECT_EQ(document.sources.text(*shown[0].range), "part.cnc");
  EXPECT_EQ(document.sources.text(shown[0].notes.at(0).range), "y");
}

// Each proof is abandoned too, as it is when the next key is pressed.
TEST(Document, SurvivesHalfTypedText) {
  std::mt19937 random(1);
  for (const std::string& whole : {rod, contents_of("tests/editors/sample.cnc")}) {
    for (int trial = 0; trial < 200; ++trial) {
      const std::size_t cursor = random() % whole.size();
      const std::size_t untyped = trial % 2 == 0 ? whole.size() : random() % 12;
      const Document document = document_of(std::string(whole).erase(cursor, untyped));
      const Proof proof(document, [](const Verdict&) {});
      for (const Completion& completion : completions(document, cursor)) EXPECT_NE(completion.word, "");
      for (const Symbol& symbol : document.symbols) {
        EXPECT_NE(hover_text(document, symbol, nullptr), "");
        for (const Symbol::Mention& mention : symbol.mentions)
          EXPECT_EQ(document.sources.text(mention.range), symbol.name);
      }
    }
  }
}

}  // namespace
}  // namespace cncc::lsp
