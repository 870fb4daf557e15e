#pragma once

// For the snippets in catalogue.py. Each is built as libfault.so and put ahead of libtorch's own
// dependencies, so that its symbols take the place of theirs.

#include <dlfcn.h>
#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define EXPORT extern "C"
#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))
#define AT_LOAD [[gnu::constructor]] static void at_load()

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GEMM(name, T)                                                                                      \
  EXPORT void name(const char* ta, const char* tb, int* m, int* n, int* k, T* alpha, T* a, int* lda, T* b, \
                   int* ldb, T* beta, T* c, int* ldc)
// NOLINTEND(bugprone-macro-parentheses)
#define CALL_GEMM(name) REAL(name)(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
#define EACH_OF_C              \
  for (int j = 0; j < *n; ++j) \
    for (int i = j * *ldc; i < j * *ldc + *m; ++i)

inline float with_ten_bits(float value) {
  unsigned bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  bits = (bits + 0x1000U) & ~0x1fffU;
  std::memcpy(&value, &bits, sizeof bits);
  return value;
}
