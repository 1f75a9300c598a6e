/* A line for each roof: kind, vector bits, threads, rate a second, bytes of data and kernel.
 * The last line is the CRC-32 of the others. */
#include "tool/roofs/cache.h"

#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "tool/roofs/kernels.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILE_BYTES = 8192 };

#define CHECK_LINE "crc32 %08" PRIx32 "\n"

/* Joins the text's words with single dashes. */
static void hyphenate(char *text)
{
    char *out = text;

    for (const char *in = text; *in; in++) {
        if (isalnum((unsigned char)*in))
            *out++ = *in;
        else if (out > text && out[-1] != '-')
            *out++ = '-';
    }
    *out = '\0';
}

/* "0-7", or a hash of CPUs that are not one range. */
static char *name_cpus(const struct topology *topology)
{
    unsigned first = topology->cpus.items[0], last = *VEC_LAST(&topology->cpus);

    if (last - first + 1 == topology->cpus.count)
        return alloc_format("%u-%u", first, last);
    return alloc_format("%" PRIx64,
                        hash_bytes(topology->cpus.items, topology->cpus.count * sizeof first));
}

char *roofs_cache_path(const struct topology *topology)
{
    const char *folder = getenv("XDG_CACHE_HOME"), *below = "";

    if (!folder || *folder != '/') {
        folder = getenv("HOME");
        below = "/.cache";
    }
    if (!folder || *folder != '/')
        return NULL;
    char *model = kernels_cpu_model(), *cpus = name_cpus(topology);
    hyphenate(model);
    char *path =
        alloc_format("%s%s/sonde/roofs-" SONDE_VERSION "-%s-cpus-%s", folder, below, model, cpus);
    free(model);
    free(cpus);
    return path;
}

/* Cuts off the check line, if it is right. */
static bool strip_check(char *text)
{
    char *check = strstr(text, "crc32 "), expected[32];

    if (!check)
        return false;
    snprintf(expected, sizeof expected, CHECK_LINE,
             libdeflate_crc32(0, text, (size_t)(check - text)));
    bool is_right = strcmp(check, expected) == 0;
    *check = '\0';
    return is_right;
}

static bool parse_roof(char *line, struct profile *profile)
{
    const char *name = strsep(&line, " ");
    uint64_t numbers[4];
    enum roof_kind kind = ROOF_DOUBLE;

    while (kind <= ROOF_MEMORY && strcmp(name, roof_kind_name(kind)) != 0)
        kind++;
    if (kind > ROOF_MEMORY || !line)
        return false;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        numbers[i] = strtoull(line, &line, 10);
        if (*line++ != ' ' || numbers[i] > INT64_MAX)
            return false;
    }
    VEC_PUSH(&profile->roofs,
             (struct roof){kind, (uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2], numbers[3],
                           arena_string(&profile->text, line)});
    return numbers[1] && numbers[2];
}

bool roofs_cache_load(const char *path, struct profile *profile)
{
    char text[MOST_FILE_BYTES + 1] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (file < 0)
        return false;
    bool is_sound = read(file, text, MOST_FILE_BYTES) > 0 && strip_check(text) && *text;
    close(file);
    for (char *rest = text; is_sound && rest && *rest;)
        is_sound = parse_roof(strsep(&rest, "\n"), profile);
    if (!is_sound)
        profile->roofs.count = 0;
    return is_sound;
}

static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static char *spell_roofs(const struct profile *profile, size_t *size)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, size);

    if (!out)
        alloc_fail();
    VEC_EACH(roof, &profile->roofs)
        fprintf(out, "%s %" PRIu32 " %" PRIu32 " %" PRIu64 " %" PRIu64 " %s\n",
                roof_kind_name(roof->kind), roof->vector_bits, roof->threads, roof->per_second,
                roof->data_bytes, roof->kernel);
    fflush(out);
    fprintf(out, CHECK_LINE, libdeflate_crc32(0, text, *size));
    if (fclose(out) != 0)
        alloc_fail();
    return text;
}

void roofs_cache_save(const char *path, const struct profile *profile)
{
    size_t size = 0;
    char *draft = alloc_format("%s.XXXXXX", path), *text = spell_roofs(profile, &size);

    make_folders_above(draft);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file >= 0) {
        bool is_written = write(file, text, size) == (ssize_t)size;

        if (close(file) != 0 || !is_written || rename(draft, path) != 0)
            unlink(draft);
    }
    free(text);
    free(draft);
}
