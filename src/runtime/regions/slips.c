#include "runtime/regions/slips.h"

#include "common/base/hash.h"
#include "runtime/core/thread.h"
#include "runtime/regions/process.h"

#include <string.h>
#include <unistd.h>

enum { SHOWN_BYTES = 120 };

static bool is_new(uint64_t hash)
{
    for (size_t i = 0; i < SLIPS_MOST; i++) {
        uint64_t known = process.slips[i];
        if (!known && atomic_compare_exchange_strong(&process.slips[i], &known, hash))
            return true;
        if (known == hash)
            return false;
    }
    return false;
}

static void print_slip(enum raw_slip_kind kind, const char *name, size_t length)
{
    char line[4 * SHOWN_BYTES + 160];
    char *end = stpcpy(line, "sonde: region \"");

    for (size_t i = 0; i < length && i < SHOWN_BYTES; i++) {
        unsigned char byte = (unsigned char)name[i];
        if (byte >= ' ' && byte < 0x7f) {
            *end++ = (char)byte;
        } else {
            const char *digits = "0123456789abcdef";
            end = stpcpy(end, (char[]){'\\', 'x', digits[byte >> 4], digits[byte & 15], '\0'});
        }
    }
    end = stpcpy(end, length > SHOWN_BYTES ? "...\" " : "\" ");
    end = stpcpy(stpcpy(end, raw_slip_text(kind)), "\n");
    SYSCALL(write, STDERR_FILENO, line, end - line);
}

static void record_slip(enum raw_slip_kind kind, const char *name, size_t length)
{
    struct thread *thread = recorded_thread();

    if (!thread || !track_enter(&thread->call_track))
        return;
    length = length < SHOWN_BYTES ? length : SHOWN_BYTES;
    struct raw_slip *slip =
        track_append(&thread->call_track, RAW_SLIP, sizeof *slip + length + 1, 0);
    if (slip) {
        slip->kind = kind;
        memcpy(slip->name, name, length);
        lane_commit(&thread->call_track.lane);
    }
    track_leave(&thread->call_track);
}

void slip_tell(enum raw_slip_kind kind, const char *name, size_t length, bool is_quiet)
{
    if (!is_new((hash_bytes(name, length) + 2ULL * kind) | 1))
        return;
    if (!is_quiet)
        print_slip(kind, name, length);
    record_slip(kind, name, length);
}
