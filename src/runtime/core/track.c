#include "runtime/core/track.h"

#include "common/base/hash.h"
#include "runtime/core/keep.h"
#include "runtime/core/thread.h"
#include "runtime/unwind/unwind.h"

#include <string.h>

/* The vDSO's image is larger than all else that a short process writes, so one writes it for all.
 */
static bool write_object(uint32_t number, const struct code_object *object)
{
    uint64_t fact =
        hash_add(hash_bytes(object->build_id, object->build_id_size), object->image_size);
    bool has_image = object->image && !raw_run_knows(recording.run, fact);
    struct raw_object record = {
        .number = number,
        .file_size = object->file_size,
        .file_mtime_ns = object->file_mtime_ns,
        .build_id_size = object->build_id_size,
        .image_size = has_image ? (uint32_t)object->image_size : 0,
    };

    keep_object(object);
    memcpy(record.build_id, object->build_id, sizeof record.build_id);
    if (!stream_define_object(&recording.image->stream, &record, object->path,
                              has_image ? object->image : NULL))
        return false;
    if (has_image)
        raw_run_learn(recording.run, fact);
    return true;
}

/* Two threads may both describe an object, which does no harm. */
bool track_define_object(raw_frame frame)
{
    uint32_t number = raw_frame_object(frame);
    _Atomic uint8_t *is_defined = &recording.image->has_object[number];

    if (atomic_load_explicit(is_defined, memory_order_acquire))
        return true;
    const struct code_object *object = unwind_object(number);
    if (object && !write_object(number, object))
        return false;
    atomic_store_explicit(is_defined, true, memory_order_release);
    return true;
}

size_t track_mark_team(struct track *track, size_t depth)
{
    const struct thread *thread = track->thread;
    uint32_t team = thread && depth && depth < RAW_MAX_DEPTH ? membership_team(&thread->openmp) : 0;

    if (team)
        track->frames[depth++] = raw_team_marker(team);
    return depth;
}

void *track_append(struct track *track, enum raw_type type, size_t size, size_t depth)
{
    uint32_t last_object = RAW_OBJECT_NONE;

    for (size_t i = 0; i < depth; i++) {
        if (raw_frame_object(track->frames[i]) == last_object)
            continue;
        last_object = raw_frame_object(track->frames[i]);
        if (!track_define_object(track->frames[i])) {
            lane_drop(&track->lane, type);
            return NULL;
        }
    }
    depth = track_mark_team(track, depth);
    return lane_append(&track->lane,
                       &(struct lane_event){type, size, track->owner, track->frames, depth});
}
