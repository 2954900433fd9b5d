/* What screen.cu and its caller agree on. It is both C and CUDA C. */
#ifndef HOIST_BACKEND_CUDA_SCREEN_H
#define HOIST_BACKEND_CUDA_SCREEN_H

/* A tensor core takes 16 coordinates a step, and two of its products cover a slab of centroids. */
enum { STEP_DEPTH = 16, SLAB_CENTROIDS = 16, WARP = 32, FRAGMENT_BYTES = WARP * 16 };

/* Points with more steps than this are taken in chunks. */
enum { MOST_STEPS_HELD = 8, CHUNK_STEPS = 4 };

struct screen_job {
    struct nearest_job nearest;
    job_address high, low, biases, largest_norm; /* the centroids, as pack_centroids leaves them */
    job_address unsure, unsure_count;
    long steps, slabs;
};

#endif
