#include "probes/package/record.h"

#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/os/interrupt.h"
#include "probes/binary/binary_file.h"
#include "probes/package/archive.h"

namespace vt {
namespace {

constexpr std::size_t kLargestRecord = std::size_t{64} << 20U;

std::string unquoted_field(const std::string& field) {
  const bool is_quoted = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
  return is_quoted ? replace_all(field.substr(1, field.size() - 2), "\"\"", "\"") : field;
}

}  // namespace

// Rows of CSV: path,sha256=HASH,size. Only the path can hold a comma.
Record::Record(std::string_view text) {
  for (const auto& line : split(with_plain_newlines(text), "\n")) {
    const std::string before_size = line.substr(0, line.rfind(','));
    const auto comma = before_size.rfind(',');
    if (comma == std::string::npos) continue;
    std::string path = replace_all(unquoted_field(before_size.substr(0, comma)), "\\", "/");
    if (path.starts_with("./")) path.erase(0, 2);
    const std::string hash = unquoted_field(before_size.substr(comma + 1));
    if (!path.ends_with('/')) rows_[path] = {lower(hash.substr(0, hash.find('='))), between(hash, "=", "=")};
  }
}

std::optional<Record> Record::of_wheel(const fs::path& file) try {
  if (BinaryFile(file).bytes().head(2) != "PK") return std::nullopt;
  ArchiveBudget budget(file);
  ArchiveReader reader(file, budget);
  while (const auto member = reader.next()) {
    if (member->path == "metadata.json" && file.extension() == ".conda") break;
    if (!member->path.ends_with(".dist-info/RECORD") || split(member->path, "/").size() != 2) continue;
    std::string text;
    reader.read_rest([&](std::string_view block) {
      if (text.size() + block.size() > kLargestRecord)
        throw Unverified(member->path + " is over the limit of 64 MB");
      text += block;
    });
    return Record(text);
  }
  return std::nullopt;
} catch (const DamagedArchive&) {
  return std::nullopt;  // the scan meets the same damage, and reports it
}

std::optional<Digest> Record::meet(const std::string& path) {
  const auto row = rows_.find(path);
  if (row == rows_.end()) {
    if (!contains(path, ".dist-info/RECORD")) findings_.unlisted.push_back(path);
    return std::nullopt;
  }
  row->second.was_met = true;
  if (Digest::knows(row->second.algorithm)) return Digest(row->second.algorithm);
  if (!row->second.algorithm.empty())
    findings_.unknown_hashes.push_back(path + " (" + row->second.algorithm + ')');
  return std::nullopt;
}

void Record::compare(const std::string& path, Digest& digest) {
  if (base64_for_urls(digest.finish()) == rows_.at(path).hash) {
    ++findings_.matching;
  } else {
    findings_.changed.push_back(path);
  }
}

RecordFindings Record::findings() const {
  RecordFindings all = findings_;
  for (const auto& [path, row] : rows_) {
    if (!row.was_met && !row.hash.empty()) all.absent.push_back(path);
  }
  return all;
}

Strings Record::paths() const {
  Strings all;
  for (const auto& [path, row] : rows_) all.push_back(path);
  return all;
}

void add_whole_file(Digest& digest, const fs::path& path) {
  const File file(path, File::Access::Read);
  std::string block(std::size_t{64} * 1024, '\0');
  while (const std::size_t size = file.read(block)) digest.add({block.data(), size});
}

std::optional<RecordFindings> check_record_on_disk(const fs::path& dist_info) {
  // conda and distributions change the files after RECORD is written.
  const std::string installer = trim(read_if_present(dist_info / "INSTALLER"));
  if (!is_file(dist_info / "RECORD") || !is_one_of(installer, {"", "pip", "uv"})) return std::nullopt;
  Record record(read_file(dist_info / "RECORD", kLargestRecord));

  for (const auto& path : record.paths()) {
    throw_if_interrupted();
    // A script is installed outside the folder, and is not followed there.
    if (!escapes(path) && !is_file(dist_info.parent_path() / path)) continue;
    auto digest = record.meet(path);
    if (!digest || escapes(path)) continue;
    add_whole_file(*digest, dist_info.parent_path() / path);
    record.compare(path, *digest);
  }
  RecordFindings findings = record.findings();
  findings.is_installed = !installer.empty();
  return findings;
}

}  // namespace vt
