#pragma once

// The one way in which a file that verify-torch wrote is opened again.

#include <nlohmann/json.hpp>

#include "harness/model/error.h"
#include "harness/model/report.h"
#include "harness/system/files.h"

namespace vt {

using Json = nlohmann::ordered_json;

Json report_to_json(const Report& report);
Report report_from_json(const Json& json);

// `text` starts at this line of the file. Every error names the file and the cause.
template <typename Convert>
auto read_saved(const std::string& text, const fs::path& file, int line, const std::string& kind,
                const Convert& convert) {
  const auto refuse = [&](std::ptrdiff_t at, const std::string& cause) {
    return Unverified(file.string() + ':' + std::to_string(at) + ": not a readable " + kind + ": " + cause);
  };
  try {
    const Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      return depth < 16 ? true : throw Unverified("it is nested too deeply");
    });
    if (!json.is_object() || !json.contains("schema")) throw Unverified("it has no schema number");
    if (json.at("schema").get<double>() > 1)
      throw Unverified("it is from a newer verify-torch (schema " + json.at("schema").dump() +
                       "); upgrade to read it");
    return convert(json);
  } catch (const Json::parse_error& error) {
    const auto end = text.begin() +
                     static_cast<std::ptrdiff_t>(std::min(error.byte > 0 ? error.byte - 1 : 0, text.size()));
    throw refuse(line + std::count(text.begin(), end, '\n'),
                 between(error.what(), " - ", "\n").substr(0, 200));
  } catch (const Json::exception& error) {
    throw refuse(line, between(error.what(), "] ", "\n"));
  } catch (const Unverified& error) {
    throw refuse(line, error.what());
  }
}

}  // namespace vt
