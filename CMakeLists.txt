cmake_minimum_required(VERSION 3.22)
project(VerifyTorch VERSION 0.2.0 DESCRIPTION "Did I build PyTorch properly?" LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  option(VERIFY_TORCH_TESTS "Build the tests" OFF)
  option(VERIFY_TORCH_WERROR "Treat warnings as errors" OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()
# The presets choose for themselves. A project that embeds this one only wants it built quickly.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(WIN32)
  if(MSVC)
    message(FATAL_ERROR "verify-torch is built for Windows with MinGW, and checks what MSVC built. See docs/windows.md.")
  endif()
  enable_language(RC)
  set(verify_torch_system windows)
  set(verify_torch_other_system posix)
else()
  set(verify_torch_system posix)
  set(verify_torch_other_system windows)
endif()

include(cmake/Dependencies.cmake)
include(cmake/WorkerSources.cmake)

include(cmake/VerifyTorch.cmake)
add_subdirectory(harness/client)

if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers "$<$<BOOL:${VERIFY_TORCH_WERROR}>:-Werror>")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict) # GCC bug 105329: it fires on plain std::string sums
  endif()
else()
  # The parent's flags are for its own code. Ours must run on any CPU, and links to system libraries.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  set(CMAKE_CXX_FLAGS "-w")
  set(CMAKE_CXX_FLAGS_${configuration} "")
  set(CMAKE_EXE_LINKER_FLAGS "")
  set(CMAKE_MODULE_LINKER_FLAGS "")
  set(CMAKE_CXX_CLANG_TIDY "")
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "" INCLUDE_DIRECTORIES "" LINK_OPTIONS "")
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
  add_link_options(-static) # no DLL of ours may stand in for one that the build lacks
endif()

include(cmake/Layers.cmake)
file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS harness/*.h harness/*.cpp probes/*.h probes/*.cpp suites/*.h suites/*.cpp)
add_custom_command(
  OUTPUT includes-checked
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake"
  COMMAND "${CMAKE_COMMAND}" -E touch includes-checked
  DEPENDS ${all_sources} cmake/Layers.cmake cmake/CheckIncludes.cmake
  COMMENT "Checking the includes"
  VERBATIM)
add_custom_target(verify_torch_includes DEPENDS includes-checked)

# Most of the time goes into the same headers and templates again and again, so a unity build compiles each
# half of the program as one file. As one whole it would take 2 GB, and leave a core idle.
function(verify_torch_half name)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$|/harness/os/${verify_torch_other_system}/[^/]*$")
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE nlohmann_json::nlohmann_json)
  if(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${name} PRIVATE -Wa,-mbig-obj)
  endif()
  add_dependencies(${name} verify_torch_includes)
endfunction()

verify_torch_half(verify_torch_base harness/model harness/os probes harness/toolchain harness/supervisor suites/expect
                  suites/audit suites/extension)
target_link_libraries(verify_torch_base PUBLIC spdlog::spdlog # for the fmt that it brings
                      PRIVATE verify_torch_utfcpp verify_torch_xxhash verify_torch_hashes LibArchive::LibArchive Threads::Threads)
verify_torch_half(verify_torch_app harness/cases harness/report harness/reproducer suites/build suites/ops suites/ctest
                  suites/bench harness/locate harness/record harness/app)
target_link_libraries(verify_torch_app PUBLIC verify_torch_base PRIVATE pugixml::pugixml verify_torch_tomlplusplus CLI11::CLI11)
target_compile_definitions(verify_torch_app PRIVATE VT_VERSION="${PROJECT_VERSION}")

# The build folder has the layout of an installation, so the program finds its files one way.
add_executable(verify-torch harness/app/main.cpp)
if(WIN32)
  target_sources(verify-torch PRIVATE harness/os/windows/program.rc)
endif()
add_executable(VerifyTorch::verify-torch ALIAS verify-torch)
target_link_libraries(verify-torch PRIVATE verify_torch_app)
set_target_properties(verify-torch PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")

add_executable(verify-torch-probe probes/host/cpu_main.cpp harness/os/${verify_torch_system}/cpu_report.cpp)
target_include_directories(verify-torch-probe PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(verify-torch-probe PRIVATE cpuinfo::cpuinfo)
target_compile_definitions(verify-torch-probe PRIVATE VT_HAVE_CPUINFO)
set_target_properties(verify-torch-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/libexec/verify-torch>")

# Google Benchmark lives here, and not in the worker, so that it needs no source and no matching ABI.
add_library(verify-torch-timer MODULE harness/worker/timer/timer.cpp harness/worker/timer/calibration.cpp
                                      harness/worker/timer/counters.cpp harness/protocol/event.cpp
                                      harness/worker/system/${verify_torch_system}/libraries.cpp)
target_include_directories(verify-torch-timer PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(verify-torch-timer PRIVATE benchmark::benchmark Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(verify-torch-timer PRIVATE -O2 -ffp-contract=fast -fno-sanitize=all)
target_link_options(verify-torch-timer PRIVATE -fno-sanitize=all)
set_target_properties(verify-torch-timer PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/libexec/verify-torch>")

add_subdirectory(harness/worker)
set(verify_torch_worker_files vt-worker-loader vt-worker-probe vt-worker-checks vt-worker-prebuilt-bridge)
add_dependencies(verify-torch verify-torch-timer verify-torch-probe verify_torch_worker_sources ${verify_torch_worker_files})

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Packaging.cmake)
endif()
if(VERIFY_TORCH_PORTABLE)
  include(cmake/Portable.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND VERIFY_TORCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(cmake/DeveloperChecks.cmake)
endif()
