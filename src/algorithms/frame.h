/* Where the points lie and how widely, judged from a few of them. */
#ifndef HOIST_ALGORITHMS_FRAME_H
#define HOIST_ALGORITHMS_FRAME_H

#include "algorithms/points.h"

/* Sets `origin`, on the device, to about the points' mean. Returns the exponent by which to scale
 * their differences, so that neither half precision nor a square is out of range. `centroids`,
 * packed on the host, may be null. */
int choose_frame(const struct points *points, const char *centroids, int64_t k, char *origin);

#endif
