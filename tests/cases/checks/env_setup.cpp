#include <verify_torch/check.h>
struct Env : testing::Environment {
  void SetUp() override { FAIL() << "cannot load my model"; }
};
static auto* env = testing::AddGlobalTestEnvironment(new Env);
TEST(Mine, A) {}
