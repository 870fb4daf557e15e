#include "probes/loader/disk_files.h"

#include "harness/os/machine.h"
#include "probes/binary/binary_file.h"

namespace vt {

OpenFile open_on_disk() {
  const auto known = std::make_shared<std::map<std::pair<fs::path, std::string>, FilePointer>>();
  return [known](const std::string& path, const Binary& user) -> FilePointer {
    if (!is_file(path)) return nullptr;
    const fs::path real = fs::canonical(path);
    const Binary slice =
        readable_binary(real, user.format.is_set() ? user.arch : own_arch()).value_or(Binary());
    if (!can_load(user, slice)) return nullptr;
    return known
        ->try_emplace({real, slice.arch.name()}, std::make_shared<LoadableFile>(LoadableFile{slice, real}))
        .first->second;
  };
}

Strings default_folders_of_this_machine() {
  Strings folders;
  for (const char* pattern :
       {"usr/lib/*-linux-*", "lib/*-linux-*", "usr/lib64", "usr/lib", "usr/local/lib"}) {
    for (const auto& folder : expand("/", pattern)) folders.push_back(folder);
  }
  return folders;
}

}  // namespace vt
