#include "harness/model/level.h"
#include "harness/model/wording.h"
#include "harness/reproducer/programs.h"

namespace vt {
namespace {

const Strings kHeaders{"ATen/ATen.h", "ATen/Parallel.h", "ATen/core/dispatch/Dispatcher.h",
                       "cmath",       "cstdlib",         "iostream",
                       "map"};

constexpr const char* kCppHelpers = R"(
using Ints = std::vector<int64_t>;

// `cycle` again and again. Two numbers make a complex element.
template <typename T>
at::Tensor numbers(at::ScalarType dtype, size_t count, std::vector<T> cycle, std::map<size_t, T> exceptions = {}) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = exceptions.count(i) ? exceptions[i] : cycle[i % cycle.size()];
  const at::Tensor flat = at::tensor(values);
  return (at::isComplexType(dtype) ? at::view_as_complex(flat.view({-1, 2})) : flat).to(dtype);
}

// Calls an operator by name, as torch.ops does.
std::vector<c10::IValue> call(const char* name, const char* overload, std::map<std::string, c10::IValue> given) {
  const auto op = c10::Dispatcher::singleton().findSchemaOrThrow(name, overload);
  std::vector<c10::IValue> stack, results;
  for (const auto& argument : op.schema().arguments()) {
    stack.push_back(given.count(argument.name()) ? given[argument.name()] : argument.default_value().value());
    if (argument.type()->str() != "Tensor?[]") continue;
    c10::impl::GenericList optional(c10::OptionalType::create(c10::TensorType::get()));
    for (const auto& item : stack.back().toListRef()) optional.push_back(item);
    stack.back() = optional;
  }
  op.callBoxed(&stack);
  for (const auto& value : stack) {
    const auto items = value.isTensorList() ? value.toListRef().vec() : std::vector<c10::IValue>{value};
    results.insert(results.end(), items.begin(), items.end());
  }
  return results;
}
)";

constexpr const char* kForceLevel =
    R"(  // The level may be read while libtorch loads, so the program starts again with it set.
  if (const char* level = std::getenv("ATEN_CPU_CAPABILITY"); !level || level != std::string({0})) {{
{1}    return execvp(argv[0], argv);
  }}
)";

constexpr const char* kWatchdog =
    "std::thread([] {{ std::this_thread::sleep_for(std::chrono::seconds({})); std::_Exit(1); }}).detach();";

// It runs before any library's initialiser, where the format allows.
constexpr const char* kGuard = R"(
static void guard() {{ {} }}
#ifdef __ELF__
[[gnu::used, gnu::section(".preinit_array")]] static void (*const before_libraries)() = guard;
#else
static const bool guarded = (guard(), true);
#endif
)";

class CppWriter {
 public:
  static std::string list(Strings items) {
    std::transform(items.begin(), items.end(), items.begin(), number);
    return '{' + wrapped_list(items, 6) + '}';
  }

  static std::string code(const Step& step) {
    using enum Step::Action;
    const auto used = [&](std::size_t i) { return aten(step.used.at(i)); };
    switch (step.action) {
      case Input: return "const c10::IValue " + variable(step.made.at(0)) + " = " + tensor(step.input);
      case Call: return call(step);
      case RequireGrad: return used(0) + ".requires_grad_()";
      case Backward: return used(0) + ".backward(" + used(1) + ", /*retain_graph=*/true)";
      case Grad: return "const c10::IValue " + variable(step.made.at(0)) + " = " + used(0) + ".grad()";
      case Seed: return "at::manual_seed(" + step.name + "U)";
      case Threads:
        return "if (at::get_num_threads() != " + step.name + ") at::set_num_threads(" + step.name + ')';
      case Engine: return "at::globalContext().setQEngine(at::QEngine::" + upper(step.name) + ')';
      case Opaque: break;
    }
    return "";
  }

  std::string operator()(std::monostate /*nothing*/) const { return ""; }

  std::string operator()(const WrongValues& values) const {
    std::string rows;
    for (const auto& [index, low, high, actual] : values.bounds)
      rows += fmt::format("      {{{}, {}, {}}},  // was {}\n", index, number(low), number(high), actual);
    return fmt::format(
        R"(
  const at::Tensor result = {0};
  const std::tuple<int64_t, {1}, {1}> bounds[] = {{
{2}  }};
  for (const auto& [index, low, high] : bounds) {{
    const auto got = result[index].item<{1}>();
    if ({3}) continue;
    std::cerr.precision(17);
    std::cerr << "number " << index << " of the result is " << got << ", expected " << low << " to " << high << '\n';
    return 1;
  }}
)",
        numbers_in(values.tensor, values.dtype), number_type(values.dtype), rows,
        values.has_wrong_sign ? "got == 0 && std::signbit(got) == std::signbit(low)"
                              : "(low <= got && got <= high) || (std::isnan(low) && std::isnan(got))");
  }

  std::string operator()(const Disagreement& pair) const {
    return fmt::format(R"(
  const auto got = {0}[{2}].item<double>();
  const auto expected = {1}[{2}].item<double>();
  if (!(std::fabs(got - expected) <= {3})) {{
    std::cerr << "number {2} of the result is " << got << ", expected " << expected << " within {3}\n";
    return 1;
  }}
)",
                       numbers_in(pair.tensor, pair.dtype), numbers_in(pair.other, pair.dtype), pair.index,
                       pair.limit);
  }

  std::string operator()(const WrongForm& form) const {
    return fmt::format(R"(
  const at::Tensor result = {0};
  if (result.scalar_type() != {1} || result.sizes().vec() != Ints{{{2}}}) {{
    std::cerr << "the result is " << result.scalar_type() << result.sizes() << ", expected " << {1} << "[{2}]\n";
    return 1;
  }}
)",
                       aten(form.tensor), scalar_type(form.dtype), join(form.shape, ", "));
  }

  std::string operator()(const WrongProduct& product) const {
    return fmt::format(R"(
  const at::Tensor left = {0};
  const at::Tensor right = {1};
  const auto residual = (left - right).abs().square().sum().sqrt().item<double>();  // was {3}
  if (!(residual <= {2})) {{
    std::cerr << "the two sides differ by " << residual << ", expected at most {2}\n";
    return 1;
  }}
)",
                       chain(product.left), chain(product.right), product.limit, product.actual);
  }

 private:
  static std::string aten(const std::string& tensor) { return variable(tensor) + ".toTensor()"; }
  static std::string number_type(const std::string& dtype) {
    return is_integer_dtype(dtype) ? "int64_t" : "double";
  }

  static std::string numbers_in(const std::string& tensor, const std::string& dtype) {
    const std::string plain = aten(tensor) + ".detach()";
    return (is_complex_dtype(dtype) ? "at::view_as_real(" + plain + ".resolve_conj())" : plain) +
           ".flatten()";
  }

  static std::string number(const std::string& text) {
    static const StringMap special{
        {"nan", "NAN"}, {"inf", "INFINITY"}, {"-inf", "-INFINITY"}, {"-9223372036854775808", "INT64_MIN"}};
    return special.contains(text) ? special.at(text) : text;
  }

  static std::string scalar_type(const std::string& dtype) {
    static const StringMap names{{"uint8", "Byte"},
                                 {"int8", "Char"},
                                 {"int16", "Short"},
                                 {"int32", "Int"},
                                 {"int64", "Long"},
                                 {"float16", "Half"},
                                 {"float32", "Float"},
                                 {"float64", "Double"},
                                 {"complex64", "ComplexFloat"},
                                 {"complex128", "ComplexDouble"},
                                 {"bool", "Bool"},
                                 {"qint8", "QInt8"},
                                 {"quint8", "QUInt8"},
                                 {"qint32", "QInt32"},
                                 {"bfloat16", "BFloat16"},
                                 {"complex32", "ComplexHalf"},
                                 {"float8_e5m2", "Float8_e5m2"},
                                 {"float8_e4m3fn", "Float8_e4m3fn"},
                                 {"uint16", "UInt16"},
                                 {"uint32", "UInt32"},
                                 {"uint64", "UInt64"}};
    return "at::k" + names.at(dtype);
  }

  static std::string tensor(const Input& input) {
    Strings exceptions;
    for (const auto& [index, value] : input.exceptions)
      exceptions.push_back(fmt::format("{{{}, {}}}", index, number(value)));
    return fmt::format("numbers<{}>({}, {}, {}{}).{}", number_type(input.dtype), scalar_type(input.dtype),
                       input.count, input.cycle_name.empty() ? list(input.cycle) : input.cycle_name,
                       exceptions.empty() ? "" : ", " + list(exceptions),
                       input.is_contiguous()
                           ? "view(Ints" + list(input.shape) + ')'
                           : fmt::format("as_strided(Ints{}, Ints{}, {})", list(input.shape),
                                         list(input.strides), input.offset));
  }

  static std::string value(const Argument& argument) {
    Strings values = argument.values;
    switch (argument.kind) {
      case ArgumentKind::None: return "c10::IValue()";
      case ArgumentKind::Tensor: return variable(values.at(0));
      case ArgumentKind::Bool: return values.at(0) == "0" ? "false" : "true";
      case ArgumentKind::Int: return "int64_t" + list(values);
      case ArgumentKind::Real: return "double" + list(values);
      case ArgumentKind::Complex: return "c10::complex<double>" + list(values);
      case ArgumentKind::DType: return scalar_type(values.at(0));
      case ArgumentKind::Ints: return "Ints" + list(values);
      case ArgumentKind::Reals: return "std::vector<double>" + list(values);
      case ArgumentKind::Bools: return "c10::List<bool>" + list(values);
      case ArgumentKind::Text:
        return (argument.name == "device" ? "c10::Device(" : "std::string(") + string_literal(values.at(0)) +
               ')';
      case ArgumentKind::Tensors: break;
    }
    std::transform(values.begin(), values.end(), values.begin(), aten);
    return "std::vector<at::Tensor>" + list(values);
  }

  static std::string call(const Step& step) {
    Strings arguments;
    for (const auto& argument : step.arguments)
      arguments.push_back(fmt::format("{{\"{}\", {}}}", argument.name, value(argument)));
    std::string text = fmt::format("call(\"{}\", \"{}\", {{{}}})", step.name.substr(0, step.name.find('.')),
                                   between(step.name, ".", "."), wrapped_list(arguments, 6));
    if (step.made.empty()) return text;
    if (step.made.size() == 1) return fmt::format("const auto {} = {}.at(0)", variable(step.made[0]), text);
    Strings parts;
    for (const auto& tensor : step.made)
      parts.push_back(fmt::format("{} = results{}.at({})", variable(tensor), step.made[0], parts.size()));
    return fmt::format("const auto results{} = {};\n  const auto {}", step.made[0], text, join(parts, ", "));
  }

  static std::string chain(const std::vector<WrongProduct::Factor>& factors) {
    static const Strings methods{"", ".t()", ".t().conj()", ".diag()", ".triu()"};
    std::string text;
    for (const auto& [tensor, transform] : factors) {
      const std::string term =
          aten(tensor) + ".to(at::kComplexDouble)" + methods.at(static_cast<std::size_t>(transform));
      text += text.empty() ? term : "\n      .mm(" + term + ')';
    }
    return text;
  }
};

}  // namespace

std::string cpp_program(const Reproducer& reproducer) {
  const auto& steps = reproducer.recording.steps;
  const bool is_for_windows = reproducer.is_for_windows;
  const std::string& name = reproducer.name;
  const Strings commands =
      is_for_windows ? Strings{fmt::format("cl {}.cpp {}", name, reproducer.compiler_flags),
                               R"(set "PATH=%LIBTORCH%\lib;%PATH%")", command_line(reproducer, name + ".exe")}
                     : Strings{fmt::format("c++ {0}.cpp -o {0} {1}", name, reproducer.compiler_flags),
                               command_line(reproducer, "./" + name)};
  std::string text = opening_comment(reproducer, "//", commands) + '\n';
  for (const auto& header : kHeaders) text += "#include <" + header + ">\n";
  text += is_for_windows ? "#include <thread>\n" : "#include <unistd.h>\n";
  if (!steps.empty()) text += kCppHelpers;
  const bool exits_early = reproducer.ending == Ending::Exited;
  if (exits_early)
    text += "\n// The library calls exit(), which must not pass for success." +
            fmt::format(kGuard, "std::atexit(std::abort);");
  if (reproducer.ending == Ending::Hung)
    text += fmt::format(kGuard, is_for_windows ? fmt::format(kWatchdog, kSecondsToHang)
                                               : fmt::format("alarm({});", kSecondsToHang));
  if (reproducer.variables.empty() || is_for_windows) {
    text += "\nint main() {\n";
  } else {
    std::string settings;
    for (const auto& [key, value] : reproducer.variables)
      settings += fmt::format("    setenv({}, {}, 1);\n", string_literal(key), string_literal(value));
    text += "\nint main(int, char** argv) {\n" +
            fmt::format(kForceLevel, string_literal(reproducer.variables.at(kCapabilityVariable)), settings);
  }
  if (steps.empty()) text += "  at::ones({1});\n";
  for (const auto& [cycle_name, cycle] : reproducer.recording.shared_cycles)
    text += fmt::format("  const std::vector<double> {}{};\n", cycle_name, CppWriter::list(cycle));
  for (const auto& step : steps) text += "  " + CppWriter::code(step) + ";\n";
  text += std::visit(CppWriter(), reproducer.recording.finding);
  return text + "  std::cout << \"ok\" << std::endl;\n" + (exits_early ? "  std::_Exit(0);\n" : "") + "}\n";
}

}  // namespace vt
