# Checks that includes run down the layers. Given C files, it prints each include that does not, and
# each file in no known layer. Variables: `layers`, the folders of common from top to bottom, and
# `edges`, a list of FROM:TO, each of which lets one format include another.

# The layer or folder that a path belongs to: "common/io", "formats/perf", "formats/binary/elf",
# "tools/ubt-read".
function folder(path,    part) {
    split(path, part, "/")
    sub(/\.[ch]$/, "", part[2])
    if (part[1] == "formats" && (part[2] == "binary" || part[2] == "picture"))
        return part[1] "/" part[2] "/" part[3]
    return part[1] "/" part[2]
}

function level(name) {
    return name ~ /^tools\// ? 1 : name ~ /^formats\// ? 2 : levels[name] + 0
}

function problem(from, to) {
    if (level(to) == 0)
        return "it is in no layer"
    if (from == to)
        return ""
    if (level(to) < level(from) || (level(from) == 2 && to == "common/tool"))
        return "includes run down, and " to " is above " from
    if (level(to) == 1)
        return "no tool includes another"
    if (level(to) == 2 && level(from) == 2 && !((from ":" to) in allowed) && !(("formats/*:" to) in allowed))
        return "that edge between formats is not listed in tests/lint.mk"
    return ""
}

function report(text) {
    print FILENAME ":" FNR ": " text
    failed = 1
}

BEGIN {
    for (i = split(layers, list); i > 0; i--)
        levels["common/" list[i]] = 2 + i
    for (i = split(edges, list); i > 0; i--) {
        sub(/:/, ":formats/", list[i])
        allowed["formats/" list[i]]
    }
}

FNR == 1 && level(folder(FILENAME)) == 0 { report("its folder is no layer that tests/lint.mk lists") }

/^[ \t]*#[ \t]*include[ \t]*"/ {
    split($0, quoted, "\"")
    text = quoted[2] ~ /\.\./ ? "name it from the top of the project" : problem(folder(FILENAME), folder(quoted[2]))
    if (text != "")
        report("may not include " quoted[2] ": " text)
}

END { exit failed }
