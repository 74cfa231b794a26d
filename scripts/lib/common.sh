# shellcheck shell=bash
# What every script starts with: strict mode, the repository's root, and messages.
set -euo pipefail
shopt -s inherit_errexit nullglob

# shellcheck disable=SC2034 # read by the scripts that source this
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
script=$(readlink -f "$0")
# Debian keeps the servers here, off an ordinary user's PATH.
PATH=$PATH:/usr/sbin

say() { echo "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

# Prints the comment at the top of the running script, and exits with the given status.
usage() {
  sed -n '/^# shellcheck/d; 2,/^[^#]/s/^# \?//p' "$script"
  exit "$1"
}

# contains WORD LIST...
contains() {
  local word
  for word in "${@:2}"; do [[ $word != "$1" ]] || return 0; done
  return 1
}
