include("${CMAKE_CURRENT_LIST_DIR}/VerifyTorchTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/VerifyTorch.cmake")
