# make lint, and make format to mend what its first check finds. A C file that has passed is not
# checked again until it, or a header that it includes, changes. CHECKED=PATH... narrows the C files.

CHECKED ?= common formats tools tests
LINT_FILES := $(sort $(shell find $(CHECKED) -name '*.[ch]'))
LINT_STAMPS := $(patsubst %.c,$(BUILD)/lint/%.passed,$(filter %.c,$(LINT_FILES)))
SHELL_FILES := $(sort $(shell find common tools tests -name '*.sh' -o -name '*.bash' -o -name '*.bats')) \
	$(wildcard .ci/run)
SCRIPT_FILES := $(sort $(shell find $(CHECKED) -name '*.js' -o -name '*.mjs'))
UBT_NODE ?= build/node

.PHONY: lint lint-format lint-c lint-shell lint-scripts lint-man lint-layers format

lint: lint-format lint-layers lint-shell lint-scripts lint-man lint-c

format:
	clang-format -i $(LINT_FILES)

lint-format:
	@clang-format --dry-run --Werror $(LINT_FILES)

lint-c: $(LINT_STAMPS)

# The analyser's default budget for a function is three times this, and so is the time of make lint.
ANALYSER := -Xclang -analyzer-config -Xclang max-nodes=75000

$(BUILD)/lint/%.passed: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo "lint $<"
	@gcc $(REQUIRED) $(WARNINGS) -Werror -O2 -MMD -MP -MT $@ -MF $(@:.passed=.d) -S -o /dev/null $<
	@clang $(REQUIRED) $(WARNINGS) -Werror -fsyntax-only $<
	@clang-tidy --quiet $< -- $(REQUIRED) $(ANALYSER) -fno-caret-diagnostics
	@touch $@

# A BPF program has a target of its own, and entry points that nothing declares.
BPF_FLAGS := -target bpf -O2 -g -ffreestanding -std=c11 -I.
$(BUILD)/lint/%.bpf.passed: %.bpf.c .clang-tidy
	@mkdir -p $(@D)
	@echo "lint $<"
	@clang $(BPF_FLAGS) $(WARNINGS) -Wno-missing-prototypes -Werror \
		-MMD -MP -MT $@ -MF $(@:.passed=.d) -S -o /dev/null $<
	@clang-tidy --quiet $< -- $(BPF_FLAGS) -fno-caret-diagnostics
	@touch $@

lint-shell:
	@shellcheck -x $(SHELL_FILES)

# JavaScript states its types in JSDoc. .ci/run installs the checker.
lint-scripts:
ifneq ($(SCRIPT_FILES),)
	@$(UBT_NODE)/node_modules/.bin/tsc --allowJs --checkJs --strict --noEmit --skipLibCheck \
		--target es2022 --module preserve --moduleDetection force --types node \
		--baseUrl $(UBT_NODE)/node_modules --typeRoots $(UBT_NODE)/node_modules/@types \
		$(SCRIPT_FILES)
endif

lint-man:
	@mandoc -Tlint -Wwarning $(PAGES)

# Includes run down: from tools to formats, and through these folders of common in this order.
# No format includes common/tool, and no tool another.
LAYERS := tool source profile schedule stream io base
# FROM:TO lets one format include another. Any may include the interface of a reader, identify, the
# encodings and the kernel's interfaces.
FORMAT_EDGES := *:reader *:identify *:encoding *:linux \
	$(addprefix identify:,boot chrome foreign pprof folded ftrace perf perfetto systemd uboot binary/elf binary/symbols) \
	picture/flame:picture/page picture/timeline:picture/page \
	chrome:picture/tracks perfetto:picture/tracks tracks:picture/tracks chrome:tracks perfetto:tracks \
	binary/bpf:binary/elf binary/bpf:binary/dwarf binary/symbols:binary/elf binary/symbols:binary/dwarf \
	binary/go:binary/elf binary/go:binary/dwarf binary/symbols:binary/go \
	linux:binary/elf perf:binary/elf ftrace:binary/symbols
lint-layers:
	@awk -v layers='$(LAYERS)' -v edges='$(FORMAT_EDGES)' -f tests/layers.awk \
		$(call files_under,common formats tools,%.c %.h)

-include $(LINT_STAMPS:.passed=.d)
