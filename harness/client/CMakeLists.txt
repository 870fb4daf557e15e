# The public library. It has a folder of its own because it alone keeps an embedding project's
# flags: its std::string must be the caller's. It links to nothing, so it installs as one file.
set(system_sources file.cpp interrupt.cpp machine.cpp process.cpp)
if(NOT WIN32)
  list(APPEND system_sources cgroup.cpp)
endif()
list(TRANSFORM system_sources PREPEND ../os/${verify_torch_system}/)
add_library(verify_torch_library STATIC verify.cpp silent_log.cpp ../model/exit.cpp ../model/text.cpp ../os/files.cpp ../os/run.cpp
            ${system_sources})
target_compile_definitions(verify_torch_library PRIVATE $<$<BOOL:${WIN32}>:NOMINMAX WIN32_LEAN_AND_MEAN>)
add_library(VerifyTorch::library ALIAS verify_torch_library)
set_target_properties(verify_torch_library PROPERTIES EXPORT_NAME library OUTPUT_NAME verify-torch UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(verify_torch_library PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>
                           PRIVATE "${PROJECT_SOURCE_DIR}" $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(verify_torch_library INTERFACE "VERIFY_TORCH_PROGRAM=\"$<TARGET_FILE:VerifyTorch::verify-torch>\"")
target_link_options(verify_torch_library INTERFACE -pthread)
add_dependencies(verify_torch_library verify-torch)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(verify_torch_library PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(verify_torch_library PRIVATE -w)
endif()
