#include "harness/toolchain/wine.h"

#include "harness/model/error.h"
#include "harness/model/fingerprint.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/os/run.h"
#include "harness/protocol/channel.h"
#include "probes/binary/binary_file.h"

namespace vt {
namespace {

constexpr double kWineSetupTimeout = 600;

Environment wine_environment(const fs::path& prefix, const Strings& native_libraries) {
  // These would install .NET and a browser, add to the user's menus, and bury a crash under a register dump.
  const std::string overrides = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=";
  return {{"WINEPREFIX", prefix},
          {"WINEDLLOVERRIDES",
           native_libraries.empty() ? overrides : overrides + ';' + join(native_libraries, ",") + "=n"},
          {"WINEDEBUG", "-all"},
          {"WINEARCH", std::nullopt},
          {"WINEPATH", std::nullopt},
          {"DISPLAY", std::nullopt},
          {"WAYLAND_DISPLAY", std::nullopt},
          {"LC_ALL", "C.UTF-8"},
          {channel::kHostDriveVariable, "Z:"}};
}

fs::path server_of(const fs::path& wine) {
  for (const char* name : {"wineserver64", "wineserver"}) {
    if (is_file(wine.parent_path() / name)) return wine.parent_path() / name;
  }
  return "wineserver";
}

void make_prefix(const fs::path& wine, const std::map<std::string, fs::path>& runtime,
                 const fs::path& prefix) {
  log_info("setting up Wine; later runs reuse it");
  const Environment environment = wine_environment(prefix, {});
  const Completed outcome = run_to_end({{wine, "wineboot", "--init"}, environment}, kWineSetupTimeout);
  // Wine 8 would claim to be Windows 7, which PyTorch does not support.
  run_to_end({{wine, "winecfg", "-v", "win10"}, environment}, kWineSetupTimeout);
  // The server saves the registry as it ends.
  for (const char* request : {"--kill", "--wait"})
    run_to_end({{server_of(wine), request}, environment}, kWineSetupTimeout);
  const fs::path system = prefix / "drive_c/windows/system32";
  if (!outcome.exit.ok() || !is_file(system / "kernel32.dll") || !is_file(prefix / "system.reg")) {
    require_room_in(prefix);
    throw Unverified("Wine does not work here: wineboot " + outcome.exit.describe() + ' ' +
                     last_lines(outcome.output, 2));
  }
  for (const auto& [name, file] : runtime) {
    fs::remove(system / name);
    duplicate_file(file, system / name);
  }
}

}  // namespace

fs::path find_wine() {
  if (const std::string chosen = environment_variable("VERIFY_TORCH_WINE"); !chosen.empty()) {
    if (find_program(chosen).empty())
      throw Unverified("VERIFY_TORCH_WINE names " + chosen + ", which is no program here");
    return fs::canonical(find_program(chosen));
  }
  for (const char* name : {"wine64", "wine"}) {
    const fs::path found = find_program(name);
    if (found.empty()) continue;
    // Debian's is a script.
    const fs::path behind_script = found.parent_path().parent_path() / "lib/wine/wine64";
    return fs::canonical(!readable_binary(found) && is_file(behind_script) ? behind_script : found);
  }
  return {};
}

bool is_wines_own(const fs::path& dll) {
  const std::string start = BinaryFile(dll).bytes().head(128);
  return contains(start, "Wine builtin DLL") || contains(start, "Wine placeholder DLL");
}

std::map<std::string, fs::path> microsoft_runtime_in(const fs::path& sysroot) {
  std::map<std::string, fs::path> runtime;
  std::map<std::string, fs::path> damaged;
  for (const char* folder : {"", "Library/bin", "System32", "Windows/System32"}) {
    for (const auto& file : entries_of(sysroot / folder)) {
      const std::string name = lower(file.filename().string());
      if (!any_glob_matches(
              {"ucrtbase.dll", "vcruntime140*.dll", "msvcp140*.dll", "concrt140.dll", "vcomp140.dll"}, name))
        continue;
      const auto binary = readable_binary(file);
      if (!binary) damaged.emplace(name, file);
      if (binary && binary->arch == Arch::X86_64 && !is_wines_own(file)) runtime.emplace(name, file);
    }
  }
  for (const auto& [name, file] : damaged) {
    if (!runtime.contains(name))
      throw Unverified(file.string() +
                       " is damaged, or cannot be read. Install Microsoft's runtime there again");
  }
  return runtime;
}

Strings missing_from(const std::map<std::string, fs::path>& runtime) {
  Strings names{"ucrtbase.dll", "vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"};
  std::erase_if(names, [&](const std::string& name) { return runtime.contains(name); });
  return names;
}

WinePrefix obtain_wine_prefix(const fs::path& wine, const std::map<std::string, fs::path>& runtime,
                              Cache& cache) {
  // Wine uses no prefix of another user's.
  std::string key = file_stamp(wine) + environment_variable("HOME");
  Strings native_libraries;
  for (const auto& [name, file] : runtime) {
    key += name + fingerprint(read_file(file));
    native_libraries.push_back(name.substr(0, name.rfind('.')));
  }
  Lease lease = cache.obtain("wine-" + fingerprint(key),
                             [&](const fs::path& prefix) { make_prefix(wine, runtime, prefix); });
  Environment environment = wine_environment(lease.path, native_libraries);
  return {std::move(lease), std::move(environment)};
}

void require_windows_name(const fs::path& path) {
  if (const auto at = path.string().find_first_of("\"*:<>?\\|\t\n"); at != std::string::npos) {
    throw Unverified("Wine cannot open " + path.string() + ", since no Windows path has a " +
                     path.string()[at] + " in it. Move or rename it");
  }
}

}  // namespace vt
