#include "tool/result/sharing.h"

#include "common/base/alloc.h"
#include "tool/result/function_text.h"
#include "tool/result/secrets.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A line of a stored file that a function's code comes from. */
struct use {
    struct frame frame;
    bool has_cost; /* else it is known only from the stored machine code */
};

struct uses {
    VEC(struct use) list;
};

struct trimmed_file {
    uint32_t index;
    const char *content;
    struct source_lines lines;
    bool *is_kept; /* for each byte, and one past the end */
};

static int by_file_and_function(const void *left, const void *right)
{
    const struct frame *a = left, *b = right;

    if (a->file != b->file)
        return COMPARE(a->file, b->file);
    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : COMPARE(a->line, b->line);
}

/* The compilers' functions whose lines are a file's globals. */
static bool initializes_globals(const struct function *function)
{
    static const char *const starts[] = {"_GLOBAL__", "__static_initialization_and_destruction",
                                         "__cxx_global_", "__tcf_", "__tls_init"};
    const char *name = function->name, *dot = strchr(name, '.');

    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return dot && dot > name && strcmp(dot, ".init") == 0;
}

static void add_use(const struct profile *profile, struct uses *uses, struct frame frame,
                    bool has_cost)
{
    if (frame.file != NONE && profile->files.items[frame.file].content)
        VEC_PUSH(&uses->list, (struct use){frame, has_cost});
}

/* Only a cost makes a location, so the functions that have costs are those of the frames. */
static struct uses list_uses(const struct profile *profile)
{
    bool *has_cost = alloc_array(profile->functions.count, sizeof *has_cost);
    struct uses uses = {0};

    VEC_EACH(frame, &profile->frames) {
        struct frame home = {frame->function, profile->functions.items[frame->function].file, 0};

        if (!has_cost[frame->function])
            add_use(profile, &uses, home, false);
        has_cost[frame->function] = true;
        add_use(profile, &uses, *frame, true);
    }
    VEC_EACH(line, &profile->code_lines)
        if (has_cost[line->frame.function])
            add_use(profile, &uses, line->frame, false);
    free(has_cost);
    VEC_SORT(&uses.list, by_file_and_function);
    return uses;
}

static void keep(struct trimmed_file *file, const char *start, const char *end)
{
    memset(file->is_kept + (start - file->content), true, (size_t)(end - start));
}

static void keep_line(struct trimmed_file *file, uint32_t number)
{
    if (number && number <= file->lines.list.count)
        keep(file, file->lines.list.items[number - 1].start,
             file->lines.list.items[number - 1].end + 1);
}

/* `uses` are all those of one function in the file. Where its text cannot be found, it keeps only
 * the lines that its code comes from. */
static void keep_function(const struct profile *profile, struct trimmed_file *file,
                          const struct use *uses, size_t count)
{
    const struct function *function = &profile->functions.items[uses->frame.function];
    struct function_text text = {0};
    struct known_lines known = {0};

    if (initializes_globals(function))
        return;
    for (size_t i = 0; i < count; i++)
        if (!i || uses[i].frame.line != uses[i - 1].frame.line)
            VEC_PUSH(&known.list, uses[i].frame.line);
    if (function->file == file->index) {
        text = function_text_find(profile, function, &file->lines, &known);
        if (text.last_line)
            keep(file, text.start, text.end);
        else
            keep_line(file, function->line);
    }
    for (const struct use *use = uses; use < uses + count; use++)
        if (!text.last_line || (use->has_cost && (use->frame.line < function->line ||
                                                  use->frame.line > text.last_line)))
            keep_line(file, use->frame.line);
    VEC_FREE(&known.list);
}

void sharing_trim_source(struct profile *profile)
{
    struct uses uses = list_uses(profile);
    const struct use *all = uses.list.items;
    size_t next = 0;

    for (uint32_t index = 0; index < profile->files.count; index++) {
        struct source_file *stored = &profile->files.items[index];

        if (!stored->content)
            continue;
        struct trimmed_file file = {index, stored->content,
                                    source_lines_of(stored->content, stored->size),
                                    alloc_array(stored->size + 1, sizeof(bool))};
        for (size_t first = next; next < uses.list.count && all[next].frame.file == index;
             first = next) {
            while (next < uses.list.count && all[next].frame.file == index &&
                   all[next].frame.function == all[first].frame.function)
                next++;
            keep_function(profile, &file, all + first, next - first);
        }
        source_text_keep(stored, file.is_kept, &profile->text);
        VEC_FREE(&file.lines.list);
        free(file.is_kept);
    }
    VEC_FREE(&uses.list);
}

static void mask_commands(struct profile *profile)
{
    struct secrets secrets = secrets_of_environment();
    struct run *run = &profile->run;

    VEC_PUSH(&run->arguments, NULL);
    char **masked = secrets_mask_words(&secrets, run->arguments.items);
    run->arguments.count--;
    for (size_t i = 0; i < run->arguments.count; i++)
        run->arguments.items[i] = arena_string(&profile->text, masked[i]);
    VEC_EACH(process, &profile->processes)
        process->command =
            arena_string(&profile->text, secrets_mask_line(&secrets, process->command));
    secrets_free(&secrets);
}

void sharing_prepare_result(struct profile *profile)
{
    if (profile->run.child_arguments != CHILD_ARGUMENTS_UNASKED)
        return;
    sharing_trim_source(profile);
    mask_commands(profile);
}

static bool is_the_runs(const struct run *run, const char *command)
{
    VEC_EACH(word, &run->arguments) {
        if (strncmp(command, *word, strlen(*word)) != 0)
            return false;
        command += strlen(*word);
        command += *command == ' ';
    }
    return !*command;
}

static const char *files_of(const char *command, struct arena *arena)
{
    char *words = alloc_string(command), *rest = words;
    char *kept = arena_alloc(arena, 4 * strlen(command) + 1);
    char *out = stpcpy(kept, strsep(&rest, " "));
    bool has_dropped = false;

    for (const char *word; (word = strsep(&rest, " "));) {
        bool is_file = access(word, F_OK) == 0;

        if (is_file || !has_dropped)
            out += sprintf(out, " %s", is_file ? word : "...");
        has_dropped = !is_file;
    }
    free(words);
    return kept;
}

void sharing_prepare_export(struct profile *profile)
{
    sharing_prepare_result(profile);
    if (profile->run.child_arguments != CHILD_ARGUMENTS_UNASKED)
        return;
    VEC_EACH(process, &profile->processes)
        if (!is_the_runs(&profile->run, process->command))
            process->command = files_of(process->command, &profile->text);
}
