# Cross-builds verify-torch.exe with MinGW; scripts/build-windows uses it. Give -DWINDOWS_ARCH=x86_64 or arm64,
# and -DCMAKE_FIND_ROOT_PATH=PREFIX, a prefix with static libraries for it.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WINDOWS_ARCH)
set(CMAKE_SYSTEM_PROCESSOR ${WINDOWS_ARCH})
if(WINDOWS_ARCH STREQUAL "arm64")
  # As llvm-mingw names them.
  set(CMAKE_C_COMPILER aarch64-w64-mingw32-clang)
  set(CMAKE_CXX_COMPILER aarch64-w64-mingw32-clang++)
  set(CMAKE_RC_COMPILER aarch64-w64-mingw32-windres)
else()
  set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
  set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
  set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
endif()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
