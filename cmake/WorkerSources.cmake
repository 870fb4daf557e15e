# Copies all that the worker is compiled from into share/verify-torch, with a digest that distinguishes a
# cached or saved worker of other sources from one of these.
set(verify_torch_share "${PROJECT_BINARY_DIR}/share/verify-torch")
file(GLOB_RECURSE worker_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     harness/protocol/* harness/cases/* harness/worker/* include/verify_torch/check.h suites/worker/* suites/build/*.py harness/record/*.py
     cmake/worker/* cmake/consumer/* probes/host/cpu_main.cpp harness/os/cpu_report.h harness/os/x86_flags.h
     harness/os/posix/cpu_report.cpp harness/os/windows/cpu_report.cpp)
list(TRANSFORM worker_sources PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE worker_source_paths)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/worker-sources.txt" CONTENT "${worker_sources}")

add_custom_command(
  OUTPUT "${verify_torch_share}/sources.sha256"
  COMMAND "${CMAKE_COMMAND}" "-DLIST=${PROJECT_BINARY_DIR}/worker-sources.txt" "-DFROM=${PROJECT_SOURCE_DIR}"
          "-DTO=${verify_torch_share}" "-DGOOGLETEST=${VERIFY_TORCH_GOOGLETEST}"
          -P "${PROJECT_SOURCE_DIR}/cmake/CopyWorkerSources.cmake"
  DEPENDS ${worker_source_paths} "${PROJECT_BINARY_DIR}/worker-sources.txt" "${PROJECT_SOURCE_DIR}/cmake/CopyWorkerSources.cmake"
  COMMENT "Copying the worker's sources"
  VERBATIM)
add_custom_target(verify_torch_worker_sources ALL DEPENDS "${verify_torch_share}/sources.sha256")
