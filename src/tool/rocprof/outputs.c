#include "tool/rocprof/outputs.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/export/export.h"
#include "tool/render/render.h"
#include "tool/result/result.h"
#include "tool/result/secrets.h"
#include "tool/result/target.h"
#include "tool/rocprof/tables.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BEFORE_KEY = 16 };

struct outputs {
    const struct naming *naming;
    const struct recording *recording; /* NULL while the files are only checked */
    bool tells;                        /* on stderr, what it writes */
    VEC(char *) written;
    int status;
    struct error *error;
};

static bool is_table(const struct old_file *file)
{
    return old_file_has(file, "|--------", 0);
}

static bool is_graph(const struct old_file *file)
{
    return old_file_has(file, "{", 0) && old_file_has(file, "\"timemory\"", MOST_BEFORE_KEY);
}

static bool is_metadata(const struct old_file *file)
{
    return old_file_has(file, "{", 0) &&
           old_file_has(file, "\"rocprofiler-systems\"", MOST_BEFORE_KEY);
}

static const struct file_kind table_kind = {"a profile's table", is_table};
static const struct file_kind graph_kind = {"a profile's JSON", is_graph};
static const struct file_kind metadata_kind = {"a run's metadata", is_metadata};

static int print_text(void *file, FILE *out, struct error *error)
{
    (void)error;
    graph_print_text(out, file);
    return 0;
}

static int print_json(void *file, FILE *out, struct error *error)
{
    (void)error;
    graph_print_json(out, file);
    return 0;
}

static bool ended_before(const struct run *earlier, const struct run *run)
{
    return earlier->start_unix_ns + earlier->wall_ns < run->start_unix_ns;
}

/* A rank holds only its part, and the trace is of the whole job. */
static int print_trace(void *context, FILE *out, struct error *error)
{
    const struct outputs *outputs = context;
    const struct profile *own = &outputs->recording->profile;
    struct profile whole = {0};
    struct export_source source = {.path = outputs->recording->result.path, .profile = &whole};
    int status;

    if (!outputs->naming->rank.size)
        return export_perfetto(&(struct export_source){.path = source.path, .profile = own}, out,
                               error);
    if (result_load(source.path, &whole, error) || ended_before(&whole.run, &own->run))
        status = error_set(error,
                           "the job's result is not whole yet, so there is no trace; when the job "
                           "is over, run 'sonde export %s --format perfetto'",
                           source.path);
    else
        status = export_perfetto(&source, out, error);
    profile_free(&whole);
    return status;
}

static void print_settings(FILE *out, const struct settings *settings)
{
    struct secrets secrets = secrets_of_environment();

    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const struct setting_value *value = &settings->of[setting];

        fprintf(out, "%s\n  \"%s\": {\"value\": ", setting ? "," : "", setting_name(setting));
        if (setting_kind(setting) == KIND_TEXT)
            plain_write_json(out, secrets_mask_line(&secrets, value->text));
        else if (setting_kind(setting) == KIND_BOOLEAN)
            fputs(setting_is_on(settings, setting) ? "true" : "false", out);
        else
            fprintf(out, "%.15g", value->number);
        fputc('}', out);
    }
    secrets_free(&secrets);
}

static void print_list(FILE *out, const char *key, const char *const *texts, size_t count)
{
    fprintf(out, "\"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        plain_write_json(out, texts[i]);
    }
    fputc(']', out);
}

static int print_metadata(void *context, FILE *out, struct error *error)
{
    const struct outputs *outputs = context;
    const struct settings *settings = outputs->naming->settings;
    const struct run *run = &outputs->recording->profile.run;
    char launch[64] = "";
    struct tm parts;

    (void)error;
    if (localtime_r(&outputs->naming->start, &parts))
        strftime(launch, sizeof launch, "\"LAUNCH_DATE\": \"%F\", \"LAUNCH_TIME\": \"%H:%M\", ",
                 &parts);
    fprintf(out,
            "{\"rocprofiler-systems\": {\"metadata\": {\n \"info\": {%s\"HW_CONCURRENCY\": %u, "
            "\"SONDE_VERSION\": \"" SONDE_VERSION "\", \"HOSTNAME\": ",
            launch, run->host_cpus);
    plain_write_json(out, run->host);
    fputs(",\n  ", out);
    print_list(out, "COMMAND_LINE", run->arguments.items, run->arguments.count);
    fputs("},\n \"settings\": {", out);
    print_settings(out, settings);
    fputs("},\n ", out);
    print_list(out, "ignored", settings->ignored.items, settings->ignored.count);
    fputs(",\n \"output\": {\"result\": ", out);
    plain_write_json(out, outputs->recording->result.path);
    fputs(",\n  ", out);
    print_list(out, "files", (const char *const *)outputs->written.items, outputs->written.count);
    fputs("}}}}\n", out);
    return 0;
}

/* Opening and closing a file changes settings of the whole process for a moment. */
static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;

struct printing {
    target_printer *print;
    void *context;
};

static int print_unlocked(void *data, FILE *out, struct error *error)
{
    const struct printing *printing = data;

    pthread_mutex_unlock(&files_lock);
    int status = printing->print(printing->context, out, error);
    pthread_mutex_lock(&files_lock);
    return status;
}

static void add_written(struct outputs *outputs, char *path)
{
    VEC_PUSH(&outputs->written, path);
    if (outputs->tells) {
        fputs("sonde: wrote ", stderr);
        plain_write(stderr, path);
        fputc('\n', stderr);
    }
}

static void write_file(struct outputs *outputs, const char *name, const struct file_kind *kind,
                       target_printer *print, void *context)
{
    struct error later, *error = outputs->status ? &later : outputs->error;
    size_t kept;
    int status;

    pthread_mutex_lock(&files_lock);
    char *path = path_of_output(outputs->naming, name);
    struct output output = {.path = path, .kind = kind};
    if (outputs->recording) {
        output.audience = outputs->recording->profile.audience;
        status = path_make_folders(path, &kept, error) ||
                 target_print(&output, print_unlocked, &(struct printing){print, context}, error);
    } else {
        status = access(path, F_OK) == 0 && target_check(&output, error);
    }
    pthread_mutex_unlock(&files_lock);
    if (status)
        outputs->status = -1;
    if (outputs->recording && !status)
        add_written(outputs, path);
    else
        free(path);
}

/* One metric's files, which a thread of its own writes. */
struct metric_job {
    struct outputs outputs;
    struct error error;
    enum graph_metric metric;
    bool with_waits;
    struct graph_file file;
    pthread_t thread;
    bool has_thread;
};

static void *write_metric(void *data)
{
    struct metric_job *job = data;
    struct outputs *outputs = &job->outputs;
    const struct settings *settings = outputs->naming->settings;
    const struct profile *profile = outputs->recording ? &outputs->recording->profile : NULL;
    char name[64];

    if (profile)
        job->file = (struct graph_file){graph_build(profile, job->metric,
                                                    setting_is_on(settings, SETTING_FLAT_PROFILE),
                                                    job->with_waits),
                                        profile->threads.count, outputs->naming->rank};
    snprintf(name, sizeof name, "%s.txt", graph_metric_name(job->metric));
    if (setting_is_on(settings, SETTING_TEXT_OUTPUT))
        write_file(outputs, name, &table_kind, print_text, &job->file);
    snprintf(name, sizeof name, "%s.json", graph_metric_name(job->metric));
    if (setting_is_on(settings, SETTING_JSON_OUTPUT))
        write_file(outputs, name, &graph_kind, print_json, &job->file);
    return NULL;
}

static void finish_metric(struct outputs *outputs, struct metric_job *job)
{
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    else
        write_metric(job);
    if (job->outputs.status && !outputs->status) {
        outputs->status = job->outputs.status;
        *outputs->error = job->error;
    }
    VEC_EACH(path, &job->outputs.written)
        add_written(outputs, *path);
    if (outputs->recording && setting_is_on(outputs->naming->settings, SETTING_COUT_OUTPUT))
        graph_print_text(stdout, &job->file);
    VEC_FREE(&job->outputs.written);
    VEC_FREE(&job->file.graph.rows);
}

static void write_profiles(struct outputs *outputs, const struct raw_window *window)
{
    bool is_sampled = setting_is_on(outputs->naming->settings, SETTING_USE_SAMPLING);
    bool is_whole = !window->delay_ns && !window->duration_ns && outputs->recording &&
                    !profile_has_pauses(&outputs->recording->profile);
    enum graph_metric end = is_sampled ? GRAPH_METRICS : GRAPH_SAMPLED_WALL;
    struct metric_job jobs[GRAPH_METRICS];
    /* Each writer puts back the action that it found, while others may still be writing. */
    sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN), on_size = signal(SIGXFSZ, SIG_IGN);

    if (is_sampled && !is_whole && outputs->tells)
        fputs(
            "sonde: only a part of the run was sampled, so sampling_wall_clock leaves out waits\n",
            stderr);
    for (enum graph_metric metric = GRAPH_REGIONS; metric < end; metric++) {
        struct metric_job *job = &jobs[metric];
        *job = (struct metric_job){.outputs = {.naming = outputs->naming,
                                               .recording = outputs->recording,
                                               .error = &job->error},
                                   .metric = metric,
                                   .with_waits = is_whole};
        job->has_thread =
            outputs->recording && pthread_create(&job->thread, NULL, write_metric, job) == 0;
    }
    for (enum graph_metric metric = GRAPH_REGIONS; metric < end; metric++)
        finish_metric(outputs, &jobs[metric]);
    signal(SIGPIPE, on_pipe);
    signal(SIGXFSZ, on_size);
}

static void write_all(struct outputs *outputs, const struct record_options *options)
{
    const struct settings *settings = outputs->naming->settings;

    if (setting_is_on(settings, SETTING_PROFILE))
        write_profiles(outputs, &options->sample_window);
    if (setting_is_on(settings, SETTING_TRACE) && !outputs->naming->rank.number)
        write_file(outputs, settings->of[SETTING_PERFETTO_FILE].text, &perfetto_kind, print_trace,
                   outputs);
    write_file(outputs, "metadata.json", &metadata_kind, print_metadata, outputs);
}

int outputs_check(const struct naming *naming, const struct record_options *options,
                  struct error *error)
{
    struct outputs outputs = {.naming = naming, .error = error};

    write_all(&outputs, options);
    return outputs.status;
}

int outputs_write(const struct naming *naming, const struct record_options *options,
                  const struct recording *recording, struct error *error)
{
    struct outputs outputs = {.naming = naming,
                              .recording = recording,
                              .tells = !options->save.quiet && !naming->rank.number,
                              .error = error};

    write_all(&outputs, options);
    fflush(stdout);
    VEC_EACH(path, &outputs.written)
        free(*path);
    VEC_FREE(&outputs.written);
    return outputs.status;
}
