#include "runtime/unwind/expression.h"

#include <dwarf.h>

enum { STACK_DEPTH = 16, MAX_OPERATIONS = 256 };

/* Every error fails `code`, which ends the run. */
struct evaluator {
    struct cursor code;
    const uint8_t *start;
    const struct registers *registers;
    struct memory *memory;
    uint64_t stack[STACK_DEPTH];
    unsigned depth;
};

static uint64_t fail(struct evaluator *self)
{
    cursor_fail(&self->code);
    return 0;
}

static void push(struct evaluator *self, uint64_t value)
{
    if (self->depth == STACK_DEPTH)
        fail(self);
    else
        self->stack[self->depth++] = value;
}

static uint64_t pop(struct evaluator *self)
{
    return self->depth > 0 ? self->stack[--self->depth] : fail(self);
}

static uint64_t peek(struct evaluator *self, unsigned below_top)
{
    return below_top < self->depth ? self->stack[self->depth - 1 - below_top] : fail(self);
}

/* Moves the top value under the `count` - 1 below it. */
static void sink_top(struct evaluator *self, unsigned count)
{
    if (self->depth < count) {
        fail(self);
        return;
    }
    for (unsigned i = self->depth - 1; i > self->depth - count; i--) {
        uint64_t upper = self->stack[i];

        self->stack[i] = self->stack[i - 1];
        self->stack[i - 1] = upper;
    }
}

static uint64_t register_plus_offset(struct evaluator *self, uint64_t number)
{
    if (!register_known(self->registers, number))
        return fail(self);
    return self->registers->value[number] + cursor_sleb(&self->code);
}

static uint64_t load(struct evaluator *self, unsigned size)
{
    uint64_t address = pop(self), word;

    if (address == 0 || size == 0 || size > sizeof word)
        return fail(self);
    if (memory_read(self->memory, address, &word))
        return word & (UINT64_MAX >> 8 * (sizeof word - size));
    /* A few bytes may be the last before a page that cannot be read. */
    if (memory_read(self->memory, address + size - sizeof word, &word))
        return word >> 8 * (sizeof word - size);
    return fail(self);
}

static void branch(struct evaluator *self, bool taken)
{
    int64_t distance = cursor_signed(&self->code, 2);

    if (!taken || self->code.failed)
        return;
    if (distance < self->start - self->code.at || distance > self->code.end - self->code.at)
        fail(self);
    else
        self->code.at += distance;
}

static uint64_t compare(struct evaluator *self, uint8_t opcode, int64_t left, int64_t right)
{
    switch (opcode) {
    case DW_OP_eq:
        return left == right;
    case DW_OP_ne:
        return left != right;
    case DW_OP_lt:
        return left < right;
    case DW_OP_le:
        return left <= right;
    case DW_OP_gt:
        return left > right;
    case DW_OP_ge:
        return left >= right;
    default:
        return fail(self);
    }
}

static uint64_t combine_top_two(struct evaluator *self, uint8_t opcode)
{
    uint64_t right = pop(self);
    uint64_t left = pop(self);

    switch (opcode) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_div:
        if (right == UINT64_MAX) /* the least number divided by -1 would trap */
            return -left;
        return right ? (uint64_t)((int64_t)left / (int64_t)right) : fail(self);
    case DW_OP_mod:
        return right ? left % right : fail(self);
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_shr:
        return right < 64 ? left >> right : 0;
    case DW_OP_shra:
        return (int64_t)left >> (right < 64 ? right : 63);
    default:
        return compare(self, opcode, (int64_t)left, (int64_t)right);
    }
}

/* The operations that end by pushing one value. */
static uint64_t compute(struct evaluator *self, uint8_t opcode)
{
    struct cursor *code = &self->code;

    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31)
        return opcode - DW_OP_lit0;
    if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31)
        return register_plus_offset(self, opcode - DW_OP_breg0);
    if (opcode >= DW_OP_const1u && opcode <= DW_OP_const8s) {
        unsigned form = opcode - DW_OP_const1u, size = 1U << form / 2;

        return form % 2 ? (uint64_t)cursor_signed(code, size) : cursor_unsigned(code, size);
    }
    switch (opcode) {
    case DW_OP_addr:
        return cursor_unsigned(code, WORD_BYTES);
    case DW_OP_constu:
        return cursor_uleb(code);
    case DW_OP_consts:
        return cursor_sleb(code);
    case DW_OP_bregx:
        return register_plus_offset(self, cursor_uleb(code));
    case DW_OP_dup:
        return peek(self, 0);
    case DW_OP_over:
        return peek(self, 1);
    case DW_OP_pick:
        return peek(self, cursor_byte(code));
    case DW_OP_deref:
        return load(self, WORD_BYTES);
    case DW_OP_deref_size:
        return load(self, cursor_byte(code));
    case DW_OP_abs:
        return (int64_t)peek(self, 0) < 0 ? -pop(self) : pop(self);
    case DW_OP_neg:
        return -pop(self);
    case DW_OP_not:
        return ~pop(self);
    case DW_OP_plus_uconst:
        return pop(self) + cursor_uleb(code);
    default:
        return combine_top_two(self, opcode);
    }
}

static void execute(struct evaluator *self, uint8_t opcode)
{
    switch (opcode) {
    case DW_OP_nop:
        break;
    case DW_OP_drop:
        pop(self);
        break;
    case DW_OP_swap:
        sink_top(self, 2);
        break;
    case DW_OP_rot:
        sink_top(self, 3);
        break;
    case DW_OP_skip:
        branch(self, true);
        break;
    case DW_OP_bra:
        branch(self, pop(self) != 0);
        break;
    default:
        push(self, compute(self, opcode));
    }
}

bool expression_evaluate(struct cursor code, const struct registers *registers,
                         struct memory *memory, const uint64_t *first, uint64_t *result)
{
    struct evaluator self = {
        .code = code, .start = code.at, .registers = registers, .memory = memory};

    if (first)
        push(&self, *first);
    for (unsigned done = 0; cursor_left(&self.code) > 0; done++) {
        if (done == MAX_OPERATIONS)
            return false;
        execute(&self, cursor_byte(&self.code));
    }
    *result = pop(&self);
    return !self.code.failed;
}
