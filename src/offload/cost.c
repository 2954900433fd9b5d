#include "offload/cost.h"

#include "base/cores.h"

static const double SAFETY_FACTOR = 1.25;
static const double CALL_SECONDS = 200e-6; /* waking the copiers, the first chunk and the last */
static const double STEP_SECONDS = 15e-6;
static const double SOLVE_SECONDS_PER_ROW = 0.5e-6; /* trsm's chain of small kernels */
static const double COPY_BYTES_PER_CORE = 3e9;
static const double LIKELY_SHARE_OF_PEAK = 0.7;
static const double REFERENCE_BLAS_FLOPS = 4e9;

static double core_flops(void) {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f"))
        return 80e9;
#endif
    return 55e9;
}

struct machine machine_here(void) {
    return (struct machine){usable_cores(), core_flops(), TYPICAL_DEVICE_SPEED};
}

static double seconds_on_cores(const struct machine *machine, const struct level3_call *call,
                               int64_t cores) {
    return level3_flops(call) /
           ((double)cores * machine->core_flops * (is_double(call->type) ? 1 : 2));
}

/* As if nothing overlapped. */
static double seconds_on_device(const struct machine *machine, const struct level3_call *call,
                                const struct tiling *tiling) {
    const struct device_speed *speed = &machine->device;
    double copy_bytes = COPY_BYTES_PER_CORE * machine->cores;
    double flops = level3_flops(call);
    if (squares_diagonal_tiles(call, tiling))
        flops += flops / (double)tiling->grid.m;
    double seconds =
        CALL_SECONDS + STEP_SECONDS * tiling->steps +
        tiling->bytes_moved / (copy_bytes < speed->link_bytes ? copy_bytes : speed->link_bytes) +
        flops / (is_double(call->type) ? speed->double_flops : speed->single_flops);
    if (call->operation == OP_TRSM) {
        int64_t chains = call->side == 'L' ? tiling->grid.n : tiling->grid.m;
        seconds +=
            SOLVE_SECONDS_PER_ROW * (double)call->k * (double)divide_up(chains, COMPUTE_LANES);
    }
    return seconds;
}

bool device_is_faster(const struct machine *machine, const struct level3_call *call,
                      const struct tiling *tiling) {
    return SAFETY_FACTOR * seconds_on_device(machine, call, tiling) <
           seconds_on_cores(machine, call, machine->cores);
}

double expected_saving(const struct machine *machine, const struct cpu_blas *blas,
                       const struct level3_call *call, const struct tiling *tiling) {
    int64_t threads = blas->thread_count ? larger(blas->thread_count(), 1) : machine->cores;
    double on_cpu = blas->is_reference
                        ? level3_flops(call) / REFERENCE_BLAS_FLOPS
                        : seconds_on_cores(machine, call, smaller(threads, machine->cores)) /
                              LIKELY_SHARE_OF_PEAK;
    return on_cpu - seconds_on_device(machine, call, tiling);
}
