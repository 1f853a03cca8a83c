# The README and man/ubt-develop.7 list the targets.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
CFLAGS ?= -O2 -g
BUILD ?= build

# What the source needs, kept apart from CFLAGS so that setting those loses nothing.
REQUIRED := -std=c11 -I. -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wformat=2 -Wvla -Wundef \
	-Wno-overlength-strings
COMPILE = $(CC) $(REQUIRED) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

# A step prints a short line; with V=1, its command; with make -s, nothing.
QUIET := $(if $(filter 1,$(V)),,@)
IS_SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
announce = $(if $(QUIET),$(if $(IS_SILENT),,@printf '  %-5s %s\n' $(1) $(2)))

# $(call files_under,FOLDERS,PATTERN): the matching files, at any depth.
files_under = $(sort $(foreach path,$(wildcard $(addsuffix /*,$(1))),\
	$(filter $(2),$(path)) $(call files_under,$(path),$(2))))

# A tool is tools/NAME.c, every C file under tools/NAME/, or tools/NAME.sh.
LIBRARY_SOURCES := $(call files_under,common formats,%.c)
EMBEDDED := $(call files_under,formats,%.js)
TOOL_SOURCES := $(call files_under,tools,%.c)
PROGRAMS := $(sort $(foreach source,$(TOOL_SOURCES),$(basename $(word 2,$(subst /, ,$(source))))))
SCRIPTS := $(basename $(notdir $(wildcard tools/*.sh)))
COMMANDS := $(PROGRAMS) $(SCRIPTS)
PAGES := $(sort $(wildcard man/*.[157]))
LIBRARY := $(BUILD)/libubt.a

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
tool_objects = $(call objects,$(filter tools/$(1).c tools/$(1)/%,$(TOOL_SOURCES)))
installed_page = "$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))"

.PHONY: all install uninstall dist clean FORCE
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
	$(call announce,CC,$<)
	$(QUIET)$(COMPILE) -MMD -MP -c -o $@ $<

# The text of formats/a/b.js is in the library as the string formats_a_b_js.
$(BUILD)/obj/%.js.o: %.js $(BUILD)/flags
	@mkdir -p $(@D)
	@od -An -v -tx1 $< >$(@:.o=.bytes)
	@{ echo 'const unsigned char $(subst /,_,$*)_js[] = {' && \
		sed 's/[0-9a-fA-F][0-9a-fA-F]/0x&,/g' $(@:.o=.bytes) && echo '0};'; } >$(@:.o=.c)
	$(call announce,EMBED,$<)
	$(QUIET)$(COMPILE) -c -o $@ $(@:.o=.c)

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES)) $(EMBEDDED:%=$(BUILD)/obj/%.o) $(BUILD)/members
	@rm -f $@
	$(call announce,AR,$@)
	$(QUIET)$(AR) rcs $@ $(filter %.o,$^)

$(PROGRAMS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: $$(call tool_objects,$$*) $(LIBRARY)
	@mkdir -p $(@D)
	$(call announce,LINK,$@)
	$(QUIET)$(LINK) -o $@ $^ $(LDLIBS)

$(SCRIPTS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: tools/%.sh
	@mkdir -p $(@D)
	$(call announce,COPY,$@)
	$(QUIET)cp $< $@ && chmod 755 $@

install: all
	mkdir -p "$(DESTDIR)$(BINDIR)" $(foreach n,1 5 7,"$(DESTDIR)$(MANDIR)/man$(n)")
	install -m 755 $(COMMANDS:%=$(BUILD)/bin/%) "$(DESTDIR)$(BINDIR)"
	$(foreach n,1 5 7,install -m 644 $(filter %.$(n),$(PAGES)) "$(DESTDIR)$(MANDIR)/man$(n)" &&) true
	mkdir -p "$(DESTDIR)$(COMPLETIONDIR)"
	install -m 644 common/tool/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/ubt"
	$(foreach command,$(filter-out ubt,$(COMMANDS)),ln -sf ubt "$(DESTDIR)$(COMPLETIONDIR)/$(command)" &&) true

uninstall:
	rm -f $(COMMANDS:%="$(DESTDIR)$(BINDIR)/%")
	rm -f $(foreach page,$(PAGES),$(call installed_page,$(page)))
	rm -f $(foreach name,$(COMMANDS),"$(DESTDIR)$(COMPLETIONDIR)/$(name)")

# BUILD/ubt-VERSION.tar.gz. It needs GNU tar, and the same sources give the same bytes.
RELEASE = ubt-$(shell sed -n 's/.*UBT_VERSION "\(.*\)"/\1/p' common/tool/version.h)
RELEASED := Makefile README.md common formats man tests tools .ci .clang-format .clang-tidy
SOURCE_DATE_EPOCH ?= $(shell date -u -d "$$(sed -n 's/^\.Dd //p' man/ubt.7)" +%s)
dist:
	@mkdir -p $(BUILD)
	tar -c -I 'gzip -9n' -f $(BUILD)/$(RELEASE).tar.gz --transform 's,^,$(RELEASE)/,' \
		--sort=name --mtime=@$(SOURCE_DATE_EPOCH) --owner=0 --group=0 --numeric-owner \
		--mode=u+w,go=rX --exclude-backups $(RELEASED)

clean:
	rm -rf $(BUILD)

include tests/test.mk tests/lint.mk
-include $(wildcard $(patsubst %.c,$(BUILD)/obj/%.d,$(call files_under,common formats tools tests,%.c)))
