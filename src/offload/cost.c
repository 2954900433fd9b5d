#include "offload/cost.h"

#include <math.h>

#include "base/cores.h"

static const double SAFETY_FACTOR = 1.25;
static const double CALL_SECONDS = 200e-6; /* waking the copiers, the first chunk and the last */
static const double VECTOR_CALL_SECONDS = 80e-6;
static const double STEP_SECONDS = 15e-6;
static const double COMPOSED_LATENCY = 4; /* how much longer launches take */
static const double KERNEL_BLOCK = 32;
static const double COPY_BYTES_PER_CORE = 3e9;
static const double SCANNED_BYTES = 3e12; /* of small pages */
static const double PROTECTED_BYTES = 100e9;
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

double cpu_reading_seconds(double bytes, int64_t cores) {
    /* Caches hold about so much, and serve each core far faster than memory does. */
    if (bytes < fmax(32, 6 * (double)cores) * MIB)
        return bytes / 55e9 / pow((double)cores, 0.9);
    return bytes / 18e9 / pow((double)cores, 0.75);
}

double cpu_solving_seconds(double bytes, int64_t sides, int64_t cores) {
    return cpu_reading_seconds(bytes, sides == 1 ? smaller(cores, 4) : 1);
}

double solve_chain_seconds(int64_t order, int64_t sides) {
    return (double)order * (sides == 1 ? 0.1e-6 : 0.5e-6);
}

double resident_seconds(const struct machine *machine, const struct region *matrix) {
    return (double)region_bytes(matrix) / machine->device.memory_bytes +
           (double)region_addresses(matrix).count / SCANNED_BYTES;
}

double seconds_to_keep(const struct machine *machine, const struct region *matrix) {
    return 2e-3 + link_seconds(machine, (double)region_bytes(matrix)) +
           2 * (double)region_addresses(matrix).count / PROTECTED_BYTES;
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

static int64_t right_sides(const struct level3_call *call) {
    return call->side == 'L' ? call->n : call->m;
}

static double resident_bytes(const struct level3_call *call) {
    double bytes = 0;
    for (enum operand operand = 0; operand < OPERAND_C; operand++) {
        struct region input = level3_operand(call, operand);
        bytes += is_on_device(call, operand) ? (double)region_bytes(&input) : 0;
    }
    return bytes;
}

/* Only a call with a resident input can go although the CPU would be waiting for memory. */
static double seconds_on_cores(const struct machine *machine, const struct level3_call *call,
                               int64_t cores) {
    double bytes = resident_bytes(call);
    return fmax(level3_flops(call) / ((double)cores * core_flops_in(machine, call->type)),
                call->operation == OP_TRSM ? cpu_solving_seconds(bytes, right_sides(call), cores)
                                           : cpu_reading_seconds(bytes, cores));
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
    /* A card's kernels do as much for a few columns as for a whole block of them. */
    flops *= fmax(KERNEL_BLOCK / (double)smaller(call->m, call->n), 1);
    double latency = CALL_SECONDS + STEP_SECONDS * tiling->steps;
    if (call->operation == OP_TRSM) {
        int64_t chains = call->side == 'L' ? tiling->grid.n : tiling->grid.m;
        latency += solve_chain_seconds(call->k, right_sides(call)) *
                   (double)divide_up(chains, COMPUTE_LANES);
    }
    double reading = 0;
    for (enum operand operand = 0; operand < OPERAND_C; operand++) {
        struct region input = level3_operand(call, operand);
        reading += is_on_device(call, operand) ? resident_seconds(machine, &input) : 0;
    }
    return latency_factor(machine) * latency + reading +
           link_seconds(machine, tiling->bytes_moved) +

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

double level2_gain(const struct machine *machine, const struct cpu_blas *blas,
                   const struct level2_call *call) {
    const struct vector_call *product = &call->product;
    struct region matrix = level2_matrix(call);
    double bytes = (double)region_bytes(&matrix);
    double size = (double)matrix.element_size;
    double vectors = size * (double)(vector_x_length(product) +
                                     vector_y_length(product) * (is_zero(product->beta) ? 1 : 2));
    bool is_gathered = product->x.stride != 1 || product->y.stride != 1 || call->conjugates_a ||
                       !is_zero(product->beta);
    double flops = (is_complex(product->type) ? 8 : 2) * (double)product->m * (double)product->n;
    double on_device =
        latency_factor(machine) * VECTOR_CALL_SECONDS +
        (is_gathered ? 2 * vectors / COPY_BYTES_PER_CORE : 0) + link_seconds(machine, vectors) +
        fmax(resident_seconds(machine, &matrix), flops / device_flops_in(machine, product->type));
    if (!is_safely_faster(on_device, cpu_reading_seconds(bytes, machine->cores)))
        return 0;
    int threads = blas->is_reference ? 1 : cpu_blas_threads(blas, machine->cores);
    return likely_seconds(cpu_reading_seconds(bytes, threads)) - on_device;
}
