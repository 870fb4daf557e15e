#include "harness/app/options.h"

#include <CLI/CLI.hpp>
#include <set>

#include "harness/app/config_file.h"
#include "harness/app/idle_options.h"
#include "harness/app/output_files.h"
#include "harness/app/self_description.h"
#include "harness/model/error.h"
#include "harness/model/wording.h"

namespace vt {
namespace {

Strings comma_separated(const Strings& values) { return split(lower(join(values, ",")), ", "); }

Strings suite_choices() {
  Strings choices = names_of(Suite::None);
  choices.insert(choices.end(), {"smoke", "all"});
  return choices;
}

const Strings kBridgeChoices{"auto", "compiled", "prebuilt"};

// Each value is one of the choices, or a list of them.
CLI::Validator among(const Strings& choices, const std::string& noun) {
  return {[=](const std::string& text) {
            for (const auto& name : comma_separated({text})) {
              if (!is_one_of(name, choices))
                return fmt::format("unknown {} {}{}; there are {}", noun, name, suggestion(name, choices),
                                   join(choices, ", "));
            }
            return comma_separated({text}).empty() ? "it needs a name: " + join(choices, ", ") : "";
          },
          ""};
}

void choose_suites(Selection& selection, const Strings& given) {
  const Strings names = comma_separated(given);
  selection.all_that_apply = is_one_of("all", names);
  selection.suites.clear();
  for (const auto& traits : all_suites()) {
    if (selection.all_that_apply || is_one_of(traits.name, names) ||
        (traits.in_smoke && is_one_of("smoke", names)))
      selection.suites.insert(traits.suite);
    if (is_one_of(traits.name, names)) selection.named.insert(traits.suite);
  }
}

constexpr const char* kOutputGroup = "Output (- is standard output)";
constexpr double kTiny = std::numeric_limits<double>::min();

// CLI11's own message would print the limits as numbers, and it takes NaN to be in every range.
CLI::Validator within(double low, double high, const std::string& in_words) {
  return {[=](std::string& text) {
            return CLI::Range(low, high)(text).empty() && !contains(lower(text), "nan")
                       ? ""
                       : "it must be " + in_words + ", not " + text;
          },
          ""};
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "verify-torch " VT_VERSION);
    app_.allow_extras();
    app_.get_formatter()->column_width(30);
    command({"report", "FILE...", "Show saved reports side by side, or a history"});
    command({"cases", "[OPERATOR...]", "List what ops and deep run; a name may be a glob"});
    command({"record", "--output FILE -- PYTHON ARGS...",
             "Run a Python program, and write its operator calls as cases"});
    app_.get_subcommand("record")->add_option("--output", options_.recorded_cases);
    command({"completion", "SHELL", "Print the completion script for bash or zsh", {"bash", "zsh"}});
    command({"man", "", "Print the manual page"});
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 verified, 1 the build failed, 2 no answer.");
    Request& request = options_.request;
    group_ = "The build";
    value("--torch", "PATH", request.build.torch,
          "A libtorch, prefix, site-packages/torch, checkout, wheel or archive");
    value("--python", "EXE", request.build.python,
          "Take this interpreter's torch, and try it from Python too");
    flag("--expect-env", request.expect.from_environment,
         "Expect the build options that this environment sets");
    repeated("--expect", "KEY=VALUE", request.expect.pairs, "Expect one build option: USE_MKL=1, arch=arm64");
    repeated("--expect-from", "FILE", request.expect.files,
             "Expect those of a script, .env or .bat; never executed");
    group_ = "What to check";
    value("--config", "FILE", options_.config_file,
          "Take more options, and waivers with reasons, from this TOML file");
    repeated("--suite", "A[,B]", suites_,
             join(names_of(Suite::None), ", ") + "; smoke (up to custom; the default); all");
    offer(suite_choices(), "suite");
    repeated("--filter", "GLOB", request.selection.filters, "Only the checks with such an id");
    flag("--list", request.selection.list_only, "Print the plan, and run no check");
    repeated("--require", "NAME", request.selection.required,
             "Fail instead of skipping: " + join(kRequirable, ", "));
    offer(kRequirable, "name");
    repeated("--waive", "GLOB", waived_, "Report these failures without failing on them");
    flag("--strict", request.verdict.strict, "Fail on warnings too");
    value("--tests", "DIR", request.tests_folder, "Also run the C++ tests in this folder (suite ctest)");
    repeated("--checks", "FILE", request.worker.own_checks,
             "Also run the checks in this C++ file (suite custom)");
    repeated("--cases", "FILE", request.case_files,
             "Also run these cases, recorded or written (suite custom)");
    repeated("--extension", "PATH", request.extensions,
             "Also check that this library, program, wheel or folder fits");
    value("--reference", "PATH", request.reference,
          "Also compare results with this trusted libtorch's (suite ops)");
    group_ = "Benchmarks (each implies --suite bench)";
    value("--baseline", "PATH", request.bench.baseline,
          "Another libtorch, or a saved baseline, to compare with");
    value("--save-baseline", "FILE", request.bench.save_baseline,
          "Save this build's instruction counts and times");
    value("--threshold", "PERCENT", request.bench.threshold, "The least slowdown that fails (default: 5)")
        ->check(within(kTiny, 1e6, "more than 0 percent"));
    value("--history", "FILE", request.bench.history, "Append this run's counts and times");
    repeated("--benchmark-json", "FILE", report_files_["benchmark-json"],
             "Write the times in Google Benchmark's format");
    group_ = "How to run";
    value("--timeout", "SECONDS", request.run.timeout, "How long one check may take")
        ->check(within(kTiny, INFINITY, "more than 0 seconds"));
    value("--seed", "N", request.run.seed, "Chooses other inputs")->check(within(0, INFINITY, "0 or more"));
    value("--jobs", "N", request.run.jobs, "Processes at a time (default: the usable cores)")
        ->check(within(1, INFINITY, "1 or more"));
    value("--cpu", "MODEL", request.run.cpu, "Run on this CPU, emulated by qemu-user");
    value("--sysroot", "DIR", request.run.sysroot, "The root that a foreign build's libraries come from");
    value("--launcher", "CMD", request.run.launcher, "Start workers through this command");
    repeated("--env", "NAME=VALUE", variables_, "Set this environment variable for the run")
        ->check([](const std::string& pair) {
          return pair.find('=', 1) == pair.find('=') && contains(pair, "=")
                     ? ""
                     : pair + ": write NAME=VALUE, as in OMP_NUM_THREADS=4";
        });
    value("--bridge", "KIND", bridge_,
          "How the checks reach libtorch: auto (the default), compiled or prebuilt");
    offer(kBridgeChoices, "kind");
    value("--worker", "FILE", request.worker.saved, "Use a saved worker, and no compiler");
    value("--save-worker", "FILE", request.worker.save_as, "Save the worker for another machine");
    value("--cache-dir", "DIR", request.cache_folder, "Where workers and unpacked archives are kept");
    flag("--clear-cache", options_.clear_cache, "Empty the cache, and do nothing else");
    group_ = "Debugging";
    value("--debug", "ID", options_.debugged_check, "Run that check under gdb or lldb, and do nothing else");
    flag("--locate", request.locates, "Look for the source file or library behind each wrong result");
    value("--reproducer", "DIR", request.reproducer_folder,
          "Write a script, a C++ program and a bug report for each failure");
    group_ = kOutputGroup;
    repeated("--json", "FILE", report_files_["json"], "Write the report as JSON");
    repeated("--junit", "FILE", report_files_["junit"], "Write the report as JUnit XML");
    repeated("--markdown", "FILE", report_files_["markdown"], "Write the report as Markdown");
    repeated("--html", "FILE", report_files_["html"], "Write the report as one self-contained page");
    repeated("--annotations", "FILE", report_files_["annotations"],
             "Write the report as GitHub Actions annotations");
    flag("--verbose", options_.verbose, "Show every finding and binary, and log each step", "-v");
    flag("--quiet", options_.quiet, "Show only failures and the verdict", "-q");
  }

  Options parse(Strings arguments) && {
    // What follows is another program's, whatever it looks like.
    if (const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
        dashes != arguments.end() && arguments[0] == "record") {
      options_.recorded_command.assign(dashes + 1, arguments.end());
      arguments.erase(dashes, arguments.end());
    }
    try {
      app_.parse(Strings(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForHelp&) {
      return {.answer = help()};
    } catch (const CLI::CallForVersion& version) {
      return {.answer = std::string(version.what()) + '\n'};
    } catch (const CLI::ParseError& error) {
      throw Unverified(error.what());
    }
    if (app_.got_subcommand("record")) require_program_to_record();
    refuse_extras();
    GivenOptions given;
    for (const auto& name : interface_.option_names()) {
      if (app_.count(name) > 0) given[name] = app_.get_option(name)->results();
    }
    if (const CommandInfo* chosen = chosen_command(); chosen != nullptr && chosen->name != "report") {
      if (!given.empty()) throw Unverified(chosen->name + " takes no option such as " + given.begin()->first);
      if (chosen->name != "record") return description_for(chosen->name);
      refuse_harmful_outputs(options_, arguments);
      return std::move(options_);
    }
    options_.renders_saved = chosen_command() != nullptr;
    options_.saved = operands_;
    if (options_.renders_saved && options_.saved.empty())
      throw Unverified("report needs a file: verify-torch report FILE...");
    if (!options_.config_file.empty() && !options_.renders_saved)
      apply(read_config(options_.config_file, interface_), given);
    complete_request();
    refuse_harmful_outputs(options_, arguments);
    // A file serves many runs, so its options may be idle in this one.
    options_.request.idle_options = idle_options(options_, given);
    return std::move(options_);
  }

 private:
  void command(const CommandInfo& info) {
    interface_.commands.push_back(info);
    CLI::App* added = app_.add_subcommand(info.name, info.help);
    if (!info.operands.empty()) added->add_option("OPERAND", operands_);
    added->fallthrough()->set_help_flag();
  }

  template <typename T>
  CLI::Option* value(const std::string& name, const std::string& kind, T& place, const std::string& help) {
    interface_.options.push_back({name, "", kind, help, group_});
    // An unset shell variable must not quietly choose another build, or drop a report.
    const auto not_empty = [](const std::string& text) {
      return text.empty() ? "its value is empty" : text.starts_with("--") ? "its value is missing" : "";
    };
    return app_.add_option(name, place, help)
        ->type_name(kind)
        ->group(group_)
        ->check(CLI::Validator(not_empty, ""))
        ->take_last();
  }

  CLI::Option* repeated(const std::string& name, const std::string& kind, Strings& place,
                        const std::string& help) {
    CLI::Option* option = value(name, kind, place, help)->allow_extra_args(false)->take_all();
    interface_.options.back().is_repeatable = true;
    return option;
  }

  void flag(const std::string& name, bool& place, const std::string& help,
            const std::string& short_name = "") {
    interface_.options.push_back({name, short_name, "", help, group_});
    app_.add_flag(short_name.empty() ? name : short_name + ',' + name, place, help)->group(group_);
  }

  // The values of the option that was added last.
  void offer(const Strings& choices, const std::string& noun) {
    interface_.options.back().choices = choices;
    app_.get_option(interface_.options.back().name)->check(among(choices, noun));
  }

  [[nodiscard]] const CommandInfo* chosen_command() const {
    for (const auto& info : interface_.commands) {
      if (app_.got_subcommand(info.name)) return &info;
    }
    return nullptr;
  }

  [[nodiscard]] std::string help() const {
    const CommandInfo* chosen = chosen_command();
    if (chosen == nullptr)
      return app_.get_formatter()->make_help(&app_, app_.get_name(), CLI::AppFormatMode::Normal);
    std::string text =
        chosen->help + '\n' + trim("Usage: verify-torch " + chosen->name + ' ' + chosen->operands);
    if (chosen->name != "report") return text + '\n';
    const auto outputs =
        app_.get_options([](const CLI::Option* option) { return option->get_group() == kOutputGroup; });
    return text + " [OPTIONS]\n\nA FILE is what --json or --history wrote.\n" +
           static_cast<const CLI::Formatter&>(*app_.get_formatter())
               .make_group(kOutputGroup, false, outputs) +
           "\nExit status: the worst verdict of the reports.\n";
  }

  [[nodiscard]] Options description_for(const std::string& command_name) const {
    if (command_name == "cases") return {.listed_operators = comma_separated(operands_)};
    if (command_name == "man") return {.answer = manual_page(interface_)};
    if (operands_ == Strings{"bash"}) return {.answer = bash_completion(interface_)};
    if (operands_ == Strings{"zsh"}) return {.answer = zsh_completion(interface_)};
    throw Unverified("completion needs a shell: bash or zsh");
  }

  void apply(const Config& config, const GivenOptions& given) {
    // Each of these pairs answers one question.
    static const StringMap rivals{
        {"--torch", "--python"}, {"--python", "--torch"}, {"--verbose", "--quiet"}, {"--quiet", "--verbose"}};

    options_.request.verdict.waivers = config.waivers;
    for (const auto& [info, values, place] : config.settings) {
      const bool is_overruled = given.contains(value_or_empty(rivals, info->name)) ||
                                (given.contains(info->name) && !info->takes_pairs());
      if (is_overruled || values.empty()) continue;
      CLI::Option* option = app_.get_option(info->name);
      const Strings from_command_line = option->results();
      option->clear();
      try {
        option->add_result(values)->add_result(from_command_line)->run_callback();
      } catch (const CLI::ParseError& error) {
        throw Unverified(place + ": " + error.what());
      }
    }
  }

  void require_program_to_record() const {
    const std::string example = ", as in: verify-torch record --output model.cases -- python train.py";
    if (options_.recorded_command.empty() || !operands_.empty())
      throw Unverified("record needs a command after --" + example);
    if (is_one_of(options_.recorded_cases, {"", "-"}))
      throw Unverified("record needs a file to write" + example);
  }

  void refuse_extras() const {
    const Strings extras = app_.remaining(/*recurse=*/true);
    if (extras.empty()) return;
    const std::string& word = extras[0];
    if (!word.starts_with('-')) {
      const std::string meant = suggestion(word, interface_.command_names());
      throw Unverified(
          "unexpected argument " + word +
          (meant.empty() ? "; a build is named with --torch PATH, and --help lists the rest" : meant));
    }
    throw Unverified("unknown option " + word +
                     suggestion(word.substr(0, word.find('=')), interface_.option_names()) +
                     "; --help lists them");
  }

  void complete_request() {
    Request& request = options_.request;
    for (const char* option : {"--baseline", "--save-baseline", "--history", "--benchmark-json"}) {
      if (app_.count(option) > 0) suites_.emplace_back("bench");
    }
    if (suites_.empty()) suites_.emplace_back("smoke");
    if (!request.reference.empty() && request.case_files.empty()) suites_.emplace_back("ops");
    if (!request.tests_folder.empty()) suites_.emplace_back("ctest");
    choose_suites(request.selection, suites_);
    // The user's checks may all belong to other suites.
    request.selection.has_case_files = !request.case_files.empty();
    if (!request.worker.own_checks.empty() || request.selection.has_case_files)
      request.selection.suites.insert(Suite::Custom);
    request.selection.required = comma_separated(request.selection.required);
    if (lower(bridge_) != "auto") request.worker.bridge = OrOther<BridgeKind>::named(lower(bridge_)).value();
    if (request.worker.bridge == BridgeKind::Other)
      throw Unverified("--bridge takes one kind, not " + bridge_);
    for (const auto& id : waived_) request.verdict.waivers.push_back({id});
    for (const auto& pair : variables_)
      request.variables[pair.substr(0, pair.find('='))] = pair.substr(pair.find('=') + 1);
    for (const auto& [format, files] : report_files_) {
      for (const auto& file : std::set(files.begin(), files.end())) options_.reports.emplace(format, file);
    }
  }

  CLI::App app_{"Did I build PyTorch properly?", "verify-torch"};
  Interface interface_;
  Strings operands_;
  Options options_;
  Strings suites_;
  Strings variables_;
  std::string bridge_ = "auto";
  std::map<std::string, Strings> report_files_;
  Strings waived_;
  std::string group_;
};

}  // namespace

Options parse_options(const Strings& arguments) { return Parser().parse(arguments); }

}  // namespace vt
