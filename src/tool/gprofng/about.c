/* The commands that describe the experiments themselves. */
#include "common/base/alloc.h"
#include "tool/gprofng/columns.h"
#include "tool/gprofng/experiment.h"

#include <inttypes.h>
#include <time.h>

static void print_command(const struct display *display, const char *label, const struct run *run)
{
    fprintf(display->out, "%s: '", label);
    for (size_t i = 0; i < run->arguments.count; i++)
        display_field(display, i ? " " : "", run->arguments.items[i], "");
    fputs("'\n", display->out);
}

static struct metric_text start_text(const struct run *run)
{
    time_t start = (time_t)(run->start_unix_ns / 1000000000);
    struct metric_text result = {""};
    struct tm parts;

    if (localtime_r(&start, &parts))
        strftime(result.text, sizeof result.text, "%a %b %e %H:%M:%S %Y", &parts);
    return result;
}

static struct process first_process(const struct profile *profile)
{
    return profile->processes.count ? profile->processes.items[0] : (struct process){0};
}

/* Those of `collect app -C`. */
static void print_labels(const struct display *display, const struct loaded *loaded)
{
    char *path = alloc_format("%s/" EXPERIMENT_LABELS, loaded->name), *line = NULL;
    FILE *in = fopen(path, "re");
    size_t capacity = 0;

    free(path);
    if (!in)
        return;
    while (getline(&line, &capacity, in) >= 0) {
        line[strcspn(line, "\n")] = '\0';
        display_field(display, "", line, "\n");
    }
    free(line);
    fclose(in);
}

int show_header(struct display *display, const char *argument)
{
    (void)argument;
    VEC_EACH(loaded, &display->experiments) {
        const struct profile *profile = &loaded->profile;
        const struct run *run = &profile->run;
        double seconds = (double)run->wall_ns / 1e9;

        print_labels(display, loaded);
        display_field(display, "Experiment: ", loaded->name, "\nNo errors\n");
        fputs(profile->notes.count || profile->drops.count ? "" : "No warnings\n", display->out);
        VEC_EACH(note, &profile->notes)
            display_field(display, "*** Collector Warning: ", note->text, "\n");
        VEC_EACH(drop, &profile->drops) {
            display_field(display, "*** Collector Warning: lost to ", drop->cause, ": ");
            fprintf(display->out, "%" PRIu64 "\n", drop->count);
        }
        print_command(display, "\nTarget command (64-bit)", run);
        fprintf(display->out, "Process pid %d, ppid %d\n", first_process(profile).pid,
                first_process(profile).parent_pid);
        display_field(display, "Collector version: `sonde ", run->sonde_version, "'\n");
        display_field(display, "Host `", run->host, "'\n");
        fprintf(display->out, "  %u CPUs\nData collection parameters:\n", run->host_cpus);
        if (run->asked_hz)
            fprintf(display->out, "  Clock-profiling, interval = %u microsecs.\n",
                    1000000 / run->asked_hz);
        fputs(profile->thread_times.count ? "  Synchronization tracing\n  IO tracing\n" : "",
              display->out);
        fputs(profile->heaps.count ? "  Heap tracing\n" : "", display->out);
        fprintf(display->out,
                "\nExperiment started %s\n\nExperiment Ended: %.9f\n"
                "Data Collection Duration: %.9f\n",
                start_text(run).text, seconds, seconds);
    }
    return 0;
}

static void print_totals(const struct display *display)
{
    static const char *const origins[] = {"Clock Profiling", "Synchronization Tracing",
                                          "Heap Tracing", "I/O Tracing"};
    unsigned shown = 0;

    for (size_t i = 0; i < display->metrics.count; i++)
        shown |= 1U << display->metrics.items[i].quantity;
    for (enum quantity quantity = 0; quantity < MEASURED_QUANTITIES; quantity++) {
        const struct quantity_kind *kind = &quantity_kinds[quantity];

        if (!quantities_hold(display->recorded, quantity))
            continue;
        uint64_t total = display_total(display, quantity);

        if (kind->origin <= FROM_READS && (!quantity || kind[-1].origin != kind->origin))
            fprintf(display->out, "  %s\n", origins[kind->origin]);
        fprintf(display->out, "    [%c]%s - %s%s: [%s%s]\n",
                quantities_hold(shown, quantity) ? 'X' : ' ', kind->title, kind->name,
                kind->unit == UNIT_NS ? " (Seconds)" : "", total ? "*" : "",
                total ? amount_text(quantity, total).text : "0");
    }
}

int show_overview(struct display *display, const char *argument)
{
    double seconds = 0;

    (void)argument;
    fputs("Experiment(s):\n\n", display->out);
    VEC_EACH(loaded, &display->experiments) {
        const struct run *run = &loaded->profile.run;

        display_field(display, "Experiment      :", loaded->name, "\n");
        print_command(display, "  Target        ", run);
        display_field(display, "  Host          : ", run->host, "\n");
        fprintf(display->out, "  Start Time    : %s\n  Duration      : %.3f Seconds\n\n",
                start_text(run).text, (double)run->wall_ns / 1e9);
        seconds += (double)run->wall_ns / 1e9;
    }
    fprintf(display->out, "Metrics:\n\n  Experiment Duration (Seconds): [%.3f]\n", seconds);
    print_totals(display);
    fputs("\nNotes: '*' marks a metric that is not zero, and '[X]' one that 'metrics' chose.\n",
          display->out);
    return 0;
}

int show_objects(struct display *display, const char *argument)
{
    (void)argument;
    VEC_EACH(loaded, &display->experiments) {
        VEC_EACH(object, &loaded->profile.objects) {
            if (object->state == OBJECT_NO_FILE)
                continue;
            display_field(display, " <", object->name, "> ");
            display_field(display, "(", object->path, ")\n");
        }
    }
    fputc('\n', display->out);
    return 0;
}

int show_experiment_list(struct display *display, const char *argument)
{
    size_t number = 0;

    (void)argument;
    fputs("ID Sel     PID Experiment\n== === ======= ==========\n", display->out);
    VEC_EACH(loaded, &display->experiments) {
        fprintf(display->out, "%2zu yes %7d", ++number, first_process(&loaded->profile).pid);
        display_field(display, " ", loaded->name, "\n");
    }
    return 0;
}

int show_thread_list(struct display *display, const char *argument)
{
    size_t number = 0;

    (void)argument;
    fputs("Exp Sel Total\n=== === =====\n", display->out);
    VEC_EACH(loaded, &display->experiments)
        fprintf(display->out, "%3zu %-3s %5u\n", ++number,
                loaded->selected ? loaded->selected : "all", loaded->most_threads);
    return 0;
}
