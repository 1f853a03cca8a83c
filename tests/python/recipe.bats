#!/usr/bin/env bats
# The recipe for Python, which needs a newer one than Debian 12 has.
load ../lib/common
load ../lib/perf
load ../lib/recipes

@test "the recipe for Python" {
    PATH=${PYTHON%/*}:$PATH
    follows_recipe Python py::checksum
    has_line -E ';py::main:[^;]*;.*;py::render:[^;]*;.*;py::checksum:' folded
}
