# cmake --install, CPack and the wheel all lay out one relocatable prefix. The folders are fixed,
# since the program finds its files by their place beside it.
set(top "")
if(SKBUILD)
  set(top "${SKBUILD_DATA_DIR}/") # pip puts this at the top of the environment
endif()

include("${CMAKE_CURRENT_LIST_DIR}/InstalledSearchPath.cmake")
verify_torch_search_when_installed(verify-torch ../libexec/verify-torch/lib)
verify_torch_search_when_installed(verify-torch-probe lib)
verify_torch_search_when_installed(verify-torch-timer lib)

install(TARGETS verify-torch-probe verify-torch-timer DESTINATION "${top}libexec/verify-torch")
install(DIRECTORY "${verify_torch_share}" DESTINATION "${top}share")
install(FILES LICENSE docs/third-party.md DESTINATION "${top}share/verify-torch/licenses")
if(SKBUILD)
  install(TARGETS verify-torch DESTINATION "${top}bin")
else()
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(VerifyTorchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(TARGETS verify-torch verify_torch_library EXPORT VerifyTorchTargets RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
  install(FILES include/verify_torch/verify.h DESTINATION include/verify_torch)
  install(EXPORT VerifyTorchTargets NAMESPACE VerifyTorch:: DESTINATION lib/cmake/VerifyTorch)
  install(FILES cmake/VerifyTorchConfig.cmake cmake/VerifyTorch.cmake "${PROJECT_BINARY_DIR}/VerifyTorchConfigVersion.cmake"
          DESTINATION lib/cmake/VerifyTorch)
endif()

# The licences of what was fetched; InstallDependencies.cmake adds those of the system's packages.
get_property(fetched GLOBAL PROPERTY VERIFY_TORCH_FETCHED)
foreach(folder IN LISTS fetched)
  get_filename_component(name "${folder}" NAME)
  file(GLOB licences "${folder}/LICENSE*" "${folder}/COPYING")
  install(FILES ${licences} DESTINATION "${top}share/verify-torch/licenses/${name}")
endforeach()
install(CODE "set(top [[${top}]])
              set(programs [[$<TARGET_FILE:verify-torch>;$<TARGET_FILE:verify-torch-probe>]])
              set(timer [[$<TARGET_FILE:verify-torch-timer>]])
              set(crossing [[${CMAKE_CROSSCOMPILING}]])")
install(SCRIPT cmake/InstallDependencies.cmake)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "verify-torch-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
