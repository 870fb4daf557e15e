// The checks as a program of their own, linked to one libtorch: the developer's target verify-torch-checks.

#include <array>

#include "harness/protocol/channel.h"

extern "C" int verify_torch_worker_main(char* activity, char** arguments);

int main(int /*count*/, char** arguments) {
  static std::array<char, vt::channel::kActivitySize> activity;
  return verify_torch_worker_main(activity.data(), arguments);
}
