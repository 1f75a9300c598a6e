/* The commands that change what later commands show. */
#include "common/base/alloc.h"
#include "tool/gprofng/state.h"
#include "tool/result/target.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

static void print_sort(const struct display *display)
{
    const char *sign = display->is_reversed ? "-" : "";

    fprintf(display->out, "Current Sort Metric: %s%s ( %s%s )\n", sign,
            metric_title(display->sort).text, sign, metric_spelling(display->sort).text);
}

static void print_metrics(const struct display *display)
{
    fputs("Current metrics: ", display->out);
    for (size_t i = 0; i < display->metrics.count; i++)
        fprintf(display->out, "%s%s", i ? ":" : "",
                metric_spelling(display->metrics.items[i]).text);
    fputc('\n', display->out);
    print_sort(display);
}

static void sort_by_first(struct display *display)
{
    display->sort = display->metrics.items[0];
    display->is_reversed = false;
    for (size_t i = display->metrics.count; i-- > 0;)
        if (display->metrics.items[i].quantity < MEASURED_QUANTITIES)
            display->sort = display->metrics.items[i];
}

void settings_reset_metrics(struct display *display)
{
    metrics_parse(quantities_hold(display->recorded, QUANTITY_LEAKS)
                      ? "ei.%totalcpu:i+heapleakbytes:i+heapleakcnt:i+heapallocbytes:i+heapalloccnt"
                      : "ei.%totalcpu",
                  display->recorded, &display->metrics, &display->error);
    sort_by_first(display);
}

int set_metrics(struct display *display, const char *argument)
{
    if (strcmp(argument, "default") == 0)
        settings_reset_metrics(display);
    else if (metrics_parse(argument, display->recorded, &display->metrics, &display->error) < 0)
        return -1;
    const struct shown_metric *kept = metrics_find(&display->metrics, display->sort);

    if (kept)
        display->sort = *kept;
    else
        sort_by_first(display);
    print_metrics(display);
    return 0;
}

int set_sort(struct display *display, const char *argument)
{
    bool is_reversed = *argument == '-';
    struct metric_list parsed;

    if (strcmp(argument, "default") == 0) {
        sort_by_first(display);
    } else if (metrics_parse(argument + is_reversed, display->recorded, &parsed, &display->error) <
               0) {
        return error_set(&display->error, "Invalid sort specification: %s", argument);
    } else {
        const struct shown_metric *shown = metrics_find(&display->metrics, parsed.items[0]);

        display->sort = shown ? *shown : parsed.items[0];
        display->is_reversed = is_reversed;
    }
    print_sort(display);
    return 0;
}

int show_metric_list(struct display *display, const char *argument)
{
    (void)argument;
    print_metrics(display);
    fputs("Available metrics:\n", display->out);
    for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
        bool is_measured = quantity < MEASURED_QUANTITIES;

        if (is_measured && !quantities_hold(display->recorded, quantity))
            continue;
        for (enum flavour flavour = 0; flavour <= (is_measured ? INCLUSIVE : EXCLUSIVE);
             flavour++) {
            struct shown_metric metric = {quantity, flavour, true, is_measured};

            fprintf(display->out, "%25s: %s\n", metric_title(metric).text,
                    metric_spelling(metric).text);
        }
    }
    fputc('\n', display->out);
    return 0;
}

/* Reads digits and steps past them; false if there are none, or too many. */
static bool read_number(const char **text, size_t *number)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoul(*text, &end, 10);
    *text = end;
    return errno == 0;
}

int set_limit(struct display *display, const char *argument)
{
    const char *rest = argument;
    size_t limit;

    if (!read_number(&rest, &limit) || *rest)
        return error_set(&display->error, "limit takes a number of rows, or 0 for all, not '%s'",
                         argument);
    display->limit = limit;
    display_say(display, "Print limit set to %zu", limit);
    return 0;
}

/* The index of the word that is the first `length` bytes of `text`, or -1. */
static int word_among(const char *text, size_t length, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strlen(words[i]) == length && strncasecmp(words[i], text, length) == 0)
            return i;
    return -1;
}

int set_compare(struct display *display, const char *argument)
{
    static const char *const words[] = {"off", "on", "delta", "ratio", NULL};
    int choice = word_among(argument, strlen(argument), words);

    if (choice < 0)
        return error_set(&display->error, "compare takes on, off, delta or ratio, not '%s'",
                         argument);
    display->comparison = (enum comparison)choice;
    return 0;
}

int set_name(struct display *display, const char *argument)
{
    static const char *const forms[] = {"long", "short", "mangled", NULL};
    static const char *const suffixes[] = {"", ":nosoname", ":soname", NULL};
    size_t length = strcspn(argument, ":");
    int form = word_among(argument, length, forms);
    int suffix = word_among(argument + length, strlen(argument + length), suffixes);

    if (form < 0 || suffix < 0)
        return error_set(&display->error,
                         "name takes long, short or mangled, and perhaps :soname, not '%s'",
                         argument);
    display->name_form = (enum name_form)form;
    display->names_objects = suffix == 2;
    return 0;
}

int set_printmode(struct display *display, const char *argument)
{
    if (strcmp(argument, "html") == 0) {
        display_say(display, "printmode html is not supported; try 'sonde export --format html'");
        return 0;
    }
    if (strcmp(argument, "text") != 0 && (strlen(argument) != 1 || *argument == '"'))
        return error_set(&display->error, "printmode takes text or one delimiter, not '%s'",
                         argument);
    display->delimiter = (char)(argument[1] ? 0 : *argument);
    display_say(display, "printmode is set to `%s'", argument);
    return 0;
}

static bool names_result(const struct display *display, const char *path)
{
    VEC_EACH(loaded, &display->experiments)
        if (target_is_file(path, loaded->name))
            return true;
    return fnmatch("*.sonde", path, 0) == 0;
}

int set_outfile(struct display *display, const char *argument)
{
    if (names_result(display, argument))
        return error_set(&display->error, "cannot write %s: that is the name of a result",
                         argument);
    bool is_file = strcmp(argument, "-") != 0 && strcmp(argument, "--") != 0;
    bool was_written = fflush(display->out) == 0 && !ferror(display->out);
    FILE *next = is_file ? fopen(argument, "we") : argument[1] ? stderr : stdout;

    if (!next)
        return error_set(&display->error, "cannot write %s: %s", argument, strerror(errno));
    VEC_EACH(loaded, &display->experiments)
        if (is_file)
            target_restrict(fileno(next), &loaded->profile.audience);
    if (display->out_path)
        was_written &= fclose(display->out) == 0;
    if (!was_written)
        error_set(&display->error, "could not write all of %s",
                  display->out_path ? display->out_path : "the output");
    free(display->out_path);
    display->out_path = is_file ? alloc_string(argument) : NULL;
    display->out = next;
    return was_written ? 0 : -1;
}

/* Flags, by number from 1, what a list such as "1,3-5" or "all" names. */
static bool read_list(const char *text, bool *flags, size_t count)
{
    if (strcmp(text, "all") == 0) {
        memset(flags + 1, true, count);
        return true;
    }
    for (;; text++) {
        size_t first, last;

        if (!read_number(&text, &first))
            return false;
        last = first;
        if (*text == '-') {
            text++;
            if (!read_number(&text, &last))
                return false;
        }
        if (!first || first > last || first > count)
            return false;
        memset(flags + first, true, (last < count ? last : count) - first + 1);
        if (*text != ',')
            return !*text;
    }
}

/* Takes [EXPERIMENTS:]THREADS. */
static bool select_threads(struct display *display, char *group, size_t most, bool is_trial)
{
    char *colon = strchr(group, ':');
    const char *list = colon ? colon + 1 : group;
    bool *experiments = alloc_array(display->experiments.count + 1, sizeof(bool));
    bool *threads = alloc_array(most + 1, sizeof(bool));

    if (colon)
        *colon = '\0';
    bool is_valid = read_list(colon ? group : "all", experiments, display->experiments.count) &&
                    read_list(list, threads, most);
    for (size_t i = 0; is_valid && !is_trial && i < display->experiments.count; i++) {
        struct loaded *loaded = &display->experiments.items[i];
        bool is_all = strcmp(list, "all") == 0;

        if (!experiments[i + 1])
            continue;
        free(loaded->is_selected);
        free(loaded->selected);
        loaded->is_selected = is_all ? NULL : memcpy(alloc_array(most + 1, 1), threads, most + 1);
        loaded->selected = is_all ? NULL : alloc_string(list);
    }
    free(experiments);
    free(threads);
    return is_valid;
}

int set_thread_select(struct display *display, const char *argument)
{
    size_t most = 0;
    bool is_valid = true;

    VEC_EACH(loaded, &display->experiments)
        if (loaded->most_threads > most)
            most = loaded->most_threads;
    /* The first pass only checks, so that a bad list changes nothing. */
    for (int pass = 0; pass < 2; pass++) {
        char *copy = alloc_string(argument), *rest = copy;

        while (rest && is_valid)
            is_valid = select_threads(display, strsep(&rest, "+"), most, pass == 0);
        free(copy);
    }
    if (!is_valid)
        return error_set(
            &display->error,
            "thread_select takes all, or threads from 1 to %zu such as 1,3-4, not '%s'", most,
            argument);
    return show_thread_list(display, "");
}
