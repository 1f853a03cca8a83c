# make, make demo, make test, make test-guest, make lint, make bench, make install, make uninstall,
# make clean

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
CFLAGS ?= -O2 -g
BUILD ?= build

# What the source needs, kept apart from CFLAGS so that setting those loses nothing.
REQUIRED := -std=c11 -I. -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wformat=2 -Wvla -Wundef \
	-Wno-overlength-strings
COMPILE = $(CC) $(REQUIRED) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

# A tool is tools/NAME.c, every C file in tools/NAME/, or tools/NAME.sh.
LIBRARY_SOURCES := $(sort $(wildcard common/*/*.c formats/*.c formats/*/*.c))
EMBEDDED := $(sort $(wildcard formats/*/*.js))
TOOL_SOURCES := $(sort $(wildcard tools/*.c tools/*/*.c))
HELPER_SOURCES := $(sort $(wildcard tests/helpers/*.c tests/unit/*.c))
PROGRAMS := $(sort $(foreach source,$(TOOL_SOURCES),$(basename $(word 2,$(subst /, ,$(source))))))
SCRIPTS := $(basename $(notdir $(wildcard tools/*.sh)))
COMMANDS := $(PROGRAMS) $(SCRIPTS)
HELPERS := $(HELPER_SOURCES:%.c=$(BUILD)/%)
PAGES := $(sort $(wildcard man/*.[157]))
LIBRARY := $(BUILD)/libubt.a

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
installed_page = "$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))"

.PHONY: all helpers fuzz demo test test-scale test-guest bench install uninstall clean FORCE
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(COMMANDS:%=$(BUILD)/bin/%)

# Each is written again when its text changes, so that other flags, or a removed file, rebuild.
FLAGS_TEXT := $(strip $(COMPILE) $(LINK) $(LDLIBS))
MEMBERS_TEXT := $(strip $(LIBRARY_SOURCES) $(EMBEDDED) $(TOOL_SOURCES))
$(BUILD)/flags: export TEXT = $(FLAGS_TEXT)
$(BUILD)/members: export TEXT = $(MEMBERS_TEXT)
$(BUILD)/flags $(BUILD)/members:
	@mkdir -p $(@D)
	@printf '%s\n' "$$TEXT" >$@

ifneq ($(shell cat $(BUILD)/members 2>/dev/null),$(MEMBERS_TEXT))
$(BUILD)/members: FORCE
endif

# A plain `make install` takes the build as it is, whatever flags that was made with.
FLAGS_GIVEN := $(filter command,$(foreach v,CC CPPFLAGS CFLAGS LDFLAGS LDLIBS,$(origin $(v))))
ifneq ($(MAKECMDGOALS)$(FLAGS_GIVEN),install)
ifneq ($(shell cat $(BUILD)/flags 2>/dev/null),$(FLAGS_TEXT))
$(BUILD)/flags: FORCE
endif
endif

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# The text of formats/a/b.js is in the library as the string formats_a_b_js.
$(BUILD)/obj/%.js.o: %.js $(BUILD)/flags
	@mkdir -p $(@D)
	@od -An -v -tx1 $< >$(@:.o=.bytes)
	@{ echo 'const unsigned char $(subst /,_,$*)_js[] = {' && \
		sed 's/[0-9a-fA-F][0-9a-fA-F]/0x&,/g' $(@:.o=.bytes) && echo '0};'; } >$(@:.o=.c)
	$(COMPILE) -c -o $@ $(@:.o=.c)

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES)) $(EMBEDDED:%=$(BUILD)/obj/%.o) $(BUILD)/members
	@rm -f $@
	@$(AR) rcs $@ $(filter %.o,$^)

$(PROGRAMS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: \
		$$(call objects,$$(sort $$(wildcard tools/$$*.c tools/$$*/*.c))) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LDLIBS)

$(SCRIPTS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: tools/%.sh
	@mkdir -p $(@D)
	cp $< $@
	chmod 755 $@

helpers: $(HELPERS)

$(HELPERS): $(BUILD)/%: $(BUILD)/obj/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LDLIBS)

# Only the program is instrumented, and not its recorder. Its symbols are its map, so they stay.
$(BUILD)/demo/boot: tests/demo/boot.c tests/demo/recorder.c tests/demo/recorder.h $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -c -o $(@D)/recorder.o tests/demo/recorder.c
	$(COMPILE) -O0 -fno-lto -finstrument-functions -c -o $(@D)/boot.o tests/demo/boot.c
	$(filter-out -s,$(LINK)) -o $@ $(@D)/boot.o $(@D)/recorder.o $(LDLIBS)

demo: all $(BUILD)/demo/boot
	@sh tests/demo/run.sh $(BUILD)

# TESTS=tests/fold.bats runs one suite.
test: all helpers $(BUILD)/demo/boot
	@sh tests/run.sh $(BUILD) $(TESTS)

# Huge inputs, under caps on processor time and memory. TESTS works here too.
test-scale: all helpers
	@sh tests/run.sh $(BUILD) $(or $(TESTS),$(sort $(wildcard tests/scale/*.bats)))

# What may not be done to this kernel is done to one in QEMU, by static tools. TESTS works here too.
UBT_GUEST ?= $(BUILD)/guest-system
test-guest:
	@sh tests/guest/get-system.sh $(UBT_GUEST)
	@$(MAKE) BUILD=$(BUILD)/guest LDFLAGS=-static all helpers
	@UBT_GUEST=$(abspath $(UBT_GUEST)) JOBS=1 \
		sh tests/run.sh $(BUILD)/guest $(or $(TESTS),$(sort $(wildcard tests/guest/*.bats)))

# FUZZ=perf fuzzes one parser.
FUZZ_SECONDS ?= 300
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
fuzz: all helpers
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)' $(BUILD)/fuzz/fuzzer
	@ASAN_OPTIONS=detect_leaks=0 sh tests/fuzz/run.sh $(BUILD) $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/fuzzer: $(call objects,$(wildcard tests/fuzz/*.c)) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=calloc,--wrap=realloc,--wrap=free -o $@ $^ $(LDLIBS)

# BENCH=uboot runs one benchmark.
bench: all helpers
	@PROFTOOL="$(PROFTOOL)" bash tests/bench/run.sh $(BUILD) $(BENCH)

install: all
	mkdir -p "$(DESTDIR)$(BINDIR)" $(foreach n,1 5 7,"$(DESTDIR)$(MANDIR)/man$(n)")
	install -m 755 $(COMMANDS:%=$(BUILD)/bin/%) "$(DESTDIR)$(BINDIR)"
	$(foreach n,1 5 7,install -m 644 $(filter %.$(n),$(PAGES)) "$(DESTDIR)$(MANDIR)/man$(n)" &&) true

uninstall:
	rm -f $(COMMANDS:%="$(DESTDIR)$(BINDIR)/%")
	rm -f $(foreach page,$(PAGES),$(call installed_page,$(page)))

clean:
	rm -rf $(BUILD)

include tests/lint.mk
-include $(patsubst %.o,%.d,$(call objects,$(LIBRARY_SOURCES) $(TOOL_SOURCES) $(HELPER_SOURCES) \
	$(wildcard tests/fuzz/*.c)))
