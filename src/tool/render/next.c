#include "tool/render/next.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/render/words.h"
#include "tool/result/program_frames.h"
#include "tool/views/tally.h"

#include <string.h>

enum {
    LONGEST_NAME = 48,
    FLAT_PERCENT = 5, /* if no function has this much, the phases say more than any one of them */
};

struct hints {
    const struct terminal *terminal;
    char *quoted_path;
    size_t count;
};

/* A command is never cut or broken, so that it can be pasted. */
static void suggest(struct hints *hints, const char *command, const char *arguments)
{
    const struct terminal *terminal = hints->terminal;

    terminal_label(terminal, hints->count++ ? "" : "Next", COLOUR_FAINT);
    terminal_colour(terminal, COLOUR_COMMAND);
    fprintf(terminal->out, "sonde %s ", command);
    plain_write(terminal->out, hints->quoted_path);
    fputc(' ', terminal->out);
    plain_write(terminal->out, arguments);
    terminal_colour(terminal, COLOUR_NONE);
    fputc('\n', terminal->out);
}

/* The code with the most of its own, or NONE. Generated code is not kept, so it is passed over. */
static uint32_t find_hottest(const struct selection *selection, bool *is_flat)
{
    const struct profile *profile = selection->profile;
    uint64_t *own = tally_own_amounts(selection), most = 0, all = 0;
    uint32_t hottest = NONE;

    for (uint32_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];

        if (function->kind > FUNCTION_UNNAMED)
            continue;
        all += own[i];
        if (own[i] > most && profile->objects.items[function->object].state != OBJECT_NO_FILE) {
            most = own[i];
            hottest = i;
        }
    }
    *is_flat = most < all / 100 * FLAT_PERCENT;
    free(own);
    return hottest;
}

static bool is_own(const struct selection *selection, uint32_t function)
{
    struct program_frames frames =
        program_frames_find(selection->profile, selection->filter.no_inline);
    bool answer = frames.is_own[function];

    program_frames_free(&frames);
    return answer;
}

/* Of a system function the user can change only the calls. Without lines, annotated source would
 * be empty. */
static void suggest_function(struct hints *hints, const struct selection *selection, uint32_t index)
{
    const struct profile *profile = selection->profile;
    const struct function *function = &profile->functions.items[index];
    char *name = words_quote(function->name), *arguments = NULL;
    bool fits = strlen(name) <= LONGEST_NAME;

    if (fits && !selection_has_work(selection) && !is_own(selection, index)) {
        words_append(&arguments, "--view callers --function %s", name);
        suggest(hints, "report", arguments);
    } else if (fits && profile->code.count) {
        words_append(&arguments, "%s%s", name, function->file == NONE ? " --disasm" : "");
        suggest(hints, "annotate", arguments);
    } else {
        suggest(hints, "report", "--view lines");
    }
    free(arguments);
    free(name);
}

static void suggest_code(struct hints *hints, const struct next_facts *facts)
{
    const struct summary *summary = facts->summary;
    bool is_first = hints->count == 0, is_flat;
    uint32_t hottest = find_hottest(facts->computing, &is_flat);

    if (hottest == NONE)
        return;
    if (summary->profile->roofs.count) /* the most instructions may be far from its loops */
        suggest(hints, "report", "--view roofline");
    else if (is_flat && !summary->work)
        suggest(hints, "report", "--sort total");
    else
        suggest_function(hints, facts->computing, hottest);
    if (summary->profile->region_paths.count)
        suggest(hints, "report", "--view regions");
    else if (is_first)
        suggest(hints, "report", summary->work ? "--view loops" : "--view calltree");
    if (summary->profile->events.count && !summary->profile->roofs.count)
        suggest(hints, "report", "--view counters");
    if (summary->threads > 1 && is_first)
        suggest(hints, "report",
                summary->threads > summary->processes ? "--view threads" : "--view processes");
}

void next_print(const struct terminal *terminal, const struct next_facts *facts)
{
    const char *path = facts->result_path;
    char *operand = alloc_format("%s%s", *path == '-' ? "./" : "", path);
    struct hints hints = {terminal, words_quote(operand), 0};
    bool is_job = facts->summary->selection->rank_count > 0;

    if (is_job) {
        suggest(&hints, "report", "--view ranks");
        suggest(&hints, "report", "--view mpi");
    }
    if (!is_job && facts->has_waits)
        suggest(&hints, "report", "--view waits");
    if (facts->summary->profile->heaps.count)
        suggest(&hints, "report", "--view heap");
    if (!is_job && facts->has_waits)
        suggest(&hints, "report", "--view calltree --metric wall");
    if (!facts->only_waits)
        suggest_code(&hints, facts);
    free(hints.quoted_path);
    free(operand);
}
