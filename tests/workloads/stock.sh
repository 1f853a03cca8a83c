#!/bin/sh
# usage: stock.sh NAME SIZE
# Runs a stock program on input that it makes in this folder, for about a tenth of a second for each
# unit of SIZE. With SIZE 0 it only makes the input.
set -eu
here=$(dirname "$0")
size=$2

repeat() {
    for _ in $(seq "$1"); do
        "$2"
    done
}

templates() {
    printf '#include <%s>\n' algorithm map string vector
    for n in $(seq "$size"); do
        echo "struct S$n { int a; std::string b; };
            int f$n(std::map<std::string, S$n> &m, std::vector<S$n> &v) {
                std::sort(v.begin(), v.end(), [](auto &x, auto &y) { return x.b < y.b; });
                return m[v[0].b].a; }"
    done
}

search_history() {
    git -C history log -p -M --stat >/dev/null
}

make_history() {
    git init -q history
    awk 'BEGIN {
        for (commit = 1; commit <= 150; commit++) {
            printf "commit refs/heads/master\ncommitter a <a@example.org> %d +0000\ndata 0\n", commit
            printf "M 644 inline folder%d/file\ndata <<END\n", commit % 5
            for (line = 0; line < 3000; line++) print "line", line, (line * 7 + commit) % 40 ? "" : commit
            print "END"
        }
    }' | git -C history fast-import --quiet
    git -C history symbolic-ref HEAD refs/heads/master
}

[ "$1" != git ] || [ -d history ] || make_history
[ "$size" -gt 0 ] || exit 0
case $1 in
clang) templates >templates.cpp && exec /usr/bin/clang++ -O2 -c -o /dev/null templates.cpp ;;
g++) templates >templates.cpp && exec /usr/bin/g++ -O2 -c -o /dev/null templates.cpp ;;
git) repeat "$size" search_history ;;
python3) exec "${PYTHON:-/usr/bin/python3}" "$here/../bench/mixed-work.py" "$((size / 10)).$((size % 10))" ;;
node) exec node --perf-basic-prof -e "
    const text = JSON.stringify(Array.from({ length: 5000 }, (_, id) => ({ id, name: 'n' + id * 7919 % 997 })));
    for (let i = 0; i < $size * 20; i++)
        JSON.parse(text).sort((a, b) => a.name < b.name ? -1 : 1).map(o => o.name.replace(/9+/, 'x'));" ;;
sqlite3) exec sqlite3 :memory: "with recursive n(i) as (select 1 union all select i + 1 from n
    limit $size * 80000) select count(distinct hex(i * 7919)) from n" >/dev/null ;;
perl) exec perl -e 'for (1 .. shift() * 150000) { $seen{"k" . $_ * 7919 % 5003} .= $1 if "x$_" =~ /(\d)$/ }' "$size" ;;
*) echo "stock.sh: no program $1" >&2 && exit 2 ;;
esac
