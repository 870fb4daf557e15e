#include "harness/toolchain/worker_recipe.h"

#include "harness/model/error.h"
#include "harness/os/machine.h"
#include "harness/toolchain/build_tools.h"

namespace vt {
namespace {

std::string lack_of_headers(const Layout& layout) {
  return layout.include_folders.empty() ? "there are no headers in " + (layout.prefix / "include").string()
                                        : "";
}

// "" where the prebuilt bridge has been tried. Only on macOS can it be asked for all the same.
std::string why_untried(const Build& build) {
  if (build.os == Os::MacOS) return "the prebuilt bridge has never been tried on macOS";
  if (build.os == Os::Linux && build.abi == "libc++")
    return "the prebuilt bridge does not work with libc++ on Linux";
  return "";
}

void choose_bridge(const Subject& subject, Recipe& recipe) {
  WorkerOptions& options = recipe.options;
  if (subject.build.os == Os::Windows) {
    recipe.reason = "Windows has no other";
    if (options.bridge == BridgeKind::Compiled || !options.own_checks.empty())
      throw Unverified(std::string(options.own_checks.empty() ? "--bridge compiled" : "--checks") +
                       " does not work on a Windows build: nothing is compiled against its headers");
    options.bridge = BridgeKind::Prebuilt;
    return;
  }
  const std::string untried = why_untried(subject.build);
  if (options.bridge == BridgeKind::Prebuilt) {
    if (!untried.empty() && subject.build.os != Os::MacOS)
      throw Unverified(untried + ": use --bridge compiled");
    recipe.reason = "--bridge asks for it";
    return;
  }
  const std::string no_headers = lack_of_headers(subject.layout);
  const std::string obstacle = no_headers.empty() ? missing_build_tool(subject.target) : no_headers;
  // Without the tools, a bridge that was compiled earlier may still be in the cache.
  const bool may_switch = options.bridge == BridgeKind::None && options.own_checks.empty() && untried.empty();
  options.bridge = may_switch && !obstacle.empty() ? BridgeKind::Prebuilt : BridgeKind::Compiled;
  if (options.bridge == BridgeKind::Prebuilt) recipe.reason = obstacle;
}

bool installed_worker_fits(const Subject& subject, const WorkerOptions& options) {
  const Host& host = subject.target.host;
  // It has no debugging information, which is better than no debugger.
  if (options.with_debug_info && missing_build_tool(subject.target).empty()) return false;
  return host.os == own_os() && host.arch == own_arch() &&
         is_file(subject.installation.worker() / worker_file_name("checks", host.os));
}

}  // namespace

Recipe choose_recipe(const Subject& subject, WorkerOptions options) {
  Recipe recipe{std::move(options)};
  choose_bridge(subject, recipe);
  if (const std::string lack = lack_of_headers(subject.layout); !lack.empty() && recipe.uses_headers()) {
    throw Unverified(
        "found " + subject.layout.cpu_library.string() + ", but " + lack +
        (recipe.options.own_checks.empty() ? "" : ", and --checks cannot be compiled without them") +
        ": install the development package, or give a --worker that --save-worker made elsewhere" +
        (recipe.options.own_checks.empty() ? advice_without_compiler(subject.target) : ""));
  }
  if (own_os() == Os::Windows && !installed_worker_fits(subject, recipe.options))
    throw Unverified("this copy of verify-torch is incomplete: " + subject.installation.worker().string() +
                     " lacks the checks");
  Strings& portable = installed_worker_fits(subject, recipe.options) ? recipe.installed : recipe.compiled;
  portable = {"loader", "probe", "checks"};
  if (recipe.options.bridge == BridgeKind::Prebuilt) portable.emplace_back("prebuilt-bridge");
  // First, since they take longest.
  if (recipe.options.bridge == BridgeKind::Compiled)
    recipe.compiled.insert(recipe.compiled.begin(), "compiled-bridge");
  if (!recipe.options.own_checks.empty()) recipe.compiled.insert(recipe.compiled.begin(), "own-checks");
  if (subject.target.foreign && subject.target.host.os == Os::Linux)
    recipe.compiled.emplace_back("empty-zlib");
  return recipe;
}

BridgeUsed bridge_used_for(const Subject& subject, BridgeKind kind, const std::string& reason) {
  BridgeUsed used{kind, reason};
  if (kind != BridgeKind::Prebuilt) return used;
  used.not_checked = {"that code compiled against its headers links and runs"};
  if (subject.layout.include_folders.empty())
    used.not_checked.emplace_back("that it has the parts which its headers promise, such as LAPACK");
  return used;
}

}  // namespace vt
