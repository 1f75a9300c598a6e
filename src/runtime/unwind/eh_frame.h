/* Finds a function's entry in .eh_frame. The tables may hold anything: no byte outside the given
 * ranges is read. All addresses are those in memory. */
#ifndef SONDE_UNWIND_EH_FRAME_H
#define SONDE_UNWIND_EH_FRAME_H

#include "runtime/unwind/cursor.h"

struct eh_tables {
    uintptr_t header, header_end; /* .eh_frame_hdr; empty if there is none */
    uintptr_t start, end;         /* readable memory around .eh_frame */
};

/* A frame description entry, with what it takes from its common information entry (CIE). */
struct fde {
    uintptr_t address; /* of the entry itself */
    uintptr_t code_start, code_size;
    struct cursor common_program, program;
    uint64_t code_factor;
    int64_t data_factor;
    uint8_t pointer_encoding, return_column;
    bool is_signal_frame;
};

/* Where the header says that .eh_frame starts; 0 if it cannot be understood. */
uintptr_t eh_frame_start(uintptr_t header, uintptr_t header_end);

/* The entry that covers `pc`. */
bool eh_frame_find(const struct eh_tables *tables, uintptr_t pc, struct fde *fde);

/* The entry that lies at `address`. */
bool eh_frame_parse(const struct eh_tables *tables, uintptr_t address, struct fde *fde);

/* Reads a code address in the form that the entry uses. */
uintptr_t eh_frame_code_address(const struct fde *fde, struct cursor *cursor);

#endif
