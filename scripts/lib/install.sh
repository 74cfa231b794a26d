# shellcheck shell=bash
# Installs what is missing on Debian 12. With everything present, it needs neither root nor a network.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "this needs root, and there is no sudo: $*"
    sudo "$@"
  fi
}

# need_packages NAME...
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian, so nothing is installed. Going on as if it had the equivalents of: $*"
    return
  fi
  local installed name missing=()
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for name; do grep -qxF "installed $name" <<<"$installed" || missing+=("$name"); done
  ((${#missing[@]})) || return 0
  say "Installing Debian packages: ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# need_version PROGRAM FOUND LEAST: for the tools that Debian 12 has only in older versions.
need_version() {
  printf '%s\n' "$3" "$2" | sort --version-sort --check=quiet ||
    die "this needs $1 $3 or newer on PATH, and found ${2:-none}"
}

need_build_packages() {
  need_version g++ "$(g++ -dumpfullversion 2>/dev/null)" 16
  need_version cmake "$(cmake --version 2>/dev/null | grep -oP 'version \K\S+')" 4.4
  need_packages ninja-build ccache pkg-config ca-certificates \
    libboost1.81-dev libboost-json1.81-dev libboost-url1.81-dev libssl-dev nettle-dev \
    libsqlite3-dev libmariadb-dev libhiredis-dev librabbitmq-dev \
    libcli11-dev libtomlplusplus-dev libfmt-dev prometheus-cpp-dev \
    libicu-dev libcsv-dev libmimalloc-dev libarchive-dev libexpat1-dev zlib1g-dev
  need_node
}

need_unit_test_packages() { need_packages libgtest-dev libgmock-dev librapidcheck-dev; }

# llvm-22 has the symbolizer that gives reports their file names.
need_fuzzer_packages() { need_packages clang-22 libclang-rt-22-dev llvm-22; }

need_server_packages() { need_packages mariadb-server redis-server curl openssl; }

need_node() { need_version node "$(node --print process.versions.node 2>/dev/null)" 26; }

# need_npm_packages FOLDER
need_npm_packages() {
  need_node
  local installed_lock=$1/node_modules/.installed-lock
  cmp -s "$1/package-lock.json" "$installed_lock" && return
  say "Installing the npm packages of $1/package-lock.json"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund >&2)
  cp "$1/package-lock.json" "$installed_lock"
}

need_node_modules() {
  need_npm_packages "$root"
  need_npm_packages "$root/web"
}

need_browser() {
  [[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null || need_packages chromium
}

need_test_packages() {
  need_build_packages
  need_unit_test_packages
  need_server_packages
  need_packages sqlite3 rabbitmq-server
  need_node_modules
}
