# x86-64 functions with unwind rules of each kind. They are never run: tests make up their stacks.
# A label in_NAME is an instruction inside NAME, and after_NAME is where a call of NAME returns to.

        .macro function name
        .type \name, @function
\name:  .cfi_startproc
        .endm
        .macro end name
        ret
        .cfi_endproc
        .size \name, . - \name
        .endm

        .ifdef DEBUG_FRAME
        .cfi_sections .debug_frame
        .endif
        .text

        function root
        .cfi_undefined %rip
        call middle
after_middle:
        end root

# It has one word of its own, and its call is its last instruction.
        function middle
        push %rbx
        .cfi_def_cfa_offset 16
        .cfi_offset %rbx, -16
        call *%rax
after_leaf:
        .cfi_endproc
        .size middle, . - middle

        function leaf
in_leaf:
        end leaf

# Sampled after an early return, and then after it has popped rbx.
        function two_exits
        push %rbx
        .cfi_def_cfa_offset 16
        .cfi_offset %rbx, -16
        .cfi_remember_state
        pop %rbx
        .cfi_def_cfa_offset 8
in_epilogue:
        ret
        .cfi_restore_state
in_two_exits:
        end two_exits

# As ld.so's resolver: its frame is found through rbx, which its callees must give back.
        function resolver
        .cfi_def_cfa %rbx, 8
        call two_exits
after_two_exits:
        end resolver

# As OpenSSL's assembly: the CFA is *(rsp + 8 + 8 * r9) + 8.
        function cipher
        .cfi_escape 0x0f, 10, 0x77, 8, 0x79, 0, 0x38, 0x1e, 0x22, 0x06, 0x23, 8
in_cipher:
        end cipher

# An expression that jumps back to itself.
        function endless
        .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff
in_endless:
        end endless

# It says that it is its own caller, with the same stack.
        function circular
        .cfi_def_cfa_offset 0
        .cfi_offset %rip, 0
        call circular
in_circular:
        end circular

# It restores a state that it has not remembered.
        function unbalanced
        .cfi_escape 0x0b
in_unbalanced:
        end unbalanced

        function calls_bare
        call bare
after_bare:
        end calls_bare

# It has no rule.
        .type bare, @function
bare:   nop
in_bare:
        ret
        .size bare, . - bare

# It keeps a frame pointer, and may call itself.
        function framed
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
in_framed:
        call *%rax
after_framed:
        end framed

# It keeps no frame pointer, and leaves that register alone.
        function dispatcher
        call *%rax
after_dispatcher:
        end dispatcher

# It has saved the frame pointer's register, but not yet changed it.
        function saver
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
in_saver:
        end saver
