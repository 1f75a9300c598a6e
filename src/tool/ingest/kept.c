/* Finds the files that the launcher kept for the profile's objects. */
#include "tool/ingest/kept.h"

#include "common/base/alloc.h"

void kept_read_copies(struct stream_index *index, struct kept_files *copies)
{
    const size_t head_size = sizeof(struct raw_chunk) + sizeof(struct raw_copy);

    VEC_EACH(place, &index->copies) {
        size_t size = place->used;
        const char *bytes = stream_index_read(index, place->offset, &size);
        const struct raw_chunk *chunk = (const void *)bytes;
        const struct raw_copy *copy = (const void *)(chunk + 1);

        if (size != place->used || size <= head_size || bytes[size - 1] != '\0' ||
            !copy->is_whole || copy->build.id_size > RAW_BUILD_ID_BYTES ||
            copy->size > chunk->size - size)
            continue;
        VEC_PUSH(&copies->all, (struct kept_file){alloc_string(copy->path), copy->build,
                                                  index->file, place->offset + size, copy->size,
                                                  copy->mtime_ns, copy->mode, copy->unchanged_ns});
    }
}

static bool is_file_of(const struct kept_file *kept, const struct object *object,
                       const struct object_origin *origin)
{
    static const char digits[] = "0123456789abcdef";
    const char *text = object->build_id;

    if (!*text)
        return !kept->build.id_size && kept->size == origin->file_size &&
               kept->mtime_ns == origin->file_mtime_ns && strcmp(kept->path, object->path) == 0;
    for (size_t i = 0; i < kept->build.id_size; i++)
        if (*text++ != digits[kept->build.id[i] >> 4] || *text++ != digits[kept->build.id[i] & 15])
            return false;
    return !*text;
}

void kept_match_objects(struct ingest *ingest, const struct kept_files *files)
{
    for (size_t i = 0; files && i < ingest->profile->objects.count; i++) {
        const struct object *object = &ingest->profile->objects.items[i];
        struct object_origin *origin = &ingest->stacks.origins.items[i];

        VEC_EACH(kept, &files->all)
            if (is_file_of(kept, object, origin) &&
                (!origin->kept || kept->size > origin->kept->size))
                origin->kept = kept;
    }
}
