#include "probes/package/package_scanner.h"

#include "harness/os/interrupt.h"
#include "probes/binary/binary.h"
#include "probes/install/settings.h"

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
  return any_glob_matches({"*.zip", "*.jar", "*.whl", "*.aar", "*.tar", "*.tar.*", "*.tgz"}, lower(name));
}

}  // namespace

std::string* PackageScanner::text_slot(const std::string& name) {
  const auto is_wanted = [](std::string& slot) { return slot.empty() ? &slot : nullptr; };
  if (const auto slash = name.find('/'); slash != std::string::npos && slash == name.rfind('/')) {
    if (name.ends_with(".dist-info/WHEEL")) return is_wanted(package_.wheel);
    if (name.ends_with(".dist-info/METADATA")) return is_wanted(package_.metadata);
  }
  const std::string path = '/' + name;
  for (const auto& ending : settings_files()) {
    if (path.ends_with(ending) && path[path.size() - ending.size() - 1] == '/')
      return is_wanted(package_.settings_texts[ending]);
  }
  return nullptr;
}

void PackageScanner::note_if_named_as_binary(const std::string& name, const std::string& head) {
  if (has_library_name(name)) package_.named_as_binaries.push_back({name, head});
}

void PackageScanner::add_binary(const Bytes& bytes, const std::string& name) try {
  auto rows = read_binary(bytes);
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
    package_.binaries.push_back(std::move(row));
  }
} catch (const Corrupt& error) {
  package_.damaged.push_back({name, error.what()});
}

void PackageScanner::add_content(const Bytes& bytes, const fs::path& file, const std::string& name,
                                 int depth) {
  if (may_be_binary(bytes.head(kSniffSize))) return add_binary(bytes, name);
  if (depth >= ArchiveBudget::kDeepestNesting) {
    throw Unverified(name + " is nested deeper than the limit of " +
                     std::to_string(ArchiveBudget::kDeepestNesting) + " archives");
  }
  try {
    add_archive(file, name + '/', depth + 1);
  } catch (const DamagedArchive& error) {
    if (has_archive_name(name)) package_.damaged.push_back({name, error.what()});
  }
}

void PackageScanner::add_member(ArchiveReader& reader, const std::string& name, int depth) {
  std::string head;
  try {
    head = reader.read(kSniffSize);
    if (std::string* slot = text_slot(name)) {
      *slot = head + reader.read(kLargestText);
      return;
    }
    if (!may_be_binary(head) && !may_be_archive(head)) return note_if_named_as_binary(name, head);
    const fs::path spool = scratch_ / ("member-" + std::to_string(depth));
    fs::remove(spool);  // a truncated file would be flushed to disk when it is closed
    const File file(spool, File::Access::Replace);
    file.write(head);
    reader.read_rest([&](std::string_view block) { file.write(block); });
    add_content(BinaryFile(spool).bytes(), spool, name, depth);
  } catch (const DamagedArchive& error) {
    package_.damaged.push_back({name, error.what()});
  }
}

void PackageScanner::add_archive(const fs::path& file, const std::string& prefix, int depth) {
  ArchiveReader reader(file, budget_);
  while (const auto member = reader.next()) {
    const std::string name = prefix + member->path;
    if (escapes(member->path)) package_.unsafe_paths.push_back(name);
    if (member->type == Member::Type::File) add_member(reader, name, depth);
    if (!member->target.empty()) package_.links[file_name(name)] = file_name(member->target);
  }
}

void PackageScanner::add_file(const fs::path& file, const std::string& name) {
  throw_if_interrupted();
  budget_.spend(0, 1);
  if (fs::is_symlink(file)) {
    // A link's target is audited under its own name, where the package has it.
    const fs::path target = fs::read_symlink(file);
    package_.links[file.filename()] = target.filename();
    const bool leaves =
        !fs::weakly_canonical(file).string().starts_with(fs::weakly_canonical(package_.root).string() + '/');
    if (!leaves || package_.kind == Package::Kind::Prefix) return;
  }
  if (!is_file(file)) return;
  if (std::string* slot = text_slot(name)) {
    *slot = read_if_present(file);
    return;
  }
  const BinaryFile opened(file);
  const Bytes& bytes = opened.bytes();
  const std::string head = bytes.head(kSniffSize);
  if (may_be_binary(head) || may_be_archive(head)) return add_content(bytes, file, name, 0);
  note_if_named_as_binary(name, head);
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
