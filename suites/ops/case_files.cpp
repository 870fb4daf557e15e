#include "suites/ops/case_files.h"

#include "harness/cases/case_file.h"
#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/fingerprint.h"
#include "harness/model/wording.h"
#include "harness/protocol/channel.h"

namespace vt {
namespace {

std::vector<cases::Row> rows_of_file(const std::string& file, const std::string& name) try {
  if (is_folder(file)) throw Unverified("--cases " + file + " is a folder: name the files in it");
  // Editors and web pages put in tabs and no-break spaces.
  const std::string text = decoded_text(read_file(file, cases::kMostCharacters), file);
  return cases::read_rows(replace_all(replace_all(text, "\t", " "), "\xc2\xa0", " "), name);
} catch (const std::invalid_argument& error) {
  throw Unverified(error.what());
}

}  // namespace

std::string read_case_files(const Strings& files) {
  std::string expanded;
  std::size_t count = 0;
  for (auto file = files.begin(); file != files.end(); ++file) {
    if (std::any_of(files.begin(), file, [&](const std::string& other) { return same_file(other, *file); }))
      continue;
    const std::string name = replace_all(printable(*file), "\n", " ");
    const std::vector<cases::Row> rows = rows_of_file(*file, name);
    if (rows.empty()) throw Unverified("--cases " + *file + " holds no case");
    for (const auto& row : rows) {
      const std::string place = fmt::format("{}:{}", name, row.line);
      if ((count += row.programs.size()) > cases::kMostCases)
        throw Unverified(
            fmt::format("{}: the files have more than {} cases together", place, cases::kMostCases));
      for (const auto& program : row.programs) {
        const std::string line = cases::as_row(row, program);
        if (!cases::is_name(cases::subject_of(program)))
          throw Unverified(place +
                           ": it must end in a call, as in exp(rand[9]), or mark its operator with @");
        if (line.size() > cases::kLongestCase)
          throw Unverified(fmt::format("{}: it is longer than {} characters", place, cases::kLongestCase));
        expanded += fmt::format("{}\n{}\n", place, line);
      }
    }
  }
  return expanded;
}

std::string digest_of_cases(const std::string& cases) {
  const Strings lines = split(cases, "\n");
  std::string rows;
  for (std::size_t i = 1; i < lines.size(); i += 2) rows += lines[i] + '\n';
  return fingerprint(rows);
}

void give_cases(Target& target, const std::string& cases, const Strings& libraries, const fs::path& file) {
  write_atomically(file, cases);
  target.environment[channel::kCasesVariable] = file;
  for (std::size_t i = 0; i < libraries.size(); ++i)
    target.environment[channel::kOperatorLibraryVariable + std::to_string(i + 1)] = libraries[i];
}

}  // namespace vt
