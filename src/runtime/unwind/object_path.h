#ifndef SONDE_UNWIND_OBJECT_PATH_H
#define SONDE_UNWIND_OBJECT_PATH_H

#include "runtime/unwind/object.h"

/* Fills in the path of an object whose segments and build id are known, and the size and time of
 * its file if it has no build id. A descriptor's name holds only while it `is_just_loaded`. */
void object_find_file(struct object *object, const struct link_map *map, bool is_just_loaded);

#endif
