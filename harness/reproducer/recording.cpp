#include "harness/reproducer/recording.h"

#include <nlohmann/json.hpp>

namespace vt {
namespace {

// The worker shared its memory with a broken library. What it wrote goes into source code, so
// nothing is accepted but plain words and numbers.
class RecordedLine {
 public:
  explicit RecordedLine(const std::string& line) : json_(nlohmann::json::parse(line)) {}

  [[nodiscard]] std::string text(const char* key) const { return json_.value(key, ""); }
  [[nodiscard]] Strings texts(const char* key) const { return json_.value(key, Strings()); }
  [[nodiscard]] std::string word(const char* key) const { return plain(text(key)); }
  [[nodiscard]] bool flag(const char* key) const { return !text(key).empty(); }
  [[nodiscard]] Strings words(const char* key) const {
    Strings all = texts(key);
    std::transform(all.begin(), all.end(), all.begin(), plain);
    return all;
  }
  template <typename Enum>
  [[nodiscard]] Enum choice(const char* key, Enum last) const {
    return static_cast<Enum>(
        std::min<unsigned long>(std::stoul(text(key)), static_cast<unsigned long>(last)));
  }

 private:
  static std::string plain(const std::string& word) {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || contains("_:.+-", std::string(1, static_cast<char>(letter)));
    };
    if (!std::all_of(word.begin(), word.end(), is_plain)) throw std::invalid_argument(word);
    return word;
  }

  nlohmann::json json_;
};

Step recorded_step(const RecordedLine& line, Step::Action action) {
  using enum Step::Action;
  Step step{.action = action,
            .name = action == Opaque ? line.text("name") : line.word("name"),
            .used = line.words("used"),
            .writes = line.flag("writes") || action == RequireGrad || action == Backward,
            .return_types = line.texts("returns")};
  if (action != Input) return step;
  step.input = {.dtype = line.word("dtype"),
                .shape = line.words("shape"),
                .strides = line.words("strides"),
                .offset = line.word("offset"),
                .cycle = line.words("numbers")};
  step.input.count = step.input.cycle.size();
  return step;
}

void take_finding(const RecordedLine& line, const std::string& event, Recording& recording) {
  auto& finding = recording.finding;
  if (event == recording::kDisagreement)
    finding = Disagreement{line.word("tensor"), line.word("other"), line.word("dtype"), line.word("index"),
                           line.word("limit")};
  if (event == recording::kWrongForm)
    finding = WrongForm{line.word("tensor"), line.word("dtype"), line.words("shape")};
  if (event == recording::kWrongProduct) finding = WrongProduct{line.word("limit"), line.word("actual")};
  if (event == recording::kFactor) {
    auto& product = std::get<WrongProduct>(finding);
    (line.flag("is_left") ? product.left : product.right)
        .push_back({line.word("tensor"), line.choice("transform", Transform::UpperTriangle)});
  }
  if (event != recording::kWrongValue) return;
  if (!std::holds_alternative<WrongValues>(finding)) {
    finding = WrongValues{.tensor = line.word("tensor"),
                          .dtype = line.word("dtype"),
                          .has_wrong_sign = line.flag("has_wrong_sign"),
                          .is_elementwise = line.flag("is_elementwise")};
  }
  auto& values = std::get<WrongValues>(finding);
  if (values.has_wrong_sign == line.flag("has_wrong_sign") && values.tensor == line.word("tensor"))
    values.bounds.push_back(
        {std::stoul(line.text("index")), line.word("low"), line.word("high"), line.word("actual")});
}

void take(const RecordedLine& line, Recording& recording) {
  using enum Step::Action;
  static const std::map<std::string, Step::Action> actions{
      {recording::kInput, Input},       {recording::kCall, Call},     {recording::kRequireGrad, RequireGrad},
      {recording::kBackward, Backward}, {recording::kGrad, Grad},     {recording::kSeed, Seed},
      {recording::kThreads, Threads},   {recording::kEngine, Engine}, {recording::kOpaque, Opaque}};
  const std::string event = line.text("event");
  auto& steps = recording.steps;
  if (actions.contains(event)) {
    steps.push_back(recorded_step(line, actions.at(event)));
  } else if (event == recording::kDone) {
    steps.at(steps.size() - 1).made = line.words("made");
    steps.back().is_done = true;
  } else if (event == recording::kArgument) {
    const ArgumentKind kind = line.choice("kind", ArgumentKind::Text);
    steps.at(steps.size() - 1)
        .arguments.push_back({line.word("name"), line.flag("is_keyword"), kind,
                              kind == ArgumentKind::Text ? line.texts("values") : line.words("values")});
  } else {
    take_finding(line, event, recording);
  }
}

}  // namespace

bool is_complex_dtype(const std::string& dtype) { return dtype.starts_with("complex"); }

bool Input::is_contiguous() const {
  long long stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= std::stoll(shape[axis])) {
    if (std::stoll(strides.at(axis)) != stride) return false;
  }
  return offset == "0";
}

Recording read_recording(const std::string& lines) try {
  Recording recording;
  for (const auto& line : split(lines, "\n")) take(RecordedLine(line), recording);
  return recording;
} catch (const std::exception&) {
  throw NoReproducer("the library corrupted the record of its calls");
}

}  // namespace vt
