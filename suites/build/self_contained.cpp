#include "suites/build/self_contained.h"

#include "probes/binary/system_libraries.h"
#include "probes/package/claims.h"
#include "probes/package/dependencies.h"

namespace vt {
namespace {

// Why the package should have had the library, or "" where nothing says so.
std::string broken_promise(const BorrowedLibrary& library, const Borrowing& borrowing, const Claims& claims) {
  if (!library.remnant.empty()) return "all that the package has of it is " + file_name(library.remnant);
  if (borrowing.is_conda_package) return "a conda environment must hold all that its packages need";
  for (const auto& tag : claims.tags()) {
    if (is_one_of(tag.family, {"manylinux", "musllinux", "macosx"}))
      return "a " + tag.family + " wheel must bundle it";
  }
  return "";
}

}  // namespace

Observation assess_borrowing(const Borrowing& borrowing) {
  if (borrowing.is_part_of_system)
    return {kSelfContained, kRight, "it is meant to use this machine's libraries"};
  const Claims claims = read_claims({.wheel = borrowing.wheel, .metadata = borrowing.metadata});
  Strings broken;
  Strings borrowed;
  Strings displaced;
  for (const auto& library : borrowing.libraries) {
    if (!library.own_copy.empty()) {
      displaced.push_back(library.file + " was loaded in place of " + library.own_copy +
                          ", which was not checked");
      continue;
    }
    if (is_gpu_library(library.name) || !supplier_of(library.name, claims, library.needed_by).empty())
      continue;
    const std::string finding = library.needed_by.path + " needs " + library.name +
                                ", which came from outside the package: " + library.file;
    const std::string promise = broken_promise(library, borrowing, claims);
    (promise.empty() ? borrowed : broken)
        .push_back(promise.empty() ? finding : join({finding, promise}, "; "));
  }
  const std::string fix =
      "It will not load on a machine without that library. Ship it beside libtorch, or depend on its "
      "package.";
  if (!broken.empty()) return from_findings(kSelfContained, broken, kUnmet, fix);
  if (!displaced.empty()) {
    return from_findings(kSelfContained, displaced, kConcern,
                         "Unset LD_LIBRARY_PATH and LD_PRELOAD. If neither is set, put $ORIGIN first on the "
                         "libraries' search path.");
  }
  // A build that bundles nothing was installed for this machine.
  return from_findings(kSelfContained, borrowed, borrowing.bundles_others ? kConcern : kRight, fix);
}

}  // namespace vt
