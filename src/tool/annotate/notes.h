/* Says what a listing lacks, why, and what to do about it. */
#ifndef SONDE_ANNOTATE_NOTES_H
#define SONDE_ANNOTATE_NOTES_H

#include "tool/annotate/annotation.h"

/* Call it once the listing has its parts. */
void notes_add(struct annotation *annotation, struct listing *listing);

#endif
