/* Resolves chosen addresses of one file, so that tests need not wait for samples to land there.
 *
 *   resolve_addresses FILE [build_id=HEX] [size=N] [mtime=NS] [source] [debuginfod] [callers]
 *
 * Reads hexadecimal addresses from standard input, and prints the profile as rows of fields
 * separated by tabs. Each address gets a sample of a second, or with `callers` none. */
#include "tool/ingest/symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *path_of(const struct profile *profile, uint32_t file)
{
    return file == NONE ? "" : profile->files.items[file].path;
}

static void print_frame(const struct profile *profile, const char *kind, uint64_t address,
                        const struct frame *frame)
{
    printf("%s\t%" PRIu64 "\t%u\t%s\t%u\n", kind, address, frame->function,
           path_of(profile, frame->file), frame->line);
}

static void print_profile(const struct profile *profile)
{
    static const char *const states[] = {"debug_info", "symbols", "stripped", "changed", "missing"};

    printf("state\t%s\n", states[profile->objects.items[0].state]);
    VEC_EACH(note, &profile->notes)
        printf("note\t%s\t%s\n", note->kind, note->text);
    VEC_EACH(function, &profile->functions)
        printf("function\t%s\t%s\t%s\t%s\t%u\n", function->name, function->full_name,
               function->symbol_name, path_of(profile, function->file), function->line);
    VEC_EACH(location, &profile->locations)
        for (uint32_t i = 0; i < location->frame_count; i++)
            print_frame(profile, "frame", location->address,
                        &profile->frames.items[location->first_frame + i]);
    VEC_EACH(file, &profile->files)
        if (file->content)
            printf("source\t%s\t%d\n", file->path, file->newer_than_object);
    VEC_EACH(code, &profile->code) {
        printf("code\t%" PRIu64 "\t%u\t", code->address, code->function);
        for (size_t i = 0; i < code->size; i++)
            printf("%02x", code->bytes[i]);
        putchar('\n');
    }
    VEC_EACH(line, &profile->code_lines)
        print_frame(profile, "code_line", line->address, &line->frame);
    VEC_EACH(label, &profile->code_labels)
        printf("label\t%" PRIu64 "\t%s\n", label->address, label->name);
}

/* The value of the option that starts with `prefix`, or NULL. */
static const char *option(char **words, const char *prefix)
{
    for (; *words; words++)
        if (strncmp(*words, prefix, strlen(prefix)) == 0)
            return *words + strlen(prefix);
    return NULL;
}

static uint64_t number_option(char **words, const char *prefix)
{
    const char *value = option(words, prefix);

    return value ? strtoull(value, NULL, 10) : 0;
}

int main(int count, char **words)
{
    struct profile profile = {0};
    uint64_t address;

    if (count < 2)
        return 2;
    const char *path = words[1], *slash = strrchr(path, '/');
    words += 2;
    const char *build_id = option(words, "build_id=");
    struct object_origin origin = {.file_size = number_option(words, "size="),
                                   .file_mtime_ns = number_option(words, "mtime=")};
    struct symbols_options options = {.store_source = option(words, "source"),
                                      .use_debuginfod = option(words, "debuginfod")};
    VEC_PUSH(&profile.objects, (struct object){.name = slash ? slash + 1 : path,
                                               .path = path,
                                               .build_id = build_id ? build_id : ""});
    for (uint32_t i = 0; scanf("%" SCNx64, &address) == 1; i++) {
        VEC_PUSH(&profile.locations, (struct location){.address = address});
        VEC_PUSH(&profile.stacks, (struct stack){NONE, i});
        if (!option(words, "callers"))
            VEC_PUSH(&profile.samples, (struct sample){.weight_ns = 1000000000, .stack = i});
    }
    symbols_resolve(&profile, &origin, &options);
    print_profile(&profile);
    profile_free(&profile);
    return 0;
}
