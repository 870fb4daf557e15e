#include "harness/model/wording.h"
#include "harness/reproducer/programs.h"

namespace vt {
namespace {

constexpr const char* kPythonHelpers = R"(
def numbers(dtype, count, cycle, exceptions={}):
    """Repeats `cycle` up to `count` numbers, but for `exceptions`, by index. Two make a complex element."""
    values = [exceptions.get(i, cycle[i % len(cycle)]) for i in range(count)]
    if dtype.is_complex:
        values = [complex(*pair) for pair in zip(values[::2], values[1::2])]
    return torch.tensor(values, dtype=dtype)

)";

class PythonWriter {
 public:
  static std::string code(const Step& step) {
    using enum Step::Action;
    const Strings used = variables(step.used);
    switch (step.action) {
      case Input: return variable(step.made.at(0)) + " = " + tensor(step.input);
      case Call: return call(step);
      case RequireGrad: return used.at(0) + ".requires_grad_()";
      case Backward: return used.at(0) + ".backward(" + used.at(1) + ", retain_graph=True)";
      case Grad: return variable(step.made.at(0)) + " = " + used.at(0) + ".grad";
      case Seed: return "torch.manual_seed(" + step.name + ')';
      case Threads: return "torch.set_num_threads(" + step.name + ')';
      case Engine: return "torch.backends.quantized.engine = " + string_literal(step.name);
      case Opaque: break;
    }
    return "";
  }

  std::string operator()(std::monostate /*nothing*/) const { return ""; }

  std::string operator()(const WrongValues& values) const {
    std::string rows;
    for (const auto& [index, low, high, actual] : values.bounds)
      rows += fmt::format("    ({}, {}, {}),  # was {}\n", index, low, high, actual);
    return fmt::format(
        R"(
result = {}
for index, low, high in [
{}]:
    got = result[index]
    if not ({}):
        raise SystemExit(f"number {{index}} of the result is {{got}}, outside [{{low}}, {{high}}]")
)",
        numbers_in(values.tensor, values.dtype), rows,
        values.has_wrong_sign ? "got == 0 and copysign(1, got) == copysign(1, low)"
                              : "low <= got <= high or (isnan(low) and isnan(got))");
  }

  std::string operator()(const Disagreement& pair) const {
    return fmt::format(R"(
got = {0}[{2}]
expected = {1}[{2}]
if not abs(got - expected) <= {3}:
    raise SystemExit(f"number {2} of the result is {{got}}, expected {{expected}} within {3}")
)",
                       numbers_in(pair.tensor, pair.dtype), numbers_in(pair.other, pair.dtype), pair.index,
                       pair.limit);
  }

  std::string operator()(const WrongForm& form) const {
    return fmt::format(R"(
if {0}.dtype != torch.{1} or list({0}.shape) != [{2}]:
    raise SystemExit(f"the result is {{{0}.dtype}} {{list({0}.shape)}}, expected torch.{1} [{2}]")
)",
                       variable(form.tensor), form.dtype, join(form.shape, ", "));
  }

  std::string operator()(const WrongProduct& product) const {
    return fmt::format(R"(
left = {0}
right = {1}
residual = (left - right).abs().square().sum().sqrt().item()  # was {3}
if not residual <= {2}:
    raise SystemExit(f"the two sides differ by {{residual}}, expected at most {2}")
)",
                       chain(product.left), chain(product.right), product.limit, product.actual);
  }

 private:
  static std::string list(const Strings& items) { return '[' + wrapped_list(items, 4) + ']'; }

  static std::string numbers_in(const std::string& tensor, const std::string& dtype) {
    const std::string plain = variable(tensor) + ".detach()";
    return (is_complex_dtype(dtype) ? "torch.view_as_real(" + plain + ".resolve_conj())" : plain) +
           ".flatten().tolist()";
  }

  static std::string tensor(const Input& input) {
    Strings exceptions;
    for (const auto& [index, value] : input.exceptions)
      exceptions.push_back(fmt::format("{}: {}", index, value));
    return fmt::format("numbers(torch.{}, {}, {}{}).{}", input.dtype, input.count,
                       input.cycle_name.empty() ? list(input.cycle) : input.cycle_name,
                       exceptions.empty() ? "" : ", {" + wrapped_list(exceptions, 4) + '}',
                       input.is_contiguous() ? "view(" + list(input.shape) + ')'
                                             : fmt::format("as_strided({}, {}, {})", list(input.shape),
                                                           list(input.strides), input.offset));
  }

  static std::string value(const Argument& argument) {
    Strings values = argument.values;
    if (argument.kind == ArgumentKind::Bool || argument.kind == ArgumentKind::Bools) {
      for (auto& flag : values) flag = flag == "0" ? "False" : "True";
    }
    switch (argument.kind) {
      case ArgumentKind::None: return "None";
      case ArgumentKind::Tensor: return variable(values.at(0));
      case ArgumentKind::Tensors: return list(variables(values));
      case ArgumentKind::Complex: return "complex(" + join(values, ", ") + ')';
      case ArgumentKind::DType: return "torch." + values.at(0);
      case ArgumentKind::Ints:
      case ArgumentKind::Reals:
      case ArgumentKind::Bools: return list(values);
      case ArgumentKind::Text:
        return argument.name == "device" ? "torch.device(" + string_literal(values.at(0)) + ')'
                                         : string_literal(values.at(0));
      default: break;
    }
    if (argument.name != "memory_format") return values.at(0);
    static const Strings formats{"contiguous_format", "preserve_format", "channels_last", "channels_last_3d"};
    return "torch." + formats.at(std::stoul(values.at(0)));
  }

  static std::string call(const Step& step) {
    Strings arguments;
    for (const auto& argument : step.arguments) {
      const std::string text = value(argument);
      arguments.push_back(!argument.is_keyword      ? text
                          : argument.name == "from" ? "**{\"from\": " + text + '}'
                                                    : argument.name + '=' + text);
    }
    std::string text = fmt::format("torch.ops.{}{}({})", replace_all(step.name, "::", "."),
                                   contains(step.name, ".") ? "" : ".default", join(arguments, ", "));
    if (step.made.empty()) return text;
    const auto& types = step.return_types;
    const bool has_list = is_one_of("Tensor[]", types);
    if (types.size() == 1 && !has_list) return variable(step.made[0]) + " = " + text;
    if (types.size() > 1 && has_list)
      text = "sum((r if isinstance(r, list) else [r] for r in " + text + "), [])";
    return list(variables(step.made)) + " = " + text;
  }

  static std::string chain(const std::vector<WrongProduct::Factor>& factors) {
    static const Strings methods{"", ".t()", ".t().conj()", ".diag()", ".triu()"};
    Strings terms;
    for (const auto& [tensor, transform] : factors)
      terms.push_back(variable(tensor) + ".to(torch.complex128)" +
                      methods.at(static_cast<std::size_t>(transform)));
    return join(terms, " @ ");
  }
};

}  // namespace

std::string python_script(const Reproducer& reproducer) {
  const auto& steps = reproducer.recording.steps;
  // Neither qemu nor a dynamic loader searches PATH.
  const std::string python = reproducer.launcher.empty() ? "python " : "\"$(command -v python)\" ";
  std::string text = opening_comment(reproducer, "#",
                                     {"With a Python whose torch is this build:",
                                      command_line(reproducer, python + reproducer.name + ".py")});
  text += "\nimport os\nfrom math import copysign, inf, isnan, nan\n\n";
  for (const auto& [name, value] : reproducer.variables)
    text += fmt::format("os.environ[{}] = {}\n", string_literal(name), string_literal(value));
  if (!reproducer.variables.empty()) text += '\n';
  if (reproducer.ending == Ending::Hung)
    text += fmt::format("import faulthandler\n\nfaulthandler.dump_traceback_later({}, exit=True)\n\n",
                        kSecondsToHang);
  const bool exits_early = reproducer.ending == Ending::Exited;
  if (exits_early) {
    text += "import ctypes\n\n# The library calls exit(), which must not pass for success.\n";
    text += reproducer.is_for_windows
                ? "libc = ctypes.CDLL(\"ucrtbase\")\nlibc._crt_atexit(libc.abort)\n\n"
                : "libc = ctypes.CDLL(None)\nlibc.__cxa_atexit(libc.abort, None, None)\n\n";
  }
  text += "import torch\n\n";
  if (std::any_of(steps.begin(), steps.end(),
                  [](const Step& step) { return step.action == Step::Action::Input; }))
    text += kPythonHelpers + std::string("\n");
  for (const auto& [name, cycle] : reproducer.recording.shared_cycles)
    text += fmt::format("{} = [{}]\n", name, wrapped_list(cycle, 4));
  for (const auto& step : steps) text += PythonWriter::code(step) + '\n';
  text += std::visit(PythonWriter(), reproducer.recording.finding);
  return text + "print(\"ok\", flush=True)\n" + (exits_early ? "os._exit(0)\n" : "");
}

}  // namespace vt
