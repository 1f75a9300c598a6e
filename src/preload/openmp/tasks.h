/* Makes libgomp's tasks count as work, wherever they run. */
#ifndef SONDE_PRELOAD_OPENMP_TASKS_H
#define SONDE_PRELOAD_OPENMP_TASKS_H

typedef void gomp_body(void *data);

/* A function that calls `body` as work; or `body` itself, once there are too many. */
gomp_body *task_stand_in(gomp_body *body);

#endif
