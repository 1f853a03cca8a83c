# Runs the recipes of ubt-runtimes(7) as they stand. Load it after common and perf.

# follows_recipe SECTION RE: in the picture, over half of the samples are in a frame that matches.
# `folded` gets the stacks of a second run, of which 95% must be complete.
follows_recipe() {
    need_perf
    cp "$ROOT"/tests/workloads/recipes/* .
    awk -v title=".Ss $1" '/^\.S[hs]/ { is_in = $0 == title } /^\.Ed/ { shows = 0 }
        shows { sub(/\\e$/, "\\"); print } is_in && /^\.Bd/ { shows = 1 }' "$ROOT/man/ubt-runtimes.7" >recipe
    sh -e recipe
    has_line -E "<title>[^<]*$2[^<]* ([5-9][0-9]|100)\.[0-9]+%" app.svg
    sed 's/ubt flame -o app.svg/ubt fold -f samples -o folded/' recipe | sh -e
    awk '{ all += $NF } /incomplete stack/ { cut += $NF } END { print cut + 0, "of", all; exit cut * 20 > all }' folded
}
