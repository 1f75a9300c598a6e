#include "tool/ingest/stacks.h"

#include "common/base/alloc.h"

#include <stdio.h>
#include <string.h>

/* Locations are keyed like raw frames, by 16 bits of object. */
enum { MOST_OBJECTS = RAW_OBJECT_MARKER };

static uint32_t add_object(struct stacks *stacks, const char *path, const char *build_id,
                           enum object_state state, struct object_origin origin)
{
    struct profile *profile = stacks->profile;
    const char *kept = arena_string(&profile->text, path);
    const char *slash = strrchr(kept, '/');
    const char *name = slash ? slash + 1 : kept;

    VEC_PUSH(&profile->objects,
             (struct object){name, kept, arena_string(&profile->text, build_id), state});
    VEC_PUSH(&stacks->origins, origin);
    VEC_PUSH(&stacks->is_own, strncmp(name, "libsonde.so", strlen("libsonde.so")) == 0 ||
                                  strncmp(name, "libsonde-", strlen("libsonde-")) == 0);
    return (uint32_t)profile->objects.count - 1;
}

static uint32_t add_raw_object(struct stacks *stacks, const struct raw_object *object)
{
    char build_id[2 * RAW_BUILD_ID_BYTES + 1] = "";

    for (size_t i = 0; i < object->build_id_size; i++)
        sprintf(build_id + 2 * i, "%02x", object->build_id[i]);
    return add_object(stacks, object->bytes, build_id, OBJECT_STRIPPED,
                      (struct object_origin){.file_size = object->file_size,
                                             .file_mtime_ns = object->file_mtime_ns});
}

/* Each process describes its objects anew, and only some bring the vDSO's image. */
uint32_t stacks_object(struct stacks *stacks, const struct raw_object *object)
{
    size_t path_size = strlen(object->bytes), size = sizeof *object + path_size;
    struct raw_object *key = alloc_array(size, 1);

    key->file_size = object->file_size;
    key->file_mtime_ns = object->file_mtime_ns;
    key->build_id_size = object->build_id_size;
    memcpy(key->build_id, object->build_id, object->build_id_size);
    memcpy(key->bytes, object->bytes, path_size);
    uint32_t index = bytes_map_find(&stacks->objects, key, size);
    if (index == NONE && stacks->profile->objects.count < MOST_OBJECTS)
        index = bytes_map_intern(&stacks->objects, key, size, add_raw_object(stacks, object));
    free(key);

    struct object_origin *origin = index == NONE ? NULL : &stacks->origins.items[index];
    if (origin && object->image_size && !origin->image) {
        origin->image_size = object->image_size;
        origin->image = arena_copy(&stacks->profile->text, object->bytes + object->path_size,
                                   object->image_size);
    }
    return index;
}

static uint32_t object_without_file(struct stacks *stacks, const char *name)
{
    uint32_t fresh = (uint32_t)stacks->profile->objects.count;
    uint32_t index = bytes_map_intern(&stacks->objects, name, strlen(name), fresh);

    if (index == fresh)
        add_object(stacks, name, "", OBJECT_NO_FILE, (struct object_origin){0});
    return index;
}

uint32_t stacks_label(struct stacks *stacks, const char *name, enum function_kind kind)
{
    struct profile *profile = stacks->profile;
    uint32_t fresh = (uint32_t)profile->locations.count;
    uint32_t index = bytes_map_intern(&stacks->labels, name, strlen(name), fresh);

    if (index != fresh)
        return index;
    uint32_t object = object_without_file(stacks, kind == FUNCTION_UNNAMED ? name : "[none]");
    const char *kept = arena_string(&profile->text, name);
    VEC_PUSH(&profile->locations, (struct location){object, (uint32_t)profile->frames.count, 1, 0});
    VEC_PUSH(&profile->frames, (struct frame){(uint32_t)profile->functions.count, NONE, 0});
    VEC_PUSH(&profile->functions, (struct function){.name = kept,
                                                    .full_name = kept,
                                                    .symbol_name = kept,
                                                    .object = object,
                                                    .file = NONE,
                                                    .kind = kind});
    return index;
}

static uint32_t label_for(struct stacks *stacks, raw_frame frame)
{
    if (raw_frame_object(frame) == RAW_OBJECT_NONE)
        return stacks_label(stacks, "[generated code]", FUNCTION_UNNAMED);
    if (raw_frame_object(frame) != RAW_OBJECT_MARKER)
        return stacks_label(stacks, "[unknown object]", FUNCTION_UNNAMED);
    if (raw_frame_address(frame) == RAW_MARKER_PAUSED)
        return stacks_label(stacks, FUNCTION_PAUSED, FUNCTION_REMAINDER);
    if (raw_frame_address(frame) == RAW_MARKER_WAKING)
        return stacks_label(stacks, "[waking up]", FUNCTION_MARKER);
    return stacks_label(stacks,
                        raw_frame_address(frame) == RAW_MARKER_FRAMES_OMITTED ? "[frames omitted]"
                                                                              : "[callers unknown]",
                        FUNCTION_MARKER);
}

uint32_t stacks_location(struct stacks *stacks, uint32_t object, raw_frame frame)
{
    struct profile *profile = stacks->profile;

    if (object == NONE)
        return label_for(stacks, frame);
    uint64_t address = raw_frame_address(frame);
    uint32_t fresh = (uint32_t)profile->locations.count;
    uint32_t index = map_intern(&stacks->locations, raw_frame_make(object, address), fresh);
    if (index == fresh)
        VEC_PUSH(&profile->locations, (struct location){.object = object, .address = address});
    return index;
}

uint32_t stacks_child(struct stacks *stacks, uint32_t parent, uint32_t location)
{
    uint32_t fresh = (uint32_t)stacks->profile->stacks.count;
    uint32_t index = map_intern(&stacks->nodes, map_pair(parent, location), fresh);

    if (index == fresh)
        VEC_PUSH(&stacks->profile->stacks, (struct stack){parent, location});
    return index;
}

bool stacks_is_own(const struct stacks *stacks, uint32_t location)
{
    return stacks->is_own.items[stacks->profile->locations.items[location].object];
}

bool stacks_is_support(const struct stacks *stacks, uint32_t object)
{
    const char *name = stacks->profile->objects.items[object].name;

    return stacks->is_own.items[object] || strcmp(name, "libc.so.6") == 0 ||
           strcmp(name, "[vdso]") == 0 || strncmp(name, "ld-linux", strlen("ld-linux")) == 0;
}

void stacks_free(struct stacks *stacks)
{
    VEC_FREE(&stacks->origins);
    VEC_FREE(&stacks->is_own);
    bytes_map_free(&stacks->objects);
    bytes_map_free(&stacks->labels);
    map_free(&stacks->locations);
    map_free(&stacks->nodes);
}
