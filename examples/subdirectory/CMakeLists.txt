# verify-torch as a submodule of a build that makes libtorch itself, and checks it straight after.
cmake_minimum_required(VERSION 3.22)
project(WithSubdirectory CXX)
set(LIBTORCH "" CACHE PATH "The libtorch that this example's build step stages")
set(VERIFY_TORCH_SOURCE "" CACHE PATH "A checkout of verify-torch; without it, an installed one is used")
add_compile_options(-march=native) # for this project's code; it reaches neither verify-torch nor the worker

if(VERIFY_TORCH_SOURCE)
  add_subdirectory("${VERIFY_TORCH_SOURCE}" verify-torch EXCLUDE_FROM_ALL)
else()
  find_package(VerifyTorch REQUIRED)
endif()

# Stands for your build of libtorch, which does not exist yet when CMake configures.
set(stage "${CMAKE_BINARY_DIR}/libtorch")
add_custom_target(stage-libtorch ALL COMMAND "${CMAKE_COMMAND}" -E create_symlink "${LIBTORCH}" "${stage}" VERBATIM)

verify_torch_post_build(TARGET stage-libtorch TORCH "${stage}" SUITE smoke ARGS --json "${CMAKE_BINARY_DIR}/report.json")
enable_testing()
verify_torch_add_test(NAME libtorch TORCH "${stage}" SUITE smoke audit)
