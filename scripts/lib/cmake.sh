# shellcheck shell=bash
# Configures and builds the presets of CMakePresets.json.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# build_dir PRESET
build_dir() {
  if [[ $1 == release ]]; then echo "$root/build"; else echo "$root/build/$1"; fi
}

# configure PRESET. It runs every time, so that packages installed since the last build are found.
configure() { (cd "$root" && cmake --preset "$1" >/dev/null); }

# build PRESET TARGET... Progress goes to stderr, which leaves stdout to the program that scripts/run starts.
build() {
  # Ninja's default of two more jobs than cores only costs memory on files this heavy.
  configure "$1" &&
    cmake --build "$(build_dir "$1")" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}" >&2
}
