/* Finds the file that an object was loaded from, without opening a descriptor. */
#ifndef SONDE_UNWIND_OBJECT_PATH_H
#define SONDE_UNWIND_OBJECT_PATH_H

#include "runtime/unwind/object.h"

/* Fills the path of an object whose segments are known. */
void object_find_path(struct object *object, const struct link_map *map);

#endif
