#pragma once

// From where runs spent their time, to the code that is likely to be at fault.

#include "harness/model/text.h"

namespace vt {

inline const std::string kOneDnn = "oneDNN";

// A function that was seen running.
struct SampledCode {
  std::string library;     // its file name; "" for generated code
  std::string function{};  // mangled; "" without symbols
  std::string source{};
  // Its share of the samples in each run, as protocol/profiling.h names them.
  double in_wrong = 0;
  double in_agreeing = 0;
  double in_rival = 0;
};

// What is known of one failed check.
struct Trail {
  std::vector<SampledCode> code{};
  std::string operator_name{};
  bool passes_at_another_level = false;
  bool fails_at_every_level = false;
  bool passes_without_onednn = false;
  bool passes_on_one_thread = false;
  bool is_of_blas = false;  // then ATen only hands the arguments to a library
};

// For each trail, at most three source files or libraries, the likeliest first. One fault often fails several
// checks, so what their trails share counts for more.
std::vector<Strings> likeliest_sources(const std::vector<Trail>& trails);

// SoftMaxKernel.cpp.AVX2.cpp is "SoftMaxKernel.cpp (AVX2)".
std::string shown_source(const std::string& name);
// Without the level.
std::string plain_source(const std::string& name);

}  // namespace vt
