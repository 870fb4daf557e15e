#pragma once

// The ways in which a case runs.

#include "harness/cases/case_file.h"
#include "suites/worker/ops/run.h"

namespace vt::ops {

// A user's case names the dtypes of a program. The widest of their kind is added, to compare them with.
std::vector<Family> families_with_references(const cases::Row& row);

// The first is the reference for the others: the widest dtype, on the CPU.
std::vector<Variant> variants_on_cpu(const cases::Options& options, const Program& program,
                                     const Family& family);
std::vector<Variant> variants_on_device(const cases::Options& options, const Program& program,
                                        const Family& family, const std::string& device);

// While it lives, libtorch has that many.
class SeveralThreads {
 public:
  SeveralThreads(int count, bool as_users_do);
  ~SeveralThreads() { set_(before_); }
  SeveralThreads(const SeveralThreads&) = delete;
  SeveralThreads& operator=(const SeveralThreads&) = delete;

 private:
  using Setter = void (*)(int);
  Setter set_;
  int before_ = libtorch::thread_count();
};

}  // namespace vt::ops
