#include <gmock/gmock.h>

#include <random>

#include "harness/locate/suspects.h"

namespace vt {
namespace {

using testing::ElementsAre;

SampledCode kernel_in(const std::string& source, double in_wrong, double in_agreeing = 0) {
  return {"libtorch_cpu.so", "_ZN2at6native6kernelEv", source, in_wrong, in_agreeing};
}

TEST(Suspects, CodeThatOnlyTheWrongRunUsesComesFirst) {
  const Trail trail{
      {kernel_in("Loss.cpp", 0.9, 0.9), kernel_in("Sum.cpp.AVX2.cpp", 0.1), kernel_in("Other.cpp", 0, 0.1)}};
  EXPECT_THAT(likeliest_sources({trail})[0], ElementsAre("Sum.cpp.AVX2.cpp", "Loss.cpp"));
  EXPECT_EQ(shown_source("Sum.cpp.AVX2.cpp"), "Sum.cpp (AVX2)");
  EXPECT_EQ(shown_source("libopenblas.so.0"), "libopenblas.so.0");
}

TEST(Suspects, WhatSeveralFailuresShareOutweighsWhatEachHasAlone) {
  std::vector<Trail> trails;
  for (const char* own : {"A.cpp", "B.cpp", "C.cpp", "D.cpp"})
    trails.push_back({{kernel_in(own, 0.6), kernel_in("Sum.cpp", 0.4)}});
  EXPECT_THAT(likeliest_sources(trails)[0], ElementsAre("Sum.cpp", "A.cpp"));
}

TEST(Suspects, GeneratedCodeIsItsGeneratorsAndTheRuntimeIsNobodys) {
  const Trail trail{{{"", "", "", 0.5},
                     {"libtorch_cpu.so", "_ZN6fbgemm4packEv", "Pack.cc", 0.01},
                     {"libc.so.6", "", "", 0.49}}};
  EXPECT_THAT(likeliest_sources({trail})[0], ElementsAre("FBGEMM"));
}

TEST(SuspectsProperty, AtMostThreeAreNamedAndEachRanInTheWrongRun) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 200; ++round) {
    std::vector<Trail> trails(1 + random() % 3);
    for (auto& trail : trails) {
      for (int file = 0; file < 6; ++file)
        trail.code.push_back(kernel_in(std::to_string(file), static_cast<double>(random() % 3) / 9,
                                       static_cast<double>(random() % 2) / 9));
    }
    const std::vector<Strings> sources = likeliest_sources(trails);
    for (std::size_t i = 0; i < trails.size(); ++i) {
      EXPECT_LE(sources[i].size(), 3U);
      for (const auto& name : sources[i]) EXPECT_GT(trails[i].code.at(std::stoul(name)).in_wrong, 0);
    }
  }
}

}  // namespace
}  // namespace vt
