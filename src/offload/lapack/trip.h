/* One call's trip through a device: its memory, its transfers, and whether it is still
 * going.
 *
 * A driver is straight-line code over a trip. After a failure or a decline every further step
 * does nothing, and the program's library makes the whole call. So a driver overwrites an input
 * only after its last check.
 *
 * A driver runs twice. The first run is a rehearsal, which moves and computes nothing: it finds
 * how much memory the call needs, and whether the solver will take it. */
#ifndef HOIST_OFFLOAD_LAPACK_TRIP_H
#define HOIST_OFFLOAD_LAPACK_TRIP_H

#include "base/cpu_blas.h"
#include "base/report.h"
#include "transfer/link.h"

struct trip {
    const struct lapack_call *call;
    const struct cpu_blas *library;
    struct link *link;
    void (*drive)(struct trip *trip);
    const void *job;         /* for a driver that needs more than `call` */
    void *system_lapack;     /* if that is the library */
    struct matrix copy_of_a; /* null unless the device has it already */
    struct thread_pool pool;
    bool has_copiers; /* otherwise each large move gathers them */

    bool is_rehearsal;
    size_t used, peak; /* bytes of the arena */
    int lane;          /* where `compute` goes */

    hoist_status status;
    enum route route;
    bool has_overwritten;
    struct traffic traffic;

    /* Host memory for min(m, n) pivots, and twice for as many numbers. */
    int64_t *pivots;
    void *numbers, *more_numbers;
};

/* Whether the steps so far have really been done. */
static inline bool trip_is_live(const struct trip *trip) {
    return !trip->is_rehearsal && trip->status == HOIST_OK && trip->route == OFFLOADED;
}

/* Returns how large an arena the driver needs. */
size_t trip_rehearse(struct trip *trip);

/* Runs the driver, once the arena is that large. */
void trip_run(struct trip *trip);

/* Leaves the call to the CPU. */
void trip_decline(struct trip *trip, enum route route);

/* All zero. */
struct device_matrix new_matrix(struct trip *trip, int64_t rows, int64_t columns);
struct device_matrix new_typed(struct trip *trip, enum element_type type, int64_t rows,
                               int64_t columns);

struct device_matrix block_of(struct device_matrix matrix, struct range rows, struct range columns);

static inline struct device_matrix corner_of(struct device_matrix matrix, int64_t rows,
                                             int64_t columns) {
    return block_of(matrix, (struct range){0, rows}, (struct range){0, columns});
}

static inline struct device_matrix columns_of(struct device_matrix matrix, struct range columns) {
    return block_of(matrix, (struct range){0, matrix.rows}, columns);
}

static inline bool is_empty(struct device_matrix matrix) {
    return matrix.rows == 0 || matrix.columns == 0;
}

/* As a matrix of one row. */
struct device_matrix diagonal_of(struct device_matrix matrix);

/* A dense array on the host with the shape and type of `matrix`. */
struct region array_like(struct device_matrix matrix, void *data);

/* Waits for the work in every lane. */
void finish_work(struct trip *trip);

/* Goes on while the device works, so that work must have nothing to do with `to`. */
void upload_meanwhile(struct trip *trip, struct region from, struct device_matrix to);

void upload(struct trip *trip, struct region from, struct device_matrix to);
void download(struct trip *trip, struct device_matrix from, struct region to);

/* A download onto one of the call's inputs. If it fails midway, no right answer is left. */
void overwrite(struct trip *trip, struct device_matrix from, struct region to);

/* to = factor op(from) */
void copy_matrix(struct trip *trip, char trans, double factor, struct device_matrix from,
                 struct device_matrix to);

struct vector_result compute_vector(struct trip *trip, struct vector_call call);

/* The sum over all real and imaginary parts, of a matrix that has whole columns. */
double sum_of_magnitudes(struct trip *trip, struct device_matrix matrix);

/* Takes the sizes and the type from the matrices. Does nothing to an empty `c`. */
void compute(struct trip *trip, struct level3_call call, struct device_matrix a,
             struct device_matrix b, struct device_matrix c);

/* Runs one of the solver's routines on `a`, and returns its info. A step that is not done gives 1,
 * so that a rehearsal takes every route. */
int64_t run_solver(struct trip *trip, struct lapack_call call, struct device_matrix a);

#endif
