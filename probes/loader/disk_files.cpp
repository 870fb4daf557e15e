#include "probes/loader/disk_files.h"

#include "harness/os/machine.h"
#include "probes/binary/binary_file.h"

namespace vt {

OpenFile open_on_disk(Depth depth) {
  const auto known = std::make_shared<std::map<std::pair<fs::path, std::string>, FilePointer>>();
  return [known, depth](const std::string& path, const Binary& user) -> FilePointer {
    if (!is_file(path)) return nullptr;
    const fs::path real = fs::canonical(path);
    const OrOther<Arch> arch = user.format.is_set() ? user.arch : own_arch();
    FilePointer& file = (*known)[{real, arch.name()}];
    if (!file)
      file = std::make_shared<LoadableFile>(
          LoadableFile{readable_binary(real, arch, depth).value_or(Binary()), real});
    return can_load(user, file->binary) ? file : nullptr;
  };
}

Strings default_folders_of_this_machine() {
  Strings folders;
  for (const char* pattern :
       {"usr/lib/*-linux-*", "lib/*-linux-*", "usr/lib64", "usr/lib", "usr/local/lib"}) {
    for (const auto& folder : expand("/", pattern)) folders.push_back(folder);
  }
  for (const auto& list : expand("/etc/ld.so.conf.d", "*.conf")) {
    for (const auto& line : split(read_if_present(list), "\n")) {
      if (line.starts_with('/') && !is_one_of(trim(line), folders)) folders.push_back(trim(line));
    }
  }
  return folders;
}

}  // namespace vt
