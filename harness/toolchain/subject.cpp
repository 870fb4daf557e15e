#include "harness/toolchain/subject.h"

#include "harness/model/fingerprint.h"
#include "harness/os/log.h"
#include "probes/install/bound_blas.h"
#include "probes/install/settings.h"
#include "probes/package/archive.h"
#include "probes/package/unpack.h"

namespace vt {

Build Subject::loaded_build(Runtime runtime) const {
  correct_blas_provider(runtime, layout.cpu_library, build.arch);
  // The prebuilt bridge has seen no headers.
  if (!runtime.features.contains("compiled-bridge") && !layout.include_folders.empty() &&
      !build.version.empty())
    runtime.header_version = build.version;
  Build loaded = build;
  add_runtime(loaded, std::move(runtime));
  return loaded;
}

Lease unpacked_copy(const fs::path& archive, Cache& cache) {
  return cache.obtain("package-" + fingerprint(archive.string() + file_stamp(archive)),
                      [&](const fs::path& folder) {
                        log_info("unpacking " + archive.filename().string());
                        unpack(archive, folder);
                      });
}

BuildFiles find_build(const fs::path& path, Cache& cache) {
  Lease unpacked = is_archive(path) ? unpacked_copy(path, cache) : Lease();
  const fs::path root = unpacked.path.empty() ? path : unpacked.path;
  auto layout = find_layout(root);
  // An archive often has one folder of any name around everything.
  if (const auto top = entries_of(root); !layout && root != path && top.size() == 1)
    layout = find_layout(top[0]);
  if (!layout) throw CannotRunHere(explain_no_libtorch(root, path));
  if (is_file(root / "info/index.json") || is_file(root / "DEBIAN/control")) layout->lone_package = root;
  return {*layout, std::make_shared<const Lease>(std::move(unpacked))};
}

void read_build(Build& build, const Layout& layout, const Host& machine) try {
  describe_build(build, layout, machine.real_arch());
} catch (const Corrupt& error) {
  throw BrokenBuild(layout.cpu_library.string() + " is damaged: " + error.what(),
                    "Install it again, and look for a full disk or a broken download.");
}

}  // namespace vt
