/* What `sonde doctor` checks. A feature adds a probe with a function and a line in probes.def. */
#ifndef SONDE_DOCTOR_PROBE_H
#define SONDE_DOCTOR_PROBE_H

#include "common/base/error.h"

enum health {
    HEALTH_OK,
    HEALTH_LIMITED, /* sonde works, but does less than it could */
    HEALTH_FAILED,  /* sonde cannot record */
};

struct diagnosis {
    enum health health;
    char detail[sizeof(struct error)];
    const char *remedy; /* NULL if none is needed, or `detail` has it */
};

void diagnose(struct diagnosis *diagnosis, enum health health, const char *remedy,
              const char *format, ...) __attribute__((format(printf, 4, 5)));

#define PROBE(name, title) void probe_##name(struct diagnosis *diagnosis);
#include "tool/doctor/probes.def"
#undef PROBE

/* The program that the self-test records, as `sonde __spin`. */
#define SELF_TEST_WORD "__spin"
void self_test_spin(void);

#endif
