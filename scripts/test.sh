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
  build
  activate
  pytest -q tests/languages "$@"
}
