#include "runtime/counters/catalog.h"

#include "runtime/counters/source.h"

#include <strings.h>

const struct catalog_entry catalog[] = {
#define CPU(name, preset, meaning) {name, preset, NULL, "", meaning, true, false},
#define KERNEL(name, alias, unit, meaning) {name, NULL, alias, unit, meaning, false, false},
#define LEVEL(name, alias, unit, meaning) {name, NULL, alias, unit, meaning, false, true},
#include "runtime/counters/catalog.def"
    {0},
};

/* These must work without libpfm4, and where perf is refused. */
static const char *const other_spellings[][2] = {
    {"cpu-cycles", "cycles"},
    {"branch-instructions", "branches"},
    {"PERF_COUNT_SW_TASK_CLOCK", "task-clock"},
    {"PERF_COUNT_SW_PAGE_FAULTS", "page-faults"},
    {"PERF_COUNT_SW_PAGE_FAULTS_MIN", "minor-faults"},
    {"PERF_COUNT_SW_PAGE_FAULTS_MAJ", "major-faults"},
    {"PERF_COUNT_SW_CONTEXT_SWITCHES", "context-switches"},
    {"PERF_COUNT_SW_CPU_MIGRATIONS", "cpu-migrations"},
};

const struct catalog_entry *catalog_find(const char *name)
{
    static const char prefix[] = "perf::";

    if (strncasecmp(name, prefix, sizeof prefix - 1) == 0)
        name += sizeof prefix - 1;
    for (size_t i = 0; i < sizeof other_spellings / sizeof *other_spellings; i++)
        if (counter_names_match(name, other_spellings[i][0]))
            name = other_spellings[i][1];
    for (const struct catalog_entry *entry = catalog; entry->name; entry++)
        if (counter_names_match(name, entry->name) ||
            (entry->preset && counter_names_match(name, entry->preset)) ||
            (entry->alias && counter_names_match(name, entry->alias)))
            return entry;
    return NULL;
}
