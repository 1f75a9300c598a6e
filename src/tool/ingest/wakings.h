/* Gives callers to the samples of `[waking up]`, which the stream holds without any. */
#ifndef SONDE_INGEST_WAKINGS_H
#define SONDE_INGEST_WAKINGS_H

#include <stddef.h>

struct ingest;

/* For the image whose samples begin at `first_sample`, while its waits' rows are sorted by thread.
 * Each waking is taken to have cost the same. Those of calls that are not wrapped have no callers.
 */
void wakings_place(struct ingest *ingest, size_t first_sample);

#endif
