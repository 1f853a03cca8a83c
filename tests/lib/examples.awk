# Writes each example in the given manual pages and READMEs to a script of its own, PAGE.LINE.sh.
# An example is a display whose commands start with "$ "; a command goes on while a line ends in
# |, && or a backslash. A roff comment that starts with "Not run:" excuses the next display.
#
# Other lines after a command are its output, except in a README's blocks of "sh". With
# -v inputs=DIRECTORY, the pages are also printed, with what those commands write now in place of
# that output. Each display runs in a new copy of the directory.
function from_page(line) {
    if (FILENAME !~ /\.md$/) {
        gsub(/\\&/, "", line)
        gsub(/\\-/, "-", line)
        gsub(/\\e/, "\\", line)
    }
    return line
}

function to_page(line) {
    if (FILENAME !~ /\.md$/) {
        gsub(/\\/, "&e", line)
        if (line ~ /^[.']/)
            line = "\\&" line
    }
    return line
}

# Runs the display's commands that have not run yet.
function print_output(    shell, line) {
    if (!has_run)
        system("rm -rf work && cp -R " inputs " work")
    has_run = 1
    printf "%s", pending >"pending"
    close("pending")
    shell = "cd work && bash ../pending 2>&1 </dev/null"
    while ((shell | getline line) > 0)
        print to_page(line)
    close(shell)
    pending = ""
}

/^\.\\" Not run:/ { excused = 1 }
/^\.Ed/ || /^```$/ { inside = excused = 0; close(script) }

inside && !excused {
    if (continued || /^\$ /) {
        command = from_page(continued ? $0 : substr($0, 3))
        print command >script
        pending = pending command "\n"
        continued = command ~ /(\||&&|\\)$/
    } else if (inputs != "" && has_output && (pending != "" || has_run)) {
        if (pending != "")
            print_output()
        next
    }
}

inputs != "" { print }

/^\.Bd -literal/ || /^```(sh|console)$/ {
    inside = 1
    has_output = $0 != "```sh"
    has_run = 0
    pending = ""
    script = FILENAME "." FNR ".sh"
    sub(/.*\//, "", script)
}
