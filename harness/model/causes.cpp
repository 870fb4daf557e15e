#include "harness/model/causes.h"

namespace vt {
namespace {

bool names_a_dtype(const std::string& word) {
  return any_glob_matches(
      {"float??", "bfloat16", "complex??", "complex128", "int*8", "int??", "uint8", "bool"}, word);
}

// "" if it is about no one dtype.
std::string dtype_of(const Observation& fault) {
  const std::string own = fault.is<Wrong>()   ? fault.as<Wrong>()->dtype
                          : fault.is<Threw>() ? fault.as<Threw>()->dtype
                                              : "";
  return !own.empty() ? own : names_a_dtype(file_name(fault.id)) ? file_name(fault.id) : "";
}

bool is_computed_with(const std::string& dtype, const std::string& other) {
  static const StringMap working_dtypes{{"float16", "float32"},
                                        {"bfloat16", "float32"},
                                        {"complex32", "complex64"},
                                        {"complex64", "float32"},
                                        {"complex128", "float64"}};
  return dtype == other || value_or_empty(working_dtypes, dtype) == other;
}

// "exp" of vec/avx2/exp/float32 and of ops/default/exp, and "blas/dot" of blas/dot/complex64.
std::string function_checked_by(const Observation& fault) {
  Strings parts = split(fault.id, "/");
  if (parts.size() > 2 && names_a_dtype(parts.back())) parts.pop_back();
  if (parts.size() > 2 && fault.level.is_set()) parts.erase(parts.begin(), parts.begin() + 2);
  return join(parts, "/");
}

}  // namespace

int depth_of(const std::string& id) {
  static const Strings lowest_first{
      "build/load", "openmp/one-runtime", "build/*", "openmp/*", "blas/gem*", "blas/*", "vec/*",
      "ops/*",      "tensor/*",           "deep/*"};
  const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, id); };
  return static_cast<int>(std::find_if(lowest_first.begin(), lowest_first.end(), matches) -
                          lowest_first.begin());
}

bool explains(const Ruling& root, const Observation& fault) {
  // A wrong number accounts for no crash and no exception, and an exception only for itself.
  if (fault.outcome.index() != root.basis->outcome.index()) return false;
  if (fault.is<Threw>() && fault.as<Threw>()->error != root.basis->as<Threw>()->error) return false;
  const std::string theirs = dtype_of(*root.basis);
  const std::string ours = dtype_of(fault);
  return theirs.empty() || ours.empty() || is_computed_with(ours, theirs) ||
         (fault.is<Wrong>() && is_computed_with(fault.as<Wrong>()->compared_with, theirs));
}

std::string cause_of(const Ruling& ruling) {
  const Observation& basis = *ruling.basis;
  if (ruling.standing == Standing::OutsideFault) return ruling.fix;
  if (ruling.known != nullptr) return ruling.known->reference;
  if (!basis.cause.empty() || basis.is_users_own) return basis.cause;
  if (basis.is<Died>()) return basis.as<Died>()->place;
  if (basis.is<Threw>()) return basis.as<Threw>()->error;
  return basis.worker_id.empty() || basis.is<NotRun>() ? "" : "in " + function_checked_by(basis);
}

}  // namespace vt
