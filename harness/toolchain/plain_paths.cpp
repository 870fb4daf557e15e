#include "harness/toolchain/plain_paths.h"

#include "harness/model/fingerprint.h"
#include "harness/os/machine.h"

namespace vt {
namespace {

constexpr const char* kSpecialToBuildTools = "\"'`\\;:,#$%&*?|<>()[]{}\t\n";

}  // namespace

fs::path PlainPaths::operator()(const fs::path& path) {
  const std::string text = path.string();
  const auto last_special = text.find_last_of(kSpecialToBuildTools);
  if (last_special == std::string::npos) return path;
  if (!links_) {
    const fs::path usual = temporary_root();
    const bool is_plain = usual.string().find_first_of(kSpecialToBuildTools) == std::string::npos;
    links_ = std::make_unique<TemporaryFolder>(is_plain ? usual : "/tmp");
  }
  // As little of the path as possible is replaced, so that a CMake config still finds its way up to its
  // prefix.
  const std::string head = text.substr(0, text.find('/', last_special));
  const fs::path link = links_->path() / fingerprint(head);
  if (!fs::is_symlink(link)) fs::create_symlink(head, link);
  return link.string() + text.substr(head.size());
}

std::string PlainPaths::original(const std::string& path) const {
  if (!links_ || !path.starts_with(links_->path().string() + '/')) return path;
  const std::string link = path.substr(0, path.find('/', links_->path().string().size() + 1));
  return fs::read_symlink(link).string() + path.substr(link.size());
}

}  // namespace vt
