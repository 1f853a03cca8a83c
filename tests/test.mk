# The demo, and every kind of test. Where there are suites, TESTS=tests/tools/fold.bats runs only those.

HELPERS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/generators/*.c tests/lib/*.c tests/unit/*.c)))
suites = $(or $(TESTS),$(sort $(wildcard $(1:%=tests/%/*.bats))))
MAIN_SUITES := $(call suites,tools formats pipeline project unit)

.PHONY: helpers demo examples test test-faults test-scale test-dist test-cross test-guest fuzz bench

helpers: $(HELPERS)

$(HELPERS): $(BUILD)/%: $(BUILD)/obj/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK,$@)
	$(QUIET)$(LINK) -o $@ $^ $(LDLIBS)

# Only the program is instrumented, and not its recorder. Its symbols are its map, so they stay.
$(BUILD)/demo/boot: tests/demo/boot.c tests/demo/recorder.c tests/demo/recorder.h $(BUILD)/flags
	@mkdir -p $(@D)
	$(call announce,BUILD,$@)
	$(QUIET)$(COMPILE) -c -o $(@D)/recorder.o tests/demo/recorder.c
	$(QUIET)$(COMPILE) -O0 -fno-lto -finstrument-functions -c -o $(@D)/boot.o tests/demo/boot.c
	$(QUIET)$(filter-out -s,$(LINK)) -o $@ $(@D)/boot.o $(@D)/recorder.o $(LDLIBS)

demo: all $(BUILD)/demo/boot
	@sh tests/demo/run.sh $(BUILD)

# Rewrites the output that the README and the manual show under their commands.
examples: all helpers
	@UPDATE_PAGES=1 TAGS=output sh tests/run.sh $(BUILD) tests/project/examples.bats

test: all helpers $(BUILD)/demo/boot
	@sh tests/run.sh $(BUILD) $(MAIN_SUITES)

# The tools are linked again, with allocations and writes that fail on demand.
FAULTY := $(PROGRAMS:%=$(BUILD)/faulty/%)
test-faults: all helpers $(FAULTY)
	@sh tests/run.sh $(BUILD) $(call suites,faults)

$(FAULTY): $(BUILD)/faulty/%: $$(call tool_objects,$$*) $(BUILD)/obj/tests/faults/inject.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK,$@)
	$(QUIET)$(LINK) -Wl,--wrap=calloc,--wrap=realloc,--wrap=write,--wrap=writev,--wrap=rename -o $@ $^ $(LDLIBS)

# Huge inputs, under caps on processor time and memory.
test-scale: all helpers
	@sh tests/run.sh $(BUILD) $(call suites,scale)

# The tarball of make dist, as a packager would use it.
test-dist: dist
	@sh tests/run.sh $(BUILD) $(call suites,dist)

# Other compilers, C libraries and processors. HOSTS=s390x picks among them.
test-cross: all helpers $(BUILD)/demo/boot
	@MAKE='$(MAKE)' TESTS='$(or $(TESTS),$(MAIN_SUITES) $(call suites,cross))' sh tests/cross/run.sh $(BUILD) $(HOSTS)

# What may not be done to this kernel is done to one in QEMU, by static tools.
UBT_GUEST ?= $(BUILD)/guest-system
test-guest:
	@sh tests/guest/get-system.sh $(UBT_GUEST)
	@$(MAKE) BUILD=$(BUILD)/guest LDFLAGS=-static all helpers
	@UBT_GUEST=$(abspath $(UBT_GUEST)) JOBS=1 sh tests/run.sh $(BUILD)/guest $(call suites,guest)

# Three boots of a real systemd in QEMU, which take too long for CI.
.PHONY: test-cut
test-cut: all helpers
	@sh tests/guest/get-system.sh $(UBT_GUEST)
	@sh tests/cut/get-systemd.sh $(UBT_GUEST)
	@UBT_GUEST=$(abspath $(UBT_GUEST)) sh tests/run.sh $(BUILD) $(call suites,cut)

# ubt-perfetto's output in Perfetto's importer, which no distribution packages.
.PHONY: test-importer
test-importer: all helpers
	@test -n '$(TRACE_PROCESSOR)' || { echo 'name trace_processor_shell with TRACE_PROCESSOR=path' >&2; exit 2; }
	@TRACE_PROCESSOR='$(abspath $(TRACE_PROCESSOR))' sh tests/run.sh $(BUILD) $(call suites,importer)

# The recipe for Python. PYTHON is the path of a python3 of 3.12 or later.
.PHONY: test-python
test-python: all helpers
	@test -n '$(PYTHON)' || { echo 'name a python3 of 3.12 or later with PYTHON=path' >&2; exit 2; }
	@PYTHON='$(abspath $(PYTHON))' sh tests/run.sh $(BUILD) $(call suites,python)

# BPF_OBJECTS=DIRECTORY and SCXTOP_OBJECTS=DIRECTORY have objects that were built elsewhere.
.PHONY: test-bpf-objects test-scxtop
test-bpf-objects:
	@$(MAKE) test-guest TESTS='tests/bpf/objects.bats tests/bpf/front-ends.bats' BPF_OBJECTS=$(abspath $(BPF_OBJECTS))
test-scxtop:
	@$(MAKE) test-guest TESTS=tests/bpf/scxtop.bats SCXTOP_OBJECTS=$(abspath $(SCXTOP_OBJECTS))

# FUZZ=perf fuzzes one parser. FUZZ_RUNS=N makes so many runs of each, from a fixed seed.
FUZZ_SECONDS ?= 300
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
fuzz: all helpers
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)' $(BUILD)/fuzz/fuzzer
	@ASAN_OPTIONS=detect_leaks=0 sh tests/fuzz/run.sh $(BUILD) \
		'$(if $(FUZZ_RUNS),-seed=1 -runs=$(FUZZ_RUNS),-max_total_time=$(FUZZ_SECONDS))' $(FUZZ)

$(BUILD)/fuzzer: $(call objects,$(wildcard tests/fuzz/*.c) tools/ubt-read/readers.c \
		$(filter-out %/main.c,$(wildcard tools/ubt-unwind/*.c))) $(LIBRARY)
	$(call announce,LINK,$@)
	$(QUIET)$(LINK) -fsanitize=fuzzer -Wl,--wrap=calloc,--wrap=realloc,--wrap=free -o $@ $^ $(LDLIBS)

# BENCH=uboot runs one benchmark.
# These name peers, which the benchmarks run from another directory.
PEERS := SAMPLY TRACE_PROCESSOR BOOTGRAPH STACKCOLLAPSE
bench: all helpers
	@PROFTOOL="$(PROFTOOL)" $(foreach peer,$(PEERS),$(peer)="$(abspath $($(peer)))") \
		bash tests/bench/run.sh $(BUILD) $(BENCH)
