# What the suites of make test-scale share. Their inputs are so large that work or memory which
# grows with the square of the input passes any cap, on any machine.
load ../common

# capped SECONDS MIB COMMAND...: the command, or each stage of a function's pipeline, is killed
# after that much processor time and refused more address space than that.
capped() {
    (
        ulimit -t "$1" -v $(($2 * 1024))
        "${@:3}"
    )
}
