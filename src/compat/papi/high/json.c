#include "compat/papi/high/json.h"

#include "common/base/c_locale.h"
#include "common/base/plain.h"
#include "runtime/regions/regions.h"

#include <inttypes.h>
#include <papi.h>
#include <string.h>

/* The columns of a region that come from its ticks. The others are numbered as the events are. */
enum { CYCLES = -2, NANOSECONDS = -1 };

struct writer {
    FILE *out;
    int depth;
    bool has_member; /* the innermost open object has */
    double ns_per_tick, cycles_per_tick;
};

static void break_line(const struct writer *writer)
{
    putc_unlocked('\n', writer->out);
    for (int i = 0; i < 2 * writer->depth; i++)
        putc_unlocked(' ', writer->out);
}

static void write_key(struct writer *writer, const char *key)
{
    if (writer->has_member)
        putc_unlocked(',', writer->out);
    writer->has_member = true;
    break_line(writer);
    plain_write_json(writer->out, key);
    putc_unlocked(':', writer->out);
}

static void write_text(struct writer *writer, const char *key, const char *text)
{
    write_key(writer, key);
    plain_write_json(writer->out, text);
}

static void write_integer(struct writer *writer, const char *key, int64_t value)
{
    write_key(writer, key);
    fprintf(writer->out, "\"%" PRId64 "\"", value);
}

/* The outermost has no key. */
static void open_object(struct writer *writer, const char *key)
{
    if (key)
        write_key(writer, key);
    putc_unlocked('{', writer->out);
    writer->depth++;
    writer->has_member = false;
}

static void close_object(struct writer *writer)
{
    writer->depth--;
    writer->has_member = true;
    break_line(writer);
    putc_unlocked('}', writer->out);
}

#define NUMBERED(prefix, number) numbered((char[32]){0}, prefix, number)

static const char *numbered(char key[32], const char *prefix, int64_t number)
{
    snprintf(key, 32, "%s%" PRId64, prefix, number);
    return key;
}

static void write_value(struct writer *writer, const char *key, const int64_t *sample, int column)
{
    if (column < 0) {
        double scale = column == CYCLES ? writer->cycles_per_tick : writer->ns_per_tick;
        write_integer(writer, key, (int64_t)((double)sample[SAMPLE_TICKS] * scale));
    } else if (high_settings.events[column].event.value == COUNTER_DOUBLE_BITS) {
        double real;
        memcpy(&real, &sample[SAMPLE_EVENTS + column], sizeof real);
        write_key(writer, key);
        fprintf(writer->out, "\"%.17g\"", real);
    } else {
        write_integer(writer, key, sample[SAMPLE_EVENTS + column]);
    }
}

static void write_column(struct writer *writer, const char *key, const struct high_region *region,
                         int column)
{
    const struct high_read *read = region->latest_read;
    int64_t number = 0;

    if (!read) {
        write_value(writer, key, region->sample, column);
        return;
    }
    open_object(writer, key);
    write_value(writer, "region_value", region->sample, column);
    do {
        read = read->next;
        write_value(writer, NUMBERED("read_", ++number), read->sample, column);
    } while (read != region->latest_read);
    close_object(writer);
}

static void write_region(struct writer *writer, const struct high_region *region)
{
    open_object(writer, NUMBERED("", region->number));
    write_text(writer, "name", high_region_name(region));
    write_integer(writer, "parent_region_id", region->parent ? region->parent->number : -1);
    write_column(writer, "cycles", region, CYCLES);
    write_column(writer, "real_time_nsec", region, NANOSECONDS);
    for (size_t i = 0; i < high_settings.event_count; i++)
        write_column(writer, high_settings.events[i].key, region, (int)i);
    close_object(writer);
}

static void write_threads(struct writer *writer, const struct high_log *logs)
{
    int64_t number = 0;

    open_object(writer, "threads");
    for (const struct high_log *log = logs; log; log = log->next) {
        const struct high_region *region = NULL;
        open_object(writer, NUMBERED("", number++));
        open_object(writer, "regions");
        for (int64_t left = log->settled_count; left > 0; left--)
            write_region(writer, region = region ? region->next : log->first);
        close_object(writer);
        close_object(writer);
    }
    close_object(writer);
}

static void write_definitions(struct writer *writer, const struct high_log *logs)
{
    uint64_t scaled = 0;

    for (const struct high_log *log = logs; log; log = log->next)
        scaled |= log->scaled;
    open_object(writer, "event_definitions");
    for (size_t i = 0; i < high_settings.event_count; i++) {
        const struct high_event *chosen = &high_settings.events[i];
        bool is_sde = chosen->event.label == COUNTER_PROGRAM;
        open_object(writer, chosen->key);
        write_text(writer, "component", is_sde ? "sde" : "perf_event");
        write_text(writer, "type", chosen->is_instant ? "instant" : "delta");
        write_text(writer, "source", counter_origin(&chosen->event));
        if (scaled >> i & 1)
            write_text(writer, "scaled", "true");
        close_object(writer);
    }
    close_object(writer);
}

void high_json_write(FILE *out, const struct high_log *logs)
{
    const PAPI_hw_info_t *cpu = PAPI_get_hardware_info();
    struct writer writer = {.out = out, .ns_per_tick = 1e9 * region_seconds_per_tick()};

    writer.cycles_per_tick =
        region_clock_is_tsc() ? 1 : writer.ns_per_tick * cpu->cpu_max_mhz / 1e3;
    locale_t before = c_locale_enter();
    flockfile(out);
    open_object(&writer, NULL);
    write_key(&writer, "papi_version");
    fprintf(out, "\"%d.%d.%d.%d\"", PAPI_VERSION_MAJOR(PAPI_VERSION),
            PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION),
            PAPI_VERSION_INCREMENT(PAPI_VERSION));
    write_text(&writer, "cpu_info", cpu->model_string);
    write_integer(&writer, "max_cpu_rate_mhz", cpu->cpu_max_mhz);
    write_integer(&writer, "min_cpu_rate_mhz", cpu->cpu_min_mhz);
    write_definitions(&writer, logs);
    write_threads(&writer, logs);
    close_object(&writer);
    putc_unlocked('\n', out);
    funlockfile(out);
    c_locale_leave(before);
}
