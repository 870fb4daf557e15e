#include "suites/worker/ops/variants.h"

#include <algorithm>
#include <cstdlib>
#include "harness/protocol/channel.h"
#include "harness/worker/system/libraries.h"

namespace vt::ops {
namespace {

// The native pool cannot be resized.
bool can_change_threads() {
  return libtorch::parallel_backend() == "openmp" && libtorch::has_openmp() &&
         std::getenv(channel::kOneThreadVariable) == nullptr;
}

}  // namespace

std::vector<Family> families_with_references(const cases::Row& row) {
  std::vector<Family> families = families_of(row.dtypes);
  for (auto& family : families) {
    const DType widest = is_complex(family[0]) ? DType::Complex128 : DType::Float64;
    if (row.options.is_users() && !is_integer(family[0]) && family[0] != widest)
      family.insert(family.begin(), widest);
  }
  return families;
}

std::vector<Variant> variants_on_cpu(const cases::Options& options, const Program& program,
                                     const Family& family) {
  const bool is_elementwise = program.is_elementwise();
  std::vector<Variant> variants;
  for (const DType dtype : family) {
    const auto add = [&](Layout layout) { variants.push_back({dtype, layout}); };
    add(Layout::Contiguous);
    if (is_elementwise || options.is_strided) add(Layout::Strided);
    if (options.is_channels_last) add(Layout::ChannelsLast);
    if (!is_elementwise) continue;
    // The in-place form has the same kernel.
    if (dtype == DType::Float32) add(Layout::InPlace);
    add(Layout::Scalar);
    add(Layout::TwoRows);
  }
  // The compiler copies a kernel's loop into the function that a team of threads runs, in each dtype.
  // Element-wise kernels share it.
  const bool needs_team = !is_elementwise && !options.is_seeded && !options.is_large;
  const int threads = std::max(options.threads, needs_team ? 2 : 1);
  if (threads == 1 || !can_change_threads()) return variants;
  // The widest takes the longest. Of a large case it runs only if there is no other.
  const bool spares_widest = family.size() > 1 && (options.is_large || options.group != "ops");
  for (auto dtype = family.rbegin(); dtype != family.rend() - (spares_widest ? 1 : 0); ++dtype) {
    variants.push_back({.dtype = *dtype, .threads = threads});
    if (options.is_channels_last) variants.push_back({*dtype, Layout::ChannelsLast, threads});
  }
  return variants;
}

// Before 2.6, libtorch's own call starts a pool of threads anew, which takes too long to do for every case.
SeveralThreads::SeveralThreads(int count, bool as_users_do) {
  static const auto in_openmp = reinterpret_cast<Setter>(find_symbol("omp_set_num_threads"));
  set_ = as_users_do || in_openmp == nullptr ? libtorch::set_thread_count : in_openmp;
  set_(count);
}

}  // namespace vt::ops
