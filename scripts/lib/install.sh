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

need_build_packages() {
  need_packages clang-19 lld-19 cmake ninja-build ccache pkg-config ca-certificates \
    libboost1.81-dev libboost-json1.81-dev libboost-url1.81-dev libssl-dev nettle-dev \
    libsqlite3-dev libmariadb-dev libhiredis-dev librabbitmq-dev \
    libcli11-dev libtomlplusplus-dev libfmt-dev libspdlog-dev prometheus-cpp-dev \
    libicu-dev libcsv-dev libmimalloc-dev libarchive-dev libexpat1-dev zlib1g-dev
  need_node
}

need_unit_test_packages() { need_packages libgtest-dev libgmock-dev librapidcheck-dev; }

# llvm-19 has the symbolizer that gives sanitizer reports their file names.
need_sanitizer_packages() { need_packages libclang-rt-19-dev llvm-19; }

need_server_packages() { need_packages mariadb-server redis-server curl openssl; }

# A Node that is already on PATH wins over Debian's.
need_node() {
  command -v node >/dev/null || need_packages nodejs
  command -v npm >/dev/null || need_packages npm
}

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
  need_sanitizer_packages
  need_packages sqlite3 rabbitmq-server
  need_node_modules
}
