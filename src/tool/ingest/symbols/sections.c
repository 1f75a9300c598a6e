#include "tool/ingest/symbols/sections.h"

#include "common/base/alloc.h"

#include <dwarf.h>
#include <libdeflate.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <zstd.h>

enum {
    COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */
    GREATEST_RATIO = 1100,    /* just over deflate's limit; a greater claim is damage */
    LONGEST_FUNCTION = 1 << 20,
    BYTES_WORTH_THREAD = 1 << 20,
    HUGE_PAGE_BYTES = 2 << 20,
};

static bool is_debug(const char *name)
{
    return strncmp(name, ".debug_", strlen(".debug_")) == 0;
}

static bool is_needed(const char *name)
{
    static const char *const needed[] = {"info", "abbrev", "str",      "str_offsets", "line_str",
                                         "line", "addr",   "rnglists", "ranges",      "types"};

    for (size_t i = 0; is_debug(name) && i < COUNT_OF(needed); i++)
        if (strcmp(name + strlen(".debug_"), needed[i]) == 0)
            return true;
    return false;
}

uint64_t sections_expanded_size(const struct elf_file *file)
{
    uint64_t size = 0;
    GElf_Shdr header;
    GElf_Chdr compression;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (is_needed(elf_file_describe(file, section, &header)) &&
            gelf_getchdr(section, &compression))
            size += compression.ch_size;
    return size;
}

static bool decompress(uint32_t method, const void *from, size_t from_size, void *to, size_t size)
{
    if (method == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(to, size, from, from_size) == size;
    if (method != ELFCOMPRESS_ZLIB)
        return false;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        alloc_fail();
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, from, from_size, to, size, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS;
}

/* A large section expands in a thread of its own, which calls nothing of libelf. */
struct expansion {
    Elf_Scn *section;
    GElf_Chdr compression;
    const char *packed;
    size_t packed_size;
    char *bytes;
    pthread_t thread;
    bool has_thread, is_done;
};

static void *expand(void *data)
{
    struct expansion *job = data;
    size_t size = job->compression.ch_size, skip = -(uintptr_t)job->bytes % HUGE_PAGE_BYTES;

    /* All of it is written at once, so large pages save faults and waste nothing. */
    if (size > skip)
        madvise(job->bytes + skip, size - skip, MADV_HUGEPAGE);
    job->is_done =
        decompress(job->compression.ch_type, job->packed, job->packed_size, job->bytes, size);
    return NULL;
}

static void begin_expansion(struct elf_file *file, struct expansion *job)
{
    Elf_Data *data = elf_getdata(job->section, NULL);
    size_t skip = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);

    if (!data || !gelf_getchdr(job->section, &job->compression) ||
        job->compression.ch_size / GREATEST_RATIO > data->d_size)
        return;
    job->packed = (char *)data->d_buf + skip;
    job->packed_size = data->d_size - skip;
    job->bytes = arena_alloc(&file->memory, job->compression.ch_size);
    job->has_thread = job->compression.ch_size >= BYTES_WORTH_THREAD &&
                      pthread_create(&job->thread, NULL, expand, job) == 0;
    if (!job->has_thread)
        expand(job);
}

static bool end_expansion(const struct expansion *job)
{
    GElf_Shdr header;

    if (job->has_thread)
        pthread_join(job->thread, NULL);
    if (!job->is_done || !gelf_getshdr(job->section, &header))
        return false;
    Elf_Data *data = elf_getdata(job->section, NULL);

    data->d_buf = job->bytes;
    data->d_size = header.sh_size = job->compression.ch_size;
    data->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    return gelf_update_shdr(job->section, &header);
}

bool sections_expand(struct elf_file *file)
{
    VEC(struct expansion) jobs = {0};
    GElf_Shdr header;
    bool is_whole = true;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name = elf_file_describe(file, section, &header);
        if (!is_debug(name) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        header.sh_type = SHT_NOBITS;
        if (is_needed(name))
            VEC_PUSH(&jobs, (struct expansion){.section = section});
        else if (!gelf_update_shdr(section, &header))
            is_whole = false;
    }
    VEC_EACH(job, &jobs)
        begin_expansion(file, job);
    VEC_EACH(job, &jobs)
        is_whole &= end_expansion(job);
    VEC_FREE(&jobs);
    return is_whole;
}

void sections_banish_discarded_lines(struct elf_file *file)
{
    static const uint8_t set_address_0[3 + sizeof(uint64_t)] = {0, 1 + sizeof(uint64_t),
                                                                DW_LNE_set_address};
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".debug_line", &header), NULL);

    if (!data || !data->d_buf || !file->code.list.count ||
        file->code.list.items[0].low > LONGEST_FUNCTION)
        return;
    uint8_t *at = data->d_buf, *end = at + data->d_size;
    while ((at = memmem(at, (size_t)(end - at), set_address_0, sizeof set_address_0))) {
        at += sizeof set_address_0;
        at[-1] = 0x80; /* the address's highest byte */
    }
}
