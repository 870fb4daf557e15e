#pragma once

// Runs a verification from C++. Link to VerifyTorch::library.
//
//   const verify_torch::Report report = verify_torch::verify({"--torch", path, "--expect", "USE_MKL=1"});
//   if (report.verdict != verify_torch::Verdict::Verified) ...
//
// The work is done in child processes, so the caller may link any libtorch, or none.

#include <string>
#include <vector>

// CMake sets this to the program that belongs with the library.
#ifndef VERIFY_TORCH_PROGRAM
#define VERIFY_TORCH_PROGRAM "verify-torch"
#endif

namespace verify_torch {

// The values are the program's exit codes.
enum class Verdict { Verified = 0, Failed = 1, Unverified = 2 };

struct Check {
  std::string id;
  std::string status;  // pass, warn, fail, skip, blocked or waived
  std::string message;
  std::string fix;
};

struct Report {
  Verdict verdict = Verdict::Unverified;
  std::string problem;  // why there is no answer
  std::vector<Check> checks;
  std::string json;  // the whole report, as --json writes it
};

// Takes the command line's options. It prints nothing and does not throw: bad options, or a program
// that cannot be started, give Unverified and a `problem`.
Report verify(const std::vector<std::string>& options, const std::string& program = VERIFY_TORCH_PROGRAM);

}  // namespace verify_torch
