// The worker's process: `loader LIBRARY... BRIDGE MODULE [--FLAG...]` loads each by its full path and runs
// the module. `loader LIBRARY... --only-load EXTENSION...` loads them all, and runs nothing.
//
// It loads no C++ runtime, so a libtorch that brings its own libstdc++ gets it. Its crash handlers
// are in place before any static initialiser of the build runs.

#include "harness/worker/loader/loader.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness/protocol/float_state.h"

namespace vt {
namespace {

void announce(const char* path) {
  FixedEvent event("opening");
  event.text("library", path);
  event.send();
}

int refuse() {
  FixedEvent event("load_error");
  const char* message = load_error();
  if (!is_supervised()) std::fprintf(stderr, "%s\n", message);
  event.text("message", message);
  event.send();
  return 1;
}

int only_load(char** libraries, char** flag, char** end) {
  for (char** file = libraries; file != end; ++file) {
    if (file == flag) continue;
    announce(*file);
    const char* before = altered_arithmetic();
    if (open_library(*file, true) == nullptr) return refuse();
    if (const char* now = altered_arithmetic(); *now != 0 && std::strcmp(now, before) != 0) {
      FixedEvent event("float_state");
      event.text("change", now);
      event.send();
    }
  }
  announce(channel::kAllLoaded);
  return 0;
}

}  // namespace

int load_and_run(int count, char** arguments) {
  char** const end = arguments + count;
  char** const flags =
      std::find_if(arguments, end, [](const char* word) { return std::strncmp(word, "--", 2) == 0; });
  if (std::getenv(channel::kSupervisedVariable) != nullptr && !channel::is_death_test_child(arguments)) {
    start_supervision();
    FixedEvent("started").send();
  }
  if (flags != end && std::strcmp(*flags, channel::kOnlyLoadFlag) == 0)
    return only_load(arguments + 1, flags, end);
  void* module = nullptr;
  for (char** file = arguments + 1; file != flags; ++file) {
    announce(*file);
    module = open_library(*file, file + 1 != flags);
    if (module == nullptr) return refuse();
  }
  void* entry = symbol_of(module, channel::kEntryPoint);
  if (entry == nullptr) return refuse();
  return reinterpret_cast<channel::EntryPoint>(entry)(activity.data(), arguments);
}

}  // namespace vt
