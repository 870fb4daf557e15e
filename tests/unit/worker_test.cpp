// The worker's own parts that need no libtorch.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "harness/worker/bridge/prebuilt/schema.h"
#include "harness/worker/reference/circular.h"

namespace vt::bridge::prebuilt {
namespace {

const std::string kSchema =
    "aten::f.out(Tensor(a -> *) self, SymInt[2] stride=1, float[]? scales=[0.5, 2.], str mode=\"a, \\\"b)\", "
    "Scalar alpha=-3, bool[2] mask=[True, False], *, ScalarType? dtype=None, Tensor(b!)[] out) -> "
    "(Tensor(b!) values, int)";

TEST(Schema, ParametersAndReturns) {
  const Schema schema = parse_schema(kSchema).value_or(Schema{});
  std::string text;
  for (const auto& declared : schema.parameters) {
    text += (declared.is_keyword_only ? "*" : "") + declared.type + (declared.is_written ? "! " : " ") +
            declared.name + ';';
  }
  EXPECT_EQ(text,
            "Tensor self;int[] stride;float[]? scales;str mode;Scalar alpha;bool[] mask;*int? "
            "dtype;*Tensor[]! out;");
  ASSERT_EQ(schema.returns.size(), 2);
  EXPECT_EQ(schema.returns[0].type + schema.returns[1].type, "Tensorint");
}

TEST(Schema, Defaults) {
  const Schema schema = parse_schema(kSchema).value_or(Schema{});
  const auto default_of = [&](std::size_t index) {
    return parse_default(schema.parameters.at(index)).value_or(Literal{ArgumentKind::Complex});
  };
  EXPECT_EQ(default_of(1).ints, (std::vector<std::int64_t>{1, 1}));
  EXPECT_EQ(default_of(2).reals, (std::vector<double>{0.5, 2}));
  EXPECT_EQ(default_of(3).text, "a, \"b)");
  EXPECT_EQ(default_of(4).ints, (std::vector<std::int64_t>{-3}));
  EXPECT_EQ(default_of(5).kind, ArgumentKind::Bools);
  EXPECT_EQ(default_of(6).kind, ArgumentKind::None);
  EXPECT_FALSE(parse_default({.type = "int", .default_text = "contiguous_format"}));
}

TEST(Schema, DamagedTextIsRefusedOrReadWithinItsBounds) {
  std::mt19937 random(1);
  const std::string_view marks = "()[]\"\\,= *!?->";
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = kSchema;
    for (int edit = 0; edit < 3; ++edit)
      text.replace(random() % text.size(), random() % 4, random() % 2, marks[random() % marks.size()]);
    const auto schema = parse_schema(text);
    refused += schema ? 0 : 1;
    for (const auto& declared : schema.value_or(Schema{}).parameters) {
      EXPECT_NE(text.find(declared.name), std::string::npos) << text;
      EXPECT_LE(parse_default(declared).value_or(Literal{}).ints.size(), 64) << text;
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, 2900);
}

TEST(Circular, AReducedAngleHasTheSineThatTheCLibraryGives) {
  std::mt19937_64 random(1);
  // Of all doubles, this one is nearest to a multiple of a quarter turn.
  std::vector<double> angles{std::ldexp(6381956970095103.0, 797), 1, std::numeric_limits<double>::max()};
  for (int round = 0; round < 5000; ++round)
    angles.push_back(std::ldexp(std::uniform_real_distribution(1.0, 2.0)(random), round % 1024));
  for (const Real angle : angles) {
    const auto [quarters, rest] = reduce_angle(static_cast<double>(angle));
    const Real actual = (quarters < 2 ? 1 : -1) * (quarters % 2 == 0 ? std::sin(rest) : std::cos(rest));
    // The rest is rounded twice, and each sine once.
    EXPECT_LE(std::fabs(actual / std::sin(angle) - 1), 4 * std::numeric_limits<Real>::epsilon()) << angle;
  }
}

}  // namespace
}  // namespace vt::bridge::prebuilt
