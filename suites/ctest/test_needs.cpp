#include "suites/ctest/test_needs.h"

#include "harness/model/host_levels.h"
#include "harness/supervisor/load_errors.h"

namespace vt {
namespace {

Strings words_in(const std::string& name) { return split(lower(name), "_-./"); }

// Upstream compiles vec_test_all_types_AVX2 and its like for that level, and runs them on any CPU.
Level level_of(const std::string& program) {
  for (const auto& word : words_in(program)) {
    if (word.starts_with("avx512")) return Level::Avx512;
    if (is_one_of(word, {"avx", "avx2"})) return Level::Avx2;
    if (is_one_of(word, {"sve", "sve128", "sve256"})) return Level::Sve;
    if (word == "neon") return Level::Neon;
  }
  return Level::None;
}

std::string why_cpu_lacks(const std::string& program, const Host& host) {
  const Level level = level_of(program);
  if (level == Level::None) return "";
  const Strings words = words_in(program);
  if (is_one_of("avx", words) && host.isa.contains("avx")) return "";
  std::string reason = why_host_lacks(level, host);
  for (const std::string width : {"sve128", "sve256"}) {
    if (reason.empty() && is_one_of(width, words) && !host.isa.contains(width))
      reason = "this CPU's SVE vectors have another width";
  }
  return reason.empty() ? "" : "its name says that it needs " + name_of(level) + ": " + reason;
}

}  // namespace

void skip_what_cpu_lacks(std::vector<TestProgram>& programs, const Host& host) {
  StringMap skipped_fixtures;
  for (auto& program : programs) {
    // A test's own name counts only by its end, as in upstream's: no_avx512_fallback needs nothing.
    const Strings words = words_in(program.name);
    std::string lack = words.empty() ? "" : why_cpu_lacks(words.back(), host);
    if (lack.empty() && !program.argv.empty()) lack = why_cpu_lacks(file_name(program.argv[0]), host);
    if (lack.empty()) continue;
    program.why_skipped = lack;
    program.is_beyond_cpu = true;
    for (const auto& fixture : program.sets_up) skipped_fixtures[fixture] = program.name;
  }
  for (auto& program : programs) {
    for (const auto& fixture : program.needs_fixtures) {
      if (skipped_fixtures.contains(fixture))
        program.why_skipped = "it needs " + skipped_fixtures[fixture] + ", which this CPU cannot run";
    }
  }
}

std::string device_of(const std::string& program, const std::string& test_case) {
  const Strings words = words_in(program + '_' + test_case);
  const bool about_types = program.starts_with("c10_") &&
                           !is_one_of("cuda", words_in(program));  // "CUDA" there is an enum's value
  if (about_types) return "";
  if (is_one_of("mps", words) || contains(test_case, "MPS")) return "mps";
  const bool named = is_one_of("cuda", words) || is_one_of("cudnn", words) || contains(test_case, "CUDA") ||
                     contains(test_case, "Cuda");
  return named || contains(program, "NCCL") ? "cuda" : "";
}

bool says_no_device(const std::string& message) {
  return misses_gpu_library(message) ||
         any_glob_matches({"*No CUDA GPUs*", "*no NVIDIA driver*", "*driver version is insufficient*",
                           "*no CUDA-capable device*", "*not linked with support for*", "*without ATen_cuda*",
                           "*MPS backend out of memory*"},
                          message);
}

}  // namespace vt
