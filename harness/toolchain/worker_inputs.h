#pragma once

// The headers that a worker was compiled from, as its compiler listed them. Each is recorded by a
// name that survives a move of the libtorch or of the user's own files.

#include "harness/toolchain/plain_paths.h"
#include "harness/toolchain/subject.h"

namespace vt {

// One part of the worker, such as `bridge`, that was compiled in a build folder.
struct CompiledPart {
  fs::path build_folder;
  std::string name;
  fs::file_time_type started;
};
std::string record_worker_inputs(const Subject& subject, const WorkerOptions& options,
                                 const CompiledPart& part, const PlainPaths& plain);

// The first header that differs from the record.
std::optional<std::string> changed_worker_input(const Subject& subject, const WorkerOptions& options,
                                                const std::string& record);
// The same for a worker from another machine, whose system headers are not compared.
std::optional<std::string> changed_portable_input(const Subject& subject, const WorkerOptions& options,
                                                  const std::string& record);

}  // namespace vt
