#include "harness/model/version.h"
#include "harness/model/wording.h"
#include "probes/package/includes.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

// What programs, extensions, backends and torch.compile include.
const Strings kPublicHeaders = split(
    "ATen/ATen.h ATen/Dispatch.h ATen/Parallel.h ATen/TensorIterator.h ATen/autocast_mode.h "
    "ATen/core/Tensor.h "
    "ATen/cpu/vec/vec.h ATen/cpu/vec/functional.h ATen/cuda/CUDAContext.h c10/cuda/CUDAGuard.h "
    "c10/util/Exception.h "
    "torch/extension.h torch/library.h torch/script.h torch/custom_class.h "
    "torch/csrc/api/include/torch/torch.h "
    "torch/csrc/distributed/c10d/ProcessGroup*.hpp torch/csrc/inductor/cpp_prefix.h torch/csrc/stable/* "
    "torch/headeronly/*",
    " ");

// Each of 18 published packages, from 1.13 to 2.16, ships headers of parts that it does not build or offer.
bool is_left_out_on_purpose(const std::string& include, const Build& build) {
  static const Strings always{"*/hip/*",
                              "*/xpu/*",
                              "*/xnnpack/*",
                              "*/lazy/*",
                              "*/nvrtc_stub/*",
                              "ATen/ops/*_meta.h",
                              "torch/csrc/distributed/autograd/*"};
  return any_glob_matches(always, include) ||
         (contains(include, "/cuda/") && value_or_empty(build.settings, "USE_CUDA") != "ON");
}

class IncludeCheck {
 public:
  explicit IncludeCheck(const Audited& audited) : audited_(audited), headers_(audited.package.headers) {}

  Observation run() {
    Strings pending;
    for (const auto& [path, includes] : headers_) {
      if (any_glob_matches(kPublicHeaders, path.substr(include_folder_of(path).size())))
        pending.push_back(path);
    }
    const Strings serious = follow(pending);
    pending.clear();
    // Before 2.2, healthy packages left out many of the headers that only PyTorch itself uses.
    const std::string& version = audited_.build.version;
    if (version.empty() || std::is_gteq(compare_versions(version, "2.2"))) {
      for (const auto& [path, includes] : headers_) pending.push_back(path);
    }
    return by_weight("audit/headers", serious, follow(pending),
                     "Code that includes it does not compile. Add the missing header to the install rules "
                     "(package_data in setup.py, or CMake's).",
                     count_of(headers_.size(), "header"));
  }

 private:
  // A finding for each missing header that these lead to, and that was not met before.
  Strings follow(Strings pending) {
    std::map<std::string, Strings> missing;
    while (!pending.empty()) {
      const std::string path = std::move(pending.back());
      pending.pop_back();
      if (!seen_.insert(path).second) continue;
      for (const auto& include : headers_.at(path)) {
        if (const std::string found = find(include, path); !found.empty()) {
          pending.push_back(found);
        } else if (should_be_shipped(include, path)) {
          missing[include].push_back(path.substr(include_folder_of(path).size()));
        }
      }
    }
    Strings findings;
    for (const auto& [include, users] : missing)
      findings.push_back(include + " is not shipped, but is included by " + first_few(users, 2));
    return findings;
  }

  [[nodiscard]] std::string find(const std::string& include, const std::string& user) const {
    const std::string folder = include_folder_of(user);
    for (const fs::path place :
         {folder, folder + "torch/csrc/api/include", user.substr(0, user.rfind('/'))}) {
      if (std::string path = (place / include).lexically_normal(); headers_.contains(path)) return path;
    }
    return "";
  }

  [[nodiscard]] bool should_be_shipped(const std::string& include, const std::string& user) const {
    const std::string path = include_folder_of(user) + include;
    // A link may lead to it, in another package.
    for (fs::path part = path; part.has_relative_path(); part = part.parent_path()) {
      if (audited_.package.links.contains(part)) return false;
    }
    return !include_folder_of(path).empty() && !is_left_out_on_purpose(include, audited_.build);
  }

  const Audited& audited_;
  const std::map<std::string, Strings>& headers_;
  std::set<std::string> seen_;
};

}  // namespace

Observations audit_headers(const Audited& audited) {
  return audited.package.headers.empty() ? Observations() : Observations{IncludeCheck(audited).run()};
}

}  // namespace vt
