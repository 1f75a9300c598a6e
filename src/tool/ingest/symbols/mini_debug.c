#include "tool/ingest/symbols/mini_debug.h"

#include <lzma.h>

enum { MOST_BYTES = 256 << 20, GROWTH_BYTES = 64 << 10 };

void mini_debug_open(const struct elf_file *file, struct elf_file *mini)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, ".gnu_debugdata", &header);
    Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    lzma_stream stream = LZMA_STREAM_INIT;
    VEC(uint8_t) image = {0};

    if (!data || !data->d_buf)
        return;
    lzma_ret status = lzma_stream_decoder(&stream, MOST_BYTES, 0);
    stream.next_in = data->d_buf;
    stream.avail_in = data->d_size;
    while (status == LZMA_OK && image.count < MOST_BYTES) {
        VEC_RESERVE(&image, image.count + GROWTH_BYTES);
        stream.next_out = image.items + image.count;
        stream.avail_out = image.capacity - image.count;
        status = lzma_code(&stream, LZMA_FINISH);
        image.count = stream.total_out;
    }
    lzma_end(&stream);
    if (status == LZMA_STREAM_END)
        elf_file_open_image(mini, image.items, image.count);
    VEC_FREE(&image);
}
