/* The loaded objects, without the loader's locks. A forked child inherits the lock of
 * dl_iterate_phdr as it was, and would hang on one that another thread held just then. */
#ifndef SONDE_CORE_OBJECTS_H
#define SONDE_CORE_OBJECTS_H

#include "runtime/export.h"

#include <link.h>
#include <stdbool.h>

enum { OBJECT_SEGMENTS_MOST = 32 };

struct loaded_object {
    const struct link_map *map;
    const char *path; /* the loader's own text; "" for the program */
    uintptr_t bias, start, end;
    size_t segment_count;
    Elf64_Phdr segments[OBJECT_SEGMENTS_MOST];
};

/* False if no object is there. */
bool object_at(const void *address, struct loaded_object *object) EXPORTED(object_at);

/* Visits the objects in the order of loading, the program first. A result other than 0 ends the
 * visit, and is returned. An object that is being loaded or unloaded may be passed over. */
typedef int object_visitor(const struct loaded_object *object, void *context);
int objects_visit(object_visitor *visitor, void *context) EXPORTED(objects_visit);

/* True for an object that is known to have come with the program, and so is never unloaded. */
bool object_is_permanent(const struct loaded_object *object) EXPORTED(object_is_permanent);

/* The object's next dynamic entry with this tag, after `previous` unless that is NULL; or NULL. */
const Elf64_Dyn *object_entry(const struct loaded_object *object, Elf64_Sxword tag,
                              const Elf64_Dyn *previous) EXPORTED(object_entry);

/* The table that a dynamic entry such as DT_STRTAB points to, or NULL. */
const void *object_table(const struct loaded_object *object, Elf64_Sxword tag)
    EXPORTED(object_table);

/* Sends the object's own calls of the function `name` to another. */
void object_rebind(const struct loaded_object *object, const char *name, uintptr_t function)
    EXPORTED(object_rebind);

#endif
