# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and says what.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

say() { echo "verify-torch: $*" >&2; }

apt_install() {
  local package missing=() sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing ${missing[*]}"
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get -qq update >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

brew_install() {
  local package
  for package in "$@"; do
    brew list --versions "$package" >/dev/null || { say "installing $package" && brew install "$package" >&2; }
  done
}

has() { command -v "$1" >/dev/null; }

install_build_tools() {
  if has apt-get; then
    apt_install g++ cmake ninja-build git googletest libgmock-dev libbenchmark-dev libcli11-dev libcpuinfo-dev \
      libspdlog-dev nlohmann-json3-dev libpugixml-dev libarchive-dev libutfcpp-dev libxxhash-dev libboost-dev libssl-dev
  elif has brew; then
    brew_install cmake ninja googletest google-benchmark cli11 spdlog nlohmann-json pugixml libarchive utf8cpp xxhash boost openssl
  else
    say "neither apt nor Homebrew is here: g++ or clang, cmake and ninja must be installed, and CMake fetches the rest"
  fi
}

# The libraries came from apt or Homebrew, so the tools must too. An active conda environment brings its own
# compilers, flags and libraries, which do not fit them. Meant for a subshell.
use_system_tools() {
  if has apt-get; then
    PATH=/usr/bin:/bin:$PATH
    export CC=/usr/bin/gcc CXX=/usr/bin/g++
    unset CMAKE_PREFIX_PATH
  elif has brew; then
    PATH=$(brew --prefix)/bin:/usr/bin:/bin
    CMAKE_PREFIX_PATH=$(brew --prefix libarchive)
    export CMAKE_PREFIX_PATH
    unset CC CXX
  else
    return 0
  fi
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH \
    PKG_CONFIG_PATH CMAKE_TOOLCHAIN_FILE CONDA_PREFIX
}

# build_targets PRESET TARGET...: quiet unless it fails.
build_targets() (
  preset=$1 folder=$build
  shift
  [ "$preset" = default ] || folder=$build/$preset
  mkdir -p "$folder"
  cd "$root" || return 2
  use_system_tools
  compile() { cmake --build --preset "$preset" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "$@"; }
  [ -e "$folder/build.ninja" ] || say "building in $folder"
  if [ "$folder/configured" -nt CMakePresets.json ] && compile "$@" >"$folder/build.log" 2>&1; then return 0; fi
  # CMake never looks again for what it has found, so a folder that was configured wrongly would stay so.
  rm -rf "$folder/CMakeCache.txt" "$folder"/CMakeFiles/[0-9]*
  { cmake --preset "$preset" && : >"$folder/configured" && compile "$@"; } >"$folder/build.log" 2>&1 ||
    { cat "$folder/build.log" >&2 && return 2; }
)

# install_python_tools FILE: the Python tools that this file in tests/ lists. They get a virtual
# environment that is never activated, since an active one would change which libtorch is found.
install_python_tools() {
  local stamp=$build/tools/$1.installed wanted
  has python3 || apt_install python3
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv python3-pip
  wanted=$(cat "$root"/tests/requirements*.txt)
  [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
  say "installing the Python test tools in $build/tools"
  python3 -m venv "$build/tools"
  "$build/tools/bin/pip" -q install -r "$root/tests/$1" >&2
  echo "$wanted" >"$stamp"
}
