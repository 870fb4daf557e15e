#include "probes/package/dependencies.h"

namespace vt {
namespace {

// A dependency, and the libraries that it installs.
const std::vector<std::pair<const char*, Strings>> kSupplied{
    {"nvidia-cuda-runtime*", {"*cudart*"}},
    {"nvidia-cuda-nvrtc*", {"*nvrtc*"}},
    {"nvidia-cuda-cupti*", {"*cupti*", "*nvperf*"}},
    {"nvidia-nvtx*", {"*nvtoolsext*", "*nvtx*"}},
    {"cuda-toolkit",
     {"*cudart*", "*nvrtc*", "*cupti*", "*nvtoolsext*", "*cublas*", "*cufft*", "*cufile*", "*curand*",
      "*cusolver*", "*cusparse.*", "*cusparse64*", "*nvjitlink*"}},
    {"mkl*", {"*mkl_*", "*iomp5*"}},
    {"intel-openmp", {"*iomp5*"}},
    {"intel-*-rt", {"*sycl*", "*imf*", "*svml*", "*intlc*", "*irng*", "*ur_loader*"}},
    {"onemkl*", {"*mkl_*"}},
    {"oneccl*", {"libccl*"}},
    {"rocm*", {"*hip*", "*roc*", "*rccl*", "*miopen*", "*amd*", "*hsa*"}},
    {"torch",
     {"*torch.*", "*torch_*", "*c10*", "*shm.*", "*gomp*", "*iomp5*", "libomp.*", "*cudart*", "*cublas*",
      "*nvrtc*"}},
};

bool supplies(const std::string& dependency, const std::string& library) {
  for (const auto& [pattern, libraries] : kSupplied) {
    if (glob_matches(pattern, dependency) && any_glob_matches(libraries, library)) return true;
  }
  // nvidia-cublas-cu12 supplies libcublasLt.so.12, and tbb supplies tbb12.dll.
  const Strings words = split(dependency, "-");
  if (words.empty()) return false;
  const std::string stem = library.substr(library.starts_with("lib") ? 3 : 0);
  if (words[0] == "nvidia" && words.size() > 1)
    return stem.starts_with(words[1]) && (words[1] != "cusparse" || !stem.starts_with("cusparselt"));
  const std::string bare = stem.substr(0, stem.find_first_of(".0123456789"));
  return dependency == bare || dependency == "lib" + bare;
}

}  // namespace

bool is_supplied_by(const Strings& dependencies, const std::string& library) {
  return std::any_of(dependencies.begin(), dependencies.end(),
                     [&](const std::string& dependency) { return supplies(dependency, lower(library)); });
}

}  // namespace vt
