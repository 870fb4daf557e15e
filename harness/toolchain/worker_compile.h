#pragma once

#include "harness/toolchain/worker_recipe.h"

namespace vt {

// Where the worker is compiled, which no other run uses while this is held. What does not depend on
// libtorch is compiled once for each toolchain, and kept there.
Lease worker_workspace(const Subject& subject, const WorkerOptions& options,
                       const std::string& sources_digest);

struct CompiledWorker {
  std::vector<fs::path> files;  // in the workspace
  std::string inputs;           // see worker_inputs.h
};
// Throws BrokenBuild if a header of libtorch is missing, and Unverified for any other failure.
CompiledWorker compile_worker(const Subject& subject, const Recipe& recipe, const Lease& workspace);

}  // namespace vt
