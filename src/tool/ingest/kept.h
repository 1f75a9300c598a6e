#ifndef SONDE_INGEST_KEPT_H
#define SONDE_INGEST_KEPT_H

#include "tool/ingest/state.h"

/* Gives each object the largest file that was kept of its build, since others may be stripped. */
void kept_match_objects(struct ingest *ingest, const struct kept_files *files);

#endif
