/* Folded stacks, for flame graphs: "main;solve;step 1200", sorted, and each stack once. */
#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/export/export.h"
#include "tool/export/ledger.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/xattr.h>

/* An extended attribute of the exports, where the file system keeps it. */
#define OWN_MARK "user.sonde.folded"

struct folded_line {
    const char *stack;
    int64_t value;
};

struct folding {
    const struct ledger *ledger;
    char **names;            /* of the functions, as frames */
    VEC(uint32_t) functions; /* of the present stack, innermost first */
    VEC(char) text;          /* the same, each frame followed by a semicolon */
    VEC(struct folded_line) lines;
    struct bytes_map line_of_text;
    struct arena stacks;
};

static bool is_unwritable_start(char first)
{
    return first == '#' || first == ' ';
}

/* The format has no escapes. Readers take a line that starts with '#' for a comment, and a number
 * after a last frame's space for a second value. */
static char *frame_text(const char *name)
{
    char *text = *name ? plain_copy(name, strlen(name)) : alloc_string("[unnamed]");
    char *space = strrchr(text, ' ');

    for (char *at = text; (at = strchr(at, ';'));)
        *at = ':';
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
    if (is_unwritable_start(*text))
        *text = '_';
    return text;
}

static void append_frame(struct folding *folding, const char *frame)
{
    size_t length = strlen(frame);

    VEC_RESERVE(&folding->text, folding->text.count + length + 1);
    memcpy(folding->text.items + folding->text.count, frame, length + 1);
    folding->text.count += length + 1;
    *VEC_LAST(&folding->text) = ';';
}

/* Frees `name`. */
static void append_owner(struct folding *folding, char *name)
{
    char *frame = frame_text(name);

    append_frame(folding, frame);
    free(frame);
    free(name);
}

static void append_owners(struct folding *folding, const struct thread *thread)
{
    const struct profile *profile = folding->ledger->profile;
    const struct process *process = &profile->processes.items[thread->process];

    if (process->rank != NONE)
        append_owner(folding,
                     alloc_format("[rank %u]", profile->ranks.items[process->rank].number));
    append_owner(folding, alloc_format("%s-%d/%d", thread->name, process->pid, thread->tid));
}

static void append_stack(struct folding *folding, struct stack stack)
{
    const struct profile *profile = folding->ledger->profile;

    folding->functions.count = 0;
    for (;; stack = profile->stacks.items[stack.parent]) {
        const struct location *location = &profile->locations.items[stack.location];

        for (uint32_t i = 0; i < location->frame_count; i++)
            VEC_PUSH(&folding->functions,
                     profile->frames.items[location->first_frame + i].function);
        if (stack.parent == NONE)
            break;
    }
    for (size_t i = folding->functions.count; i-- > 0;)
        append_frame(folding, folding->names[folding->functions.items[i]]);
}

static void add_line(struct folding *folding, int64_t value)
{
    size_t length = folding->text.count - 1;
    uint32_t fresh = (uint32_t)folding->lines.count;
    uint32_t line = bytes_map_intern(&folding->line_of_text, folding->text.items, length, fresh);

    if (line == fresh)
        VEC_PUSH(
            &folding->lines,
            (struct folded_line){arena_copy(&folding->stacks, folding->text.items, length), 0});
    figure_add(&folding->lines.items[line].value, (uint64_t)value);
    folding->text.count = 0;
}

static int by_stack(const void *left, const void *right)
{
    const struct folded_line *a = left, *b = right;

    return strcmp(a->stack, b->stack);
}

/* Of a line such as export_folded writes, for the caller to free; else NULL. */
static char *stack_of_line(const char *line, const char *end)
{
    const char *digits = end;

    while (digits > line && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits == end || *digits == '0' || digits - line < 2 || digits[-1] != ' ' ||
        is_unwritable_start(*line) || memchr(line, '\0', (size_t)(end - line)))
        return NULL;
    return alloc_format("%.*s", (int)(digits - 1 - line), line);
}

/* One of sonde's markers or threads, or a frame that programs and threads start with. Stacks of
 * exact counts have one frame each, but the loader's functions are among them. */
static bool has_telltale_frame(const char *stack)
{
    static const char *const telltales[] = {";[program start-up];",
                                            ";[program exit];",
                                            ";[too short to sample];",
                                            ";[callers unknown];",
                                            ";[blocked elsewhere];",
                                            ";[waiting for a CPU];",
                                            ";[generated code];",
                                            ";_start;",
                                            ";_dl_",
                                            ";__libc_start_",
                                            ";start_thread;",
                                            ";runtime.goexit",
                                            ";ld-linux-x86-64.so",
                                            ";libc.so.6+0x"};
    char *frames = alloc_format(";%s;", stack);
    bool has_one = (strchr(stack, ';') && strstr(frames, ";main;")) ||
                   fnmatch("*-+([0-9])/+([0-9]);*", stack, FNM_EXTMATCH) == 0;

    for (size_t i = 0; i < COUNT_OF(telltales); i++)
        has_one |= strstr(frames, telltales[i]) != NULL;
    free(frames);
    return has_one;
}

/* The format has no room for a signature, and lines that end in a number could be anybody's. So
 * they must be in sonde's order, and the file's mark or some frame must speak for it. */
static bool is_folded(const struct old_file *file)
{
    bool has_suffix = fnmatch("*.folded", file->path, FNM_CASEFOLD) == 0;
    bool is_in_order = true, has_sign = getxattr(file->path, OWN_MARK, NULL, 0) >= 0;
    char *previous = NULL;

    for (const char *line = file->bytes; is_in_order && line < file->bytes + file->size;) {
        const char *end = memchr(line, '\n', (size_t)(file->bytes + file->size - line));
        char *stack = end ? stack_of_line(line, end) : NULL;

        is_in_order = stack && (!previous || strcmp(previous, stack) < 0);
        if (is_in_order && !has_sign)
            has_sign = has_telltale_frame(stack) ||
                       (has_suffix && (strchr(stack, ';') || strcmp(stack, "main") == 0));
        free(previous);
        previous = stack;
        line = end ? end + 1 : line;
    }
    free(previous);
    return is_in_order && has_sign;
}

const struct file_kind folded_kind = {"a file of folded stacks", is_folded};

int export_folded(const struct export_source *source, FILE *out, struct error *error)
{
    struct ledger ledger;

    if (ledger_make(source->profile, source->metric, &ledger, error))
        return -1;
    size_t function_count = ledger.profile->functions.count;
    struct folding folding = {.ledger = &ledger,
                              .names = alloc_array(function_count, sizeof(char *))};

    for (size_t i = 0; i < function_count; i++)
        folding.names[i] = frame_text(ledger.function_names[i]);
    VEC_EACH(row, &ledger.rows) {
        if (!row->values[ledger.chosen])
            continue;
        if (source->by_thread && row->key.thread != NONE)
            append_owners(&folding, &ledger.profile->threads.items[row->key.thread]);
        append_stack(&folding, (struct stack){row->key.callers, row->key.location});
        add_line(&folding, row->values[ledger.chosen]);
    }
    VEC_SORT(&folding.lines, by_stack);
    fsetxattr(fileno(out), OWN_MARK, "1", 1, 0);
    VEC_EACH(line, &folding.lines)
        fprintf(out, "%s %" PRId64 "\n", line->stack, line->value);

    for (size_t i = 0; i < function_count; i++)
        free(folding.names[i]);
    free(folding.names);
    VEC_FREE(&folding.functions);
    VEC_FREE(&folding.text);
    VEC_FREE(&folding.lines);
    bytes_map_free(&folding.line_of_text);
    arena_free(&folding.stacks);
    ledger_free(&ledger);
    return 0;
}
