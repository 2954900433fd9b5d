/* The state of k-means on the device, and the passes over its points. */
#ifndef HOIST_ALGORITHMS_CLUSTERING_H
#define HOIST_ALGORITHMS_CLUSTERING_H

#include "algorithms/points.h"

struct clustering {
    struct request *request;
    struct workspace space;
    struct points points;
    int64_t dimension, k;
    int exponent; /* every distance below is scaled by 2 to this power */
    char *labels, *origin, *centroids, *means, *anchors, *distances, *screen_room;
    /* These lie together, so that one transfer reads the first three, and one clears the last four.
     */
    char *moves, *flags, *inertia, *counts, *offsets, *end;
};

/* All but the room for the points. */
void reserve_for_clustering(struct clustering *clustering);

struct findings {
    bool has_changed, has_empties;
    double inertia; /* about the anchors */
    double savings; /* how much less it is about the means */
    double moves;   /* the sum of the squared distances from the centroids to the means */
};

/* Sets `means` for the first k clusters, from the points' offsets from `anchors`. With `relabels`,
 * each point first takes the label of its nearest centroid. */
struct findings average(struct clustering *clustering, int64_t k, char *anchors, bool relabels);

/* Sets `distances` for a segment, to its points' nearest centroids. */
struct segment measure_segment(struct clustering *clustering, int64_t index);

/* Gives each empty cluster one of the points that are farthest from their centroids. */
void fill_empty_clusters(struct clustering *clustering);

/* Greedy k-means++. */
int64_t seeding_bytes(const struct clustering *clustering, int64_t count);
void reserve_for_seeding(struct clustering *clustering, struct seeding_job *job);
void choose_centroids(struct clustering *clustering, struct seeding_job *job, uint64_t seed);

#endif
