/* Threads for jobs of a few microseconds, for a library that has no pool to lend. They spin between
 * jobs that come quickly, sleep when they do not, and end after a second or two. */
#ifndef HOIST_BASE_TEAM_H
#define HOIST_BASE_TEAM_H

enum { MAX_TEAM = 16 };

/* A pool_function. Each part goes to the same thread each time, or to the caller if that thread is
 * late, so the parts must not wait for each other. */
int team_run(int count, void (*run)(void *), void *argument, int stride);

#endif
