#include "runtime/regions/slips.h"

#include "common/base/hash.h"
#include "common/base/plain.h"
#include "runtime/core/thread.h"
#include "runtime/regions/process.h"

#include <string.h>
#include <unistd.h>

enum { SHOWN_BYTES = 120, SPELLED_BYTES = 4 /* at most, for each byte */ };

static void tell_of_limit(void)
{
    static const char line[] = "sonde: further slips in the use of regions are not named\n";

    if (!atomic_exchange(&process.has_too_many_slips, true))
        SYSCALL(write, STDERR_FILENO, line, sizeof line - 1);
}

static bool is_new(uint64_t hash, bool is_quiet)
{
    for (size_t i = 0; i < SLIPS_MOST; i++) {
        uint64_t known = process.slips[i];
        if (!known && atomic_compare_exchange_strong(&process.slips[i], &known, hash))
            return true;
        if (known == hash)
            return false;
    }
    if (!is_quiet)
        tell_of_limit();
    return false;
}

static void print_slip(enum raw_slip_kind kind, const char *name, size_t length)
{
    char line[SPELLED_BYTES * SHOWN_BYTES + 160];
    char *end = stpcpy(line, "sonde: region \"");
    size_t at = 0;

    while (at < length && at < SHOWN_BYTES) {
        uint32_t character;
        at += plain_decode(name + at, length - at, &character);
        end += plain_spell(character, end, (size_t)(line + sizeof line - end));
    }
    end = stpcpy(end, at < length ? "...\" " : "\" ");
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
    if (!is_new((hash_bytes(name, length) + 2ULL * kind) | 1, is_quiet))
        return;
    if (!is_quiet)
        print_slip(kind, name, length);
    record_slip(kind, name, length);
}
