/* The cost model. It reads no clock, so a program takes the same routes each time that it runs. */
#ifndef HOIST_OFFLOAD_COST_H
#define HOIST_OFFLOAD_COST_H

#include "backend/backend.h"
#include "base/cpu_blas.h"
#include "base/level2.h"
#include "offload/tiling.h"

/* No call is worth a look if m n k is below SMALLEST_WORK. Nor if k is below SMALLEST_LENGTH: it
 * then does too little for each byte of its result to repay the copy. */
enum { SMALLEST_WORK = 1 << 21, SMALLEST_LENGTH = 16 };

/* Nothing is small under a limit of 0. */
static inline bool is_small_work(int64_t m, int64_t n, int64_t k, uint64_t limit) {
    if (m < 1 || n < 1 || k < SMALLEST_LENGTH)
        return limit > 0;
    /* The first test keeps the product from overflowing. */
    return (m | n | k) < SMALLEST_WORK ? (uint64_t)(m * n * k) < limit : limit > SMALLEST_WORK;
}

/* The same for an m x n matrix times a vector. */
static inline bool is_small_face(int64_t m, int64_t n, uint64_t limit) {
    return is_small_work(larger(m, n) / SMALLEST_LENGTH, smaller(m, n), SMALLEST_LENGTH, limit);
}

struct machine {
    int cores;
    double core_flops; /* double precision, per second, at its best */
    struct device_speed device;
};

/* With a typical device. */
struct machine machine_here(void);

double core_flops_in(const struct machine *machine, enum element_type type);
double device_flops_in(const struct machine *machine, enum element_type type);
double link_seconds(const struct machine *machine, double bytes);

/* To read so many bytes once, on so many cores at their best. */
double cpu_reading_seconds(double bytes, int64_t cores);
/* The same for a triangular solve. With several right sides, each thread reads the whole factor. */
double cpu_solving_seconds(double bytes, int64_t sides, int64_t cores);

/* To check a resident matrix, and read it once on the device. */
double resident_seconds(const struct machine *machine, const struct region *matrix);

/* To protect a matrix, upload it, and set it free again. */
double seconds_to_keep(const struct machine *machine, const struct region *matrix);

/* A triangular solve on CUDA is a chain of small steps. */
double solve_chain_seconds(int64_t order, int64_t sides);

/* How much longer than on CUDA a chain of small launches takes. */
double latency_factor(const struct machine *machine);

/* Hard on the device and generous to the CPU, so that a wrong guess only costs a gain. */
bool is_safely_faster(double on_device, double on_cpu_at_best);

/* What the CPU is likely to take. */
double likely_seconds(double at_best);

bool device_is_faster(const struct machine *machine, const struct level3_call *call,
                      const struct tiling *tiling);

/* The likely gain in seconds over the library as the program has set it up. */
double expected_saving(const struct machine *machine, const struct cpu_blas *blas,
                       const struct level3_call *call, const struct tiling *tiling);

/* The same with a resident matrix; 0 unless the device is safely faster. */
double level2_gain(const struct machine *machine, const struct cpu_blas *blas,
                   const struct level2_call *call);

#endif
