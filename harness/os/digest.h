#pragma once

#include <memory>
#include <string>

namespace vt {

// A cryptographic hash, for formats that prescribe one.
class Digest {
 public:
  // By the names of Python's hashlib: sha256, sha3_512.
  explicit Digest(const std::string& algorithm);
  static bool knows(const std::string& algorithm);

  void add(std::string_view bytes);
  // The raw hash of what was added. After it, another can begin.
  std::string finish();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// As in a wheel's RECORD: the alphabet for URLs, and no padding.
std::string base64_for_urls(std::string_view bytes);

}  // namespace vt
