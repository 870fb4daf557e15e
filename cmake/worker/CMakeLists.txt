# The worker, which verify-torch compiles on demand for the libtorch under test.
#
# It takes paths instead of calling find_package(Torch), which demands the toolkit of a CUDA build,
# and which is itself a thing to check. Only `bridge` depends on those paths, so one build folder
# serves every libtorch of an architecture and ABI.
cmake_minimum_required(VERSION 3.20)
if(NOT DEFINED CMAKE_CXX_COMPILER_WORKS)
  set(CMAKE_CXX_COMPILER_WORKS TRUE) # saves a second; a broken compiler fails the build anyway
endif()
project(VerifyTorchWorker CXX)

set(TORCH_INCLUDE_FLAGS "" CACHE STRING "The flags that find libtorch's headers")
set(TORCH_LIBRARIES "" CACHE STRING "Full paths of libtorch_cpu and libc10")
set(TORCH_CXX_STANDARD 20 CACHE STRING "The C++ standard that libtorch's headers ask for")
set(TORCH_ABI "cxx11" CACHE STRING "cxx11, pre-cxx11 or libc++")
set(OWN_CHECKS "" CACHE STRING "The user's own source files")
set(DEBUG_INFO OFF CACHE BOOL "Compile for a debugger")
get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(GOOGLETEST "${root}/googletest" CACHE PATH "GoogleTest's source")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_SKIP_RPATH ON) # the loader is told which files to load, so the worker can move
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
include_directories("${root}")
include_directories(SYSTEM "${GOOGLETEST}/include")
# A fused multiply-add would make references differ between architectures.
add_compile_options(-ffp-contract=off -pipe)
# This compiles as fast as no optimisation, and takes a third off the worker's own time.
add_compile_options(-Og "$<$<BOOL:${DEBUG_INFO}>:-g>")
if(TORCH_ABI STREQUAL "pre-cxx11")
  add_compile_definitions(_GLIBCXX_USE_CXX11_ABI=0)
elseif(TORCH_ABI STREQUAL "libc++" AND NOT APPLE)
  add_compile_options(-stdlib=libc++)
  add_link_options(-stdlib=libc++)
endif()

# Each part is one translation unit, since most of the time goes into headers. A file belongs to the
# first part that names it.
function(add_part name)
  list(TRANSFORM ARGN PREPEND "${root}/")
  file(GLOB sources ${ARGN})
  list(REMOVE_ITEM sources ${sources_taken})
  set(sources_taken ${sources_taken} ${sources} PARENT_SCOPE)
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
endfunction()

add_part(bridge harness/worker/bridge/*.cpp)
set_target_properties(bridge PROPERTIES CXX_STANDARD ${TORCH_CXX_STANDARD})
target_compile_definitions(bridge PRIVATE NDEBUG GLOG_USE_GLOG_EXPORT)
target_compile_options(bridge PRIVATE -w ${TORCH_INCLUDE_FLAGS})

# Only the loops over elements are worth a slower compile.
add_part(numerics harness/worker/reference/*.cpp suites/worker/vec/lanes.cpp suites/worker/ops/numbers.cpp)
target_compile_options(numerics PRIVATE -O2)

add_part(operators suites/worker/ops/*.cpp suites/worker/ops/cases/*.cpp)
add_part(suites suites/worker/*/*.cpp)

add_part(runner googletest/src/gtest-all.cc harness/protocol/*.cpp harness/worker/recorder/*.cpp harness/worker/runner/*.cpp)
target_include_directories(runner PRIVATE "${GOOGLETEST}")

function(add_module name)
  add_library(${name} SHARED)
  set_target_properties(${name} PROPERTIES PREFIX "verify-torch-" SUFFIX ".so")
  target_link_libraries(${name} PRIVATE bridge numerics operators suites runner ${ARGN} ${TORCH_LIBRARIES} ${CMAKE_DL_LIBS} -pthread)
  if(APPLE)
    # What libtorch's headers use from its own dependencies, such as glog, is there once it is loaded.
    target_link_options(${name} PRIVATE -Wl,-undefined,dynamic_lookup)
  endif()
endfunction()

add_module(checks)

# The user's code is in a second module, so that nothing it does can change a built-in check's result.
if(OWN_CHECKS)
  add_library(own OBJECT ${OWN_CHECKS})
  # A group each: that keeps the files apart, and their objects in one known folder.
  set_target_properties(own PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 1)
  target_include_directories(own PRIVATE "${root}/include")
  target_compile_definitions(own PRIVATE GLOG_USE_GLOG_EXPORT)
  target_compile_options(own PRIVATE -O1 ${TORCH_INCLUDE_FLAGS})
  add_module(own-checks own)
endif()

add_executable(verify-torch-loader "${root}/harness/worker/loader/loader.cpp")
add_executable(verify-torch-probe "${root}/probes/host/cpu_main.cpp" "${root}/harness/os/posix/cpu_report.cpp")
target_link_libraries(verify-torch-loader PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(verify-torch-loader PRIVATE -fno-exceptions)
if(NOT APPLE)
  target_link_options(verify-torch-loader PRIVATE LINKER:--as-needed)
  target_link_options(verify-torch-probe PRIVATE LINKER:--as-needed)
endif()

if(CMAKE_CROSSCOMPILING AND NOT APPLE)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(empty-zlib MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
  set_target_properties(empty-zlib PROPERTIES PREFIX "verify-torch-")
  target_link_options(empty-zlib PRIVATE -nostdlib LINKER:-soname,libz.so.1)
endif()
