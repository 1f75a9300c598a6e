/* Finds the files that the launcher kept for the profile's objects. */
#include "tool/ingest/kept.h"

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
