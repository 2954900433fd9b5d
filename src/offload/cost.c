#include "offload/cost.h"

#include <math.h>

#include "base/cores.h"

static const double SAFETY_FACTOR = 1.25;
static const double CALL_SECONDS = 200e-6; /* waking the copiers, the first chunk and the last */
static const double STEP_SECONDS = 15e-6;
static const double SOLVE_SECONDS_PER_ROW = 0.5e-6; /* trsm's chain of small kernels */
static const double COMPOSED_LATENCY = 4;           /* how much longer those three are */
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

double core_flops_in(const struct machine *machine, enum element_type type) {
    return machine->core_flops * (is_double(type) ? 1 : 2);
}

double device_flops_in(const struct machine *machine, enum element_type type) {
    return is_double(type) ? machine->device.double_flops : machine->device.single_flops;
}

double link_seconds(const struct machine *machine, double bytes) {
    return bytes / fmin(COPY_BYTES_PER_CORE * machine->cores, machine->device.link_bytes);
}

double latency_factor(const struct machine *machine) {
    return machine->device.is_composed ? COMPOSED_LATENCY : 1;
}

bool is_safely_faster(double on_device, double on_cpu_at_best) {
    return SAFETY_FACTOR * on_device < on_cpu_at_best;
}

double likely_seconds(double at_best) {
    return at_best / LIKELY_SHARE_OF_PEAK;
}

static double seconds_on_cores(const struct machine *machine, const struct level3_call *call,
                               int64_t cores) {
    return level3_flops(call) / ((double)cores * core_flops_in(machine, call->type));
}

/* CLBlast never shares out a sum, so a small tile of C leaves most of the card idle. */
static double share_of_card(const struct machine *machine, const struct tiling *tiling) {
    double area = (double)tiling->tile.m * (double)tiling->tile.n;
    return machine->device.is_composed ? fmin(area / (1024 * 1024), 1) : 1;
}

/* As if nothing overlapped. */
static double seconds_on_device(const struct machine *machine, const struct level3_call *call,
                                const struct tiling *tiling) {
    double flops = level3_flops(call);
    if (squares_diagonal_tiles(call, tiling))
        flops += flops / (double)tiling->grid.m;
    double latency = CALL_SECONDS + STEP_SECONDS * tiling->steps;
    if (call->operation == OP_TRSM) {
        int64_t chains = call->side == 'L' ? tiling->grid.n : tiling->grid.m;
        latency +=
            SOLVE_SECONDS_PER_ROW * (double)call->k * (double)divide_up(chains, COMPUTE_LANES);
    }
    return latency_factor(machine) * latency + link_seconds(machine, tiling->bytes_moved) +
           flops / device_flops_in(machine, call->type) / share_of_card(machine, tiling);
}

bool device_is_faster(const struct machine *machine, const struct level3_call *call,
                      const struct tiling *tiling) {
    return is_safely_faster(seconds_on_device(machine, call, tiling),
                            seconds_on_cores(machine, call, machine->cores));
}

double expected_saving(const struct machine *machine, const struct cpu_blas *blas,
                       const struct level3_call *call, const struct tiling *tiling) {
    double on_cpu = blas->is_reference
                        ? level3_flops(call) / REFERENCE_BLAS_FLOPS
                        : likely_seconds(seconds_on_cores(machine, call,
                                                          cpu_blas_threads(blas, machine->cores)));
    return on_cpu - seconds_on_device(machine, call, tiling);
}
