#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.
#   tests/fuzz/run.sh [SECONDS [TARGET...]]    by default, each of the four for ten minutes
# The corpus is kept in build/fuzz/corpus, and failing inputs in build/fuzz/findings.
# shellcheck disable=SC2016 # The backticks in the patterns match Markdown code spans.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"
cd "$project_root"

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(model expression array checkpoint)

build=$build/fuzz
build_instrumented "${targets[*]/#/fuzz_}" \
  "-fsanitize=fuzzer-no-link,address,undefined -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"

# seed_corpus TARGET: fills the current directory with inputs from the project.
seed_corpus() {
  case $1 in
  model)
    cp --no-clobber \
      "$project_root"/{examples,models,tests/{parity,invalid_models,fuzz,benchmarks}}/*.yaml .
    cat "$project_root"/docs/*.md |
      awk '/^```/ {name = /^```yaml/ ? NR : ""; next} name {print >name}'
    ;;
  expression)
    grep -ohE '`[^`]+`' "$project_root/docs/expressions.md" | tr -d '`' |
      split --lines=1 --suffix-length=3
    cat "$project_root"/tests/unit/expression/*_test.cpp | grep -oE '"[^"]+"' | tr -d '"' |
      split --lines=1 --suffix-length=3 - test-
    ;;
  array)
    cp "$project_root"/tests/unit/io/arrays/files/* .
    printf 'title\r\n"a";"b"\r\n\r\n1,5;-2e-3\r\n3;4\r\n' >semicolons
    printf '\xef\xbb\xbf# x\ty\n1.5\t2\n3\t4\n' >tabbed
    printf '\xff\xfe1\0,\x002\0\n\0' >utf16
    ;;
  checkpoint)
    cp "$project_root/tests/unit/engine/checkpoints/version1.npz" .
    printf 'some edits' >edits
    ;;
  esac
}

# run_fuzzer TARGET: fuzzes for $seconds, and prints the end of the log.
run_fuzzer() {
  local corpus=$build/corpus/$1 log=$build/$1.log
  mkdir -p "$corpus" "$build/findings"
  (cd "$corpus" && seed_corpus "$1")
  TMPDIR=/dev/shm "$build/bin/fuzz_$1" "$corpus" -max_total_time="$seconds" -timeout=20 \
    -dict="$build/dictionary" -artifact_prefix="$build/findings/$1-" </dev/null &>"$log" || {
    tail --lines=60 "$log"
    return 1
  }
  echo "$1: $(tail --lines=1 "$log")"
}

cat docs/{types,model-files,expressions}.md | grep -oE '`[A-Za-z_0-9]+`|^#+ [A-Za-z0-9]+$' |
  tr -d '`# ' | sort -u | sed 's/.*/"&"/' >"$build/dictionary"
export -f seed_corpus run_fuzzer
export project_root build seconds
printf '%s\n' "${targets[@]}" | xargs --max-procs="$(nproc)" -I{} bash -c 'run_fuzzer {}'
