# shellcheck shell=bash
# ./dev test SUITE: one function test_SUITE each. Sourced by ./dev.

run_ctest() { ctest --test-dir "$1" -j "${JOBS:-$(nproc)}" --output-on-failure "${@:2}"; }

test_c() {
  build
  activate
  run_ctest "$BUILD" "$@"
}

test_python() {
  build
  activate
  need dot graphviz
  pytest -q -m 'not slow' "$@"
}

test_slow() {
  build
  activate
  pytest -q -m slow "$@"
}

test_languages() {
  use_languages
  pytest -q -o faulthandler_timeout=1800 tests/languages "$@"
}

test_install() {
  build
  activate
  need pkg-config pkg-config
  local version
  for version in 3.12 3.13 3.14 3.15; do
    conda_env "build/env/python$version" "python=$version"
  done
  conda_env build/env/python3.14t python-freethreading=3.14 pip
  wheel_of_tree
  OPFX_DIST=$PWD/build/dist pytest -q -o faulthandler_timeout=1800 tests/install "$@"
}

# Leaves the sdist and the wheel in build/dist, unless those there are of the present sources.
wheel_of_tree() {
  local sources
  sources="$MLIR_DIR $(find capi cmake dialects include python scripts/bundle.py CMakeLists.txt \
    pyproject.toml README.md -type f ! -name '*.pyc' -exec cksum {} + | sort | cksum)"
  [[ $(cat build/dist/sources 2>/dev/null) != "$sources" ]] || return 0
  rm -rf build/dist
  ./dev wheel build/dist || return
  echo "$sources" >build/dist/sources
}

# compiler_env NAME PREFIX: makes an environment with scripts/requirements-NAME.txt and opfx's
# wheel. Versions are not pinned, since opfx must work in the release that a user installs today.
compiler_env() {
  local prefix=$2 version=3.12
  [[ $1 != circt ]] || version=3.13
  conda_env "build/env/python$version" "python=$version"
  [[ -x $prefix/bin/pip && -d $prefix/lib/python$version ]] ||
    "build/env/python$version/bin/python" -m venv --clear "$prefix"
  pip_install test "$prefix"
  pip_install "$1" "$prefix"
  wheel_of_tree || return
  cmp -s build/dist/sources "$prefix/sources" ||
    "$prefix/bin/pip" install -q --disable-pip-version-check --force-reinstall build/dist/*.whl ||
    return
  cp build/dist/sources "$prefix/"
}

# with_compiler NAME [PYTEST_ARGUMENT...]: runs tests/compilers/NAME.
with_compiler() (
  local prefix=.venv
  [[ -d tests/compilers/$1 ]] || die "no such compiler: $1; choose a folder of tests/compilers"
  [[ $1 != flang ]] || apt_install "flang-$DEBIAN_MLIR" "libomp-$DEBIAN_MLIR-dev"
  [[ $1 != csmith ]] ||
    apt_install csmith libcsmith-dev "clang-$DEBIAN_MLIR" "llvm-$DEBIAN_MLIR"{,-runtime}
  if [[ -f scripts/requirements-$1.txt ]]; then
    prefix=build/env/venv-$1
    compiler_env "$1" "$prefix" || exit
  fi
  activate "$BUILD" "$prefix"
  [[ $1 != flang ]] || PATH=/usr/lib/llvm-$DEBIAN_MLIR/bin:$PATH
  pytest -q "tests/compilers/$1" "${@:2}"
)

test_compilers() {
  build
  if (($#)); then
    with_compiler "$@"
    return
  fi
  local folder status=0
  for folder in tests/compilers/[a-z]*/; do
    with_compiler "$(basename "$folder")" || status=1
  done
  return $status
}

# run_suites [PYTEST_ARGUMENT...]: the quick tests of the active build. With arguments, pytest alone.
run_suites() {
  local status=0
  need dot graphviz
  (($#)) || run_ctest "$OPFX_BUILD_DIR" || status=1
  pytest -q -m 'not slow' "$@" || status=1
  return $status
}

on_host() (
  local version=$1 options='' bindings=OFF packages
  case $1 in
  bindings) version=19 options=--system-site-packages bindings=ON ;;
  19 | 20 | 21 | 22) ;;
  *) die "no such host: $1; choose from 19, 20, 21, 22 and bindings" ;;
  esac
  packages=("mlir=$version" python=3.12 libffi)
  [[ $version != 19 ]] || packages+=(mlir-python-bindings=19.1.7)
  conda_env "build/env/mlir-$version" "${packages[@]}"
  need g++ g++
  export MLIR_DIR=$PWD/build/env/mlir-$version/lib/cmake/mlir
  build_variant "host-$1" "build/env/mlir-$version/bin/python $options" \
    "-DOPFX_HOST_BINDINGS=$bindings"
  run_suites "${@:2}"
)

test_hosts() {
  if (($#)); then
    on_host "$@"
  else
    on_host 19
    on_host bindings
  fi
}

# The sanitizers are clang's, and so need an MLIR that clang built.
find_sanitizers() {
  find_mlir
  make_venv
  apt_install "clang-$DEBIAN_MLIR" "libclang-rt-$DEBIAN_MLIR-dev" "llvm-$DEBIAN_MLIR"
  # MLIR's libraries are not instrumented: they would never unpoison what its inline code poisons.
  export ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0:allocator_may_return_null=1
  export UBSAN_OPTIONS=print_stacktrace=1
  export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1
}

under_asan() (
  local runtime status=0
  runtime=$("clang-$DEBIAN_MLIR" -print-file-name="libclang_rt.asan-$(uname -m).so")
  local link="-shared-libasan -Wl,-rpath,${runtime%/*}"
  build_variant asan .venv/bin/python -DOPFX_SANITIZE=address,undefined \
    -DCMAKE_{EXE,SHARED,MODULE}"_LINKER_FLAGS=$link"
  need dot graphviz
  (($#)) || run_ctest build/asan || status=1
  # The interpreter is not instrumented, and keeps memory until it exits.
  LD_PRELOAD=$runtime ASAN_OPTIONS+=:detect_leaks=0 PYTHONMALLOC=malloc \
    pytest -q -m 'not slow' --capture=sys "$@" || status=1
  return $status
)

under_tsan() {
  local tests=(tests/async/unit_*.c tests/cache/unit_*.c)
  tests=("${tests[@]##*/}")
  configure build/tsan -DOPFX_SANITIZE=thread
  compile build/tsan "${tests[@]%.c}"
  run_ctest build/tsan -R '^unit_(async|cache)' "$@"
}

test_sanitize() {
  find_sanitizers
  case ${1:-all} in
  asan | tsan) "under_$1" "${@:2}" ;;
  all)
    under_asan
    under_tsan
    ;;
  *) die "no such sanitizer: $1; choose asan or tsan" ;;
  esac
}

# Seeds for tests/fuzz/NAME.c come from tests/fuzz/NAME/, and words from tests/fuzz/NAME.dict.
test_fuzz() {
  find_sanitizers
  configure build/fuzz -DOPFX_SANITIZE=address,undefined,fuzzer-no-link
  compile build/fuzz fuzzers
  local source name
  for source in tests/fuzz/*.c; do
    name=$(basename "$source" .c)
    local corpus=build/fuzz/corpus/$name
    local arguments=("-max_total_time=${1:-20}" -timeout=20 -artifact_prefix=build/fuzz/ "$corpus")
    mkdir -p "$corpus"
    [[ ! -d tests/fuzz/$name ]] || arguments+=("tests/fuzz/$name")
    [[ ! -f tests/fuzz/$name.dict ]] || arguments+=("-dict=tests/fuzz/$name.dict")
    "build/fuzz/bin/fuzz_$name" "${arguments[@]}" >"build/fuzz/$name.log" 2>&1 ||
      { tail -n 80 "build/fuzz/$name.log"; die "the fuzzer $name found a fault"; }
    say "$name: $(tail -n 1 "build/fuzz/$name.log")"
  done
}
