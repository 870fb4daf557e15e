#include "harness/report/wrap.h"

#include <random>

#include "tests/unit/support.h"

namespace vt {
namespace {

TEST(Wrap, KeepsEveryWordTheIndentAndTheWidth) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    Strings words(1 + random() % 30);
    for (auto& word : words) word = replace_all(std::string(1 + random() % 12, 'x'), "xxx", "\u00e9xx");
    const std::size_t width = 20 + random() % 40;
    const std::string text = wrapped("  fix ", "  " + join(words, " "), width);
    ASSERT_EQ(split(text.substr(6), " \n"), words) << text;
    for (const auto& line : split(text, "\n")) {
      ASSERT_LE(shown_width(line), width) << text;
      ASSERT_EQ(line.find_first_not_of(' ', 5), 8) << text;
    }
  }
}

}  // namespace
}  // namespace vt
