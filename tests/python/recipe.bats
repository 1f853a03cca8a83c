#!/usr/bin/env bats
# The recipe for Python, which needs a newer one than Debian 12 has.
load ../lib/common
load ../lib/perf
load ../lib/recipes

PATH=${PYTHON%/*}:$PATH

@test "the recipe for Python" {
    follows_recipe Python py::checksum
    has_line -E ';py::main:[^;]*;.*;py::render:[^;]*;.*;py::checksum:' folded
}

@test "the recipe for Python with a jitdump" {
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 13))' || skip "-X perf_jit needs Python 3.13"
    follows_recipe 'Python with a jitdump' py::checksum
    has_line -E ';py::main:[^;]*;.*;py::render:[^;]*;.*;py::checksum:' folded
}
