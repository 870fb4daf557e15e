#include "harness/cases/options.h"

#include <algorithm>
#include <stdexcept>

namespace vt::cases {
namespace {

Texts words_in(std::string_view text) {
  Texts words = split_outside(text, " ");
  std::erase(words, "");
  return words;
}

Texts devices_in(std::string_view list) {
  const Options everywhere;
  Texts devices = split_outside(list, ",");
  for (const auto& device : devices) {
    if (device.empty() || !everywhere.runs_on(device))
      throw std::invalid_argument("on= takes cpu, mps and cuda, and not '" + device + "'");
  }
  return devices;
}

std::vector<std::int64_t> shape_written_as(const std::string& text, const std::string& word) {
  if (!text.starts_with('[') || !text.ends_with(']'))
    throw std::invalid_argument(word + " needs a shape, such as [4,10]");
  std::vector<std::int64_t> shape;
  for (const auto& size : text == "[]" ? Texts() : split_outside(text.substr(1, text.size() - 2), ","))
    shape.push_back(size == "0" ? 0 : count_in(size, word));
  return shape;
}

void apply(const std::string& word, Options& options) {
  // More than two, to expose an uneven split.
  constexpr int kSomeThreads = 3;
  static const std::map<std::string, bool Options::*> flags{{"no-grad", &Options::is_without_gradients},
                                                            {"strided", &Options::is_strided},
                                                            {"channels-last", &Options::is_channels_last},
                                                            {"seeded", &Options::is_seeded},
                                                            {"same-draws", &Options::has_same_draws},
                                                            {"exact", &Options::is_exact},
                                                            {"large", &Options::is_large},
                                                            {"asks-cpu", &Options::asks_cpu},
                                                            {"first-call", &Options::is_first_call}};
  static const std::map<std::string, std::string Options::*> texts{{"in=", &Options::group},
                                                                   {"part=", &Options::part},
                                                                   {"needs=", &Options::needs},
                                                                   {"relies-on=", &Options::relies_on},
                                                                   {"engines=", &Options::engines},
                                                                   {"since=", &Options::since},
                                                                   {"changed=", &Options::changed},
                                                                   {"check=", &Options::check},
                                                                   {"library=", &Options::library},
                                                                   {"attention=", &Options::attention},
                                                                   {"may-hang=", &Options::may_hang},
                                                                   {"recorded=", &Options::recorded},
                                                                   {"recorded-on=", &Options::recorded_on}};
  const std::string key = word.substr(0, word.find('=') + 1);
  std::string value = word.substr(key.size());
  if (flags.contains(word)) {
    options.*flags.at(word) = true;
  } else if (texts.contains(key)) {
    std::replace(value.begin(), value.end(), ',', ' ');
    options.*texts.at(key) = value;
  } else if (key == "on=") {
    options.devices = devices_in(value);
  } else if (word == "engines") {
    options.engines = kEveryEngine;
  } else if (word == "threads" || key == "threads=") {
    options.threads = key.empty() ? kSomeThreads : count_in(value, word);
  } else if (key == "calls=") {
    options.calls = count_in(value, word);
  } else if (key == "gives=") {
    options.gives = shape_written_as(value, word);
  } else if (key == "off-by=") {
    const auto slash = value.find('/');
    options.off_by = count_in(value.substr(0, slash), word);
    if (slash != std::string::npos) options.off_by /= count_in(value.substr(slash + 1), word);
  } else {
    throw std::invalid_argument("there is no option " + word);
  }
}

}  // namespace

bool Options::runs_on(const std::string& device) const {
  return std::find(devices.begin(), devices.end(), device.empty() ? "cpu" : device) != devices.end();
}

Options with_options(Options options, std::string_view words) {
  for (const auto& word : words_in(words)) {
    apply(word, options);
    options.text += (options.text.empty() ? "" : " ") + word;
  }
  return options;
}

Texts dtypes_in(std::string_view words) {
  static const std::map<std::string, Texts> groups{{"floats", {"float64", "float32", "float16", "bfloat16"}},
                                                   {"wide_floats", {"float64", "float32"}},
                                                   {"half_floats", {"float16", "bfloat16"}},
                                                   {"complex", {"complex128", "complex64"}},
                                                   {"ints", {"int64", "int32", "int16", "int8", "uint8"}},
                                                   {"signed_ints", {"int64", "int32", "int16", "int8"}}};
  Texts dtypes;
  for (const auto& word : words_in(words)) {
    const auto has_it = [&](const auto& group) {
      return std::find(group.second.begin(), group.second.end(), word) != group.second.end();
    };
    if (groups.contains(word))
      dtypes.insert(dtypes.end(), groups.at(word).begin(), groups.at(word).end());
    else if (word == "bool" || word == "complex32" || std::any_of(groups.begin(), groups.end(), has_it))
      dtypes.push_back(word);
    else
      throw std::invalid_argument(word + " is no dtype or group of dtypes, such as float32 or floats");
  }
  if (dtypes.empty()) throw std::invalid_argument("it names no dtype before its colon");
  return dtypes;
}

}  // namespace vt::cases
