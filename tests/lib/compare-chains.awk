# Compares llvm-symbolizer's output with the file `ours`, as tests/lib/sources.bash describes.
# The outermost name is left out: it is a symbol, of which there may be aliases.

# LLVM 14 puts a relative compilation directory in front of itself.
function same_line(mine, theirs) {
    return mine == theirs || (mine ~ /^\./ && substr(theirs, length(theirs) - length(mine)) == "/" mine)
}

# LLVM gives no scope to a function that has no linkage name.
function same_name(mine, theirs) {
    return mine == theirs || substr(mine, length(mine) - length(theirs) - 1) == "::" theirs
}

BEGIN {
    RS = ""
    FS = "\n"
}

{
    RS = "\n"
    getline row <ours
    RS = ""
    split(row, cells, "\tstack_lines=")
    depth = split(cells[1], names, ";")
    split(cells[2], lines, ";")
    equal = depth * 2 + 1 == NF
    for (i = 1; equal && i <= depth; i++) {
        line = $(NF + 2 - 2 * i)
        sub(/:[0-9]+$/, "", line)
        equal = same_line(i in lines ? lines[i] : "-", line ~ /:0$/ ? "-" : line) &&
            (i == 1 || same_name(names[i], $(NF + 1 - 2 * i)))
    }
    lined += cells[2] != ""
    inlined += depth > 1
    if (!equal && ++different <= 5)
        print row "\n" $0 >"/dev/stderr"
}

END { print NR, lined + 0, inlined + 0, different + 0 }
