#pragma once

// A wheel's RECORD, which lists each of its files with a hash.

#include "harness/os/digest.h"
#include "harness/os/files.h"

namespace vt {

struct RecordFindings {
  std::size_t matching = 0;
  Strings changed;
  Strings absent;
  Strings unlisted;
  Strings unknown_hashes;
  bool is_installed = false;
};

class Record {
 public:
  explicit Record(std::string_view text);
  // Nothing if the file is no zip, or has none.
  static std::optional<Record> of_wheel(const fs::path& file);

  // Tell it of each file. If a digest comes back, add the content to it and call compare().
  std::optional<Digest> meet(const std::string& path);
  void compare(const std::string& path, Digest& digest);
  [[nodiscard]] RecordFindings findings() const;
  [[nodiscard]] Strings paths() const;

 private:
  struct Row {
    std::string algorithm;
    std::string hash;
    bool was_met = false;
  };
  std::map<std::string, Row> rows_;
  RecordFindings findings_;
};

void add_whole_file(Digest& digest, const fs::path& path);

// Of an unpacked or installed wheel. Nothing if it has no RECORD that still describes it.
std::optional<RecordFindings> check_record_on_disk(const fs::path& dist_info);

}  // namespace vt
