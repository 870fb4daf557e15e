#include <verify_torch/verify.h>

#include <iostream>

int main(int argc, char** argv) {
  const verify_torch::Report report = verify_torch::verify({argv + 1, argv + argc});
  for (const auto& check : report.checks) {
    if (check.status == "fail") std::cout << check.id << ": " << check.message << '\n';
  }
  std::cout << report.checks.size() << " checks. " << report.problem << '\n';
  return static_cast<int>(report.verdict);
}
