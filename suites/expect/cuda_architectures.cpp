#include "suites/expect/cuda_architectures.h"

#include "harness/model/wording.h"
#include "probes/binary/system_libraries.h"

namespace vt {
namespace {

// What these stand for depends on the build machine's GPUs and toolkit.
const Strings kOpenLists{"Auto", "Common", "All"};

// Such as sm_80 and compute_80, for 8.0+PTX. Nothing for a word that PyTorch does not take.
std::optional<Strings> kinds_of_code_for(std::string word) {
  // A name stands for at least these in every version. Its PTX is of the last.
  static const StringMap names{{"Kepler", "3.5"},        {"Kepler+Tesla", "3.7"}, {"Maxwell", "5.0 5.2"},
                               {"Maxwell+Tegra", "5.3"}, {"Pascal", "6.0 6.1"},   {"Volta", "7.0"},
                               {"Volta+Tegra", "7.2"},   {"Turing", "7.5"},       {"Ampere", "8.0"},
                               {"Ampere+Tegra", "8.7"},  {"Ada", "8.9"},          {"Hopper", "9.0"},
                               {"Blackwell", "10.0"},    {"Blackwell+Tegra", ""}};
  const bool has_ptx = word.ends_with("+PTX");
  if (has_ptx) word.resize(word.size() - 4);
  if (is_one_of(word, kOpenLists)) return Strings();
  // 8.6(8.0) is machine code for 8.6, compiled from the PTX of 8.0.
  const Strings versions = split(names.contains(word) ? names.at(word) : word.substr(0, word.find('(')), " ");
  Strings kinds;
  for (const auto& version : versions) {
    if (!any_glob_matches({"?.?", "??.?", "?.??", "??.??"}, version) ||
        version.find_first_not_of("0123456789.af") != std::string::npos)
      return std::nullopt;
    kinds.push_back("sm_" + replace_all(version, ".", ""));
  }
  if (has_ptx && !kinds.empty()) kinds.push_back(replace_all(kinds.back(), "sm_", "compute_"));
  return kinds;
}

Strings words_of_list(const std::string& list) { return split(list, "; \t"); }

std::map<std::string, std::size_t> code_in(const std::vector<Binary>& binaries) {
  std::map<std::string, std::size_t> code;
  for (const auto& binary : binaries) {
    // Before 2.0 it could be split into torch_cuda_cu and torch_cuda_cpp.
    if (!is_one_of(bare_library_name(binary.path), {"torch_cuda", "torch_cuda_cu", "torch_cuda_cpp"}))
      continue;
    for (const auto& [kind, files] : binary.cuda_code) code[kind] += files;
  }
  return code;
}

}  // namespace

bool is_cuda_arch_list(const std::string& list) {
  const Strings words = words_of_list(list);
  return std::all_of(words.begin(), words.end(),
                     [](const std::string& word) { return kinds_of_code_for(word).has_value(); });
}

std::optional<Observation> assess_cuda_architectures(const Expectation& expectation, const std::string& asked,
                                                     const Build& build,
                                                     const std::vector<Binary>& binaries) {
  const std::string id = "build/expect/" + expectation.key;
  const auto code = code_in(binaries);
  if (code.empty() && !parse_bool(value_or_empty(build.settings, "USE_CUDA")).value_or(false))
    return Observation{id, kSkipped, asked + " has no effect on a build without CUDA"};
  if (!expectation.doubt.empty()) return std::nullopt;
  if (code.empty())
    return Observation{id, kUnknown, asked + " cannot be checked: no GPU code was found in libtorch_cuda",
                       "Look at it with cuobjdump --list-elf."};
  std::size_t most_files = 0;
  for (const auto& [kind, files] : code) most_files = std::max(most_files, files);
  // PyTorch compiles a few files for further architectures, whatever is asked. Those do not make it run
  // there.
  const auto is_throughout = [&](const std::string& kind) {
    return code.contains(kind) && code.at(kind) * 4 > most_files;
  };
  Strings present;
  for (const auto& [kind, files] : code) {
    if (is_throughout(kind)) present.push_back(kind);
  }
  Strings wanted;
  Strings missing;
  for (const auto& word : words_of_list(expectation.value)) {
    for (const auto& kind : kinds_of_code_for(word).value_or(Strings())) {
      wanted.push_back(kind);
      if (is_throughout(kind)) continue;
      missing.push_back(kind + (code.contains(kind) ? fmt::format(" (it is in only {} of {} source files)",
                                                                  code.at(kind), most_files)
                                : kind.starts_with("compute_") ? " (PTX)"
                                                               : ""));
    }
  }
  const std::string found = "libtorch_cuda has " + join(present, ", ");
  if (wanted.empty()) return Observation{id, kSkipped, asked + " names no architecture; " + found};
  if (missing.empty()) return Observation{id, kRight, "asked for " + asked + ", and " + found};
  return Observation{
      id, kUnmet, "asked for " + asked + ", but " + found + ", and lacks " + join(missing, ", "),
      "Those GPUs get \"no kernel image is available\". See that no script changes the list, then "
      "rebuild from clean."};
}

}  // namespace vt
