/* The files of an experiment, which is a folder NAME.er. */
#ifndef SONDE_GPROFNG_EXPERIMENT_H
#define SONDE_GPROFNG_EXPERIMENT_H

#define EXPERIMENT_RESULT "result.sonde"
#define EXPERIMENT_EARLIER "earlier.sonde" /* the result before a run that failed */
#define EXPERIMENT_LABELS "notes"
#define EXPERIMENT_FOREIGN "log.xml" /* in each experiment of gprofng's own */

#endif
