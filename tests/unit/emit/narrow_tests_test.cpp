#include "emit/narrow_tests.hpp"

#include <gtest/gtest.h>

namespace cncc::emit {
namespace {

TEST(NarrowTests, ADeclaredVariableThatIsComparedWithANumberIsMarked) {
  EXPECT_EQ(with_narrow_tests("int n = a + b; w = n == 3 || (n<=2 && c) ? n > 1 : n != 0;"),
            "int n = a + b; w = cnc::narrowed(n) == 3 || (cnc::narrowed(n)<=2 && c) ? cnc::narrowed(n) > 1 : "
            "cnc::narrowed(n) != 0;");
}

TEST(NarrowTests, NothingElseIs) {
  for (const std::string rest :
       {"w = other == 3;", "w = n == other;", "w = (n = 3);", "w = n << 3;", "w = n >> 3;", "w = (n >>= 3);",
        "w = s.n == 3;", "w = s::n == 3;", "w = &n == 0;", "w = ++n == 3;", "w = f(\"(n == 3)\"); // (n == 3)",
        "while (f() && n < 9) ++n;", "for (int i = 0; i < 9; ++i) w += (i == 4);", "\n#if (n == 3)\n#endif\n"}) {
    const std::string body = "int n = 0; " + rest;
    EXPECT_EQ(with_narrow_tests(body), body);
  }
}

}  // namespace
}  // namespace cncc::emit
