/* Assembly with no sizes: an exported function, then private ones with and without unwind entries. */
        .text
        .globl  exported
        .type   exported, @function
exported:
        .cfi_startproc
        nop
        ret
        .cfi_endproc

private_with_entry:
        .cfi_startproc
        nop
        nop
        ret
        .cfi_endproc

        .globl  exported_without_entry
        .type   exported_without_entry, @function
exported_without_entry:
        nop
        ret

private_without_entry:
        nop
        nop
        ret

        .section .note.GNU-stack, "", @progbits
