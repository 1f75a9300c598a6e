#include "runtime/unwind/trace_x86_64.h"

#include "runtime/unwind/decode_x86_64.h"

enum { GENERAL_REGISTERS = 16, MAX_PATHS = 16, CALL_ALIGNMENT = 16, BRANCH_BITS = 512 };

enum form { UNKNOWN, SUM, LOADED };

/* A value in terms of the registers where the trace began: base + offset, or the word there. */
struct value {
    int32_t offset;
    uint8_t form, base;
};

struct path {
    uintptr_t pc;
    struct value value[GENERAL_REGISTERS];
    struct value saved_at[GENERAL_REGISTERS]; /* where this path stored each first value */
    struct value last_push;                   /* where the latest register was pushed */
    struct value stack_at_call;               /* the stack pointer at the first call */
};

enum outcome { GO_ON, RETURNED, DEAD_END };

static const struct value unknown = {.form = UNKNOWN};

static unsigned dwarf_number(unsigned machine_number)
{
    static const uint8_t numbers[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI};

    return machine_number < sizeof numbers ? numbers[machine_number] : machine_number;
}

static struct value first_value(unsigned number)
{
    return (struct value){.form = SUM, .base = number};
}

static bool same(struct value a, struct value b)
{
    return a.form != UNKNOWN && a.form == b.form && a.base == b.base && a.offset == b.offset;
}

static struct value plus(struct value value, int64_t amount)
{
    if (value.form != SUM || __builtin_add_overflow(value.offset, amount, &value.offset))
        return unknown;
    return value;
}

static struct value load(const struct path *path, struct value address, unsigned into)
{
    if (address.form != SUM)
        return unknown;
    if (same(address, path->saved_at[into]))
        return first_value(into);
    address.form = LOADED;
    return address;
}

static void store(struct path *path, struct value address, unsigned number)
{
    if (same(path->value[number], first_value(number)) && path->saved_at[number].form == UNKNOWN)
        path->saved_at[number] = address;
}

static void move_stack(struct path *path, int64_t amount)
{
    path->value[RSP] = plus(path->value[RSP], amount);
}

static void pop_into(struct path *path, unsigned number)
{
    struct value popped = load(path, path->value[RSP], number);

    move_stack(path, WORD_BYTES);
    path->value[number] = popped;
}

static struct value address_of(const struct path *path, const struct instruction *instruction)
{
    if (instruction->base >= GENERAL_REGISTERS)
        return unknown;
    return plus(path->value[dwarf_number(instruction->base)], instruction->displacement);
}

/* Pushes and pops; false for any other instruction. */
static bool follow_stack_operation(struct path *path, const struct instruction *instruction)
{
    unsigned opcode = instruction->opcode;

    if (opcode >= 0x50 && opcode <= 0x57) {
        move_stack(path, -WORD_BYTES);
        path->last_push = path->value[RSP];
        store(path, path->value[RSP], dwarf_number(instruction->base));
    } else if ((opcode >= 0x58 && opcode <= 0x5f) || (opcode == 0x8f && !instruction->in_memory)) {
        pop_into(path, dwarf_number(instruction->base));
    } else if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
               (opcode == 0xff && (instruction->reg & 7) == 6)) {
        move_stack(path, -WORD_BYTES);
    } else if (opcode == 0x8f || opcode == 0x9d) {
        move_stack(path, WORD_BYTES);
    } else if (opcode == 0xc9) { /* leave */
        path->value[RSP] = path->value[RBP];
        pop_into(path, RBP);
    } else if (opcode == 0xc8) { /* enter */
        path->value[RSP] = path->value[RBP] = unknown;
    } else {
        return false;
    }
    if (instruction->is_16_bit)
        path->value[RSP] = unknown;
    return true;
}

/* 64-bit mov, lea, and add or sub of a constant; false for any other instruction. */
static bool follow_move(struct path *path, const struct instruction *instruction)
{
    unsigned opcode = instruction->opcode, operation = instruction->reg & 7;
    unsigned reg = dwarf_number(instruction->reg), other = dwarf_number(instruction->base);
    bool in_memory = instruction->in_memory;

    if (!instruction->is_64_bit)
        return false;
    if (opcode == 0x89 && in_memory)
        store(path, address_of(path, instruction), reg);
    else if (opcode == 0x89)
        path->value[other] = path->value[reg];
    else if (opcode == 0x8b)
        path->value[reg] =
            in_memory ? load(path, address_of(path, instruction), reg) : path->value[other];
    else if (opcode == 0x8d)
        path->value[reg] = address_of(path, instruction);
    else if ((opcode == 0x81 || opcode == 0x83) && !in_memory && (operation == 0 || operation == 5))
        path->value[other] =
            plus(path->value[other], operation ? -instruction->immediate : instruction->immediate);
    else
        return false;
    return true;
}

enum { WRITES_REG = 1, WRITES_BASE = 2, WRITES_BYTE = 4 };

/* What the common integer instructions write. Others are taken to write nothing: no code sets its
 * stack or frame pointer with them. */
static unsigned written_operands(const struct instruction *instruction)
{
    unsigned opcode = instruction->opcode, operation = instruction->reg & 7;
    unsigned width = opcode & 1 ? 0 : WRITES_BYTE;

    if (opcode < 0x38 && (opcode & 7) < 4) /* arithmetic, but for cmp */
        return (opcode & 2 ? WRITES_REG : WRITES_BASE) | width;
    if ((opcode >= 0x80 && opcode <= 0x83 && operation != 7) || (opcode & ~1U) == 0x88 ||
        (opcode & ~1U) == 0xc0 || (opcode & ~1U) == 0xc6 || (opcode & ~3U) == 0xd0 ||
        ((opcode & ~1U) == 0xf6 && (operation & ~1U) == 2) ||
        ((opcode & ~1U) == 0xfe && operation < 2))
        return WRITES_BASE | width;
    if ((opcode & ~1U) == 0x86)
        return WRITES_REG | WRITES_BASE | width;
    if ((opcode > 0x90 && opcode <= 0x97) || (opcode & ~7U) == 0xb8)
        return WRITES_BASE;
    if (opcode == 0x63 || opcode == 0x69 || opcode == 0x6b || opcode == 0x8b || opcode == 0x8d ||
        (opcode & ~0xfU) == OPCODE_0F + 0x40 || opcode == OPCODE_0F + 0xaf ||
        (opcode & ~9U) == OPCODE_0F + 0xb6)
        return WRITES_REG;
    return 0;
}

static void forget_written(struct path *path, const struct instruction *instruction)
{
    unsigned written = written_operands(instruction);
    /* Without REX, the byte registers 4 to 7 are parts of the registers 0 to 3. */
    unsigned mask = written & WRITES_BYTE && !instruction->has_rex ? 3 : 15;

    if (written & WRITES_REG)
        path->value[dwarf_number(instruction->reg & mask)] = unknown;
    if (written & WRITES_BASE && !instruction->in_memory)
        path->value[dwarf_number(instruction->base & mask)] = unknown;
}

static void pass_call(struct path *path)
{
    for (unsigned number = 0; number < GENERAL_REGISTERS; number++)
        if (number != RSP && !(CALLEE_SAVED >> number & 1))
            path->value[number] = unknown;
    if (path->stack_at_call.form != SUM)
        path->stack_at_call = path->value[RSP];
}

/* A branch is first followed forwards, which leaves loops, and then each way in turn. */
static bool choose_branch(uint64_t *turns, uintptr_t pc, int64_t distance)
{
    unsigned bit = pc / 2 % BRANCH_BITS;

    turns[bit / 64] ^= 1ULL << bit % 64;
    return (turns[bit / 64] >> bit % 64 & 1) == (distance > 0);
}

static enum outcome follow(struct path *path, const struct instruction *instruction,
                           uint64_t *turns)
{
    unsigned opcode = instruction->opcode, operation = instruction->reg & 7;

    path->pc += instruction->length;
    if (opcode == 0xc2) /* drops arguments too */
        path->value[RSP] = unknown;
    if (opcode == 0xc2 || opcode == 0xc3)
        return RETURNED;
    /* A jump through the GOT is a tail call; any other may be a switch. */
    if (opcode == 0xff && operation == 4)
        return instruction->base == BASE_RIP ? RETURNED : DEAD_END;
    /* Traps, far transfers, and the zeros that pad code. */
    if ((opcode >= 0xca && opcode <= 0xcf) || opcode == 0xf4 || opcode == OPCODE_0F + 0x0b ||
        opcode == OPCODE_0F + 0xb9 || (opcode == 0xff && operation > 2 && operation != 6) ||
        (opcode == 0 && instruction->length == 2 && instruction->reg == 0 &&
         instruction->base == 0))
        return DEAD_END;
    if (opcode == 0xe9 || opcode == 0xeb) {
        path->pc += instruction->immediate;
    } else if ((opcode & ~0xfU) == 0x70 || (opcode & ~0xfU) == OPCODE_0F + 0x80 ||
               (opcode & ~3U) == 0xe0) {
        if (choose_branch(turns, path->pc, instruction->immediate))
            path->pc += instruction->immediate;
    } else if (opcode == 0xe8 && instruction->immediate == 0) { /* pushes its own address */
        move_stack(path, -WORD_BYTES);
    } else if (opcode == 0xe8 || (opcode == 0xff && operation == 2)) {
        pass_call(path);
    } else if (!follow_stack_operation(path, instruction) && !follow_move(path, instruction)) {
        forget_written(path, instruction);
    }
    return GO_ON;
}

static rule rule_at_return(const struct path *path)
{
    struct value cfa = plus(path->value[RSP], WORD_BYTES), at_call = path->stack_at_call;
    uint32_t saves = 0;

    /* The function has realigned its stack, or moves its return address over its arguments as V8's
     * code does. */
    if (cfa.form != SUM || same(path->value[RSP], path->last_push))
        return same(path->value[RBP], (struct value){.form = LOADED, .base = RBP})
                   ? rule_make(RULE_TRACED_NO_STACK, RBP, 2 * WORD_BYTES,
                               rule_only_frame_pointer(true))
                   : rule_of_kind(RULE_LOST);
    if (cfa.base == RSP && cfa.offset < WORD_BYTES)
        return rule_of_kind(RULE_UNKNOWN);
    /* A path that ran on past a call that never returns, into the next function, is a word off. */
    if (at_call.form == SUM && at_call.base == cfa.base &&
        ((int64_t)cfa.offset - at_call.offset) % CALL_ALIGNMENT != 0)
        return rule_of_kind(RULE_UNKNOWN);
    for (unsigned i = 0; i < CALLEE_SAVED_COUNT; i++) {
        unsigned number = callee_saved_register(i);
        struct value value = path->value[number];
        uint32_t save = SAVE_LOST;

        if (same(value, first_value(number)))
            save = 0;
        else if (value.form == LOADED && value.base == cfa.base)
            save = rule_save_at((int64_t)value.offset - cfa.offset);
        saves |= save << i * SAVE_BITS;
    }
    return rule_make(RULE_TRACED, cfa.base, cfa.offset, saves);
}

/* The kinds of rule that a path can give are declared from the best to the worst. */
rule trace_to_return(uintptr_t pc, bool is_return, struct memory *memory, unsigned budget)
{
    uint64_t turns[BRANCH_BITS / 64] = {0};
    rule found = rule_of_kind(RULE_UNKNOWN);

    for (unsigned tried = 0; tried < MAX_PATHS && rule_kind(found) > RULE_TRACED_NO_STACK;
         tried++) {
        struct path path = {.pc = pc};
        struct instruction instruction;
        enum outcome outcome = GO_ON;

        for (unsigned number = 0; number < GENERAL_REGISTERS; number++)
            path.value[number] = first_value(number);
        if (is_return)
            pass_call(&path);
        for (; outcome == GO_ON && budget > 0; budget--)
            outcome = decode_at(path.pc, memory, &instruction) ? follow(&path, &instruction, turns)
                                                               : DEAD_END;

        rule reached = outcome == RETURNED ? rule_at_return(&path) : found;

        if (rule_kind(reached) < rule_kind(found))
            found = reached;
    }
    return found;
}
