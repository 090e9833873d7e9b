# shellcheck shell=bash
# Getting tools, and building. Sourced by ./dev, in the root of the checkout.

readonly DEBIAN_MLIR=22
readonly BUILD=build/dev

say() { printf 'dev: %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null; }

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
  have dpkg-query || return 0 # Elsewhere, the step that needs a tool says that it is missing.
  local installed package missing=() sudo=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || die "as root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  say "installing Debian packages: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq || say "apt-get update failed; trying the lists at hand"
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null ||
    die "could not install ${missing[*]}; docs/install.md has other ways to get MLIR"
}

# need COMMAND PACKAGE: installs the package unless the command is there already.
need() {
  have "$1" || apt_install "$2"
  have "$1" || die "$1 is missing; on Debian it is in the package $2"
}

# Sets MLIR_DIR: to the user's choice, the active conda environment's, or Debian's.
find_mlir() {
  if [[ -z ${MLIR_DIR:-} && -f ${CONDA_PREFIX:-/nowhere}/lib/cmake/mlir/MLIRConfig.cmake ]]; then
    MLIR_DIR=$CONDA_PREFIX/lib/cmake/mlir
  fi
  if [[ -z ${MLIR_DIR:-} ]]; then
    local v=$DEBIAN_MLIR
    apt_install "libmlir-$v-dev" "llvm-$v-dev" "mlir-$v-tools" "clang-$v" "lld-$v"
    MLIR_DIR=/usr/lib/llvm-$v/lib/cmake/mlir
  fi
  [[ -n ${CONDA_PREFIX:-} ]] || apt_install libffi-dev
  export MLIR_DIR
}

make_venv() {
  [[ ! -x .venv/bin/python || ! -x .venv/bin/pip ]] || return 0
  need python3 python3
  [[ $(command -v python3) != /usr/bin/python3 ]] || apt_install python3-dev python3-venv
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    die "opfx needs Python 3.11 or later, and python3 is $(python3 --version)"
  say "creating .venv"
  # Upstream's bindings, if the conda environment has them, must be importable from .venv.
  python3 -m venv --clear ${CONDA_PREFIX:+--system-site-packages} .venv
}

# pip_install GROUP [PREFIX]: installs scripts/requirements-GROUP.txt, unless it is there already.
pip_install() {
  local wanted=scripts/requirements-$1.txt prefix=${2:-.venv}
  cmp -s "$wanted" "$prefix/requirements-$1.txt" && return 0
  say "installing into $prefix: $(xargs <"$wanted")"
  "$prefix/bin/python" -m pip install -q --disable-pip-version-check --no-compile -r "$wanted" ||
    die "could not install $wanted"
  cp "$wanted" "$prefix/"
}

# configure FOLDER CMAKE_ARGUMENT...: starts afresh whenever the arguments change.
configure() {
  local folder=$1
  shift
  need cmake cmake
  need ninja ninja-build
  local arguments=(-G Ninja -DOPFX_TESTS=ON -DOPFX_WERROR=ON "-DMLIR_DIR=$MLIR_DIR"
    "-DCMAKE_C_FLAGS_RELEASE=-O2 -g -DNDEBUG" -DCMAKE_CXX_FLAGS_RELEASE=-O2)
  if have ccache; then
    arguments+=(-DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  arguments+=("$@")
  [[ $(cat "$folder/arguments" 2>/dev/null) != "$PWD ${arguments[*]}" ]] || return 0
  rm -rf "$folder"
  cmake -S . -B "$folder" "${arguments[@]}" | { grep '^-- opfx' >&2 || true; }
  echo "$PWD ${arguments[*]}" >"$folder/arguments"
}

# compile FOLDER [TARGET...]
compile() {
  ninja -C "$1" -j "${JOBS:-$(nproc)}" -k 0 "${@:2}" 2>&1 |
    { grep -v --line-buffered '^ninja: \(Entering\|no work\)\|Re-checking globbed\|^-- ' >&2 || true; }
}

# link_package FOLDER PREFIX: makes the Python in PREFIX import the opfx that is built in FOLDER.
link_package() {
  local packages
  for packages in "$2"/lib/python3.*/site-packages; do
    echo "$PWD/$1/python" >"$packages/opfx.pth"
  done
  printf '#!%s\nimport sys\nfrom opfx.cli import _script\nsys.exit(_script())\n' \
    "$(realpath "$2")/bin/python" >"$2/bin/opfx"
  chmod +x "$2/bin/opfx"
  # As pip would, so that the command starts quickly even where Python may not write bytecode.
  "$2/bin/python" -m compileall -q "$1"/python/opfx/ "$1"/python/opfx/cli/ >/dev/null || true
}

configure_dev() {
  find_mlir
  make_venv
  configure "$BUILD" -DOPFX_SPLIT_BRIDGE=ON -DOPFX_PYTHON=ON \
    "-DPython_EXECUTABLE=$PWD/.venv/bin/python"
}

# build [TARGET...]
build() {
  configure_dev
  pip_install test
  compile "$BUILD" "$@"
  link_package "$BUILD" .venv
}

# activate [FOLDER PREFIX]: puts the environment and MLIR's own tools first on the path.
activate() {
  PATH=$PWD/${2:-.venv}/bin:$(realpath -m "$MLIR_DIR/../../../bin"):$PATH
  export OPFX_BUILD_DIR=$PWD/${1:-$BUILD}
}

# build_variant NAME PYTHON CMAKE_ARGUMENT...: builds into build/NAME, with a virtual environment
# of its own, and activates it. PYTHON is an interpreter, with any options for `venv`.
build_variant() {
  local folder=build/$1 prefix=build/env/venv-$1 python
  read -ra python <<<"$2"
  [[ -x $prefix/bin/pip ]] || "${python[0]}" -m venv "${python[@]:1}" "$prefix"
  pip_install test "$prefix"
  configure "$folder" -DOPFX_PYTHON=ON "-DPython_EXECUTABLE=$PWD/$prefix/bin/python" "${@:3}"
  compile "$folder"
  link_package "$folder" "$prefix"
  activate "$folder" "$prefix"
}

# conda_env PREFIX PACKAGE...
conda_env() {
  [[ $(cat "$1/requested" 2>/dev/null) != "${*:2}" ]] || return 0
  local tool
  tool=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "this needs ${*:2} from conda-forge: install micromamba, mamba or conda"
  say "installing from conda-forge into $1: ${*:2}"
  rm -rf "$1"
  "$tool" create -q -y -p "$PWD/$1" --override-channels -c conda-forge "${@:2}" ||
    die "could not install ${*:2}"
  echo "${*:2}" >"$1/requested"
}

# Readies the toolchains of the Rust and Go clients, and points them at the build.
use_languages() {
  build opfx opfx_python
  activate
  # melior links LLVM's archives, and bindgen loads libclang.
  local v=$DEBIAN_MLIR
  apt_install "libpolly-$v-dev" "libclang1-$v" "libclang-common-$v-dev" zlib1g-dev libzstd-dev \
    libxml2-dev libz3-dev g++
  need go golang-go
  if ! printf 'cargo 1.88\n%s\n' "$(cargo --version 2>/dev/null)" | sort -C -V ||
    ! cargo clippy --version &>/dev/null || ! cargo fmt --version &>/dev/null; then
    conda_env build/env/rust 'rust>=1.88'
    PATH=$PWD/build/env/rust/bin:$PATH
  fi
  CGO_CFLAGS=$(opfx config --cflags) CGO_LDFLAGS=$(opfx config --libs)
  export CGO_CFLAGS CGO_LDFLAGS OPFX_LIB_DIR=$OPFX_BUILD_DIR/lib
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/build/cargo}
}

# Builds an sdist, then from it a wheel, and puts MLIR inside that.
wheel() {
  find_mlir
  make_venv
  need cmake cmake
  need ninja ninja-build
  pip_install wheel
  local folder=${1:-dist}
  rm -rf build/wheel
  mkdir -p "$folder"
  .venv/bin/python -m build --outdir build/wheel -C cmake.define.OPFX_BUNDLE=ON >&2
  PATH=$PWD/.venv/bin:$PATH python scripts/bundle.py build/wheel/*.whl "$folder"
  mv -v build/wheel/*.tar.gz "$folder/"
}
