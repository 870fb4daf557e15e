// The language of cases.

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "harness/cases/case_file.h"

namespace vt::cases {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Texts programs_in(const std::string& text) {
  Texts all;
  for (const auto& row : read_rows(text, "f"))
    all.insert(all.end(), row.programs.begin(), row.programs.end());
  return all;
}

std::string complaint_about(const std::string& text) try {
  read_rows(text, "f");
  return "";
} catch (const std::invalid_argument& error) {
  return error.what();
}

TEST(Cases, AChoiceIsAWholeArgument) {
  EXPECT_THAT(programs_in("floats: f(rand[2,3|4] | None, k=1 | 2)"),
              testing::UnorderedElementsAre("f(rand[2,3], k=1)", "f(rand[2,3], k=2)", "f(rand[2,4], k=1)",
                                            "f(rand[2,4], k=2)", "f(None, k=1)", "f(None, k=2)"));
  EXPECT_THAT(programs_in("floats: einsum('a|b, for c in --')"), ElementsAre("einsum('a|b, for c in --')"));
}

TEST(Cases, ANameHasOneValueThroughoutItsCase) {
  EXPECT_THAT(programs_in("floats: f(rand[n], [n], n=n) for n in 1..2, 7"),
              ElementsAre("f(rand[1], [1], n=1)", "f(rand[2], [2], n=2)", "f(rand[7], [7], n=7)"));
  EXPECT_THAT(programs_in("floats: op(a) for (op, a) in (f, [1,2]), (g, 3)"),
              ElementsAre("f([1,2])", "g(3)"));
  EXPECT_THAT(programs_in("let twice(a) = add(a, a)\nfloats: twice(1 | 2)"),
              ElementsAre("add(1, 1)", "add(2, 2)"));
}

TEST(Cases, RowsKeepTheirLinesAndTheirSectionsOptions) {
  const auto rows = read_rows(
      "# a\r\nsection no-grad\r\nhalf_floats bool: f(1,\r\n  2) -- threads=8\r\n\r\nsection\r\nints: g()",
      "f");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(as_row(rows[0], rows[0].programs[0]), "half_floats bool: f(1, 2) -- no-grad threads=8");
  EXPECT_THAT(rows[0].dtypes, ElementsAre("float16", "bfloat16", "bool"));
  EXPECT_TRUE(rows[0].line == 3 && rows[0].options.threads == 8 && rows[0].options.is_without_gradients);
  EXPECT_TRUE(rows[1].line == 7 && !rows[1].options.is_without_gradients);
}

TEST(Cases, ACommentMayEndALineAndAFormatMayStartAFile) {
  EXPECT_THAT(programs_in("format 1\nfloats: f('#') # g(1"), ElementsAre("f('#')"));
  EXPECT_THAT(complaint_about("format 2"), HasSubstr("f:1: it has format 2"));
}

TEST(Cases, TheSubjectIsMarkedOrOutermost) {
  EXPECT_EQ(subject_of("a = f(1); g.out(h(a))"), "g");
  EXPECT_EQ(subject_of("f(@quantized::add(a)); g(a)"), "quantized.add");
}

TEST(Cases, AMistakeGetsItsLineAndItsCause) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"flots: f(1)", "flots is no dtype"},
           {"f(1)", "starts with its dtypes"},
           {"floats: f(rand[1)", "has no partner"},
           {"floats: f(1 |)", "nothing on one side"},
           {"floats: f(1) -- fast", "no option fast"},
           {"floats: f(n) for n in 3..1", "is empty"},
           {"floats: f(a) for (a, b) in 1", "each of 2 names"},
           {"floats: f(a, b) for a in 1..99 for b in 1..99", "more than 5000"}}) {
    EXPECT_THAT(complaint_about("\n# a\n" + text),
                testing::AllOf(testing::StartsWith("f:3: "), HasSubstr(cause)));
  }
}

// With the number of cases that it makes.
std::pair<std::string, std::size_t> random_argument(std::mt19937& random, int depth) {
  std::pair<std::string, std::size_t> all{"", 0};
  for (auto choices = 1 + random() % 2; choices > 0; --choices) {
    std::pair<std::string, std::size_t> one{std::to_string(random() % 100), 1};
    if (depth > 0 && random() % 2 == 0) {
      const auto [left, left_count] = random_argument(random, depth - 1);
      const auto [right, right_count] = random_argument(random, depth - 1);
      one = {std::string("g([").append(left).append("], k=").append(right).append(")"),
             left_count * right_count};
    }
    all = {all.first + (all.first.empty() ? "" : " | ") + one.first, all.second + one.second};
  }
  return all;
}

TEST(CasesProperty, ChoicesAddAndArgumentsMultiply) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int i = 0; i < 300; ++i) {
    const auto [argument, count] = random_argument(random, 2);
    const Texts programs = programs_in("floats: f(" + argument + ')');
    EXPECT_EQ(programs.size(), count) << argument;
    for (const auto& program : programs) EXPECT_THAT(programs_in("floats: " + program), ElementsAre(program));
  }
}

TEST(CasesProperty, DamagedTextIsRefusedOrGivesBalancedCases) {
  const std::string sound =
      "let a(b) = [b, 'x']\nfloats: v = rand[n,2|3]; @f(v, a(1 | 2)) == v for (n, m) in (1, 2) -- off-by=1/8";
  const std::string letters = "()[]|,;:='-. \n@1a";
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int i = 0; i < 3000; ++i) {
    std::string text = sound;
    for (int edit = 0; edit < 2; ++edit)
      text.replace(random() % text.size(), random() % 3, random() % 2, letters[random() % letters.size()]);
    if (!complaint_about(text).empty()) continue;
    for (const auto& program : programs_in(text)) EXPECT_NO_THROW(require_balanced(program)) << text;
  }
}

TEST(CasesProperty, EachListedCaseReadsBackAsItself) {
  std::size_t count = 0;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(VT_CASES "/../../suites/worker/ops/cases")) {
    std::ostringstream text;
    if (file.is_regular_file()) text << std::ifstream(file.path()).rdbuf();
    for (const auto& row : read_rows(text.str(), file.path())) {
      const Row again = read_rows(as_row(row, row.programs.back()), "listing").at(0);
      EXPECT_THAT(again.programs, ElementsAre(row.programs.back()));
      EXPECT_TRUE(again.dtypes == row.dtypes && again.options.text == row.options.text)
          << row.programs.back();
      count += row.programs.size();
    }
  }
  EXPECT_GT(count, 2000);
}

}  // namespace
}  // namespace vt::cases
