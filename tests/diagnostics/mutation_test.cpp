// Damaged sources must be accepted or explained: never a crash, a hang or an exception.
#include <gmock/gmock.h>

#include <cstdlib>
#include <random>
#include <set>

#include "diagnostics/check_source.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::test {
namespace {

std::vector<std::string> sample_graphs() {
  std::set<std::filesystem::path> paths;
  for (const char* folder : {"examples", "tests/diagnostics/cases"}) {
    for (const auto& entry : std::filesystem::directory_iterator(source_folder / folder)) {
      if (entry.path().extension() == ".cnc") paths.insert(entry.path());
    }
  }
  std::vector<std::string> graphs;
  for (const std::filesystem::path& path : paths) {
    const std::string text = contents_of(path);
    graphs.push_back(text.substr(0, text.find("//|")));
  }
  return graphs;
}

// Most changes keep the syntax, so that they reach the proofs.
std::string mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> after_operand = {
      "+1", "-1", "/2", "%3", "*2", "*-7", "..N", "..<0", "+9223372036854775807", "*4611686018427387904", "/0"};
  static const std::vector<std::string> noise = {"{", "}", "(", ")",  "[",  "]",  ";",    ",",    "\"",   "'",    "/*",
                                                 "@", ".", ":", "<-", "->", "\n", "\xC3", "else", " if ", "R\"(", "1e"};
  const auto pick = [&](const auto& all) { return std::string(all[random() % all.size()]); };
  const std::vector<std::string_view> tokens = syntax::cpp_tokens(text);
  std::vector<std::string_view> words = tokens;
  std::erase_if(words, [](std::string_view token) { return token.size() > 1 || std::isalnum(token[0]) == 0; });
  if (words.empty()) return text;

  const unsigned kind = random() % 10;
  const std::string_view target = kind < 6 ? words[random() % words.size()] : tokens[random() % tokens.size()];
  const std::size_t at = target.data() - text.data();
  if (kind < 3) return text.replace(at, target.size(), pick(words));
  if (kind < 6) return text.insert(at + target.size(), pick(after_operand));
  if (kind == 6) return text.insert(at, pick(noise));
  if (kind == 7) return text.replace(at, target.size(), pick(tokens));
  return text.erase(at, kind == 8 ? target.size() : random() % 200);
}

TEST(MutatedSources, AreAcceptedOrExplained) {
  const char* const asked = std::getenv("CNCC_MUTATIONS");
  const int count = asked != nullptr ? std::stoi(asked) : 600;
  const std::vector<std::string> samples = sample_graphs();
  int proof_errors = 0;
  for (int seed = 0; seed < count; ++seed) {
    std::mt19937 random(seed);
    std::string text = samples[random() % samples.size()];
    for (unsigned changes = 1 + random() % 3; changes > 0; --changes) text = mutated(text, random);

    std::string report;
    ASSERT_NO_THROW(report = check_source(text, source_folder / "tests/diagnostics/cases/mutant.cnc")) << text;
    ASSERT_FALSE(find_non_text(report)) << text;
    ASSERT_TRUE(report.empty() || report.find("]\n") != std::string::npos) << text << report;
    proof_errors += report.find("[missing-producer]") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(proof_errors, count / 100);
}

}  // namespace
}  // namespace cncc::test
