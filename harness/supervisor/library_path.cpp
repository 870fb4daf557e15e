#include "harness/supervisor/library_path.h"

#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "probes/binary/binary_file.h"
#include "probes/loader/disk_files.h"

namespace vt {
namespace {

// The build's libraries, and every file that they need from their own search paths and folder, or from the
// given ones.
Strings needed_from(Strings folders, const Layout& layout) {
  for (auto& folder : folders) folder = absolute_path(folder);
  const OpenFile open = open_on_disk();
  DynamicLoader loader(open, {.library_path = folders, .default_folders = {layout.library_folder}});
  for (const auto& library : {layout.front_library, layout.cpu_library}) {
    if (const FilePointer file = open(library, {})) loader.load(file);
  }
  Strings found;
  for (const auto& image : loader.images()) found.push_back(fs::path(image->opened_as).lexically_normal());
  return found;
}

}  // namespace

Strings foreign_library_folders(const Subject& subject) {
  const std::string value = environment_variable(subject.target.library_path_variable());
  Strings folders = split(value, ":;");
  // To the dynamic loader, an empty entry is the current folder.
  if (!value.empty() && contains(':' + value + ':', "::")) folders.emplace_back(".");
  std::erase_if(folders,
                [&](const std::string& folder) { return same_file(folder, subject.layout.library_folder); });
  return folders;
}

Strings files_from_library_path(const Subject& subject, const std::optional<Runtime>& runtime) {
  const Strings folders = foreign_library_folders(subject);
  if (folders.empty()) return {};
  Strings files = runtime ? runtime->loaded : needed_from(folders, subject.layout);
  std::erase_if(files, [&](const std::string& file) {
    const auto holds_it = [&](const std::string& folder) {
      return file.starts_with(folder) || same_file(fs::path(file).parent_path(), folder);
    };
    return std::none_of(folders.begin(), folders.end(), holds_it) ||
           same_file(file, subject.layout.library_folder / file_name(file));
  });
  // One that takes the place of a library of the build's own is the likeliest cause.
  std::stable_partition(files.begin(), files.end(), [&](const std::string& file) {
    return is_file(subject.layout.library_folder / file_name(file));
  });
  return files;
}

std::string damaged_dependency(const Subject& subject) {
  for (const auto& file : needed_from(foreign_library_folders(subject), subject.layout)) {
    try {
      read_binary_file(file);
    } catch (const Corrupt& error) {
      return file + " is damaged: " + error.what();
    }
  }
  return "";
}

std::string library_path_advice(const Subject& subject, const std::optional<Runtime>& runtime) {
  const Strings files = files_from_library_path(subject, runtime);
  if (files.empty()) return "";
  return subject.target.library_path_variable() + " supplies " + first_few(files, 6) +
         ", which may not be the version that the build was made for. Rule that out first. ";
}

}  // namespace vt
