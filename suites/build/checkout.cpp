#include "suites/build/checkout.h"

#include "harness/model/wording.h"
#include "probes/binary/same_code.h"

namespace vt {

std::optional<Observation> compare_checkout_copies(const Layout& layout) {
  if (layout.checkout.empty()) return std::nullopt;
  const bool took_installed = layout.prefix.filename() == "torch";
  const auto other = find_layout(layout.checkout / (took_installed ? "build" : "torch/lib"));
  if (!other) return std::nullopt;
  const std::string taken = layout.library_folder.lexically_relative(layout.checkout);
  const std::string left = other->library_folder.lexically_relative(layout.checkout);
  Strings differing;
  bool took_older = false;
  for (const auto library :
       {&Layout::cpu_library, &Layout::c10_library, &Layout::cuda_library, &Layout::front_library}) {
    const fs::path& ours = layout.*library;
    const fs::path& theirs = (*other).*library;
    if (!is_file(ours) || !is_file(theirs) || have_same_code(ours, theirs)) continue;
    differing.push_back(ours.filename());
    took_older = took_older || fs::last_write_time(ours) < fs::last_write_time(theirs);
  }
  Observation observation{.id = "build/checkout",
                          .message = "took " + taken + ", which has the same code as " + left,
                          .incidental = true};
  if (differing.empty()) return observation;
  observation.outcome = kConcern;
  observation.message = fmt::format("took {}, which differs from {} in {}. By their timestamps, {} is newer",
                                    taken, left, first_few(differing), took_older ? left : taken);
  observation.fix =
      "Install the build again, or check the other with --torch " + shell_quote(other->library_folder) + '.';
  return observation;
}

}  // namespace vt
