#include "harness/model/benchmark.h"

namespace vt {

const Strings& names_of(Change /*any*/) {
  static const Strings names{"slower", "faster", "same", "inconclusive"};
  return names;
}

const Strings& names_of(Measure /*any*/) {
  static const Strings names{"time", "instructions"};
  return names;
}

const Strings& names_of(Counter /*any*/) {
  static const Strings names{"hardware", "valgrind"};
  return names;
}

const Strings& names_of(BaselineKind /*any*/) {
  static const Strings names{"libtorch", "saved"};
  return names;
}

std::vector<Benchmark> worst_first(std::vector<Benchmark> benchmarks) {
  const auto badness = [](const Benchmark& one) {
    return std::tuple(one.change == Change::Slower, one.change == Change::Inconclusive, one.ratio);
  };
  std::stable_sort(benchmarks.begin(), benchmarks.end(),
                   [&](const Benchmark& a, const Benchmark& b) { return badness(a) > badness(b); });
  return benchmarks;
}

}  // namespace vt
