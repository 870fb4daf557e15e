#include "harness/app/case_listing.h"

#include "harness/cases/case_file.h"
#include "harness/model/error.h"
#include "harness/model/wording.h"

namespace vt {
namespace {

std::string listing_of(const fs::path& file, const std::string& name, const Strings& operators) {
  std::string text;
  for (const auto& row : cases::read_rows(read_file(file), name)) {
    std::string place = fmt::format("# {}:{}\n", name, row.line);
    for (const auto& program : row.programs) {
      if (operators.empty() || any_glob_matches(operators, cases::subject_of(program)))
        text += std::exchange(place, "") + cases::as_row(row, program) + '\n';
    }
  }
  return text;
}

}  // namespace

std::string list_cases(const Installation& installation, const Strings& operators) {
  const fs::path folder = installation.sources() / "suites/worker/ops/cases";
  std::string text;
  for (const char* pattern : {"*.cases", "large/*.cases", "deep/*.cases"}) {
    for (const auto& file : expand(folder, pattern))
      text += listing_of(file, file.lexically_relative(folder), operators);
  }
  if (text.empty())
    throw Unverified("no operator with cases matches " + join(operators, " or ") +
                     "; try a glob, such as 'conv*'");
  return text;
}

}  // namespace vt
