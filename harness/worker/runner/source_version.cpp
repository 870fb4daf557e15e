#include "harness/worker/runner/source_version.h"

#include <cstdlib>
#include "harness/worker/bridge/libtorch.h"

namespace vt {
namespace {

std::pair<long, long> major_and_minor(const std::string& version) {
  char* rest = nullptr;
  const long first = std::strtol(version.c_str(), &rest, 10);
  return {first, *rest == '.' ? std::strtol(rest + 1, nullptr, 10) : 0};
}

std::string believed_version() {
  for (const auto& [version, landmark] : {std::pair{"2.9", "hash_tensor"},
                                          {"2.6", "_weight_int4pack_mm_for_cpu"},
                                          {"2.5", "_safe_softmax"},
                                          {"2.4", "_fused_adagrad_"},
                                          {"2.0", "scaled_dot_product_attention"},
                                          {"1.13", "linalg_vecdot"}}) {
    if (major_and_minor(libtorch::version()) < major_and_minor(version) && has_operator(landmark))
      return version;
  }
  return libtorch::version();
}

}  // namespace

const std::string& source_version() {
  static const std::string version = believed_version();
  return version;
}

bool is_version_in_doubt() { return source_version() != libtorch::version(); }

bool is_before(const std::string& version) {
  return major_and_minor(source_version()) < major_and_minor(version);
}

bool is_after(const std::string& version) {
  return major_and_minor(source_version()) > major_and_minor(version);
}

}  // namespace vt
