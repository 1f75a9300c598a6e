#include "runtime/unwind/rule.h"

#include "runtime/unwind/cfi.h"
#include "runtime/unwind/go_x86_64.h"
#include "runtime/unwind/idioms_x86_64.h"
#include "runtime/unwind/trace_x86_64.h"

enum {
    /* In instructions. Unrolled kernels are long; generated code has ever new addresses. */
    OBJECT_TRACE_BUDGET = 4096,
    GENERATED_TRACE_BUDGET = 512,
    LOADER_ENTRY_BYTES = 128,
};

/* False if the row says more than a rule can. */
static bool compact(const struct cfi_row *row, rule *result)
{
    uint32_t saves = 0;

    if (row->cfa_expression || row->cfa_register >= PROGRAM_COUNTER ||
        row->cfa_offset != (int32_t)row->cfa_offset || row->place[STACK_POINTER] != CFI_UNCHANGED ||
        row->place[PROGRAM_COUNTER] != CFI_AT_OFFSET ||
        row->operand[PROGRAM_COUNTER] != -WORD_BYTES)
        return false;
    for (unsigned i = 0; i < CALLEE_SAVED_COUNT; i++) {
        unsigned number = callee_saved_register(i);
        uint32_t save = rule_save_at(row->operand[number]);

        if (row->place[number] == CFI_UNCHANGED)
            continue;
        if (row->place[number] != CFI_AT_OFFSET || save == SAVE_LOST)
            return false;
        saves |= save << i * SAVE_BITS;
    }
    *result = rule_make(RULE_SIMPLE, row->cfa_register, (int32_t)row->cfa_offset, saves);
    return true;
}

struct table_answer {
    rule rule; /* RULE_UNKNOWN if the table has none */
    bool is_blank, is_signal_frame;
};

/* Kept apart so that its stack space and the tracer's are not needed at once. */
__attribute__((noinline)) static struct table_answer
ask_table(const struct loaded *loaded, uintptr_t pc, bool is_return, struct memory *memory)
{
    uintptr_t address = pc - is_return;
    struct table_answer answer = {.rule = rule_of_kind(RULE_UNKNOWN)};
    struct eh_tables tables = loaded_tables(loaded);
    struct cfi_row row;
    struct fde fde;

    if (!eh_frame_find(&tables, address, &fde) || !cfi_row_at(&fde, address, &row))
        return answer;
    answer.is_signal_frame = fde.is_signal_frame;

    bool is_throwing = saves_exception_registers(&row) && installs_exception_handler(pc, memory);

    if (row.place[PROGRAM_COUNTER] == CFI_UNDEFINED)
        answer.rule = rule_of_kind(RULE_ROOT);
    else if (!is_throwing && !fde.is_signal_frame && compact(&row, &answer.rule))
        answer.is_blank = cfi_is_blank(&fde);
    else if (fde.address - tables.start <= UINT32_MAX)
        answer.rule = rule_make(is_throwing ? RULE_THROWING : RULE_TABLE, 0,
                                (int32_t)(fde.address - tables.start), 0);
    return answer;
}

rule rule_for_object(const struct loaded *loaded, uintptr_t pc, bool is_return,
                     struct memory *memory)
{
    uintptr_t address = pc - is_return;
    rule special;

    if (is_return && !object_segment(loaded->object, address - loaded->bias, PF_X))
        return rule_of_kind(RULE_NOT_A_CALL_SITE);
    if (idiom_rule(pc, is_return, memory, &special))
        return special;
    special = go_rule(loaded, pc, is_return, memory);
    if (rule_kind(special) != RULE_UNKNOWN)
        return special;

    struct table_answer table = ask_table(loaded, pc, is_return, memory);
    bool has_table = rule_kind(table.rule) != RULE_UNKNOWN;

    if (is_return && !table.is_signal_frame && rule_kind(table.rule) != RULE_ROOT &&
        !follows_call(pc, memory))
        return rule_of_kind(RULE_NOT_A_CALL_SITE);
    /* Assembly often has an entry that ignores its pushes, so a blank one is checked. */
    if (has_table && !table.is_blank)
        return table.rule;
    /* The loader's entry code, which calls the constructors, has no table entry. */
    if (loaded->object->loader_entry &&
        address - loaded->bias - loaded->object->loader_entry < LOADER_ENTRY_BYTES && !has_table)
        return rule_of_kind(RULE_ROOT);

    rule traced = trace_to_return(pc, is_return, memory, OBJECT_TRACE_BUDGET);
    bool agree = rule_base(traced) == rule_base(table.rule) &&
                 rule_offset(traced) == rule_offset(table.rule);

    return has_table && (rule_kind(traced) != RULE_TRACED || agree) ? table.rule : traced;
}

rule rule_for_generated(uintptr_t pc, bool is_return, struct memory *memory)
{
    if (is_return && !follows_call(pc, memory))
        return rule_of_kind(RULE_NOT_A_CALL_SITE);
    return trace_to_return(pc, is_return, memory, GENERATED_TRACE_BUDGET);
}
