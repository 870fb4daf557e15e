#include "probes/package/package_scanner.h"

#include <future>

#include "harness/model/error.h"
#include "harness/os/interrupt.h"
#include "harness/os/process.h"
#include "probes/binary/binary.h"
#include "probes/install/settings.h"
#include "probes/package/includes.h"

namespace vt {
namespace {

constexpr std::size_t kLargestText = std::size_t{1} << 20U;

bool has_library_name(const std::string& name) {
  const std::string file = lower(file_name(name));
  const std::string after_so = between(file, ".so.", "/");
  const bool versioned = !after_so.empty() && after_so.find_first_not_of("0123456789.") == std::string::npos;
  // macOS's archivers add a "._name" beside each file.
  return !file.starts_with("._") &&
         (versioned || any_glob_matches({"*.so", "*.dylib", "*.dll", "*.pyd", "*.exe", "lib*.a"}, file));
}

// A .gz that holds no tarball is only data.
bool has_archive_name(const std::string& name) {
  return any_glob_matches(
      {"*.zip", "*.jar", "*.whl", "*.aar", "*.tar", "*.tar.*", "*.tgz", "*.conda", "*.deb"}, lower(name));
}

}  // namespace

std::string* PackageScanner::text_slot(const std::string& name) {
  const auto is_wanted = [](std::string& slot) { return slot.empty() ? &slot : nullptr; };
  if (const auto slash = name.find('/'); slash != std::string::npos && slash == name.rfind('/')) {
    if (name.ends_with(".dist-info/WHEEL")) return is_wanted(package_.wheel);
    if (name.ends_with(".dist-info/METADATA")) return is_wanted(package_.metadata);
  }
  if (name == "info/index.json") return is_wanted(package_.conda_index);
  if (name == "torch/_utils_internal.py") return is_wanted(package_.torch_internals);
  if (name == "DEBIAN/control") return is_wanted(package_.debian_control);
  const std::string path = '/' + name;
  if (path.ends_with("/INSTALL_RECEIPT.json")) return is_wanted(package_.homebrew_receipt);
  for (const auto& ending : settings_files()) {
    if (path.ends_with(ending) && path[path.size() - ending.size() - 1] == '/')
      return is_wanted(package_.settings_texts[ending]);
  }
  return nullptr;
}

bool PackageScanner::wants_text(const std::string& name) {
  // The thousands of headers for single operators include nothing that others do not.
  return text_slot(name) != nullptr || (package_.headers.contains(name) && !contains(name, "/ATen/ops/") &&
                                        any_glob_matches({"*.h", "*.hpp", "*.cuh"}, name));
}

void PackageScanner::add_text(const std::string& name, const std::string& text) {
  if (std::string* slot = text_slot(name)) *slot = text;
  if (!package_.headers.contains(name)) return;
  package_.headers[name] = certain_includes(text);
  for (const auto& include : package_.headers[name]) hold(sizeof(std::string) + include.size());
}

void PackageScanner::note_file(const std::string& name) {
  if (depth_ == Depth::Everything && !include_folder_of(name).empty()) package_.headers.try_emplace(name);
}

void PackageScanner::hold(std::uint64_t bytes) {
  bytes_held_ += bytes;
  if (bytes_held_ > std::uint64_t{1} << 30U)
    throw Unverified("the symbols and includes of " + package_.name + " take more than the limit of 1 GB");
}

void PackageScanner::note_if_named_as_binary(const std::string& name, const std::string& head) {
  if (has_library_name(name)) package_.named_as_binaries.push_back({name, head});
}

void PackageScanner::add_binary(const Bytes& bytes, const Found& found) try {
  const std::string& name = found.name;
  auto rows = read_binary(bytes, depth_);
  if (rows.empty()) {
    if (bytes.head(8) != "!<arch>\n") note_if_named_as_binary(name, bytes.head(kSniffSize));
    return;
  }
  const std::string file = file_name(name);
  if (rows[0].kind == Binary::Kind::Library) {
    if (glob_matches("*torch_cpu.*", file) && package_.compiler_flags.empty())
      package_.compiler_flags = find_compiler_flags(bytes);
    if (file.starts_with("libc10.") || file == "c10.dll") package_.abi = find_abi(bytes, rows[0].format);
  }
  for (auto& row : rows) {
    row.path = name;
    row.lacks_execute_permission =
        row.kind == Binary::Kind::Program && row.format != Format::Pe && !found.executable;
    if (row.symbols) hold(row.symbols->bytes_held());
    package_.binaries.push_back(std::move(row));
  }
} catch (const Corrupt& error) {
  package_.damaged.push_back({found.name, error.what()});
}

void PackageScanner::add_content(const Bytes& bytes, const fs::path& file, const Found& found) {
  if (!may_be_archive(bytes.head(kSniffSize))) return add_binary(bytes, found);
  if (found.nesting >= ArchiveBudget::kDeepestNesting) {
    throw Unverified(found.name + " is nested deeper than the limit of " +
                     std::to_string(ArchiveBudget::kDeepestNesting) + " archives");
  }
  try {
    add_archive(file, found.name + '/', found.nesting + 1);
  } catch (const DamagedArchive& error) {
    if (has_archive_name(found.name)) package_.damaged.push_back({found.name, error.what()});
  }
}

void PackageScanner::add_member(ArchiveReader& reader, const Found& found) try {
  const std::string& name = found.name;
  note_file(name);
  auto digest = record_ && found.nesting == 1 ? record_->meet(name) : std::nullopt;
  const std::string head = reader.read(kSniffSize);
  const auto read_whole = [&](const Sink& take) {
    const auto hash_and_take = [&](std::string_view block) {
      if (digest) digest->add(block);
      take(block);
    };
    hash_and_take(head);
    reader.read_rest(hash_and_take);
    if (digest) record_->compare(name, *digest);
  };
  if (wants_text(name)) {
    std::string text;
    read_whole([&](std::string_view block) { text += block.substr(0, kLargestText - text.size()); });
    return add_text(name, text);
  }
  if (!may_be_binary(head) && !may_be_archive(head)) {
    if (digest) read_whole([](std::string_view) {});
    return note_if_named_as_binary(name, head);
  }
  const fs::path spool = scratch_ / ("member-" + std::to_string(found.nesting));
  fs::remove(spool);  // a truncated file would be flushed to disk when it is closed
  const File file(spool, File::Access::Replace);
  file.write(head);
  reader.read_rest([&](std::string_view block) { file.write(block); });
  // Reading a binary's symbols and signature takes about as long as hashing it.
  auto hashed = std::async([&] {
    if (digest) add_whole_file(*digest, spool);
  });
  add_content(BinaryFile(spool).bytes(), spool, found);
  hashed.get();
  if (digest) record_->compare(name, *digest);
} catch (const DamagedArchive& error) {
  package_.damaged.push_back({found.name, error.what()});
}

void PackageScanner::add_archive(const fs::path& file, const std::string& prefix, int nesting) {
  ArchiveReader reader(file, budget_);
  while (const auto member = reader.next()) {
    const std::string name = prefix + member->path;
    if (escapes(member->path)) package_.unsafe_paths.push_back(name);
    // Whatever unpacks a jar gives its files their permissions.
    const bool is_executable = member->executable || !prefix.empty() || package_.name.ends_with(".jar");
    if (member->type == Member::Type::File) add_member(reader, {name, nesting, is_executable});
    if (member->target.empty()) continue;
    if (record_ && nesting == 1) record_->meet(name);
    if (nesting == 1 && package_.name.ends_with(".whl") && has_library_name(name))
      package_.damaged.push_back({name, "it is a symbolic link, which pip installs as a file of text"});
    package_.links[name] =
        member->type == Member::Type::SymbolicLink
            ? member->target
            : fs::path(member->target).lexically_relative(fs::path(member->path).parent_path()).string();
  }
}

void PackageScanner::add_outermost_archive(const fs::path& file) {
  if (depth_ == Depth::Everything) record_ = Record::of_wheel(file);
  add_archive(file, "", 1);
  if (record_) package_.record = record_->findings();
}

void PackageScanner::add_file(const fs::path& file, const std::string& name) {
  throw_if_interrupted();
  budget_.spend(0, 1);
  if (fs::is_symlink(file)) {
    // A link's target is audited under its own name, where the package has it.
    package_.links[name] = fs::read_symlink(file);
    const bool leaves =
        !fs::weakly_canonical(file).string().starts_with(fs::weakly_canonical(package_.root).string() + '/');
    if (!leaves || package_.kind == Package::Kind::Prefix) return;
  }
  if (!is_file(file)) return;
  note_file(name);
  const BinaryFile opened(file);
  const Bytes& bytes = opened.bytes();
  if (wants_text(name)) return add_text(name, bytes.head(kLargestText));
  const std::string head = bytes.head(kSniffSize);
  const bool executable = (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
  if (may_be_binary(head) || may_be_archive(head)) return add_content(bytes, file, {name, 0, executable});
  note_if_named_as_binary(name, head);
}

void PackageScanner::add_headers(const fs::path& include_folder) {
  for (const auto& name : torch_header_folders()) {
    if (depth_ == Depth::Everything && is_folder(include_folder / name)) add_folder(include_folder / name);
  }
}

void PackageScanner::add_folder(const fs::path& folder) {
  const fs::directory_iterator readable(folder);  // throws where entries_of() would find nothing
  for (const auto& entry : entries_of(folder)) {
    if (entry.filename() == ".git") continue;
    if (fs::is_directory(fs::symlink_status(entry))) {
      add_folder(entry);
    } else {
      add_file(entry, entry.lexically_relative(package_.root));
    }
  }
}

}  // namespace vt
