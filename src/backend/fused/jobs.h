/* What the fused kernels and their callers agree on. It is C, OpenCL C and CUDA C. */
#ifndef HOIST_BACKEND_FUSED_JOBS_H
#define HOIST_BACKEND_FUSED_JOBS_H

#ifdef __OPENCL_VERSION__
typedef unsigned long job_address;
#else
typedef char *job_address;
#endif

/* X(kernel, its job). A job has its addresses first, and then `n`. */
#define FUSED_KERNELS(X)              \
    X(multiply_rows, product_job)     \
    X(blend_product, product_job)     \
    X(find_diagonal, product_job)     \
    X(invert_diagonal, cg_job)        \
    X(cg_residual, cg_job)            \
    X(cg_direction, cg_job)           \
    X(lsqr_turn, lsqr_job)            \
    X(lsqr_rotate, lsqr_job)          \
    X(lsqr_update, lsqr_job)          \
    X(draw_probes, lanczos_job)       \
    X(lanczos_project, lanczos_job)   \
    X(lanczos_normalize, lanczos_job) \
    X(find_nearest, nearest_job)      \
    X(try_candidates, seeding_job)    \
    X(choose_candidates, seeding_job) \
    X(sum_clusters, averaging_job)    \
    X(move_centroids, averaging_job)

/* The members of a group, and the most that share a row or an element. */
enum { GROUP_SIZE = 256, LARGEST_TEAM = 32 };

/* A kernel has few enough registers for so many groups to share a unit. */
enum { RESIDENT_GROUPS_A_UNIT = 4 };

/* ---- Krylov methods. Each column has a state of STATE_SIZE reals. A sum over a vector is left as
 * one partial sum for each of `parts` groups, which the next kernel adds in a fixed order. */

/* A kernel never writes what its other groups read, so a stop passes between two places. */
enum { STATE_STOP, STATE_ECHO, STATE_LAST_STEP, STATE_ALPHA, STATE_BETA, STATE_SCALE, STATE_OWN };
enum { STATE_SIZE = 32 };

enum {
    STILL_GOING,
    STOPPED_SOLVED,
    STOPPED_LEAST_SQUARES,
    STOPPED_ILL_CONDITIONED,
    STOPPED_NOT_DEFINITE,
    STOPPED_NOT_FINITE
};

/* y = alpha a x + beta y with the state's factors, and the sums of y x or y y. blend_product finds
 * a x in `values`. */
struct product_job {
    job_address values, starts, indices, x, y, state, sums;
    long n, x_ld, y_ld, parts, team, has_wide_indices, dots_with_x;
};

enum { CG_GOAL = STATE_OWN, CG_UNIT, CG_RHO, CG_OLD_RHO, CG_STEP_LENGTH };

struct cg_job {
    job_address x, r, p, q, inverse_diagonal, state, product_sums, sums;
    long n, product_parts, step, is_first, is_preconditioned;
};

enum {
    LSQR_DAMPING = STATE_OWN,
    LSQR_A_TOLERANCE,
    LSQR_B_TOLERANCE,
    LSQR_CONDITION_LIMIT,
    LSQR_B_NORM,
    LSQR_U_NORM,
    LSQR_V_NORM,
    LSQR_RHO_BAR,
    LSQR_PHI_BAR,
    LSQR_A_NORM,
    LSQR_INVERSE_SQUARES,
    LSQR_DAMPED_SQUARES,
    LSQR_X_SQUARES,
    LSQR_X_COSINE,
    LSQR_X_SINE,
    LSQR_X_LAST,
    LSQR_X_STEP,
    LSQR_W_FACTOR
};

struct lsqr_job {
    job_address x, v, w, state, product_sums, sums;
    long n, product_parts, parts, step;
};

enum { LANCZOS_NORM = STATE_OWN };

/* `coefficients` has each step's diagonal element for every column, and then the ones beside. */
struct lanczos_job {
    job_address v, w, state, product_sums, sums, coefficients;
    long n, ld, columns, product_parts, parts, step, seed, first_probe, has_signs;
};

/* ---- k-means. Distances are taken after scaling by 2^exponent, which keeps their squares in
 * range. Centroids lie end to end. */

enum { CENTROIDS_AT_ONCE = 16, MOST_CENTROID_SHARES = 16 };

/* With `is_listed`, only for the `*listed` points that `list` names. */
struct nearest_job {
    job_address points, centroids, origin, labels, changes, distances, list, listed;
    long n, ld, dimension, k, exponent, shares, is_listed, keeps_distances;
};

enum { CANDIDATES = 8 };

/* For each candidate, `distances` has what each point's would be, and `sums` has their sum over
 * each span of points. */
struct seeding_job {
    job_address points, centroids, candidates, next_candidates, distances, sums, winner;
    long n, ld, dimension, k, exponent, span, spans, chosen, seed;
};

/* A member keeps a sum for each of a subset of the clusters, in this many bytes. */
enum { SUBSET_BYTES = 96, LABELS_AT_ONCE = 8 * GROUP_SIZE };

/* A task sums one slice of the coordinates, for one subset of the clusters, over one range of the
 * points. What is summed is each point's offset from its cluster's anchor. */
struct averaging_job {
    job_address points, labels, anchors, previous, means, counts, offsets, inertia, moves, empties;
    long n, ld, dimension, k, exponent, slices, subsets, ranges, team;
};

#endif
