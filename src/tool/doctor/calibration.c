/* Whether exact counts work, and agree with theory. */
#include "tool/doctor/probe.h"
#include "tool/launch/events.h"

void probe_calibration(struct diagnosis *diagnosis)
{
    struct error error;

    if (events_calibrate(&error) != 0)
        diagnose(diagnosis, HEALTH_LIMITED, NULL, "%s", error.message);
    else
        diagnose(diagnosis, HEALTH_OK, NULL,
                 "matrix products count 2n^3 FLOPs, in single and double precision");
}
