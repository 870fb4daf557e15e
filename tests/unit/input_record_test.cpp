#include "harness/os/input_record.h"

#include <random>

#include "tests/unit/support.h"

namespace vt {
namespace {

TEST(InputRecord, ReadsBackWhatACompilerEscaped) {
  const StringMap escapes{{" ", "\\ "}, {"#", "\\#"}, {"$", "$$"}, {"a", "a"}, {"/", "/"}, {"é", "é"}};
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Strings files(1 + random() % 5);
    std::string rule = "some\\ object.o:";
    for (auto& file : files) {
      rule += random() % 2 == 0 ? " " : " \\\n ";
      for (auto length = 1 + random() % 8; length > 0; --length) {
        const auto& [plain, escaped] =
            *std::next(escapes.begin(), static_cast<int>(random() % escapes.size()));
        file += plain;
        rule += escaped;
      }
    }
    ASSERT_EQ(prerequisites_of(rule + "\nphony.h:\n"), files) << rule;
  }
}

TEST(InputRecord, AFileEditedWhileTheToolRanNeverMatches) {
  const TemporaryFolder folder(fs::temp_directory_path());
  const fs::path file = folder.path() / "a.h";
  write_atomically(file, "text");
  const auto changed = [&](fs::file_time_type started) {
    return first_changed_input(record_input("a", file, started),
                               [&](const std::string&) { return std::optional(file); });
  };
  EXPECT_EQ(changed(fs::file_time_type::clock::now()), std::nullopt);
  EXPECT_EQ(changed(fs::last_write_time(file) - std::chrono::seconds(1)), "a");
}

}  // namespace
}  // namespace vt
