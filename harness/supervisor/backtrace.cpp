#include "harness/supervisor/backtrace.h"

#include "probes/binary/binary_file.h"
#include "probes/binary/elf_sections.h"
#include "probes/binary/symbol_names.h"

namespace vt {
namespace {

constexpr std::size_t kShownFrames = 8;

void name_functions_in(const std::string& library, std::vector<Frame>& frames) try {
  std::vector<Frame*> unnamed;
  std::vector<std::uint64_t> addresses;
  for (auto& frame : frames) {
    if (frame.library != library || !frame.symbol.empty()) continue;
    unnamed.push_back(&frame);
    addresses.push_back(std::strtoull(frame.address.c_str(), nullptr, 16));
  }
  if (unnamed.empty() || !is_file(library) || BinaryFile(library).bytes().head(2) == "MZ") return;
  const Strings functions = elf_functions_at(BinaryFile(library).bytes(), addresses);
  for (std::size_t i = 0; i < functions.size(); ++i) unnamed[i]->symbol = functions[i];
} catch (const std::runtime_error&) {
  return;  // the addresses are still shown
}

}  // namespace

std::string function_of(const Frame& frame) {
  std::vector<Frame> frames{frame};
  name_functions_in(frame.library, frames);
  return frames[0].symbol.empty() ? "" : short_symbol(frames[0].symbol);
}

std::string describe_backtrace(std::vector<Frame> frames) {
  // Below its first frame of ours, every backtrace is the same.
  const auto is_ours = [](const Frame& frame) {
    return file_name(frame.library).starts_with("verify-torch-");
  };
  const auto ours = std::find_if(frames.begin(), frames.end(), is_ours);
  frames.erase(ours == frames.begin() && ours != frames.end() ? ours + 1 : ours, frames.end());
  frames.resize(std::min(frames.size(), kShownFrames));
  std::set<std::string> libraries;
  for (const auto& frame : frames) libraries.insert(frame.library);
  for (const auto& library : libraries) name_functions_in(library, frames);
  std::string text = frames.empty() ? "" : "backtrace:";
  for (const auto& frame : frames) {
    text += "\n  " + (frame.symbol.empty() ? frame.address : short_symbol(frame.symbol)) + " in " +
            (frame.library.empty() ? "generated code" : file_name(frame.library));
  }
  return text;
}

}  // namespace vt
