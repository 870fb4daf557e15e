#include "harness/reproducer/reproducers.h"

#include "harness/model/older_cpu.h"
#include "harness/model/wording.h"
#include "harness/os/log.h"
#include "harness/os/run.h"
#include "harness/report/summary.h"
#include "harness/reproducer/bug_report.h"
#include "harness/reproducer/recorder.h"
#include "harness/toolchain/headers.h"

namespace vt {
namespace {

std::string unused_name(std::string id, std::set<std::string>& taken) {
  std::replace_if(
      id.begin(), id.end(), [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; },
      '-');
  while (!taken.insert(lower(id)).second) id += '-';
  return id;
}

std::string compiler_flags(const Subject* subject) {
  if (subject == nullptr) return "-std=c++20 -ltorch -ltorch_cpu -lc10";
  // No quoting is safe in cmd.exe, so the build's path is left to the reader.
  if (subject->build.os == Os::Windows) {
    return fmt::format(
        R"(/std:c++{} /EHsc /MD /bigobj /I"%LIBTORCH%\include" /link /LIBPATH:"%LIBTORCH%\lib" torch_cpu.lib c10.lib)",
        cxx_standard(*subject));
  }
  const Layout& layout = subject->layout;
  // An archive's files are in the cache, which is no place to point at.
  const auto shown = [&](const fs::path& path) {
    return subject->unpacked && !subject->unpacked->path.empty()
               ? "\"$LIBTORCH\"/" + shell_quote(path.lexically_relative(layout.prefix))
               : shell_quote(path);
  };
  Strings flags{fmt::format("-std=c++{}", cxx_standard(*subject))};
  if (subject->build.abi == "pre-cxx11") flags.emplace_back("-D_GLIBCXX_USE_CXX11_ABI=0");
  // A system's include folder must come after the compiler's own.
  for (const auto& folder : layout.include_folders)
    flags.push_back((is_file(folder / "stdlib.h") ? "-idirafter " : "-I") + shown(folder));
  const fs::path root = subject->target.options.sysroot.empty()
                            ? layout.system_root
                            : absolute_path(subject->target.options.sysroot);
  if (!root.empty()) flags.push_back("--sysroot=" + shell_quote(root));
  flags.push_back(fmt::format("-L{0} -Wl,-rpath,{0}", shown(layout.library_folder)));
  // Nothing refers to libtorch itself, but it brings the device libraries.
  if (subject->build.os == Os::Linux) flags.emplace_back("-Wl,--no-as-needed");
  if (!layout.front_library.empty()) flags.emplace_back("-ltorch");
  flags.emplace_back("-ltorch_cpu -lc10");
  // As in the worker, libtorch's own dependencies then come before libm.
  if (subject->build.os == Os::Linux) flags.emplace_back("-Wl,--as-needed");
  return join(flags, " ");
}

void describe(Reproducer& reproducer, const fs::path& stem, const Result& result, const Report& report,
              const Subject* subject) {
  reproducer.name = stem.filename();
  reproducer.description.insert(
      reproducer.description.begin(),
      {result.id + ": " + result.message, describe_build(report.torch), describe_host(report.host)});
  if (report.torch.runtime && !result.level.is_set())
    reproducer.description.push_back("libtorch chose the dispatch level " +
                                     report.torch.runtime->dispatch.name());
  reproducer.compiler_flags = compiler_flags(subject);
  reproducer.is_for_windows = report.torch.os == Os::Windows;
  reproducer.variables = variables_for(result.level.value(), report.host);
  if (is_older_cpu(result.level, report.host))
    reproducer.description.push_back("It was seen as on " + older_cpu_title(result.level) +
                                     ". The variables below come near to that, and such a CPU is exact.");
  if (subject != nullptr && !subject->target.prefix.empty() && !reproducer.is_for_windows)
    reproducer.launcher = Command{subject->target.prefix}.as_text();
}

void save(const Reproducer& reproducer, const fs::path& stem, const Report& report, Result& result) {
  const std::string script = python_script(reproducer);
  for (const auto& [extension, text] :
       {std::pair{".py", script}, std::pair{".cpp", cpp_program(reproducer)}}) {
    write_atomically(stem.string() + extension, text);
    result.reproducers.push_back(stem.string() + extension);
  }
  result.bug_report = stem.string() + ".md";
  write_atomically(result.bug_report, bug_report(result, report, script));
}

}  // namespace

void write_reproducers(const fs::path& folder, const Subject* subject, const WorkerFiles& files,
                       Report& report) {
  Recorder recorder(subject, files);
  std::set<std::string> names;
  std::vector<std::function<void()>> tasks;
  for (auto& result : report.checks) {
    if (result.status != Status::Fail) continue;
    const fs::path stem = folder / unused_name(result.id, names);
    tasks.emplace_back([&, stem] {
      try {
        Reproducer reproducer = recorder.record(result.basis);
        describe(reproducer, stem, result, report, subject);
        save(reproducer, stem, report, result);
      } catch (const NoReproducer& reason) {
        result.no_reproducer = reason.what();
      }
    });
  }
  const Progress progress("writing reproducers");
  run_in_parallel(tasks, subject != nullptr ? subject->target.jobs() : 1, [] {});
}

}  // namespace vt
