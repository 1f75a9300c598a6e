#include "tool/annotate/notes.h"

#define NOTE(...) VEC_PUSH(&listing->notes, arena_format(&annotation->text, __VA_ARGS__))

/* Why there can be neither source nor code, as the end of a sentence; NULL if there can. */
static const char *why_unreadable(const struct function *function, const struct object *object)
{
    if (function->kind == FUNCTION_MARKER || function->kind == FUNCTION_REMAINDER)
        return "it stands for time, not for code";
    if (object->state == OBJECT_CHANGED)
        return "its file was replaced before sonde could read it";
    if (object->state == OBJECT_MISSING)
        return "its file was gone or unreadable when the run ended";
    return object->state == OBJECT_NO_FILE ? "its code was made at run time, and is in no file"
                                           : NULL;
}

/* Nothing at all is stored under --no-source. */
static bool stores_anything(const struct profile *profile)
{
    VEC_EACH(file, &profile->files) {
        if (file->content)
            return true;
    }
    return profile->code.count > 0;
}

static void note_file(struct annotation *annotation, struct listing *listing, uint32_t index)
{
    const struct profile *profile = annotation->selection->profile;
    const struct source_file *file = &profile->files.items[index];

    if (!file->content)
        NOTE("The source file %s is not stored in this result: %s.", file->path,
             stores_anything(profile)
                 ? "it could not be read when the run was recorded, or its functions took too "
                   "little time"
                 : "record without --no-source to keep it");
    else if (file->newer_than_object)
        NOTE("%s was changed after the program was built, so its text may not match these lines.",
             file->path);
}

static void note_source(struct annotation *annotation, struct listing *listing)
{
    const struct profile *profile = annotation->selection->profile;
    const struct function *function = &profile->functions.items[listing->function];
    bool has_lines = false, has_code = false;

    VEC_EACH(part, &listing->parts) {
        has_lines |= part->file != NONE;
        if (part->file != NONE)
            note_file(annotation, listing, part->file);
    }
    VEC_EACH(code, &profile->code)
        has_code |= code->function == listing->function;
    if (!has_lines && listing->parts.count)
        NOTE("%s has no line information for %s: build it with -g, or install its debug symbols.",
             profile->objects.items[function->object].name, function->name);
    if (has_code && listing->notes.count)
        NOTE("--disasm shows its machine code.");
}

static void note_code(struct annotation *annotation, struct listing *listing)
{
    const struct profile *profile = annotation->selection->profile;
    const struct function *function = &profile->functions.items[listing->function];

    if (listing->parts.count && VEC_LAST(&listing->parts)->holder == NONE)
        NOTE("%s machine code of %s is not stored in this result: %s.",
             listing->parts.count > 1 ? "Some" : "The", function->name,
             stores_anything(profile) ? "only that of the hot functions is"
                                      : "record without --no-source to keep it");
    if (function->file != NONE && profile->files.items[function->file].content)
        note_file(annotation, listing, function->file);
}

void notes_add(struct annotation *annotation, struct listing *listing)
{
    const struct profile *profile = annotation->selection->profile;
    const struct function *function = &profile->functions.items[listing->function];
    const char *reason = why_unreadable(function, &profile->objects.items[function->object]);

    if (reason)
        NOTE("There is no source or machine code for %s: %s.", function->name, reason);
    else
        (annotation->is_machine_code ? note_code : note_source)(annotation, listing);
    if (listing->cost->site_count == 0)
        NOTE("No selected %s is in %s.",
             sites_have_counts(annotation->selection) ? "count" : "sample", function->name);
}
