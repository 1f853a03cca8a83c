# The smallest program with a table as Go 1.20 writes it, to be damaged by tests and by the fuzzer.
# main.outer has 32 bytes, of which the second 8 are main.inner, inlined on line 11.

    .text
    .globl _start
_start:
    .fill 48, 1, 0x90

    .section .gopclntab, "a"
header:
    .long 0xfffffff1
    .byte 0, 0, 1, 8
    .quad 2, 1, 0, names - header, units - header, files - header, values - header, index - header
names:
    .asciz "main.outer"
inner_name:
    .asciz "main.inner[go.shape.int]"
last_name:
    .asciz "main.last"
    .zero 20
units:
    .long 0
files:
    .asciz "/src/main.go"
values:
    .byte 0
zero_for_32:
    .byte 2, 32, 0
zero_for_16:
    .byte 2, 16, 0
outer_lines:
    .byte 24, 8, 11, 8, 14, 16, 0 # 11, 5 and 12
outer_inlining:
    .byte 0, 8, 2, 8, 1, 16, 0 # -1, 0 and -1
    .balign 8
index:
    .long 0, outer - index, 32, last - index, 48
outer:
    .long 0, 0, 0, 0, zero_for_32 - values, zero_for_32 - values, outer_lines - values, 3, 0, 10
    .byte 0, 0, 0, 4
    .long 0, 0, outer_inlining - values, -1, -1, -1, 0
last:
    .long 32, last_name - names, 0, 0, zero_for_16 - values, 0, 0, 0, 0, 20
    .byte 0, 1, 0, 0
end:

    .section .rodata
tree:
    .long 0, inner_name - names, 0, 4

    .macro slice start, end
    .quad \start, \end - \start, \end - \start
    .endm

    .section .noptrdata, "aw"
    .quad header
    slice names, units
    slice units, files
    slice files, values
    slice values, index
    slice index, end
    .quad index, 3, 3, 0, _start, _start + 48, _start
    .fill 17, 8, 0
    .quad tree
