// usage: print-signatures LIBRARY... BRIDGE
// What the bridge says of every operator, and whether it can bind a call with all the defaults.

#include <dlfcn.h>

#include <cstdio>
#include <string>
#include <vector>

#include "harness/worker/bridge/interface.h"

namespace {

using namespace vt::bridge;  // NOLINT(google-build-using-namespace)

void print_operator(Operator& callee) {
  std::vector<Argument> arguments;
  for (const auto& parameter : callee.parameters()) {
    std::printf(" %s%s%s %s%s,", parameter.is_keyword_only ? "*" : "", parameter.type,
                parameter.is_written ? "!" : "", parameter.name, parameter.has_default ? "=" : "");
    arguments.push_back({.is_given = !parameter.has_default});
  }
  for (const char* type : callee.returns()) std::printf(" -> %s", type);
  callee.bind(span_of(arguments))->release();
}

template <typename Body>
void guarded(const Bridge& bridge, Body body) {
  const Failure* failure = bridge.guard([](void* context) { (*static_cast<Body*>(context))(); }, &body);
  if (failure != nullptr) std::printf(" FAILED: %s", failure->message);
}

}  // namespace

int main(int argc, char** argv) {
  void* last = nullptr;
  for (int i = 1; i < argc; ++i) {
    last = dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL);
    if (last == nullptr) return std::puts(dlerror());
  }
  const Bridge& bridge = *reinterpret_cast<EntryPoint>(dlsym(last, kEntryPoint))();
  if (bridge.self_test != nullptr) guarded(bridge, [&] { bridge.self_test(); });
  const auto all = bridge.operators->names();
  for (const std::string name : all) {
    const auto dot = name.find('.');
    const std::string overload = dot == std::string::npos ? "" : name.substr(dot + 1);
    std::printf("%s:", name.c_str());
    guarded(bridge, [&] {
      if (Operator* found = bridge.operators->find(name.substr(0, dot).c_str(), overload.c_str()))
        print_operator(*found);
    });
    std::puts("");
  }
  return 0;
}
