# shellcheck shell=sh
# The scenarios of front-ends.bats. Each runs a tool beside ubt-bpf, on the same work.

# shellcheck disable=SC2034 # for init.sh
SCENARIO_SECONDS=240

# with_tool 'TOOL OPTION...' COMMAND...: the tool's output is in the file theirs.
with_tool() {
    # shellcheck disable=SC2086 # many words
    $1 >theirs &
    tool=$!
    shift
    until grep -qs '^link_type' /proc/$tool/fdinfo/*; do sleep 1; done
    sleep 2
    "$@"
}

# The tools name a process only while it lives, so it outlasts them.
cat >/tmp/work <<'END'
#!/bin/sh
caller "$1" stop &
echo $! >pid
until grep -q '^State:.T' /proc/$!/status; do sleep 1; done
END
chmod +x /tmp/work

end_tool() {
    kill -INT "$tool" && wait "$tool"
    [ ! -s pid ] || kill -9 "$(cat pid)"
}

scenario_profile() {
    with_tool 'profile -f -F 99 --stack-storage-size 16384' ubt-bpf -q --map counts /bin/profile.bpf.o -- /tmp/work spin >raw.ubt &&
        end_tool && ubt-symbolize raw.ubt >trace.ubt
}

scenario_offcputime() {
    with_tool 'offcputime --stack-storage-size 16384' ubt-bpf --map info,unit=us --skip raw /bin/offcputime.bpf.o -- /tmp/work sleep >raw.ubt &&
        end_tool && ubt-symbolize raw.ubt >trace.ubt
}

scenario_runqlat() {
    with_tool 'runqlat -P' ubt-bpf --histogram hists,unit=us --tsv --set targ_per_process=true \
        --skip ^handle_ /bin/runqlat.bpf.o -- /tmp/work sleep >ours && end_tool
}

scenario_biolatency() {
    with_tool biolatency ubt-bpf --histogram hists,unit=us --tsv --skip '^block_rq_[a-z]*$' \
        /bin/biolatency.bpf.o -- dd if=/dev/nvme0n1 of=/dev/null bs=4096 count=200 iflag=direct >ours && end_tool
}
