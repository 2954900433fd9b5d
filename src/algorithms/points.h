/* The points of k-means, a segment at a time. Of points on the host, as many segments as fit stay
 * on the device, and the rest cross in each pass while the one before is in use. */
#ifndef HOIST_ALGORITHMS_POINTS_H
#define HOIST_ALGORITHMS_POINTS_H

#include "algorithms/workspace.h"

struct points {
    struct request *request;
    struct device_matrix all;
    bool is_on_host, is_copied;
    int64_t segment_length, segments;
    int64_t kept, loaded; /* the first segments, which stay; and those of them that have come */
    char *room, *passing; /* for those, and for two of the others */
    int64_t turn;
    size_t available; /* of the device, if they are copied */
};

/* Unless the device is nearly full, the segments do not depend on what is free, so neither does the
 * rounding of any sum. */
struct points divide_points(struct request *request, const struct matrix_argument *all,
                            uint64_t memory_limit);

/* After the workspace's other arrays. `if_all_stay` is more that is needed if none has to pass. */
void reserve_for_points(struct points *points, struct workspace *space, uint64_t memory_limit,
                        int64_t if_all_stay);

static inline bool all_stay(const struct points *points) {
    return points->kept == points->segments;
}

struct segment {
    int64_t first;
    struct device_matrix points;
};

/* On the device, until the next call but one. The first pass takes them in order. */
struct segment fetch_segment(struct points *points, int64_t index);

/* On the device, between two passes: all the points if they stay, or else a random sample. */
struct device_matrix points_to_seed_from(struct points *points, int64_t k, uint64_t seed);
int64_t seeding_count(const struct points *points, int64_t k);

/* Between a matrix in either place and an array on the host that has its columns end to end. */
void move_packed(struct request *request, enum direction direction, struct device_matrix matrix,
                 bool is_on_host, char *packed);

#endif
