#include "exact/sequences.h"

#include "common/base/syscall.h"
#include "exact/blocks.h"
#include "exact/cache.h"
#include "exact/engine.h"

#include <sys/rseq.h>

enum { BUCKETS = 256, LONGEST_SEQUENCE = PAGE_BYTES };

/* By the page in which they start. */
static struct sequence *buckets[BUCKETS];
static bool has_any;
static uint32_t registered_signature = RSEQ_SIG;

static struct sequence **bucket_of(uintptr_t address)
{
    return &buckets[address / PAGE_BYTES % BUCKETS];
}

static const struct sequence *find(uintptr_t start, uintptr_t end)
{
    if (!has_any)
        return NULL;
    for (uintptr_t page = start > LONGEST_SEQUENCE ? start - LONGEST_SEQUENCE : 0;
         page < end + PAGE_BYTES; page += PAGE_BYTES)
        for (const struct sequence *known = *bucket_of(page); known; known = known->next)
            if (known->start < end && known->end > start)
                return known;
    return NULL;
}

const struct sequence *sequence_at(uintptr_t address)
{
    return find(address, address + 1);
}

bool sequences_overlap(uintptr_t start, uintptr_t end)
{
    return find(start, end);
}

/* The kernel's own tests, and the signature is what tells it from other data. */
static bool read_descriptor(uintptr_t address, struct rseq_cs *descriptor)
{
    uint32_t signature = 0;

    return address % _Alignof(struct rseq_cs) == 0 &&
           read_memory(descriptor, address, sizeof *descriptor) == sizeof *descriptor &&
           descriptor->version == 0 && descriptor->post_commit_offset - 1 < LONGEST_SEQUENCE &&
           descriptor->abort_ip - descriptor->start_ip >= descriptor->post_commit_offset &&
           read_memory(&signature, descriptor->abort_ip - sizeof signature, sizeof signature) ==
               sizeof signature &&
           signature == registered_signature;
}

void sequences_notice(uintptr_t address)
{
    struct rseq_cs found;

    if (!read_descriptor(address, &found) || cache_region_of(found.start_ip) ||
        sequence_at(found.start_ip))
        return;
    struct sequence *sequence = engine_allocate(sizeof *sequence);
    if (!sequence)
        return;
    *sequence = (struct sequence){*bucket_of(found.start_ip), found.start_ip,
                                  found.start_ip + found.post_commit_offset, found.abort_ip,
                                  registered_signature};
    *bucket_of(found.start_ip) = sequence;
    has_any = true;
    blocks_kill_between(sequence->start + 1, sequence->end);
}

void sequences_forget(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; has_any && i < BUCKETS; i++) {
        for (struct sequence **link = &buckets[i]; *link;) {
            if ((*link)->start < end && (*link)->end > start)
                *link = (*link)->next;
            else
                link = &(*link)->next;
        }
    }
}

void sequences_use_area(struct context *context, uintptr_t area, uint32_t signature)
{
    context->descriptor =
        area ? (uint64_t *)(area + offsetof(struct rseq, rseq_cs)) : &context->no_descriptor;
    if (area)
        registered_signature = signature;
}

void sequences_use_libc_area(struct context *context)
{
    const struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);

    if (__rseq_size && (int32_t)area->cpu_id >= 0)
        context->descriptor = (uint64_t *)&area->rseq_cs;
}

/* The scan finds a descriptor by the instruction that takes its address; this finds the others.
 * The kernel need not report a preemption in the translator's system calls, so one is assumed. */
void sequences_resume(struct context *context, uintptr_t address)
{
    uint64_t in_force = 0;

    if (context->descriptor == &context->no_descriptor)
        return;
    if ((in_force = *context->descriptor))
        sequences_notice(in_force);
    const struct sequence *sequence = sequence_at(address);
    if (sequence && sequence->start != address)
        *context->descriptor = 0;
}
