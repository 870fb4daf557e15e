# Takes an installed verify-torch where there is one, and else fetches and builds it.
cmake_minimum_required(VERSION 3.24)
project(WithFetchContent CXX)
set(LIBTORCH "" CACHE PATH "The libtorch to verify")
set(VERIFY_TORCH_URL "" CACHE STRING "Where verify-torch's repository is")

include(FetchContent)
FetchContent_Declare(VerifyTorch GIT_REPOSITORY "${VERIFY_TORCH_URL}" GIT_TAG main FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(VerifyTorch)

enable_testing()
verify_torch_add_test(NAME libtorch TORCH "${LIBTORCH}" SUITE smoke EXPECT BUILD_TYPE=Release)
