#include "tool/launch/save.h"

#include "common/base/plain.h"
#include "tool/ingest/ingest.h"
#include "tool/launch/clock.h"
#include "tool/launch/signals.h"
#include "tool/render/first_screen.h"
#include "tool/render/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PROGRESS_DELAY_NS = 500000000,
    PROGRESS_PERIOD_NS = 100000000,
    /* An earlier Ctrl-C is a repeat of the one that ended the program. */
    INTERRUPT_DELAY_NS = 1000000000,
};

struct progress {
    const struct raw_folder *folder;
    uint64_t start_ns, next_ns;
    bool is_wanted, is_shown;
};

static int explain_recovery(const char *cause, const struct raw_folder *folder, struct error *error)
{
    char *path = raw_folder_preserve(folder);

    if (!path)
        return error_set(
            error, "%s\nThe program deleted the raw data, and no copy of it could be made.", cause);
    char *word = words_quote(path);
    error_set(error, "%s\nThe raw data is kept. To save it: sonde recover %s -o FILE", cause, word);
    free(word);
    free(path);
    return -1;
}

static void clear_progress(struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}

static _Noreturn void give_up(struct progress *progress)
{
    struct error error;

    clear_progress(progress);
    explain_recovery("sonde: interrupted before the result was saved", progress->folder, &error);
    plain_write_lines(stderr, error.message);
    fputc('\n', stderr);
    signals_suffer(SIGINT);
    _exit(128 + SIGINT);
}

static void show_progress(void *context, const char *stage, double share_done)
{
    struct progress *progress = context;
    uint64_t now = clock_now_ns(CLOCK_MONOTONIC);

    if (now < progress->next_ns)
        return;
    progress->next_ns = now + PROGRESS_PERIOD_NS;
    if (signals_take(SIGINT, 0) && signal_asks_to_end(SIGINT) &&
        now - progress->start_ns > INTERRUPT_DELAY_NS)
        give_up(progress);
    if (!progress->is_wanted)
        return;
    fprintf(stderr, "\rsonde: %s, %.0f%%\033[K", stage, 100 * share_done);
    progress->is_shown = true;
}

static bool owns_a_terminal(void)
{
    const char *kind = getenv("TERM");

    return tcgetpgrp(STDERR_FILENO) == getpgrp() && !(kind && strcmp(kind, "dumb") == 0);
}

int save_folder(const struct raw_folder *folder, const struct save_options *options,
                struct destination *destination, struct profile *profile, struct error *error)
{
    uint64_t now = clock_now_ns(CLOCK_MONOTONIC);
    struct progress progress = {
        .folder = folder,
        .start_ns = now,
        .next_ns = now + PROGRESS_DELAY_NS,
        .is_wanted = !options->quiet && owns_a_terminal(),
    };
    struct kept_files copied_files = {0};
    struct ingest_options ingest = {
        .store_source = !options->omit_source,
        .use_debuginfod = options->use_debuginfod,
        .held_files = options->held_files,
        .copied_files = &copied_files,
        .progress = show_progress,
        .context = &progress,
    };
    struct error cause;

    signals_take(SIGINT, 0); /* the one that ended the program */
    kept_files_read_copies(&copied_files, folder->copies);
    ingest_run(folder->file, folder->run, &ingest, profile);
    kept_files_free(&copied_files);
    if (progress.is_shown)
        fputs("\rsonde: saving the result\033[K", stderr);
    int status = options->in_memory ? 0 : destination_save(destination, profile, &cause);
    clear_progress(&progress);
    if (status)
        return explain_recovery(cause.message, folder, error);
    if (!options->quiet)
        first_screen_print(stderr, profile, destination->path);
    return 0;
}
