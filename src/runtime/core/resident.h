#ifndef SONDE_CORE_RESIDENT_H
#define SONDE_CORE_RESIDENT_H

/* Under --heap, notes the most memory that this image has had resident. Not for a bare thread. */
void resident_peak_update(void);

#endif
