#include "runtime/unwind/go_x86_64.h"

#include "runtime/unwind/cursor.h"
#include "runtime/unwind/idioms_x86_64.h"

#include <string.h>

#define MAGIC_1_18 0x08010000fffffff0ULL /* with the sizes of an instruction and a pointer */
#define MAGIC_1_20 0x08010000fffffff1ULL

enum { MOST_HEADER_BYTES = 256, MOST_SEARCHED_BYTES = 4 << 20 };
enum { IS_TOP_FRAME = 1, WRITES_STACK_POINTER = 2 };

struct slice {
    uintptr_t start;
    uint64_t length, capacity;
};

/* The start of runtime.moduledata. */
struct module {
    uintptr_t header;
    struct slice names, units, files, values, functions, index;
    uintptr_t buckets, lowest, highest, text;
};

struct index_entry {
    uint32_t code_offset, function_offset;
};

struct function {
    uintptr_t start;
    uint32_t name, depths, flags;
};

/* The bytes from `start` to the end of their segment; none if they are not in the object. */
static struct cursor bytes_at(const struct object *object, uintptr_t bias, uintptr_t start)
{
    const struct segment *segment = object_segment(object, start - bias, PF_R);

    return segment ? cursor_over(start, bias + segment->end) : cursor_over(0, 0);
}

static uint64_t magic_of(const struct module *module, const struct object *object, uintptr_t bias)
{
    struct cursor header = bytes_at(object, bias, module->header);
    uint64_t magic = cursor_unsigned(&header, sizeof magic);

    return magic == MAGIC_1_18 || magic == MAGIC_1_20 ? magic : 0;
}

/* No symbol need name it, so it is known by its shape. It lies near the end of the data. */
__attribute__((no_sanitize("address"))) uint64_t go_find_module(const struct object *object,
                                                                uintptr_t bias)
{
    for (uint32_t i = object->segment_count; i-- > 0;) {
        const struct segment *segment = &object->segments[i];
        uint64_t end = segment->end / WORD_BYTES * WORD_BYTES, size = end - segment->start;

        for (uint64_t back = sizeof(struct module);
             segment->flags & PF_W && back <= size && back < MOST_SEARCHED_BYTES;
             back += WORD_BYTES) {
            const struct module *module = (const void *)(bias + end - back);

            if (module->names.start - module->header - 1 < MOST_HEADER_BYTES &&
                module->names.length == module->names.capacity &&
                module->lowest < module->highest &&
                object_segment(object, module->text - bias, PF_X) && magic_of(module, object, bias))
                return end - back;
        }
    }
    return 0;
}

static bool find_function(const struct loaded *loaded, const struct module *module,
                          uintptr_t address, struct function *function)
{
    struct cursor table = bytes_at(loaded->object, loaded->bias, module->index.start);
    const struct index_entry *index = (const void *)table.at;
    size_t low = 0, high = module->index.length - 1; /* the last entry marks the end */

    if (address < module->lowest || address >= module->highest ||
        high >= cursor_left(&table) / sizeof *index)
        return false;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(module->text + index[middle].code_offset <= address ? &low : &high) = middle;
    }
    struct cursor fields = bytes_at(loaded->object, loaded->bias,
                                    module->functions.start + index[low].function_offset);
    bool has_start_line = magic_of(module, loaded->object, loaded->bias) == MAGIC_1_20;

    function->start = module->text + cursor_unsigned(&fields, 4);
    function->name = cursor_unsigned(&fields, 4);
    cursor_take(&fields, 8); /* its arguments' size, and where deferred calls return */
    function->depths = cursor_unsigned(&fields, 4);
    cursor_take(&fields, has_start_line ? 21 : 17); /* other tables, and its kind */
    function->flags = cursor_byte(&fields);
    return !fields.failed && function->depths != 0;
}

/* The bytes between the stack pointer and the return address, or -1. The table has pairs of a
 * change in that, zigzag-coded, and the length of the code for which it then holds. */
static int64_t depth_at(const struct loaded *loaded, const struct module *module,
                        const struct function *function, uintptr_t address)
{
    struct cursor pairs =
        bytes_at(loaded->object, loaded->bias, module->values.start + function->depths);
    int64_t depth = -1;

    for (uintptr_t end = function->start; end <= address;) {
        uint32_t change = cursor_uleb(&pairs);

        if (pairs.failed || (change == 0 && end != function->start))
            return -1;
        depth += change & 1 ? -(int64_t)(change / 2) - 1 : change / 2;
        end += (uint32_t)cursor_uleb(&pairs);
    }
    return depth;
}

static bool is_named(const struct loaded *loaded, const struct module *module,
                     const struct function *function, const char *name)
{
    struct cursor text =
        bytes_at(loaded->object, loaded->bias, module->names.start + function->name);

    return cursor_left(&text) > strlen(name) && memcmp(text.at, name, strlen(name) + 1) == 0;
}

/* These run on the thread's stack while their goroutine stands still, and its frame pointer leads
 * back there. Before Go 1.21 asmcgocall has no frame, so runtime.cgocall is left out. */
static bool returns_to_goroutine(const struct loaded *loaded, const struct module *module,
                                 const struct function *function, int64_t depth)
{
    static const char names[][24] = {"runtime.systemstack", "runtime.nanotime1", "time.now"};

    for (size_t i = 0; depth > 0 && i < sizeof names / sizeof *names; i++)
        if (is_named(loaded, module, function, names[i]))
            return true;
    return is_named(loaded, module, function, "runtime.asmcgocall");
}

rule go_rule(const struct loaded *loaded, uintptr_t pc, bool is_return, struct memory *memory)
{
    const struct module *module = (const void *)(loaded->bias + loaded->object->go_module);
    uintptr_t address = pc - is_return;
    struct function function;
    int64_t depth = loaded->object->go_module && find_function(loaded, module, address, &function)
                        ? depth_at(loaded, module, &function, address)
                        : -1;

    if (depth < 0 || depth > INT32_MAX - WORD_BYTES)
        return rule_of_kind(RULE_UNKNOWN);
    /* No call leads into a goroutine. A signal's handler does have a caller. */
    if (function.flags & IS_TOP_FRAME && !is_named(loaded, module, &function, "runtime.sigtramp"))
        return rule_of_kind(RULE_ROOT);
    if (is_return && !follows_call(pc, memory))
        return rule_of_kind(RULE_NOT_A_CALL_SITE);
    if (function.flags & WRITES_STACK_POINTER)
        return returns_to_goroutine(loaded, module, &function, depth)
                   ? rule_make(RULE_OTHER_STACK, FRAME_POINTER, 2 * WORD_BYTES,
                               rule_only_frame_pointer(true))
                   : rule_of_kind(RULE_LOST);
    /* A frame starts with the saved frame pointer, and no other register is kept for the caller. */
    return rule_make(RULE_SIMPLE, STACK_POINTER, (int32_t)(depth + WORD_BYTES),
                     rule_only_frame_pointer(depth > 0));
}
