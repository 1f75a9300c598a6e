/* The regions of a whole process, through its threads' ends and its forks. */
#ifndef SONDE_REGIONS_PROCESS_H
#define SONDE_REGIONS_PROCESS_H

#include "common/base/syscall.h"
#include "runtime/core/once.h"
#include "runtime/regions/node.h"

enum { SLIPS_MOST = 200 };

/* The kernel zeroes this in the child of any fork, so that the child's first call takes the long
 * way, and never writes to nodes that it shares with its parent. */
struct process_regions {
    /* `generation` while the clock is the TSC and no meter is on, else 0. */
    _Alignas(PAGE_BYTES) _Atomic uint32_t short_way;
    struct once once;
    _Atomic bool is_ready;
    uint32_t generation;
    _Atomic uint32_t region_count;
    struct region_tree *_Atomic trees;
    _Atomic uint64_t slips[SLIPS_MOST]; /* hashes of those that have been told */
    _Atomic bool has_too_many_slips;
};

extern struct process_regions process __attribute__((visibility("hidden")));
extern _Thread_local struct tree *own_tree __attribute__((visibility("hidden")));

/* The caller's tree, made if need be; NULL if there is no memory. */
struct tree *tree_of_caller(void);

/* Brings `short_way` up to date. */
void process_choose_way(void);

/* libc's vector code. Regions are never timed on a signal path of sonde's, so it is safe here. */
int libc_strcmp(const char *left, const char *right);
int libc_memcmp(const void *left, const void *right, size_t size);
size_t libc_strlen(const char *text);
__asm__(".symver libc_strcmp, strcmp@GLIBC_2.2.5\n"
        ".symver libc_memcmp, memcmp@GLIBC_2.2.5\n"
        ".symver libc_strlen, strlen@GLIBC_2.2.5");

#endif
