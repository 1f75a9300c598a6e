/* pprof's profile.proto, gzipped. A mapping's or a location's id is 1 + its index. */
#include "common/base/alloc.h"
#include "tool/export/export.h"
#include "tool/export/ledger.h"
#include "tool/export/protobuf.h"

#include <endian.h>
#include <libdeflate.h>
#include <string.h>

/* Field numbers. */
enum { SAMPLE_TYPES = 1, SAMPLES, MAPPINGS, LOCATIONS, FUNCTIONS, STRINGS };
enum { START = 9, DURATION, PERIOD_TYPE, PERIOD, COMMENTS, DEFAULT_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABELS };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { ID = 1 };
enum { MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID, HAS_FUNCTIONS, HAS_INLINING = 10 };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINES };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_TITLE = 2, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE };

enum { GZIP_LEVEL = 6 };

struct writer {
    const struct ledger *ledger;
    const struct profile *profile;
    struct protobuf body;
    struct protobuf tables; /* strings and functions, met in the middle of the body's messages */
    struct bytes_map strings;
    struct map functions; /* by function and file, since a line has no file of its own */
    bool *uses_location;
};

static uint32_t intern(struct writer *writer, const char *text)
{
    uint32_t fresh = (uint32_t)writer->strings.count;
    uint32_t index = bytes_map_intern(&writer->strings, text, strlen(text), fresh);

    if (index == fresh)
        protobuf_text(&writer->tables, STRINGS, text);
    return index;
}

static void put_text(struct writer *writer, uint32_t field, const char *text)
{
    protobuf_number(&writer->body, field, intern(writer, text));
}

static void put_type(struct writer *writer, uint32_t field, struct ledger_column column)
{
    size_t mark = protobuf_begin(&writer->body, field);

    put_text(writer, TYPE_NAME, column.name);
    put_text(writer, TYPE_UNIT, column.unit);
    protobuf_end(&writer->body, mark);
}

static void put_heading(struct writer *writer)
{
    const struct ledger *ledger = writer->ledger;
    const struct run *run = &writer->profile->run;

    VEC_EACH(column, &ledger->columns)
        put_type(writer, SAMPLE_TYPES, *column);
    put_text(writer, DEFAULT_TYPE, ledger->columns.items[ledger->chosen].name);
    protobuf_number(&writer->body, START, run->start_unix_ns);
    protobuf_number(&writer->body, DURATION, run->wall_ns);
    put_type(writer, PERIOD_TYPE, (struct ledger_column){"cpu", "nanoseconds"});
    protobuf_number(&writer->body, PERIOD, run->asked_hz ? 1000000000 / run->asked_hz : 0);
    VEC_EACH(note, &writer->profile->notes)
        put_text(writer, COMMENTS, note->text);
}

static void put_label(struct writer *writer, const char *key, const char *text)
{
    size_t mark = protobuf_begin(&writer->body, SAMPLE_LABELS);

    put_text(writer, LABEL_KEY, key);
    put_text(writer, LABEL_TEXT, text);
    protobuf_end(&writer->body, mark);
}

/* As text: pprof drops a numeric label of 0, and rounds the others. */
static void put_id_label(struct writer *writer, const char *key, long id)
{
    char text[24];

    snprintf(text, sizeof text, "%ld", id);
    put_label(writer, key, text);
}

static void put_labels(struct writer *writer, struct ledger_key key)
{
    const struct profile *profile = writer->profile;

    if (key.region)
        put_label(writer, "region", profile->region_paths.items[key.region - 1].name);
    if (key.thread == NONE)
        return;
    const struct thread *thread = &profile->threads.items[key.thread];
    const struct process *process = &profile->processes.items[thread->process];

    put_label(writer, "thread", thread->name);
    put_id_label(writer, "tid", thread->tid);
    put_label(writer, "process", process->name);
    put_id_label(writer, "pid", process->pid);
    if (process->rank != NONE)
        put_id_label(writer, "rank", profile->ranks.items[process->rank].number);
}

static void put_sample(struct writer *writer, const struct ledger_row *row)
{
    struct protobuf *body = &writer->body;
    size_t sample = protobuf_begin(body, SAMPLES);
    size_t list = protobuf_begin(body, SAMPLE_LOCATIONS);

    for (struct stack stack = {row->key.callers, row->key.location};;
         stack = writer->profile->stacks.items[stack.parent]) {
        writer->uses_location[stack.location] = true;
        protobuf_element(body, stack.location + 1ULL);
        if (stack.parent == NONE)
            break;
    }
    protobuf_end(body, list);
    list = protobuf_begin(body, SAMPLE_VALUES);
    for (size_t i = 0; i < writer->ledger->columns.count; i++)
        protobuf_element(body, (uint64_t)row->values[i]);
    protobuf_end(body, list);
    put_labels(writer, row->key);
    protobuf_end(body, sample);
}

static uint32_t function_id(struct writer *writer, const struct frame *frame)
{
    const struct function *function = &writer->profile->functions.items[frame->function];
    uint32_t file = frame->file == NONE ? function->file : frame->file;
    uint32_t fresh = (uint32_t)writer->functions.count + 1;
    uint32_t id = map_intern(&writer->functions, map_pair(frame->function, file), fresh);

    if (id != fresh)
        return id;
    uint32_t name = intern(writer, writer->ledger->function_names[frame->function]);
    uint32_t symbol = intern(writer, function->symbol_name);
    uint32_t path = file == NONE ? 0 : intern(writer, writer->profile->files.items[file].path);
    size_t mark = protobuf_begin(&writer->tables, FUNCTIONS);

    protobuf_number(&writer->tables, ID, id);
    protobuf_number(&writer->tables, FUNCTION_TITLE, name);
    /* pprof shortens a name that equals its symbol, taking it for one not yet demangled. */
    protobuf_number(&writer->tables, FUNCTION_SYMBOL, symbol == name ? 0 : symbol);
    protobuf_number(&writer->tables, FUNCTION_FILE, path);
    protobuf_number(&writer->tables, FUNCTION_LINE, file == function->file ? function->line : 0);
    protobuf_end(&writer->tables, mark);
    return id;
}

static void put_location(struct writer *writer, size_t index)
{
    const struct location *location = &writer->profile->locations.items[index];
    struct protobuf *body = &writer->body;
    size_t mark = protobuf_begin(body, LOCATIONS);

    protobuf_number(body, ID, index + 1);
    protobuf_number(body, LOCATION_MAPPING, location->object + 1ULL);
    protobuf_number(body, LOCATION_ADDRESS, location->address);
    for (uint32_t i = 0; i < location->frame_count; i++) {
        const struct frame *frame = &writer->profile->frames.items[location->first_frame + i];
        size_t line = protobuf_begin(body, LOCATION_LINES);

        protobuf_number(body, LINE_FUNCTION, function_id(writer, frame));
        protobuf_number(body, LINE_NUMBER, frame->line);
        protobuf_end(body, line);
    }
    protobuf_end(body, mark);
}

/* Addresses are the object's own, so a mapping is all of them. Its flags keep pprof from looking
 * for names in files that may have changed. */
static void put_mapping(struct writer *writer, const struct object *object)
{
    struct protobuf *body = &writer->body;
    size_t mark = protobuf_begin(body, MAPPINGS);

    protobuf_number(body, ID, (uint64_t)(object - writer->profile->objects.items) + 1);
    protobuf_number(body, MAPPING_LIMIT, UINT64_MAX);
    put_text(writer, MAPPING_FILE, *object->path ? object->path : "[no file]");
    put_text(writer, MAPPING_BUILD_ID, object->build_id);
    for (uint32_t flag = HAS_FUNCTIONS; flag <= HAS_INLINING; flag++)
        protobuf_number(body, flag, true);
    protobuf_end(body, mark);
}

static bool is_program(const struct profile *profile, const struct object *object)
{
    return profile->processes.count && strcmp(object->name, profile->processes.items->name) == 0;
}

/* pprof takes the first for the program. */
static void put_mappings(struct writer *writer)
{
    VEC_EACH(object, &writer->profile->objects)
        if (is_program(writer->profile, object))
            put_mapping(writer, object);
    VEC_EACH(object, &writer->profile->objects)
        if (!is_program(writer->profile, object))
            put_mapping(writer, object);
}

static void write_gzipped(const struct protobuf *buffer, FILE *out)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);

    if (!compressor)
        alloc_fail();
    size_t room = libdeflate_gzip_compress_bound(compressor, buffer->count);
    void *packed = alloc_array(room, 1);

    fwrite(packed, 1,
           libdeflate_gzip_compress(compressor, buffer->items, buffer->count, packed, room), out);
    free(packed);
    libdeflate_free_compressor(compressor);
}

/* By its first sample type, whose texts are the first strings. */
static bool is_pprof(const struct old_file *file)
{
    enum { GZIP_FRAME_BYTES = 18, MOST_BYTES = 1 << 30 };
    static const char start[] = {SAMPLE_TYPES << 3 | 2, 4, TYPE_NAME << 3, 1, TYPE_UNIT << 3, 2};
    uint32_t size;

    if (file->size < GZIP_FRAME_BYTES || !old_file_has(file, "\x1f\x8b", 0))
        return false;
    memcpy(&size, file->bytes + file->size - sizeof size, sizeof size);
    size = le32toh(size);
    if (size < sizeof start || size > MOST_BYTES)
        return false;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    char *plain = alloc_array(size, 1);
    bool is_own = decompressor &&
                  libdeflate_gzip_decompress(decompressor, file->bytes, file->size, plain, size,
                                             NULL) == LIBDEFLATE_SUCCESS &&
                  memcmp(plain, start, sizeof start) == 0;

    free(plain);
    libdeflate_free_decompressor(decompressor);
    return is_own;
}

const struct file_kind pprof_kind = {"a pprof profile of sonde's", is_pprof};

int export_pprof(const struct export_source *source, FILE *out, struct error *error)
{
    struct ledger ledger;

    if (ledger_make(source->profile, source->metric, &ledger, error))
        return -1;
    struct writer writer = {
        .ledger = &ledger,
        .profile = ledger.profile,
        .uses_location = alloc_array(ledger.profile->locations.count, sizeof(bool)),
    };

    intern(&writer, "");
    put_heading(&writer);
    VEC_EACH(row, &ledger.rows)
        put_sample(&writer, row);
    put_mappings(&writer);
    for (size_t i = 0; i < ledger.profile->locations.count; i++)
        if (writer.uses_location[i])
            put_location(&writer, i);
    protobuf_append(&writer.body, writer.tables.items, writer.tables.count);
    write_gzipped(&writer.body, out);

    VEC_FREE(&writer.body);
    VEC_FREE(&writer.tables);
    bytes_map_free(&writer.strings);
    map_free(&writer.functions);
    free(writer.uses_location);
    ledger_free(&ledger);
    return 0;
}
