# shellcheck shell=bash
# Sourced by the other scripts: locates the repository, installs missing dependencies and runs CMake.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_directory=$root/build
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1

exit_with_error() {
  echo "$*" >&2
  exit 1
}

# Runs the command in the arguments in a subshell, after any such command of a concurrent script has finished.
run_exclusively() (
  mkdir -p "$root/build"
  exec 9>"$root/build/install.lock"
  flock 9
  "$@" 9>&-
)

# Installs each Debian package in the arguments that is not installed.
install_packages() {
  local package missing=() sudo=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install the equivalents of these packages: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || exit_with_error "As root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  echo "Installing ${missing[*]}"
  run_exclusively "${sudo[@]}" apt-get update -qq
  run_exclusively "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

has_sdk() {
  dotnet --list-sdks 2>/dev/null | grep -Eq '^(1[1-9]|[2-9][0-9])\.'
}

# Installs conda-forge's SDK in the directory $1, unless that exists.
install_conda_sdk() {
  [[ -d $1 ]] || micromamba create --quiet --yes --prefix "$1" --channel conda-forge 'dotnet-sdk=11' || rm -rf "$1"
}

# The example and the tests target .NET 11. Debian has no package of it; other apt sources and conda-forge may.
install_dotnet() {
  local local_sdk=$root/build/dotnet
  has_sdk && return
  if [[ ! -d $local_sdk ]] && apt-cache show dotnet-sdk-11.0 >/dev/null 2>&1; then
    install_packages dotnet-sdk-11.0
  elif command -v micromamba >/dev/null; then
    run_exclusively install_conda_sdk "$local_sdk"
  fi
  if [[ -d $local_sdk ]]; then
    export DOTNET_ROOT=$local_sdk/lib/dotnet PATH=$local_sdk/lib/dotnet:$PATH
  fi
  has_sdk || exit_with_error "Install the .NET 11 SDK (https://dotnet.microsoft.com/download), and put dotnet in PATH."
}

# Builds the targets in the arguments, or all targets if there are none. Passes TD_CMAKE_ARGS to CMake.
build_targets() {
  local options boost=1.81
  # Debian 12's default Boost is older than 1.81; later releases have only newer versions.
  grep -q '^VERSION_CODENAME=bookworm' /etc/os-release || boost=
  install_packages g++ cmake ninja-build pkg-config git libgit2-dev libcli11-dev libsqlite3-dev libsqlitecpp-dev \
    nlohmann-json3-dev "libboost$boost-dev" "libboost-filesystem$boost-dev" libpugixml-dev libxxhash-dev libfmt-dev \
    libcurl4-openssl-dev libssl-dev libzydis-dev zlib1g-dev
  install_dotnet
  read -ra options <<<"${TD_CMAKE_ARGS:-}"
  if command -v ccache >/dev/null; then
    export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
    options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S "$root" -B "$build_directory" -G Ninja --log-level=WARNING -DTD_UNITY_BUILD=ON -DTD_FAST_BUILD=OFF \
    "${options[@]}" >/dev/null
  cmake --build "$build_directory" --parallel "$(nproc)" ${1:+--target "$@"}
}

# Calls build_targets with the test targets enabled.
build_with_tests() {
  install_packages catch2 libvalijson-dev libcpp-httplib-dev libxml2-utils libyaml-cpp-dev curl
  TD_CMAKE_ARGS="-DTD_BUILD_TESTS=ON ${TD_CMAKE_ARGS:-}" build_targets "$@"
}
