#include "harness/supervisor/library_path.h"

#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "probes/binary/binary_file.h"

namespace vt {
namespace {

// Every file that the build needs, followed by name through the given folders and then its own.
Strings needed_from(const Strings& folders, const Layout& layout) {
  Strings found;
  std::set<std::string> seen;
  for (std::vector<fs::path> pending{layout.front_library, layout.cpu_library}; !pending.empty();) {
    const auto binary = readable_binary(pending.back());
    pending.pop_back();
    for (const auto& needed : binary ? binary->needed : Strings()) {
      const std::string name = file_name(needed);
      if (!seen.insert(name).second) continue;
      const auto holder = std::find_if(folders.begin(), folders.end(),
                                       [&](const fs::path& folder) { return is_file(folder / name); });
      pending.push_back((holder == folders.end() ? layout.library_folder : fs::path(*holder)) / name);
      if (is_file(pending.back())) found.push_back(pending.back());
    }
  }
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
    const auto holds_it = [&](const std::string& folder) { return file.starts_with(folder); };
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
