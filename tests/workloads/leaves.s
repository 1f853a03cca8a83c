// AArch64 functions with and without a frame record. Never run: tests sample at the labels.
    .macro function name
    .type \name, %function
\name:
    .cfi_startproc
    .endm

    .macro end name
    .cfi_endproc
    .size \name, . - \name
    .endm

    .text
    function root
    .cfi_undefined x30
    bl middle
after_middle:
    b root
    end root

    function middle
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
in_prologue:
    mov x29, sp
    bl leaf
after_leaf:
    bl middle
after_itself:
    nop
in_middle:
    ldp x29, x30, [sp], 16
    ret
    end middle

    function leaf
    nop
in_leaf:
    ret
    end leaf
