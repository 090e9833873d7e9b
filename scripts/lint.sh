# shellcheck shell=bash
# ./dev lint and ./dev format. Sourced by ./dev.

# Sorts the given files and folders, or else the whole project, into one array per language.
classify() {
  c=() units=() bridge=() python=() typed=() shell=() rust=() go=()
  local file
  while read -r file; do
    [[ -f $file ]] || continue
    case $file in
    *.c) c+=("$file") units+=("$file") ;;
    *.cpp) c+=("$file") bridge+=("$file") ;;
    *.h | *.hpp) c+=("$file") ;;
    tests/*.py) python+=("$file") ;;
    *.py | *.pyi) python+=("$file") typed+=("$file") ;;
    *.sh | dev | .ci/run) shell+=("$file") ;;
    *.rs) rust+=("$file") ;;
    *.go) go+=("$file") ;;
    esac
  done < <(git ls-files --cached --others --exclude-standard -- "$@")
}

format() {
  classify "$@"
  need clang-format-22 clang-format-22
  make_venv
  pip_install lint
  ((${#c[@]} == 0)) || clang-format-22 -i "${c[@]}"
  ((${#python[@]} == 0)) || .venv/bin/ruff check -q --select I --fix "${python[@]}"
  ((${#python[@]} == 0)) || .venv/bin/ruff format -q "${python[@]}"
  ((${#rust[@]} == 0)) || (cd examples/rust && cargo fmt)
  ((${#go[@]} == 0)) || gofmt -w "${go[@]}"
}

# Runs clang-tidy on one file. On the bridge the path-sensitive analyser would spend minutes in
# MLIR's templates, so it is for the C alone.
tidy() {
  local options=() output
  [[ $2 != *.cpp ]] || options=('--checks=-clang-analyzer-*')
  output=$(clang-tidy-22 --quiet -p "$1" "${options[@]}" "$2" 2>&1) && return 0
  echo "$output"
  return 1
}

lint() {
  local status=0 folder
  classify "$@"
  configure_dev
  pip_install lint
  if ((${#c[@]})); then
    apt_install clang-format-22 clang-tidy-22
    clang-format-22 --dry-run --Werror "${c[@]}" || status=1
  fi
  if ((${#python[@]})); then
    .venv/bin/ruff check -q "${python[@]}" || status=1
    .venv/bin/ruff format -q --check "${python[@]}" || status=1
  fi
  # One run per folder, since scripts in different folders may share a name.
  for folder in $(printf '%s\n' "${typed[@]%/*}" | sed 's|^python/.*|python|' | sort -u); do
    local sources=("$folder"/*.py)
    [[ $folder != python ]] || sources=(python/opfx)
    .venv/bin/mypy --no-error-summary "${sources[@]}" || status=1
  done
  if ((${#shell[@]})); then
    need shellcheck shellcheck
    shellcheck -x "${shell[@]}" || status=1
  fi
  ((${#rust[@]} + ${#go[@]} == 0)) || use_languages
  if ((${#rust[@]})); then
    (cd examples/rust && cargo fmt --check &&
      cargo clippy -q --locked --all-targets -- -D warnings) || status=1
  fi
  if ((${#go[@]})); then
    (cd examples/go && ! gofmt -d . | grep '' && go vet ./...) || status=1
  fi
  # Reading MLIR's headers once for the whole bridge costs less than once for each of three files.
  ((${#bridge[@]} < 3)) || bridge=("$BUILD/bridge.cpp")
  units=("${bridge[@]}" "${units[@]}")
  if ((${#units[@]})); then
    compile "$BUILD" build.ninja
    export -f tidy
    printf '%s\n' "${units[@]}" |
      xargs -P "${JOBS:-$(nproc)}" -n 1 bash -c 'tidy "$@"' tidy "$BUILD" || status=1
  fi
  ((status == 0)) || die "lint failed; ./dev format mends the layout"
  say "lint passed"
}
