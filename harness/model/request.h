#pragma once

// What the user asked for: the command line, apart from the output options.

#include "harness/model/bridge.h"
#include "harness/model/selection.h"
#include "harness/model/waiver.h"

namespace vt {

struct BuildChoice {
  std::string torch;
  std::string python;
};

// What was asked of the build.
struct ExpectOptions {
  Strings pairs;
  Strings files;
  bool from_environment = false;
};

struct VerdictOptions {
  Waivers waivers;
  bool strict = false;
};

// How code of the build is started.
struct RunOptions {
  double timeout = 0;  // 0: each kind of step has its own
  std::uint64_t seed = 0;
  int jobs = 0;  // 0: the usable cores
  std::string cpu;
  std::string sysroot;
  std::string launcher;
};

struct WorkerOptions {
  std::string saved;  // to use
  std::string save_as;
  Strings own_checks;  // the user's source files
  bool with_debug_info = false;
  BridgeKind bridge = BridgeKind::None;  // None leaves the choice to the program
};

struct BenchOptions {
  std::string baseline;
  std::string save_baseline;
  double threshold = 5;  // percent
  std::string history;
  std::string cases_digest{};  // the times of the user's cases hold only for the same ones

  [[nodiscard]] bool names_a_file() const { return !(baseline + save_baseline + history).empty(); }
};

// All of it. Only harness/app and the verdict see this; each step is given its own part.
struct Request {
  BuildChoice build;
  Selection selection;
  ExpectOptions expect;
  VerdictOptions verdict;
  RunOptions run;
  WorkerOptions worker;
  BenchOptions bench;
  std::string reference;  // another libtorch, which is trusted
  Strings case_files;
  bool locates = false;
  Strings extensions;
  std::string tests_folder;
  std::string reproducer_folder;
  std::string cache_folder;
  StringMap variables;   // of the environment, that could change a result
  Strings idle_options;  // a sentence for each that has no effect

  [[nodiscard]] bool runs_the_build() const {
    return selection.suites != std::set{Suite::Audit} || !selection.required.empty() ||
           !worker.save_as.empty();
  }
};

}  // namespace vt
