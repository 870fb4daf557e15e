# With an installed verify-torch: a test with checks of your own, and a program that uses the library.
cmake_minimum_required(VERSION 3.22)
project(WithFindPackage CXX)
set(LIBTORCH "" CACHE PATH "The libtorch to verify")

find_package(VerifyTorch REQUIRED)
enable_testing()
verify_torch_add_test(NAME libtorch TORCH "${LIBTORCH}" SUITE smoke EXPECT_ENV EXPECT USE_OPENMP=1 CHECKS ../my_checks.cpp)

add_executable(gate gate.cpp)
target_link_libraries(gate PRIVATE VerifyTorch::library)
add_test(NAME library COMMAND gate --torch "${LIBTORCH}")
