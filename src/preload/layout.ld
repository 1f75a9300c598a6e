/* Lays a preload out for a short process, to which each page that it touches is a fault. The kernel
 * maps code 64 KiB at a time, so all that starts, forks and ends a process lies together. */
SECTIONS {
    .fini.start : { KEEP(*(SORT_NONE(.fini))) }
    .rodata.start : { EXCLUDE_FILE(*/counters/* */regions/*) *(.rodata .rodata.*) }
    .text.start : {
        *(.text.startup .text.startup.* .text.exit .text.exit.*)
        *crtbegin*(.text) *libc_nonshared.a:*(.text)
        */dynamic.c.o(.text) */guest.c.o(.text) */loads.c.o(.text) */mpi.c.o(.text)
        */next.c.o(.text) */patch.c.o(.text) */streams.c.o(.text) */startup.c.o(.text)
        */exec.c.o(.text) */handover.c.o(.text) */common/stream/*(.text) */strings.c.o(.text)
        */lifecycle/*(.text) */core/*(.text) */sampler/*(.text) */counting/*(.text)
        */gauges.c.o(.text) */waits/rows.c.o(.text) */waits/schedule.c.o(.text)
        */waits/calls.c.o(.text) */waits/thread.c.o(.text) */sde/publish.c.o(.text)
    }
} INSERT BEFORE .text;

/* See common/base/bulky.h. */
SECTIONS {
    .bulky : { *(.bss.bulky) }
} INSERT AFTER .bss;
