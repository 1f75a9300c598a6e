#include "tool/launch/events.h"

#include "common/base/alloc.h"
#include "tool/launch/installation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 65536 };

/* Returns 0 or an errno. */
static int start_lister(char *path, const char *const *question, int output, pid_t *pid)
{
    VEC(char *) words = {0};
    posix_spawn_file_actions_t actions;

    VEC_PUSH(&words, path);
    do
        VEC_PUSH(&words, (char *)*question);
    while (*question++);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int failure = posix_spawn(pid, path, &actions, NULL, words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    VEC_FREE(&words);
    return failure;
}

/* A NUL follows the text. */
static void read_all(int input, struct event_list *list)
{
    ssize_t got;

    do {
        VEC_RESERVE(&list->text, list->text.count + READ_BYTES + 1);
        got = read(input, list->text.items + list->text.count, READ_BYTES);
        list->text.count += got > 0 ? (size_t)got : 0;
    } while (got > 0 || (got < 0 && errno == EINTR));
    list->text.items[list->text.count] = '\0';
}

static void split_events(struct event_list *list)
{
    struct listed_event event;
    int field = 0;

    for (size_t at = 0; at < list->text.count; at += strlen(list->text.items + at) + 1) {
        event.fields[field++] = list->text.items + at;
        if (field == LISTED_FIELDS) {
            VEC_PUSH(&list->events, event);
            field = 0;
        }
    }
}

static int run_lister(char *path, const char *const *question, struct event_list *list,
                      struct error *error)
{
    int ends[2], status = 0;
    pid_t pid;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot run %s: %s", path, strerror(errno));
    int failure = start_lister(path, question, ends[1], &pid);
    close(ends[1]);
    read_all(ends[0], list);
    close(ends[0]);
    if (failure)
        return error_set(error, "cannot run %s: %s; build or install sonde again", path,
                         strerror(failure));
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        return error_set(error, "cannot list the events: %s",
                         WTERMSIG(status) == SIGSYS
                             ? "a seccomp filter kills the process that tries one"
                             : strsignal(WTERMSIG(status)));
    if (status != 0)
        return error_set(error, "%s",
                         list->text.count ? list->text.items : "cannot list the events");
    split_events(list);
    return 0;
}

static int ask(const char *file, const char *const *question, struct event_list *list,
               struct error *error)
{
    struct installation installation;

    if (installation_find(&installation, error))
        return -1;
    char *path = alloc_format("%s/%s", installation.lib, file);
    int status = run_lister(path, question, list, error);
    free(path);
    return status;
}

int event_list_ask(const char *const *question, struct event_list *list, struct error *error)
{
    return ask(LISTER_FILE, question, list, error);
}

int events_calibrate(struct error *error)
{
    struct event_list list = {0};
    int status = ask("sonde/check-counts", (const char *[]){NULL}, &list, error);

    event_list_free(&list);
    return status;
}

void event_list_free(struct event_list *list)
{
    VEC_FREE(&list->events);
    VEC_FREE(&list->text);
}

bool event_is_process_wide(const struct listed_event *event)
{
    return strcmp(event->fields[LISTED_KIND], "level") == 0 ||
           strcmp(event->fields[LISTED_SOURCE], "program") == 0;
}

static int enter_event(const struct listed_event *event, struct raw_run *run, struct error *error)
{
    static const char *const sources[] = {
        [RAW_EVENT_KERNEL] = "kernel",     [RAW_EVENT_HARDWARE] = "hardware",
        [RAW_EVENT_EXACT] = "exact",       [RAW_EVENT_PROGRAM] = "program",
        [RAW_EVENT_ESTIMATE] = "estimate",
    };
    const char *const *fields = event->fields;

    if (event_is_missing(event))
        return error_set(error, "cannot count '%s': %s; %s", fields[LISTED_NAME],
                         fields[LISTED_REASON],
                         *fields[LISTED_REMEDY] ? fields[LISTED_REMEDY] : "see 'sonde events'");
    for (uint32_t i = 0; i < run->event_count; i++)
        if (strcasecmp(run->events[i].name, fields[LISTED_NAME]) == 0)
            return 0;
    if (run->event_count == RAW_MOST_EVENTS)
        return error_set(error, "cannot count '%s': a run counts at most %d events",
                         fields[LISTED_NAME], RAW_MOST_EVENTS);
    struct raw_event *raw = &run->events[run->event_count++];
    snprintf(raw->name, sizeof raw->name, "%s", fields[LISTED_NAME]);
    snprintf(raw->unit, sizeof raw->unit, "%s", fields[LISTED_UNIT]);
    snprintf(raw->meaning, sizeof raw->meaning, "%s", fields[LISTED_MEANING]);
    while (raw->source < RAW_EVENT_ESTIMATE &&
           strcmp(sources[raw->source], fields[LISTED_SOURCE]) != 0)
        raw->source++;
    raw->is_level = strcmp(fields[LISTED_KIND], "level") == 0;
    raw->is_process_wide = event_is_process_wide(event);
    return 0;
}

int events_choose(const char *const *lists, struct raw_run *run, struct error *error)
{
    VEC(const char *) question = {0};
    struct event_list list = {0};

    VEC_PUSH(&question, "find");
    do
        VEC_PUSH(&question, *lists);
    while (*lists++);
    int status = event_list_ask(question.items, &list, error);
    if (status == 0 && !list.events.count)
        status = error_set(error, "-e names no event; see 'sonde events'");
    for (size_t i = 0; i < list.events.count && status == 0; i++)
        status = enter_event(&list.events.items[i], run, error);
    event_list_free(&list);
    VEC_FREE(&question);
    return status;
}
