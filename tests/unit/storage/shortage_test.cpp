#include "storage/shortage.hpp"

#include "model/errors.hpp"
#include "storage/memory.hpp"
#include "support/test_folder.hpp"

namespace cnc {
namespace {

using testing::HasSubstr;

constexpr double gibibyte = 1 << 30;

TEST(Shortage, NamesTheItemsThatMatterLargestFirst) {
  const Shortage shortage{.total = 8 * gibibyte, .by_item = {{"a", 2 * gibibyte}, {"tiny", 1000}, {"u", 5 * gibibyte}}};
  EXPECT_THAT(shortage.text(), HasSubstr("keep 5 GiB of [u], 2 GiB of [a] for steps"));
  EXPECT_THAT(shortage.text(), testing::Not(HasSubstr("--tile")));
}

TEST(Shortage, BlamesTheTileWhenItemsHoldLittle) {
  const std::string name = "u";
  Pool pool;
  const Memory kept = pool.allocate(5000);
  kept.label(name);
  EXPECT_THAT([&] { pool.allocate(1e15); }, cncc::test::fails_with<RunError>("try a smaller --tile"));
}

}  // namespace
}  // namespace cnc
