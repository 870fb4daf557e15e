#include "harness/os/digest.h"

#include "harness/model/text.h"
#include "harness/os/windows/handle.h"

#include <bcrypt.h>
#include <wincrypt.h>

namespace vt {

struct CloseAlgorithm {
  void operator()(BCRYPT_ALG_HANDLE algorithm) const { BCryptCloseAlgorithmProvider(algorithm, 0); }
};
using Algorithm = std::unique_ptr<void, CloseAlgorithm>;

namespace {

Algorithm algorithm_named(const std::string& name) {
  BCRYPT_ALG_HANDLE algorithm = nullptr;
  if ((name.starts_with("sha") || name == "md5") && !name.starts_with("shake"))
    BCryptOpenAlgorithmProvider(&algorithm, widened(upper(replace_all(name, "_", "-"))).c_str(), nullptr, 0);
  return Algorithm(algorithm);
}

PUCHAR bytes_at(const char* text) { return reinterpret_cast<PUCHAR>(const_cast<char*>(text)); }

}  // namespace

struct Digest::State {
  Algorithm algorithm;
  BCRYPT_HASH_HANDLE hash = nullptr;

  bool begin() {
    return algorithm && BCryptCreateHash(algorithm.get(), &hash, nullptr, 0, nullptr, 0, 0) >= 0;
  }
  ~State() { BCryptDestroyHash(hash); }
};

Digest::Digest(const std::string& algorithm) : state_(std::make_shared<State>()) {
  state_->algorithm = algorithm_named(algorithm);
  if (!state_->begin()) throw Unverified("this Windows does not compute " + algorithm);
}

bool Digest::knows(const std::string& algorithm) { return algorithm_named(algorithm) != nullptr; }

void Digest::add(std::string_view bytes) {
  BCryptHashData(state_->hash, bytes_at(bytes.data()), bytes.size(), 0);
}

std::string Digest::finish() {
  DWORD size = 0;
  ULONG ignored = 0;
  BCryptGetProperty(state_->hash, BCRYPT_HASH_LENGTH, reinterpret_cast<PUCHAR>(&size), sizeof size, &ignored,
                    0);
  std::string hash(size, 0);
  BCryptFinishHash(state_->hash, bytes_at(hash.data()), size, 0);
  BCryptDestroyHash(state_->hash);
  state_->begin();
  return hash;
}

std::string base64_for_urls(std::string_view bytes) {
  std::string text(4 * (bytes.size() / 3 + 1) + 1, '\0');
  auto size = static_cast<DWORD>(text.size());
  const bool is_done =
      CryptBinaryToStringA(bytes_at(bytes.data()), bytes.size(), CRYPT_STRING_BASE64 | CRYPT_STRING_NOCRLF,
                           text.data(), &size) != 0;
  text.resize(is_done ? size : 0);
  return replace_all(replace_all(replace_all(text, "+", "-"), "/", "_"), "=", "");
}

}  // namespace vt
