#include "harness/os/digest.h"

#include <openssl/evp.h>

#include <array>

#include "harness/model/error.h"
#include "harness/model/text.h"

namespace vt {
namespace {

const EVP_MD* algorithm_named(const std::string& name) {
  return EVP_get_digestbyname(replace_all(name, "_", "-").c_str());
}

}  // namespace

struct Digest::State {
  const EVP_MD* algorithm = nullptr;
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

Digest::Digest(const std::string& algorithm) : state_(std::make_shared<State>()) {
  state_->algorithm = algorithm_named(algorithm);
  if (!knows(algorithm) || EVP_DigestInit_ex(state_->context.get(), state_->algorithm, nullptr) != 1)
    throw Unverified("this machine's OpenSSL does not compute " + algorithm);
}

bool Digest::knows(const std::string& algorithm) {
  // OpenSSL has names for more than it computes.
  return (algorithm.starts_with("sha") || algorithm == "md5") && !algorithm.starts_with("shake") &&
         algorithm_named(algorithm) != nullptr;
}

void Digest::add(std::string_view bytes) {
  EVP_DigestUpdate(state_->context.get(), bytes.data(), bytes.size());
}

std::string Digest::finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  unsigned size = 0;
  EVP_DigestFinal_ex(state_->context.get(), hash.data(), &size);
  EVP_DigestInit_ex(state_->context.get(), state_->algorithm, nullptr);
  return {hash.begin(), hash.begin() + size};
}

std::string base64_for_urls(std::string_view bytes) {
  std::string text(4 * (bytes.size() / 3 + 1) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return replace_all(replace_all(replace_all(text, "+", "-"), "/", "_"), "=", "");
}

}  // namespace vt
