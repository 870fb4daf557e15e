#include <verify_torch/check.h>
TEST(ADeathTest, DoesNotDie) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH((void)0, "");
}
TEST(ADeathTest, Dies) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(
      {
        fputs("boom", stderr);
        abort();
      },
      "boom");
}
