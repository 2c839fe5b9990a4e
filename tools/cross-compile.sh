#!/bin/bash
# Builds the core and tests/cpp for another platform, and runs the tests if an emulator is
# installed. Needs Debian's g++-aarch64-linux-gnu and qemu-user, or g++-mingw-w64-x86-64-posix.
# Usage: tools/cross-compile.sh aarch64|windows
set -euo pipefail
cd "$(dirname "$0")/.."

case "${1:-}" in
  aarch64) compiler=aarch64-linux-gnu-g++ emulator=qemu-aarch64 standard=c++20 ;;
  windows) compiler=x86_64-w64-mingw32-g++-posix emulator=wine standard=c++17 ;;
  *) echo "Usage: $0 aarch64|windows" >&2 && exit 2 ;;
esac
folder_of() {
  Rscript --no-init-file -e ".libPaths(c('.library', .libPaths())); cat(system.file(package = '$1'))"
}
build() {
  make -j2 -f tests/cpp/Makefile BUILD=".library/$1" CXX="$compiler" EMULATOR="$emulator" \
    CXXFLAGS="-std=$standard -O2 -Wall -Wextra -Werror" LDFLAGS=-static \
    LEMON="$(folder_of rlemon)" EIGEN="$(folder_of RcppEigen)/include" "$2"
}

if command -v $emulator >/dev/null; then
  build "$1" run
else
  build "$1" program
  echo "Compiled and linked, but not run: $emulator is not installed."
fi
