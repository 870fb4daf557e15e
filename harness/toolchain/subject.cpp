#include "harness/toolchain/subject.h"

#include "harness/model/fingerprint.h"
#include "harness/os/log.h"
#include "probes/install/bound_blas.h"
#include "probes/install/settings.h"
#include "probes/package/archive.h"

namespace vt {

void Subject::note_runtime(Runtime runtime) const {
  correct_blas_provider(runtime, layout.cpu_library, build.arch);
  add_runtime(build, std::move(runtime));
}

Subject open_build(const Request& request, const Installation& installation, Cache& cache,
                   const fs::path& path, Build& build, const Host& machine) {
  Lease unpacked;
  if (is_archive(path)) {
    unpacked =
        cache.obtain("package-" + fingerprint(path.string() + file_stamp(path)), [&](const fs::path& folder) {
          log_info("unpacking " + path.filename().string());
          unpack(path, folder);
        });
  }
  const fs::path root = unpacked.path.empty() ? path : unpacked.path;
  auto layout = find_layout(root);
  // An archive often has one folder of any name around everything.
  if (const auto top = entries_of(root); !layout && root != path && top.size() == 1)
    layout = find_layout(top[0]);
  if (!layout) throw CannotRunHere(explain_no_libtorch(root, path));
  try {
    describe_build(build, *layout, machine.translated ? Arch::Arm64 : machine.arch);
  } catch (const Corrupt& error) {
    throw BrokenBuild(layout->cpu_library.string() + " is damaged: " + error.what(),
                      "Install it again, and look for a full disk or a broken download.");
  }
  return {request,
          installation,
          cache,
          std::move(unpacked),
          *layout,
          build,
          choose_target(request, build, *layout, machine)};
}

}  // namespace vt
