#include "syntax/cpp_text.hpp"

#include <gmock/gmock.h>

namespace cncc::syntax {
namespace {

TEST(CppText, BracesInsideLiteralsAndCommentsDoNotCount) {
  for (const std::string code :
       {R"({ f("}\"}"); })", R"({ c = '}'; d = '\''; })", "{ // }\n }", "{ // \\\n }\n }", "{ /* } */ }", R"cpp({
                                                                                                                  s = u8R"x( )" } )x";
                                                                                                                })cpp",
        "{ n = 1'000; { m = 0xF'F; } }", "{\n#error don't\n}", "{ BAR\"(\"; }"}) {
    EXPECT_EQ(end_of_braces(code + " }", 0), code.size()) << code;
  }
  EXPECT_EQ(end_of_braces("{ { }", 0), std::nullopt);
  EXPECT_EQ(end_of_braces("{ R\"( }", 0), std::nullopt);
}

TEST(CppText, TellsListsFromExpressions) {
  for (const char* list : {"", "1, 2", ".re = 1", "{1, 2}"}) EXPECT_TRUE(is_initialiser_list(list)) << list;
  for (const char* one : {"t + i", "std::max(i, j)", "Cell{1, 2}", ".5", "','"}) {
    EXPECT_FALSE(is_initialiser_list(one)) << one;
  }
}

TEST(CppText, Numbers) {
  for (const char* good : {"0", "1e-9", "0.5f", ".5", "5.", "0x1p-3", "1'000ull", "0b101"}) {
    EXPECT_TRUE(is_cpp_number(good)) << good;
  }
  for (const char* bad : {"2i", "1e", "1.2.3", "09", "1f", "0x", "1'"}) EXPECT_FALSE(is_cpp_number(bad)) << bad;
  EXPECT_EQ(integer_value("5'000'000'000"), 5'000'000'000);
  EXPECT_EQ(integer_value("0x1F"), 31);
  EXPECT_EQ(integer_value("010"), 8);
  EXPECT_EQ(integer_value("0L"), 0);
  EXPECT_EQ(integer_value("1e3"), std::nullopt);
  EXPECT_EQ(integer_value("9223372036854775808"), std::nullopt);
}

}  // namespace
}  // namespace cncc::syntax
