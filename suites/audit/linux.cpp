#include "harness/model/wording.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

Strings paths_where(const Package& package, bool (*holds)(const Binary&)) {
  Strings paths;
  for (const auto& binary : package.binaries) {
    if (binary.format == Format::Elf && is_host_code(binary) && holds(binary)) paths.push_back(binary.path);
  }
  return paths;
}

}  // namespace

Observations audit_linux(const Audited& audited) {
  Observations observations;
  if (!audited.has(Format::Elf)) return observations;
  const Strings stacks =
      paths_where(audited.package, [](const Binary& binary) { return binary.executable_stack; });
  observations.push_back(from_findings(
      "audit/executable-stack",
      stacks.empty() ? Strings() : Strings{"an executable stack is asked for by " + first_few(stacks, 6)},
      kUnmet,
      "glibc 2.41 and SELinux refuse to load that. An assembly file lacks .note.GNU-stack: link with "
      "-Wl,-z,noexecstack."));

  if (paths_where(audited.package, [](const Binary& binary) { return binary.arch == Arch::Arm64; }).empty())
    return observations;
  const Strings small = paths_where(audited.package, [](const Binary& binary) {
    return binary.arch == Arch::Arm64 && binary.page_size != 0 && binary.page_size < 65536;
  });
  observations.push_back(from_findings(
      "audit/page-size",
      small.empty() ? Strings() : Strings{"segments are not aligned for 64K pages in " + first_few(small, 6)},
      kUnmet,
      "Kernels with 64K pages cannot load that. Link with -Wl,-z,max-page-size=65536, and give patchelf "
      "--page-size 65536."));
  return observations;
}

}  // namespace vt
