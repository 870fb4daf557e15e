#include <nlohmann/json.hpp>

#include "harness/model/request.h"
#include "harness/report/render.h"

namespace vt {
namespace {

using Json = nlohmann::ordered_json;

// Unknown is null.
Json text(const std::string& value) { return value.empty() ? Json() : Json(printable(value)); }

template <typename Container>
Json texts(const Container& values) {
  Json list = Json::array();
  for (const auto& value : values) list.push_back(printable(value));
  return list;
}

Json host_json(const Host& host) {
  return {{"os", text(host.os)},
          {"os_version", text(host.os_version)},
          {"arch", text(host.arch)},
          {"cpu", text(host.cpu)},
          {"isa", host.probe_error.empty() && !host.os.empty() ? texts(host.isa) : Json()},
          {"cores", host.cores},
          {"translated", host.translated},
          {"emulated", host.emulated}};
}

Json build_json(const Build& build) {
  Json settings = Json::object();
  for (const auto& [key, value] : build.settings) settings[printable(key)] = printable(value);
  return {{"path", text(build.path)},
          {"origin", text(build.origin)},
          {"version", text(build.version)},
          {"os", text(build.os)},
          {"arch", text(build.arch)},
          {"abi", text(build.abi)},
          {"blas", text(blas_vendor(build))},
          {"dispatch", build.runtime ? text(build.runtime->dispatch) : Json()},
          {"settings", settings},
          {"loaded", build.runtime ? texts(build.runtime->loaded) : Json::array()}};
}

Json check_json(const Result& result) {
  return {{"id", text(result.id)},          {"suite", text(suite_of(result.id))}, {"isa", text(result.isa)},
          {"status", name_of(result.status)}, {"message", printable(result.message)}, {"fix", text(result.fix)},
          {"rerun", text(result.rerun)},    {"same_as", text(result.same_as)},    {"seconds", result.seconds}};
}

Json binary_json(const Binary& binary) {
  return {{"path", text(binary.path)},     {"format", text(binary.format)}, {"arch", text(binary.arch)},
          {"min_os", text(binary.min_os)}, {"sdk", text(binary.sdk)},       {"size", binary.size},
          {"needed", texts(binary.needed)}, {"search_paths", texts(binary.search_paths)}};
}

template <typename Item>
Json each(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace

std::string render_json(const Report& report) {
  const Json json{{"schema", 1},
                  {"tool", VT_VERSION},
                  {"verdict", name_of(report.verdict)},
                  {"problem", text(report.problem)},
                  {"started", text(report.started)},
                  {"seconds", report.seconds},
                  {"seed", report.seed},
                  {"host", host_json(report.host)},
                  {"torch", build_json(report.torch)},
                  {"checks", each(report.checks, check_json)},
                  {"binaries", each(report.binaries, binary_json)},
                  {"benchmarks", Json::array()}};
  return json.dump(1) + '\n';
}

}  // namespace vt
