#include "harness/toolchain/worker_build.h"

#include "harness/model/error.h"
#include "harness/model/fingerprint.h"
#include "harness/model/wording.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/os/run.h"
#include "harness/toolchain/worker_compile.h"
#include "harness/toolchain/worker_inputs.h"
#include "probes/package/archive.h"
#include "probes/package/unpack.h"

namespace vt {
namespace {

constexpr const char* kInputsFile = "verify-torch-inputs";

// What a worker was made for. It is kept beside the worker as KEY=VALUE lines.
StringMap identity_of(const Subject& subject, const Recipe& recipe) {
  const fs::path sources = subject.installation.sources();
  const std::string digest = trim(read_if_present(sources / "sources.sha256"));
  if (digest.empty())
    throw Unverified("this copy of verify-torch is incomplete: " + sources.string() +
                     " lacks the worker's sources");
  StringMap identity{{"verify-torch sources", digest.substr(0, 16)},
                     {"platform", subject.build.arch.name() + ' ' + subject.build.os.name()},
                     {"bridge", name_of(recipe.options.bridge)}};
  if (!recipe.uses_headers()) return identity;
  identity["C++ ABI"] = subject.build.abi;
  std::string own_checks;
  for (const auto& file : recipe.options.own_checks) own_checks += fingerprint(read_file(file));
  if (!own_checks.empty()) identity["own checks"] = fingerprint(own_checks);
  // A runner with a saved worker may have the libraries alone.
  if (!subject.layout.include_folders.empty()) identity["libtorch version"] = subject.build.version;
  return identity;
}

std::string as_lines(const StringMap& identity) {
  std::string text;
  for (const auto& [key, value] : identity) text.append(key).append("=").append(value).append("\n");
  return text;
}

std::string contents_digest(const fs::path& folder) {
  std::string digests;
  for (const auto& file : expand(folder, "verify-torch-*")) digests += fingerprint(read_if_present(file));
  return "contents=" + fingerprint(digests) + '\n';
}

// A damaged worker would crash, and the build would get the blame.
bool is_whole(const fs::path& folder) {
  return read_if_present(folder / "identity").ends_with(contents_digest(folder));
}

void store(const Subject& subject, const CompiledWorker& compiled, StringMap identity, const fs::path& out) {
  for (const auto& file : compiled.files) duplicate_file(file, out / file.filename());
  write_atomically(out / kInputsFile, compiled.inputs);
  // A patch release may keep the headers' number.
  for (const char* key : {"TORCH_VERSION", "PYTORCH_BUILD_VERSION"})
    identity["stated versions"] += value_or_empty(subject.build.settings, key) + ' ';
  write_atomically(out / "identity", as_lines(identity) + contents_digest(out));
}

Lease cached_or_made(const Subject& subject, const Recipe& recipe,
                     const std::function<void()>& beside_compile) {
  const WorkerOptions& options = recipe.options;
  const StringMap identity = identity_of(subject, recipe);
  Strings key{as_lines(identity), join(recipe.compiled, " "), environment_variable("VERIFY_TORCH_CXX"),
              environment_variable("CXX")};
  // The libraries' file names end in their sonames' versions.
  if (recipe.uses_headers()) key.push_back(fs::canonical(subject.layout.cpu_library).filename().string());
  if (options.with_debug_info) key.emplace_back("debug");
  for (const auto& file : options.own_checks) key.push_back(absolute_path(file).string());  // for __FILE__
  const std::string family = "worker-" + fingerprint(join(key, "\n")) + '-';
  const auto fits = [&](const fs::path& entry) {
    const auto changed = recipe.uses_headers()
                             ? changed_worker_input(subject, options, read_if_present(entry / kInputsFile))
                             : std::nullopt;
    if (changed) log_debug("cache: " + entry.string() + " was compiled with another " + *changed);
    return !changed && is_whole(entry);
  };
  if (auto cached = subject.cache.find(family, fits)) return std::move(*cached);
  Lease workspace;
  CompiledWorker made;
  if (!recipe.compiled.empty()) {
    workspace = worker_workspace(subject, options, identity.at("verify-torch sources"));
    if (auto made_meanwhile = subject.cache.find(family, fits)) return std::move(*made_meanwhile);
    subject.cache.scratch();  // made before two threads want it
    run_in_parallel({[&] { made = compile_worker(subject, recipe, workspace); }, beside_compile},
                    subject.target.jobs(), [] {});
  }
  for (const auto& part : recipe.installed)
    made.files.push_back(subject.installation.worker() / worker_file_name(part, subject.build.os));
  std::string digests = made.inputs;
  for (const auto& file : made.files) digests += fingerprint(read_file(file));
  return subject.cache.obtain(
      family + fingerprint(digests), [&](const fs::path& out) { store(subject, made, identity, out); },
      is_whole);
}

Lease unpack_saved_worker(const std::string& file, Cache& cache) {
  if (!fs::exists(file)) throw Unverified("--worker " + file + " does not exist");
  const std::string complaint = "--worker " + file + " is damaged, or was not made by --save-worker";
  if (!is_archive(file)) throw Unverified(complaint);
  const auto fill = [&](const fs::path& folder) {
    unpack(file, folder);
    if (!is_whole(folder)) throw Unverified(complaint);
  };
  return cache.obtain("saved-" + fingerprint(read_file(file)), fill, is_whole);
}

WorkerFiles use_saved_worker(const Subject& subject, const WorkerOptions& options) {
  const std::string& file = options.saved;
  Lease lease = unpack_saved_worker(file, subject.cache);
  const std::string saved = '\n' + read_file(lease.path / "identity");
  const BridgeKind kind =
      contains(saved, "\nbridge=prebuilt\n") ? BridgeKind::Prebuilt : BridgeKind::Compiled;
  if (options.bridge != BridgeKind::None && options.bridge != kind)
    throw Unverified(
        fmt::format("--worker {} has the {} bridge, but --bridge asks for the other", file, name_of(kind)));
  Recipe recipe{options};
  recipe.options.bridge = kind;
  StringMap identity = identity_of(subject, recipe);
  identity.erase("bridge");
  for (const auto& [key, value] : identity) {
    const std::string theirs = between(saved, '\n' + key + '=', "\n");
    if (theirs == value) continue;
    if (key == "own checks")
      throw Unverified("--worker " + file +
                       " does not fit: it was not made with these --checks. Save it again with them");
    throw Unverified(
        fmt::format("--worker {} does not fit: it was made for the {} {}, and this run has {}. Save it "
                    "again, for this libtorch and with this verify-torch",
                    file, key, theirs, value));
  }
  WorkerFiles worker{std::move(lease), subject.build.os,
                     bridge_used_for(subject, kind, kind == BridgeKind::Prebuilt ? "--worker has it" : ""),
                     file};
  if (kind == BridgeKind::Prebuilt && !worker.has_own_checks()) return worker;
  if (const auto header =
          changed_portable_input(subject, options, read_file(worker.lease.path / kInputsFile))) {
    throw Unverified("--worker " + file + " does not fit: it was compiled with another " + *header +
                     ". Save it again, for this libtorch and these checks");
  }
  if (subject.layout.include_folders.empty()) {
    worker.versions_to_match = split(
        between(saved, "\nlibtorch version=", "\n") + ' ' + between(saved, "\nstated versions=", "\n"), " ");
  }
  return worker;
}

}  // namespace

WorkerFiles obtain_worker(const Subject& subject, const WorkerOptions& options,
                          const std::function<void()>& beside_compile) {
  const Layout& layout = subject.layout;
  if (layout.c10_library.empty())
    throw BrokenBuild("libc10 is missing from " + layout.library_folder.string(),
                      "Ship every library in torch/lib.");
  if (!options.saved.empty()) return use_saved_worker(subject, options);
  const Recipe recipe = choose_recipe(subject, options);
  const bool is_at_hand = recipe.compiled.empty() && options.save_as.empty();
  return {
      is_at_hand ? Lease{subject.installation.worker(), {}} : cached_or_made(subject, recipe, beside_compile),
      subject.build.os, bridge_used_for(subject, recipe.options.bridge, recipe.reason)};
}

}  // namespace vt
