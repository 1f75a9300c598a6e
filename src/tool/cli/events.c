/* sonde events: what can be counted here, and why the rest cannot. */
#include "tool/launch/events.h"
#include "common/base/alloc.h"
#include "common/base/nearest.h"
#include "tool/cli/messages.h"
#include "tool/cli/reading.h"
#include "tool/render/render.h"
#include "tool/render/words.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

enum { NAME, AVAILABLE, SOURCE, UNIT, KIND, SCOPE, PRESET, MEANING, REASON, REMEDY };

static const struct column columns[] = {
    [NAME] = {"name", "Event", COLUMN_TEXT, SOURCE_EXACT, false},
    [AVAILABLE] = {"available", NULL, COLUMN_FLAG, SOURCE_EXACT, false},
    [SOURCE] = {"source", "Source", COLUMN_TEXT, SOURCE_EXACT, false},
    [UNIT] = {"unit", "Unit", COLUMN_TEXT, SOURCE_EXACT, true},
    [KIND] = {"kind", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [SCOPE] = {"scope", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [PRESET] = {"preset", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [MEANING] = {"meaning", "Meaning", COLUMN_TEXT, SOURCE_EXACT, false},
    [REASON] = {"reason", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [REMEDY] = {"remedy", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
};

static bool text_matches(const char *pattern, const char *text)
{
    return strpbrk(pattern, "*?[") ? fnmatch(pattern, text, FNM_CASEFOLD) == 0
                                   : strcasestr(text, pattern) != NULL;
}

static bool matches(const char *pattern, const struct listed_event *event)
{
    return !pattern || text_matches(pattern, event->fields[LISTED_NAME]) ||
           text_matches(pattern, event->fields[LISTED_PRESET]);
}

static void add_row(struct table *table, const struct listed_event *event)
{
    static const int places[LISTED_FIELDS] = {
        [LISTED_NAME] = NAME,     [LISTED_PRESET] = PRESET, [LISTED_SOURCE] = SOURCE,
        [LISTED_UNIT] = UNIT,     [LISTED_KIND] = KIND,     [LISTED_MEANING] = MEANING,
        [LISTED_REASON] = REASON, [LISTED_REMEDY] = REMEDY,
    };
    union cell *row = table_add_row(table, NONE);

    for (int i = 0; i < LISTED_FIELDS; i++)
        row[places[i]] = cell_text(*event->fields[i] ? event->fields[i] : NULL);
    row[AVAILABLE] = cell_whole(!event_is_missing(event));
    row[SCOPE] = cell_text(event_is_process_wide(event) ? "process" : "thread");
}

/* One paragraph for each reason, with all the events that it keeps out. */
static void print_missing(const struct terminal *terminal, const struct event_list *list,
                          const char *pattern)
{
    const struct listed_event *events = list->events.items;
    bool *is_told = alloc_array(list->events.count, sizeof *is_told);

    for (size_t i = 0; i < list->events.count; i++) {
        const char *const *fields = events[i].fields;
        char *names = NULL;

        if (is_told[i] || !event_is_missing(&events[i]) || !matches(pattern, &events[i]))
            continue;
        for (size_t k = i; k < list->events.count; k++) {
            if (!matches(pattern, &events[k]) ||
                strcmp(events[k].fields[LISTED_REASON], fields[LISTED_REASON]) != 0)
                continue;
            is_told[k] = true;
            words_append(&names, "%s%s", names ? ", " : "", events[k].fields[LISTED_NAME]);
        }
        fputc('\n', terminal->out);
        terminal_field(terminal, "Missing", COLOUR_WARM, names ? names : "");
        terminal_field(terminal, "Reason", COLOUR_FAINT, fields[LISTED_REASON]);
        if (*fields[LISTED_REMEDY])
            terminal_field(terminal, "Remedy", COLOUR_FAINT, fields[LISTED_REMEDY]);
        free(names);
    }
    free(is_told);
}

static void print_events(const struct event_list *list, const char *pattern, enum format format)
{
    struct table table = {.view = "events"};
    struct terminal terminal = terminal_open(stdout);

    table_add_columns(&table, columns, COUNT_OF(columns));
    /* A few events have room for their meanings, whether they are missing or not. */
    VEC_EACH(event, &list->events)
        if (matches(pattern, event) &&
            (format != FORMAT_TEXT || pattern || !event_is_missing(event)))
            add_row(&table, event);
    if (format == FORMAT_JSON) {
        render_json(stdout, &table, NULL);
    } else if (format == FORMAT_CSV) {
        render_csv(stdout, &table);
    } else {
        for (size_t row = 0; row < table.rows.count; row++)
            if (!table_cells(&table, row)[AVAILABLE].whole)
                table_cells(&table, row)[SOURCE] = cell_text("missing");
        render_text(&terminal, &table);
        print_missing(&terminal, list, pattern);
    }
    table_free(&table);
}

/* Returns the status to exit with if nothing matches, else 0. */
static int check_matches(const struct invocation *invocation, const struct event_list *list,
                         const char *pattern)
{
    struct nearest nearest = {.typed = pattern};

    VEC_EACH(event, &list->events) {
        if (matches(pattern, event))
            return 0;
        nearest_offer(&nearest, event->fields[LISTED_NAME]);
    }
    if (!pattern)
        return command_fail(invocation, "the library lists no events");
    if (nearest.count)
        return command_fail(invocation, "no event matches '%s'; did you mean '%s'?", pattern,
                            nearest.names[0]);
    return command_fail(invocation, "no event matches '%s'", pattern);
}

static int run(const struct invocation *invocation)
{
    const char *pattern = invocation->operands[0], *library = option_value(invocation, "library");
    const char *kind = option_value(invocation, "native") ? "native" : "all";
    struct event_list list = {0};
    struct error error;
    int format = option_choice(invocation, "format", FORMAT_TEXT);

    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "events takes one pattern, but '%s' follows '%s'",
                                   invocation->operands[1], pattern);
    /* The loader would not look for a bare name in this folder. */
    bool is_here = library && !strchr(library, '/') && access(library, F_OK) == 0;
    char *path = library ? alloc_format("%s%s", is_here ? "./" : "", library) : NULL;
    int status =
        event_list_ask((const char *[]){path ? "library" : kind, path, NULL}, &list, &error)
            ? command_fail(invocation, "%s", error.message)
            : check_matches(invocation, &list, pattern);
    if (status == 0)
        print_events(&list, pattern, (enum format)format);
    event_list_free(&list);
    free(path);
    return status;
}

static const struct command_option options[] = {
    FORMAT_OPTION(format_names),
    {"native", .help = "add this CPU's own events, by libpfm4's names"},
    {"library", 0, "FILE", "load a library and list its software-defined events",
     .subject = SUBJECT_FILE},
    {0},
};

static const struct term examples[] = {
    {"sonde events", "all that can be counted"},
    {"sonde events fault", "only the events of page faults"},
    {"sonde events --library ./libsolver.so", "those that a library publishes"},
    {0},
};

const struct command command_events = {
    .name = "events",
    .summary = "list what can be counted here, and why the rest cannot",
    .operands = "[PATTERN]",
    .subject = SUBJECT_EVENTS,
    .details = "Each event is tried out. PATTERN is a part of a name, or a shell pattern, in any "
               "letter case; it matches PAPI's preset names too. 'sonde record -e' counts them.",
    .options = options,
    .examples = examples,
    .run = run,
};
