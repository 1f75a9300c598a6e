#include "tool/launch/record.h"

#include "common/base/alloc.h"
#include "common/base/exit_status.h"
#include "common/base/plain.h"
#include "common/stream/environment.h"
#include "tool/launch/clock.h"
#include "tool/launch/dither.h"
#include "tool/launch/events.h"
#include "tool/launch/inherited.h"
#include "tool/launch/installation.h"
#include "tool/launch/keeper.h"
#include "tool/launch/member.h"
#include "tool/launch/memory_reader.h"
#include "tool/launch/perf_probe.h"
#include "tool/launch/program.h"
#include "tool/launch/raw_folder.h"
#include "tool/launch/relay.h"
#include "tool/launch/sidekick.h"
#include "tool/launch/signals.h"
#include "tool/result/secrets.h"
#include "tool/result/target.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <unistd.h>

enum { PADDED_ADDRESS_BYTES = 256 };

static const struct {
    enum raw_miss_cause cause;
    const char *reason;
} misses[] = {
    [EXECUTABLE_STATIC] = {RAW_MISS_STATIC, "is statically linked"},
    [EXECUTABLE_SETUID] = {RAW_MISS_SETUID, "is setuid, setgid or has capabilities"},
    [EXECUTABLE_FOREIGN] = {RAW_MISS_FOREIGN, "is not built for x86-64 glibc"},
};

void record_plug_standard_descriptors(void)
{
    int descriptor;

    do
        descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

static char *absolute_path(const char *path)
{
    char working[PATH_MAX];

    if (path[0] == '/' || !getcwd(working, sizeof working))
        return alloc_string(path);
    return alloc_format("%s/%s", working, path);
}

static int prepare_folder(const struct record_options *options,
                          const struct destination *destination, struct raw_folder *folder,
                          struct error *error)
{
    struct installation installation;

    if (installation_find(&installation, error) || destination_check(destination, error))
        return -1;
    if (options->counts_exactly && installation_check_counting(&installation, error))
        return -1;
    if (options->records_heap && installation_check_heap(&installation, error))
        return -1;
    char *result_path = absolute_path(destination->path);
    struct secrets secrets = secrets_of_environment();
    int status = raw_folder_create(
        folder, result_path, secrets_mask_words(&secrets, (const char *const *)options->command),
        error);
    secrets_free(&secrets);
    free(result_path);
    if (status || (options->events && events_choose(options->events, folder->run, error)))
        return -1;
    folder->run->counts_exactly = options->counts_exactly;
    folder->run->keeps_arguments = options->keeps_arguments;
    folder->run->traces = options->traces;
    folder->run->sample_window = options->sample_window;
    folder->run->range_window = options->range_window;
    folder->run->records_heap = options->records_heap;
    folder->run->asked_hz = options->hz ? options->hz : RECORD_DEFAULT_HZ;
    folder->run->stream_cap = options->stream_cap ? options->stream_cap : RECORD_DEFAULT_STREAM_CAP;
    folder->run->perf_state = options->timer_only ? RAW_PERF_UNWANTED : RAW_PERF_READY;
    return raw_folder_name_preload(folder, installation.lib, error);
}

/* libc's string functions take other paths at other alignments, so counts repeat only if addresses
 * do. The environment lies above the stack: zeros give every run file's address one length. */
static const char *pad_address(const char *address, char padded[static PADDED_ADDRESS_BYTES])
{
    size_t size = strlen(address) + 1;

    if (size > PADDED_ADDRESS_BYTES)
        return address;
    memset(padded, '0', PADDED_ADDRESS_BYTES - size);
    memcpy(padded + PADDED_ADDRESS_BYTES - size, address, size);
    return padded;
}

/* Where the kernel refuses that, as in some containers, the addresses stay random. */
static int start_at_fixed_addresses(struct program *program, char *const *environment,
                                    struct error *error)
{
    int before = personality(0xffffffff);
    bool is_fixed = before >= 0 && personality((unsigned)before | ADDR_NO_RANDOMIZE) >= 0;
    int status = program_start(program, environment, error);

    if (is_fixed)
        personality((unsigned)before);
    return status;
}

static int start_program(struct program *program, const struct raw_folder *folder,
                         struct error *error)
{
    struct raw_run *run = folder->run;
    char *address = raw_folder_address(folder), padded[PADDED_ADDRESS_BYTES];
    struct injection injection = {run->preload,
                                  run->counts_exactly ? pad_address(address, padded) : address};
    char **environment = environ;
    void *space = NULL;

    if (program->kind == EXECUTABLE_ORDINARY || program->kind == EXECUTABLE_STATIC) {
        space = alloc_array(environment_injected_size(environ, &injection), 1);
        environment = environment_inject(environ, &injection, space);
    }
    if (program->kind != EXECUTABLE_ORDINARY)
        raw_run_note_miss(run, misses[program->kind].cause, 0, program->path);
    program->pid_note = &run->root_pid;
    run->start_unix_ns = clock_now_ns(CLOCK_REALTIME);
    run->start_ns = clock_now_ns(CLOCK_MONOTONIC);
    int status = (run->counts_exactly ? start_at_fixed_addresses
                                      : program_start)(program, environment, error);
    free(space);
    free(address);
    return status;
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void await_program(const struct program *program, struct relay *relay, struct raw_run *run,
                          struct recording *recording)
{
    struct rusage usage;

    recording->wait_status = relay_wait(relay, program->pid, &usage, &run->io);
    run->end_ns = clock_now_ns(CLOCK_MONOTONIC);
    run->wait_status = recording->wait_status;
    run->user_ns = nanoseconds(usage.ru_utime);
    run->kernel_ns = nanoseconds(usage.ru_stime);
    atomic_store(&run->finished, 1);
}

static int run_program(struct program *program, const struct raw_folder *folder,
                       const struct record_options *options, struct recording *recording,
                       struct kept_files *held_files, struct error *error)
{
    struct raw_run *run = folder->run;
    int held_event = run->perf_state == RAW_PERF_UNWANTED ? -1 : perf_probe_hold(run);
    struct relay relay;

    pid_t memory_reader = memory_reader_start(run);
    pid_t dither = dither_start(run);
    relay_start(&relay);
    keeper_prepare(run);
    int status = start_program(program, folder, error);
    if (status == 0) {
        struct keeper keeper = {0};

        keeper_start(&keeper, folder, program->path, !options->save.omit_source);
        /* To a launcher of ranks, descriptors that close mean that the rank is over. */
        if (options->is_only_run && !run->rank.size)
            inherited_let_go(recording->result.path);
        await_program(program, &relay, run, recording);
        keeper_stop(&keeper, held_files);
    }
    relay_end(&relay);
    sidekick_end(dither);
    sidekick_end(memory_reader);
    if (held_event >= 0)
        close(held_event);
    return status;
}

/* The first screen says this too, but even a quiet run must not leave an empty result unsaid. */
static void warn_of_miss(const struct program *program)
{
    fputs("sonde: '", stderr);
    plain_write(stderr, program->path);
    fprintf(stderr, "' %s, so it ran without being sampled\n", misses[program->kind].reason);
}

static int join_job(struct member *member, const struct destination *destination,
                    const struct raw_folder *folder, struct error *error)
{
    char *path = absolute_path(destination->path);
    int status = member_join(member, path, destination->is_fresh, folder, error);

    free(path);
    return status;
}

static int save_recording(const struct save_options *options, const struct member *member,
                          const struct raw_folder *folder, struct recording *recording,
                          struct error *error)
{
    return member->folder
               ? member_save(member, folder, options, &recording->profile, error)
               : save_folder(folder, options, &recording->result, &recording->profile, error);
}

static int record_program(const struct record_options *options, struct program *program,
                          struct recording *recording, struct error *error)
{
    struct raw_folder folder = RAW_FOLDER_CLOSED;
    struct member member = {0};
    struct kept_files held_files = {0};
    struct error ignored;
    bool keeps_folder = false;
    int status = prepare_folder(options, &recording->result, &folder, error) ||
                         join_job(&member, &recording->result, &folder, error)
                     ? STATUS_WRAPPER_FAILED
                     : run_program(program, &folder, options, recording, &held_files, error);

    if (status == 0) {
        struct save_options save = options->save;

        save.held_files = &held_files;
        if (save.quiet && program->kind != EXECUTABLE_ORDINARY && !member.rank.number)
            warn_of_miss(program);
        keeps_folder = save_recording(&save, &member, &folder, recording, error) != 0;
    } else {
        member_withdraw(&member);
    }
    kept_files_free(&held_files);
    if (folder.path && !keeps_folder)
        raw_folder_remove(&folder, &ignored);
    raw_folder_close(&folder);
    if (keeps_folder || (status == 0 && member.folder &&
                         member_finish(&member, &recording->profile, options->save.quiet, error)))
        status = STATUS_WRAPPER_FAILED;
    free(member.folder);
    return status;
}

int record_run(const struct record_options *options, struct recording *recording,
               struct error *error)
{
    struct program program;

    *recording =
        (struct recording){.result = destination_for(options->output, options->command[0])};
    record_plug_standard_descriptors();
    int status = program_find(&program, options->command, error);
    if (status)
        return status;
    if (options->output && target_is_file(options->output, program.path)) {
        error_set(error, "cannot write %s: it is the program itself", options->output);
        return STATUS_WRAPPER_FAILED;
    }
    signals_hold();
    status = record_program(options, &program, recording, error);
    recording->interrupted = signals_release();
    return status;
}

void recording_free(struct recording *recording)
{
    free(recording->result.path);
    profile_free(&recording->profile);
}
