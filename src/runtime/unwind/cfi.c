#include "runtime/unwind/cfi.h"

#include "runtime/unwind/expression.h"

#include <dwarf.h>

enum { PRIMARY_BITS = 0xc0, MOST_REMEMBERED_ROWS = 64 };

/* The machine just after an instruction to remember the row. */
struct mark {
    struct cursor code;
    uintptr_t location;
    struct cfi_row row;
};

struct machine {
    const struct fde *fde;
    struct cursor code;
    uintptr_t location;
    struct cfi_row *row;
    struct cfi_row initial;
    struct mark outermost; /* of the remembered rows; the others are only counted */
    unsigned depth;
    bool is_inexact; /* an inner row was to be restored */
};

static int64_t factored(const struct machine *machine, uint64_t number)
{
    return (int64_t)(number * (uint64_t)machine->fde->data_factor);
}

/* Passes over an expression and returns the operand that stands for it. */
static int32_t take_expression(struct machine *machine)
{
    int64_t distance = (int64_t)((uintptr_t)machine->code.at - machine->fde->address);

    cursor_block(&machine->code);
    if (distance != (int32_t)distance)
        cursor_fail(&machine->code);
    return (int32_t)distance;
}

static void set_place(struct machine *machine, uint64_t number, enum cfi_place place,
                      int64_t operand)
{
    if (number >= REGISTER_COUNT)
        return;
    if (operand != (int32_t)operand)
        cursor_fail(&machine->code);
    machine->row->place[number] = place;
    machine->row->operand[number] = (int32_t)operand;
}

static void restore_place(struct machine *machine, uint64_t number)
{
    if (number < REGISTER_COUNT)
        set_place(machine, number, machine->initial.place[number],
                  machine->initial.operand[number]);
}

/* The instructions whose first operand is the register that they describe. */
static void describe_register(struct machine *machine, uint8_t opcode, uint64_t number)
{
    struct cursor *code = &machine->code;

    switch (opcode) {
    case DW_CFA_offset_extended:
        set_place(machine, number, CFI_AT_OFFSET, factored(machine, cursor_uleb(code)));
        break;
    case DW_CFA_offset_extended_sf:
        set_place(machine, number, CFI_AT_OFFSET, factored(machine, cursor_sleb(code)));
        break;
    case DW_CFA_GNU_negative_offset_extended:
        set_place(machine, number, CFI_AT_OFFSET, factored(machine, -cursor_uleb(code)));
        break;
    case DW_CFA_val_offset:
        set_place(machine, number, CFI_IS_OFFSET, factored(machine, cursor_uleb(code)));
        break;
    case DW_CFA_val_offset_sf:
        set_place(machine, number, CFI_IS_OFFSET, factored(machine, cursor_sleb(code)));
        break;
    case DW_CFA_register:
        set_place(machine, number, CFI_IN_REGISTER, (int64_t)cursor_uleb(code));
        break;
    case DW_CFA_expression:
        set_place(machine, number, CFI_AT_EXPRESSION, take_expression(machine));
        break;
    case DW_CFA_val_expression:
        set_place(machine, number, CFI_IS_EXPRESSION, take_expression(machine));
        break;
    case DW_CFA_undefined:
        set_place(machine, number, CFI_UNDEFINED, 0);
        break;
    case DW_CFA_same_value:
        set_place(machine, number, CFI_UNCHANGED, 0);
        break;
    case DW_CFA_restore_extended:
        restore_place(machine, number);
        break;
    default:
        cursor_fail(code);
    }
}

/* False if the opcode is not one that defines the CFA. */
static bool define_cfa(struct machine *machine, uint8_t opcode)
{
    struct cursor *code = &machine->code;
    struct cfi_row *row = machine->row;

    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
        opcode == DW_CFA_def_cfa_register) {
        uint64_t number = cursor_uleb(code);

        row->cfa_register = number < REGISTER_COUNT ? number : REGISTER_COUNT;
        row->cfa_expression = 0;
    }
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
        row->cfa_offset = (int64_t)cursor_uleb(code);
    else if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
        row->cfa_offset = factored(machine, cursor_sleb(code));
    else if (opcode == DW_CFA_def_cfa_expression)
        row->cfa_expression = take_expression(machine);
    else
        return opcode == DW_CFA_def_cfa_register;
    return true;
}

static void execute_extended(struct machine *machine, uint8_t opcode)
{
    struct cursor *code = &machine->code;

    switch (opcode) {
    case DW_CFA_nop:
        break;
    case DW_CFA_GNU_args_size:
        cursor_uleb(code);
        break;
    case DW_CFA_set_loc:
        machine->location = eh_frame_code_address(machine->fde, code);
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->location +=
            machine->fde->code_factor * cursor_unsigned(code, 1U << (opcode - DW_CFA_advance_loc1));
        break;
    case DW_CFA_remember_state:
        if (machine->depth++ == 0)
            machine->outermost = (struct mark){*code, machine->location, *machine->row};
        break;
    case DW_CFA_restore_state:
        if (machine->depth == 0)
            cursor_fail(code);
        else if (--machine->depth == 0)
            *machine->row = machine->outermost.row;
        else
            machine->is_inexact = true;
        break;
    default:
        if (!define_cfa(machine, opcode))
            describe_register(machine, opcode, cursor_uleb(code));
    }
}

static void execute_up_to(struct machine *machine, uintptr_t pc)
{
    while (cursor_left(&machine->code) > 0 && machine->location <= pc) {
        uint8_t opcode = cursor_byte(&machine->code);
        uint8_t operand = opcode & ~PRIMARY_BITS;

        switch (opcode & PRIMARY_BITS) {
        case DW_CFA_advance_loc:
            machine->location += machine->fde->code_factor * operand;
            break;
        case DW_CFA_offset:
            describe_register(machine, DW_CFA_offset_extended, operand);
            break;
        case DW_CFA_restore:
            restore_place(machine, operand);
            break;
        default:
            execute_extended(machine, opcode);
        }
    }
}

/* A row that is still remembered at `pc` is never needed. So if an inner one was, the run is taken
 * up again from the outermost, which makes room for the next. */
static bool run(struct machine *machine, struct cursor code, uintptr_t pc)
{
    machine->code = code;
    for (int round = 0; round < MOST_REMEMBERED_ROWS; round++) {
        machine->depth = 0;
        machine->is_inexact = false;
        execute_up_to(machine, pc);
        if (machine->code.failed || machine->depth == 0 || !machine->is_inexact)
            return !machine->code.failed;
        machine->code = machine->outermost.code;
        machine->location = machine->outermost.location;
        *machine->row = machine->outermost.row;
    }
    return false;
}

/* A table may keep the return address in the column of another register. */
static void move_return_address(struct machine *machine, unsigned column)
{
    const struct cfi_row *row = machine->row;

    if (row->place[column] == CFI_UNCHANGED)
        set_place(machine, PROGRAM_COUNTER, CFI_IN_REGISTER, column);
    else
        set_place(machine, PROGRAM_COUNTER, row->place[column], row->operand[column]);
}

bool cfi_row_at(const struct fde *fde, uintptr_t pc, struct cfi_row *row)
{
    struct machine machine = {.fde = fde, .location = fde->code_start, .row = row};

    *row = (struct cfi_row){.cfa_register = REGISTER_COUNT};
    if (!run(&machine, fde->common_program, pc))
        return false;
    machine.initial = *row;
    if (!run(&machine, fde->program, pc))
        return false;
    if (fde->return_column != PROGRAM_COUNTER)
        move_return_address(&machine, fde->return_column);
    return true;
}

bool cfi_is_blank(const struct fde *fde)
{
    for (const uint8_t *at = fde->program.at; at < fde->program.end; at++)
        if (*at != DW_CFA_nop)
            return false;
    return true;
}

static struct cursor expression_at(const struct fde *fde, int32_t distance)
{
    uintptr_t address = fde->address + distance;
    bool is_own = address >= (uintptr_t)fde->program.at && address < (uintptr_t)fde->program.end;
    struct cursor rest =
        cursor_over(address, (uintptr_t)(is_own ? fde->program.end : fde->common_program.end));

    return cursor_block(&rest);
}

static bool find_cfa(const struct fde *fde, const struct cfi_row *row,
                     const struct registers *registers, struct memory *memory, uint64_t *cfa)
{
    if (row->cfa_expression)
        return expression_evaluate(expression_at(fde, row->cfa_expression), registers, memory, NULL,
                                   cfa);
    if (!register_known(registers, row->cfa_register))
        return false;
    *cfa = registers->value[row->cfa_register] + row->cfa_offset;
    return true;
}

static bool recover(const struct fde *fde, const struct cfi_row *row, unsigned number, uint64_t cfa,
                    const struct registers *registers, struct memory *memory, uint64_t *value)
{
    int32_t operand = row->operand[number];

    switch (row->place[number]) {
    case CFI_UNCHANGED:
        if (number == STACK_POINTER) {
            *value = cfa;
            return true;
        }
        if (!((registers->known & CALLEE_SAVED) >> number & 1))
            return false;
        *value = registers->value[number];
        return true;
    case CFI_AT_OFFSET:
        return memory_read(memory, cfa + operand, value);
    case CFI_IS_OFFSET:
        *value = cfa + operand;
        return true;
    case CFI_IN_REGISTER:
        if (!register_known(registers, operand))
            return false;
        *value = registers->value[operand];
        return true;
    case CFI_AT_EXPRESSION:
    case CFI_IS_EXPRESSION:
        return expression_evaluate(expression_at(fde, operand), registers, memory, &cfa, value) &&
               (row->place[number] == CFI_IS_EXPRESSION || memory_read(memory, *value, value));
    default:
        return false;
    }
}

/* A function that realigns its stack gives its saves relative to the frame pointer, and GCC leaves
 * those rules in force after the epilogue has restored it. */
static bool saves_are_stale(const struct fde *fde, const struct cfi_row *row,
                            const struct registers *registers, uint64_t cfa)
{
    uint64_t frame = registers->value[FRAME_POINTER];

    if (row->cfa_expression || row->place[FRAME_POINTER] != CFI_AT_EXPRESSION ||
        !register_known(registers, FRAME_POINTER))
        return false;

    struct cursor save = expression_at(fde, row->operand[FRAME_POINTER]);

    return cursor_byte(&save) == DW_OP_breg0 + FRAME_POINTER &&
           (frame < registers->value[STACK_POINTER] || frame >= cfa);
}

bool cfi_apply(const struct fde *fde, struct cfi_row *row, struct registers *registers,
               struct memory *memory)
{
    struct registers caller = {0};
    uint64_t cfa;

    if (!find_cfa(fde, row, registers, memory, &cfa))
        return false;
    if (saves_are_stale(fde, row, registers, cfa))
        for (unsigned number = 0; number < PROGRAM_COUNTER; number++)
            if (row->place[number] == CFI_AT_EXPRESSION)
                row->place[number] = CFI_UNCHANGED;
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        if (recover(fde, row, number, cfa, registers, memory, &caller.value[number]))
            caller.known |= 1U << number;
    if ((caller.known & ALWAYS_KNOWN) != ALWAYS_KNOWN)
        return false;
    *registers = caller;
    return true;
}
