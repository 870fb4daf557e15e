# Each library is taken from the system where it is installed, and else fetched at a pinned version.
include(FetchContent)
find_package(Threads REQUIRED)

# Libraries of two prefixes do not fit together: conda's fmt breaks Debian's spdlog. So where the compiler's own
# system has them, they come first, and the prefixes of an active environment are not searched.
if(NOT CMAKE_CROSSCOMPILING AND "/usr/include" IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES AND EXISTS /usr/include/spdlog)
  list(PREPEND CMAKE_PREFIX_PATH /usr)
  set(CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH OFF)
  set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
endif()

macro(verify_torch_fetch name repository tag)
  message(STATUS "verify-torch: ${name} is not installed; fetching ${tag}")
  FetchContent_Declare(${name} GIT_REPOSITORY "https://github.com/${repository}.git" GIT_TAG ${tag})
  FetchContent_GetProperties(${name})
  if(POLICY CMP0169)
    cmake_policy(SET CMP0169 OLD)
  endif()
  if(NOT ${name}_POPULATED)
    FetchContent_Populate(${name})
  endif()
  set_property(GLOBAL APPEND PROPERTY VERIFY_TORCH_FETCHED "${${name}_SOURCE_DIR}")
endmacro()

# ARGN holds options of that library to turn off.
function(verify_torch_add name repository tag)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  foreach(option BUILD_SHARED_LIBS CMAKE_UNITY_BUILD ${ARGN})
    set(${option} OFF)
  endforeach()
  verify_torch_fetch(${name} ${repository} ${tag})
  add_subdirectory("${${name}_SOURCE_DIR}" "${${name}_BINARY_DIR}" EXCLUDE_FROM_ALL)
endfunction()

find_package(CLI11 2.1 QUIET)
if(NOT TARGET CLI11::CLI11)
  verify_torch_add(cli11 CLIUtils/CLI11 v2.4.2)
endif()

find_package(nlohmann_json 3.10 QUIET)
if(NOT TARGET nlohmann_json::nlohmann_json)
  verify_torch_add(nlohmann_json nlohmann/json v3.11.3)
endif()

find_package(spdlog 1.9 QUIET)
if(NOT TARGET spdlog::spdlog)
  verify_torch_add(spdlog gabime/spdlog v1.15.3)
endif()

find_package(pugixml 1.11 QUIET)
if(NOT TARGET pugixml::pugixml)
  verify_torch_add(pugixml zeux/pugixml v1.14)
endif()

find_package(benchmark 1.6 QUIET)
if(NOT TARGET benchmark::benchmark)
  verify_torch_add(benchmark google/benchmark v1.9.1 BENCHMARK_ENABLE_TESTING BENCHMARK_ENABLE_INSTALL BENCHMARK_ENABLE_WERROR)
endif()

find_package(LibArchive 3.4 QUIET)
if(WIN32 AND TARGET LibArchive::LibArchive)
  # It is static there, and does not name what it uses.
  set_property(TARGET LibArchive::LibArchive APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS LIBARCHIVE_STATIC)
  foreach(name z zstd)
    find_library(VERIFY_TORCH_${name}_LIBRARY ${name} REQUIRED)
    set_property(TARGET LibArchive::LibArchive APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${VERIFY_TORCH_${name}_LIBRARY}")
  endforeach()
endif()
if(NOT TARGET LibArchive::LibArchive)
  find_package(ZLIB REQUIRED)
  verify_torch_add(libarchive libarchive/libarchive v3.7.7 ENABLE_TEST ENABLE_TAR ENABLE_CPIO ENABLE_CAT ENABLE_UNZIP
                   ENABLE_WERROR ENABLE_OPENSSL ENABLE_INSTALL)
  target_include_directories(archive_static INTERFACE "$<BUILD_INTERFACE:$<TARGET_PROPERTY:archive_static,SOURCE_DIR>>")
  add_library(LibArchive::LibArchive ALIAS archive_static)
endif()

add_library(verify_torch_hashes INTERFACE)
if(WIN32)
  target_link_libraries(verify_torch_hashes INTERFACE bcrypt crypt32)
else()
  find_package(OpenSSL 1.1 QUIET COMPONENTS Crypto)
  if(NOT TARGET OpenSSL::Crypto)
    # It has the same interface for hashes, and builds with CMake.
    verify_torch_add(boringssl google/boringssl 0.20250415.0 BUILD_TESTING)
    add_library(OpenSSL::Crypto ALIAS crypto)
  endif()
  target_link_libraries(verify_torch_hashes INTERFACE OpenSSL::Crypto)
endif()

# A library of headers alone. `folder` is where they are in its repository, and ARGN where packages put them.
function(verify_torch_add_headers name header repository tag folder)
  find_path(VERIFY_TORCH_${name}_INCLUDE ${header} PATH_SUFFIXES ${ARGN})
  mark_as_advanced(VERIFY_TORCH_${name}_INCLUDE)
  add_library(verify_torch_${name} INTERFACE)
  if(VERIFY_TORCH_${name}_INCLUDE)
    target_include_directories(verify_torch_${name} SYSTEM INTERFACE "${VERIFY_TORCH_${name}_INCLUDE}")
  else()
    verify_torch_fetch(${name} ${repository} ${tag})
    target_include_directories(verify_torch_${name} SYSTEM INTERFACE "${${name}_SOURCE_DIR}/${folder}")
  endif()
endfunction()

verify_torch_add_headers(utfcpp utf8.h nemtrif/utfcpp v4.0.6 source utf8cpp)
verify_torch_add_headers(xxhash xxhash.h Cyan4973/xxHash v0.8.3 .)
verify_torch_add_headers(boost_math boost/math/distributions/students_t.hpp boostorg/math boost-1.87.0 include)
if(NOT VERIFY_TORCH_boost_math_INCLUDE)
  target_compile_definitions(verify_torch_boost_math INTERFACE BOOST_MATH_STANDALONE)
endif()

# Not find_package: Debian 12's config names a file that is not there, which stops CMake.
if(NOT TARGET cpuinfo::cpuinfo)
  find_library(VERIFY_TORCH_CPUINFO_LIBRARY cpuinfo)
  find_path(VERIFY_TORCH_CPUINFO_INCLUDE cpuinfo.h)
  mark_as_advanced(VERIFY_TORCH_CPUINFO_LIBRARY VERIFY_TORCH_CPUINFO_INCLUDE)
  if(VERIFY_TORCH_CPUINFO_LIBRARY AND VERIFY_TORCH_CPUINFO_INCLUDE)
    add_library(cpuinfo::cpuinfo UNKNOWN IMPORTED)
    set_target_properties(cpuinfo::cpuinfo PROPERTIES IMPORTED_LOCATION "${VERIFY_TORCH_CPUINFO_LIBRARY}"
                                                      INTERFACE_INCLUDE_DIRECTORIES "${VERIFY_TORCH_CPUINFO_INCLUDE}")
  else()
    # The commit that PyTorch 2.6 uses; cpuinfo has no releases.
    verify_torch_add(cpuinfo pytorch/cpuinfo 1e83a2fdd3102f65c6f1fb602c1b320486218a99 CPUINFO_BUILD_TOOLS
                     CPUINFO_BUILD_UNIT_TESTS CPUINFO_BUILD_MOCK_TESTS CPUINFO_BUILD_BENCHMARKS)
    if(NOT TARGET cpuinfo::cpuinfo)
      add_library(cpuinfo::cpuinfo ALIAS cpuinfo)
    endif()
  endif()
endif()

# The worker compiles GoogleTest from source, since a packaged library has only one of libstdc++'s ABIs.
find_path(VERIFY_TORCH_GOOGLETEST src/gtest-all.cc PATHS /usr/src/googletest/googletest /usr/src/gtest NO_CMAKE_FIND_ROOT_PATH)
mark_as_advanced(VERIFY_TORCH_GOOGLETEST)
if(NOT VERIFY_TORCH_GOOGLETEST)
  verify_torch_fetch(googletest google/googletest v1.15.2)
  set(VERIFY_TORCH_GOOGLETEST "${googletest_SOURCE_DIR}/googletest")
endif()
