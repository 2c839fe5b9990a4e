#!/bin/bash
# Builds the package with Clang's sanitizers and runs tests/cpp and then R code. Needs Debian's clang
# and libclang-rt-dev.
#   tools/sanitize.sh address [filter]   the R tests, under AddressSanitizer and UBSan, as C++20
#   tools/sanitize.sh thread             tools/threads.R, under ThreadSanitizer, as C++17
set -euo pipefail
cd "$(dirname "$0")/.."

case "${1:-}" in
  address)
    checks=address,undefined,float-cast-overflow standard=c++20
    runtime=$(clang++ -print-file-name="libclang_rt.asan-$(uname -m).so")
    code="testthat::test_dir('tests/testthat', '${2:-}', 'summary', package = 'infill',
      load_package = 'installed')"
    ;;
  thread)
    checks=thread standard=c++17 code="source('tools/threads.R')"
    # GCC's copy of the runtime, since Clang 14's crashes any program that preloads it.
    runtime=$(g++ -print-file-name=libtsan.so)
    ;;
  *) echo "Usage: $0 address [filter] | thread" >&2 && exit 2 ;;
esac
build=$PWD/.library/$1
rm -rf "$build/infill-source" "$build/cpp"
mkdir -p "$build/infill-source"
rm -f "$build"/report.*
export R_LIBS=$build:$PWD/.library${R_LIBS:+:$R_LIBS}

# UBSan's checks of pointers keep a kernel's sums out of registers, which makes the tests take hours.
# AddressSanitizer still watches every access.
kernels=$(cd src && grep -l INFILL_KERNELS core/*/*.cpp | sed 's/cpp$/o/' | xargs)
compiler="${CLANG:-clang++} -fsanitize=$checks -fno-sanitize=vptr,function"
flags="-O1 -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS -Wall"
cat >"$build/Makevars" <<EOF
CXX17 = $compiler
CXX17STD = -std=$standard
CXX17FLAGS = $flags
$kernels: CXX17FLAGS += -O2 -fno-sanitize=pointer-overflow,array-bounds,null,alignment,object-size
EOF
# A copy, so that these object files never reach an ordinary build.
cp -r DESCRIPTION NAMESPACE R inst src "$build/infill-source"
rm -rf "$build/infill-source/src/generated"
# An object for each file, in place of one for each folder, so that only kernels lose those checks.
objects=$(cd src && printf '%s\n' core/*/*.cpp | sed 's/cpp$/o/' | xargs)
echo "OBJECTS = generated/bindings.o $objects" >>"$build/infill-source/src/Makevars"
R_MAKEVARS_USER=$build/Makevars R CMD INSTALL --preclean --no-test-load --library="$build" \
  "$build/infill-source"

# R itself is not instrumented, so the runtime is loaded first. Reports go to files, where those of
# child processes are found too.
options="log_path=$build/report"
export ASAN_OPTIONS=$options:detect_leaks=0 UBSAN_OPTIONS=$options TSAN_OPTIONS=$options
status=0
make -f tests/cpp/Makefile BUILD=".library/$1/cpp" BUILT_SRC=".library/$1/infill-source/src" \
  CXX="$compiler" CXXFLAGS="-std=$standard $flags" || status=$?
NOT_CRAN=true R CMD env LD_PRELOAD="$runtime" "$(R RHOME)/bin/exec/R" --no-echo --no-save \
  <<<"$code" || status=$?
if cat "$build"/report.* 2>/dev/null; then exit 1; fi
echo "No sanitizer report. The exit status was $status."
exit $status
