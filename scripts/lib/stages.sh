# shellcheck shell=bash
# Named, timed steps. A failed one does not stop the rest, so one run shows every failure.
stage_report=()
stages_failed=0

# stage NAME COMMAND...
stage() {
  local name=$1 began=$SECONDS outcome=ok
  say "== $name"
  "${@:2}" || outcome=FAILED stages_failed=1
  stage_report+=("$(printf '%-6s %5d s  %s' "$outcome" $((SECONDS - began)) "$name")")
}

# Prints each stage's outcome and time, and fails if any stage did.
report_stages() {
  printf '%s\n' '' "${stage_report[@]}" >&2
  return "$stages_failed"
}
