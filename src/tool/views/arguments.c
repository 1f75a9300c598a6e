#include "tool/views/arguments.h"

#include "common/base/alloc.h"

#include <string.h>

enum { MOST_SHOWN = 3 };

struct use {
    uint32_t processes, last_process;
};

/* How many processes of each program have each word. */
struct census {
    struct bytes_map keys;
    VEC(struct use) uses;
};

/* The empty word counts the program's processes. */
static struct use *use_of(struct census *census, const char *program, const char *word)
{
    char *key = alloc_format("%s %s", word, program);
    uint32_t at = bytes_map_intern(&census->keys, key, strlen(key), (uint32_t)census->uses.count);

    if (at >= census->uses.count)
        VEC_PUSH(&census->uses, (struct use){0, NONE});
    free(key);
    return &census->uses.items[at];
}

/* Returns whether this is the first time in a row that the process has the word. */
static bool mark(struct use *use, uint32_t process)
{
    bool is_new = use->last_process != process;

    use->last_process = process;
    return is_new;
}

/* Cuts the next argument off a command whose first word is already gone; NULL at the end. */
static const char *next_word(char **rest)
{
    const char *word = strtok_r(NULL, " ", rest), *slash = word ? strrchr(word, '/') : NULL;

    if (word && strcmp(word, "...") == 0)
        return next_word(rest);
    return slash && slash[1] ? slash + 1 : word;
}

static void count_words(struct census *census, const struct process *process, uint32_t index)
{
    char *command = alloc_string(process->command), *rest;

    use_of(census, process->name, "")->processes++;
    strtok_r(command, " ", &rest);
    for (const char *word; (word = next_word(&rest));) {
        struct use *use = use_of(census, process->name, word);
        use->processes += mark(use, index);
    }
    free(command);
}

static const char *list_rare_words(struct census *census, const struct process *process,
                                   uint32_t index, struct arena *text)
{
    uint32_t all = use_of(census, process->name, "")->processes, shown = 0;
    char *command = alloc_string(process->command), *rest;
    const char *list = NULL;

    strtok_r(command, " ", &rest);
    for (const char *word; shown < MOST_SHOWN && (word = next_word(&rest));) {
        struct use *use = use_of(census, process->name, word);

        if (use->processes < all && mark(use, index))
            list = shown++ ? arena_format(text, "%s %s", list, word) : arena_string(text, word);
    }
    free(command);
    return list;
}

const char **arguments_that_differ(const struct profile *profile, struct arena *text)
{
    const char **lists = alloc_array(profile->processes.count, sizeof *lists);
    struct census census = {0};

    for (uint32_t i = 0; i < profile->processes.count; i++)
        count_words(&census, &profile->processes.items[i], i);
    VEC_EACH(use, &census.uses)
        use->last_process = NONE;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        lists[i] = list_rare_words(&census, &profile->processes.items[i], i, text);
    bytes_map_free(&census.keys);
    VEC_FREE(&census.uses);
    return lists;
}
