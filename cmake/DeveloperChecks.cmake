# With VERIFY_TORCH_LIBTORCH set, the target verify-torch-checks is the worker's checks as an ordinary
# GoogleTest program, compiled from this checkout for a debugger. Editors then see the compiled bridge too.
set(VERIFY_TORCH_LIBTORCH "" CACHE PATH "A libtorch, with lib/ and include/, for the target verify-torch-checks")
if(NOT VERIFY_TORCH_LIBTORCH)
  return()
endif()

function(verify_torch_developer_part name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(${name} SYSTEM PRIVATE "${VERIFY_TORCH_GOOGLETEST}/include" "${VERIFY_TORCH_GOOGLETEST}")
  target_compile_options(${name} PRIVATE -g -O0 -ffp-contract=off)
  # For a unity build. Names are unique only within a folder.
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" DIRECTORY)
    get_filename_component(folder "${folder}" NAME)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

verify_torch_developer_part(verify_torch_checks harness/protocol/*.cpp harness/worker/*.cpp harness/worker/reference/*.cpp
                            harness/worker/bridge/*.cpp harness/worker/system/posix/*.cpp
                            harness/worker/recorder/*.cpp harness/worker/runner/*.cpp suites/worker/*/*.cpp harness/cases/*.cpp
                            "${PROJECT_BINARY_DIR}/case_files.cpp")

file(GLOB torch_libraries "${VERIFY_TORCH_LIBTORCH}/lib/libtorch_cpu${CMAKE_SHARED_LIBRARY_SUFFIX}"
     "${VERIFY_TORCH_LIBTORCH}/lib/libc10${CMAKE_SHARED_LIBRARY_SUFFIX}")
if(NOT torch_libraries OR NOT EXISTS "${VERIFY_TORCH_LIBTORCH}/include/ATen")
  message(FATAL_ERROR "VERIFY_TORCH_LIBTORCH: ${VERIFY_TORCH_LIBTORCH} lacks lib/libtorch_cpu or include/ATen")
endif()
verify_torch_developer_part(verify_torch_bridge harness/worker/bridge/compiled/*.cpp "${VERIFY_TORCH_GOOGLETEST}/src/gtest-all.cc")
target_include_directories(verify_torch_bridge SYSTEM PRIVATE "${VERIFY_TORCH_LIBTORCH}/include"
                           "${VERIFY_TORCH_LIBTORCH}/include/torch/csrc/api/include")
target_compile_options(verify_torch_bridge PRIVATE -w)

add_executable(verify-torch-checks EXCLUDE_FROM_ALL)
target_link_libraries(verify-torch-checks PRIVATE verify_torch_checks verify_torch_bridge ${torch_libraries} Threads::Threads ${CMAKE_DL_LIBS})
# conda's libtorch needs the newer libstdc++ that lies beside it.
target_link_directories(verify-torch-checks PRIVATE "${VERIFY_TORCH_LIBTORCH}/lib")
set_target_properties(verify-torch-checks PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
