# shellcheck shell=bash
# Sourced by the benchmarks. Each takes a repository with a clean working tree as its first argument.

td=${TD:-$(realpath "$(dirname "${BASH_SOURCE[0]}")/../build/bin/td")}
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT

exit_with_error() {
  echo "$*" >&2
  exit 1
}

# Changes to the repository $1 and builds it. Edits of its tracked files are reverted on exit.
enter_repository() {
  cd "$1" || exit
  [[ -z $(git status --porcelain) ]] || exit_with_error "$1 has uncommitted changes"
  [[ -x $td ]] || exit_with_error "$td is missing; run scripts/build"
  trap 'git checkout --quiet -- .; rm -rf "$work_directory"' EXIT
  dotnet build >"$work_directory/output" || exit_with_error "$(cat "$work_directory/output")"
}

# measure_median RUNS COMMAND...: prints the median wall time of COMMAND in seconds. A run with failed tests counts;
# any other failure ends the benchmark.
measure_median() {
  local runs=$1 run start
  shift
  for ((run = 0; run < runs; run++)); do
    start=$EPOCHREALTIME
    "$@" >"$work_directory/output" 2>&1 || grep -q 'Failed!' "$work_directory/output" ||
      exit_with_error "$(cat "$work_directory/output")"
    awk "BEGIN { print $EPOCHREALTIME - $start }"
  done | sort -g | sed -n "$((runs / 2 + 1))p"
}

# print_row NAME SECONDS [BASELINE_NAME BASELINE_SECONDS]
print_row() {
  [[ $2 ]] || exit_with_error "$1 could not be timed"
  awk -v name="$1" -v time="$2" -v baseline_name="${3:-}" -v baseline_time="${4:-1}" 'BEGIN {
    printf "%-48s %9.3f s", name, time
    print baseline_name == "" ? "" : sprintf("  %7.3f x %s", time / baseline_time, baseline_name) }'
}
