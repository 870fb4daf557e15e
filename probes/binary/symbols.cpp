#include "probes/binary/symbols.h"

namespace vt {
namespace {

constexpr std::string_view kAnyVersion = "*";

std::uint64_t export_key(std::string_view name, std::string_view version) {
  const std::hash<std::string_view> hash;
  return hash(name) + 3 * hash(version);
}

}  // namespace

void Symbols::add_import(Import wanted) {
  import_bytes_ += sizeof(Import) + wanted.name.size() + wanted.library.size() + wanted.version.size();
  if (import_bytes_ > std::uint64_t{64} << 20U) throw Corrupt("its imports take more than 64 MB");
  imports_.push_back(std::move(wanted));
}

void Symbols::add_export(std::string_view name, std::string_view version, bool is_default) {
  export_bytes_ += 64 + name.size() + version.size();
  if (export_bytes_ > std::uint64_t{512} << 20U) throw Corrupt("its exports take more than 512 MB");
  exports_.push_back(export_key(name, version));
  if (!version.empty() && is_default) exports_.push_back(export_key(name, kAnyVersion));
}

void Symbols::add_version(std::string version) { add_bounded(versions_, std::move(version)); }

void Symbols::finish() {
  std::sort(exports_.begin(), exports_.end());
  exports_.shrink_to_fit();
}

// A definition without a version serves every import of its name.
bool Symbols::exports(const Import& wanted) const {
  const auto has = [&](std::string_view version) {
    return std::binary_search(exports_.begin(), exports_.end(), export_key(wanted.name, version));
  };
  return has("") || has(wanted.version.empty() ? kAnyVersion : wanted.version);
}

}  // namespace vt
