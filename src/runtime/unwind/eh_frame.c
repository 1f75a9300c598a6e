#include "runtime/unwind/eh_frame.h"

#include "runtime/unwind/registers_x86_64.h"

#include <dwarf.h>
#include <string.h>

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0x70 };

static uint64_t read_number(struct cursor *cursor, uint8_t encoding)
{
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_signed:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_unsigned(cursor, 8);
    case DW_EH_PE_udata4:
        return cursor_unsigned(cursor, 4);
    case DW_EH_PE_sdata4:
        return cursor_signed(cursor, 4);
    case DW_EH_PE_udata2:
        return cursor_unsigned(cursor, 2);
    case DW_EH_PE_sdata2:
        return cursor_signed(cursor, 2);
    case DW_EH_PE_uleb128:
        return cursor_uleb(cursor);
    case DW_EH_PE_sleb128:
        return cursor_sleb(cursor);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

/* The number in a pointer, before its base is added. */
static uint64_t read_field(struct cursor *cursor, uint8_t encoding)
{
    if ((encoding & BASE_BITS) == DW_EH_PE_aligned)
        cursor_take(cursor, -(uintptr_t)cursor->at % WORD_BYTES);
    return read_number(cursor, encoding);
}

/* `data_base` is 0 where data-relative pointers have no meaning. */
static uintptr_t read_pointer(struct cursor *cursor, uint8_t encoding, uintptr_t data_base)
{
    uintptr_t here = (uintptr_t)cursor->at;
    uint64_t number = read_field(cursor, encoding);
    unsigned base = encoding & (BASE_BITS | DW_EH_PE_indirect);

    if (base == DW_EH_PE_absptr || base == DW_EH_PE_aligned)
        return number;
    if (base == DW_EH_PE_pcrel)
        return here + number;
    if (base == DW_EH_PE_datarel && data_base)
        return data_base + number;
    cursor_fail(cursor);
    return 0;
}

uintptr_t eh_frame_code_address(const struct fde *fde, struct cursor *cursor)
{
    return read_pointer(cursor, fde->pointer_encoding, 0);
}

/* The body of the entry at `address`; failed if there is none, as at the table's end. */
static struct cursor entry_body(const struct eh_tables *tables, uintptr_t address)
{
    bool is_inside = address >= tables->start && address < tables->end;
    struct cursor rest = cursor_over(is_inside ? address : tables->end, tables->end);
    uint64_t size = cursor_unsigned(&rest, 4);

    if (size == UINT32_MAX)
        size = cursor_unsigned(&rest, 8);
    if (size == 0)
        cursor_fail(&rest);
    return cursor_take(&rest, size);
}

static void skip_personality(struct cursor *data)
{
    uint8_t encoding = cursor_byte(data);

    if (encoding != DW_EH_PE_omit)
        read_field(data, encoding);
}

/* After an unknown letter the data cannot be told apart, which matters only to an 'R'. */
static bool parse_augmentation(const uint8_t *letters, struct cursor data, struct fde *fde)
{
    for (bool is_placed = true; *letters; letters++) {
        if (*letters == 'S')
            fde->is_signal_frame = true;
        else if (!is_placed && *letters == 'R')
            return false;
        else if (*letters == 'R')
            fde->pointer_encoding = cursor_byte(&data);
        else if (is_placed && *letters == 'L')
            cursor_byte(&data);
        else if (is_placed && *letters == 'P')
            skip_personality(&data);
        else
            is_placed = false;
    }
    return !data.failed;
}

static bool parse_cie(struct cursor body, struct fde *fde, bool *augmented)
{
    uint64_t id = cursor_unsigned(&body, 4);
    uint8_t version = cursor_byte(&body);
    const uint8_t *letters = body.at;

    while (cursor_byte(&body) != 0)
        continue;
    /* The size of an address, and a segment selector's, which must be 0. */
    if (version == 4 && cursor_unsigned(&body, 2) != WORD_BYTES)
        return false;
    fde->code_factor = cursor_uleb(&body);
    fde->data_factor = cursor_sleb(&body);

    uint64_t return_column = version == 1 ? cursor_byte(&body) : cursor_uleb(&body);

    if (body.failed || id != 0 || (version != 1 && version != 3 && version != 4) ||
        return_column > PROGRAM_COUNTER)
        return false;
    fde->return_column = return_column;
    fde->pointer_encoding = DW_EH_PE_absptr;
    fde->is_signal_frame = false;
    *augmented = letters[0] == 'z';
    if (*augmented ? !parse_augmentation(letters + 1, cursor_block(&body), fde) : letters[0] != 0)
        return false;
    fde->common_program = body;
    return true;
}

bool eh_frame_parse(const struct eh_tables *tables, uintptr_t address, struct fde *fde)
{
    struct cursor body = entry_body(tables, address);
    uintptr_t origin = (uintptr_t)body.at;
    uint64_t back_to_cie = cursor_unsigned(&body, 4);
    bool augmented;

    if (back_to_cie == 0 || !parse_cie(entry_body(tables, origin - back_to_cie), fde, &augmented))
        return false;
    fde->address = address;
    fde->code_start = eh_frame_code_address(fde, &body);
    fde->code_size = read_number(&body, fde->pointer_encoding);
    if (augmented)
        cursor_block(&body);
    fde->program = body;
    return !body.failed;
}

static bool entry_covers(const struct eh_tables *tables, uintptr_t address, uintptr_t pc,
                         struct fde *fde)
{
    return eh_frame_parse(tables, address, fde) && pc >= fde->code_start &&
           pc - fde->code_start < fde->code_size;
}

struct header {
    uintptr_t first_entry;
    const uint8_t *index; /* sorted pairs of code address and entry; NULL if unusable */
    size_t count;
};

typedef int32_t index_pair[2];

static struct header parse_header(uintptr_t start, uintptr_t end)
{
    struct cursor cursor = cursor_over(start, end);
    uint8_t version = cursor_byte(&cursor);
    uint8_t first_encoding = cursor_byte(&cursor);
    uint8_t count_encoding = cursor_byte(&cursor);
    uint8_t index_encoding = cursor_byte(&cursor);
    struct header header = {.first_entry = read_pointer(&cursor, first_encoding, start)};

    if (cursor.failed || version != 1)
        return (struct header){0};
    header.count = read_pointer(&cursor, count_encoding, start);
    if (!cursor.failed && index_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
        header.count > 0 && header.count <= cursor_left(&cursor) / sizeof(index_pair))
        header.index = cursor.at;
    return header;
}

uintptr_t eh_frame_start(uintptr_t header, uintptr_t header_end)
{
    return parse_header(header, header_end).first_entry;
}

/* The last entry that starts at or before `pc`; 0 if none does. */
static uintptr_t search_index(const struct header *header, uintptr_t base, uintptr_t pc)
{
    uintptr_t entry = 0;

    for (size_t low = 0, high = header->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        index_pair pair;

        memcpy(pair, header->index + middle * sizeof pair, sizeof pair);
        if (base + pair[0] <= pc) {
            entry = base + pair[1];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return entry;
}

bool eh_frame_find(const struct eh_tables *tables, uintptr_t pc, struct fde *fde)
{
    struct header header = parse_header(tables->header, tables->header_end);

    if (header.index)
        return entry_covers(tables, search_index(&header, tables->header, pc), pc, fde);
    for (uintptr_t address = header.first_entry;;) {
        struct cursor body = entry_body(tables, address);

        if (body.failed)
            return false;
        if (entry_covers(tables, address, pc, fde))
            return true;
        address = (uintptr_t)body.end;
    }
}
