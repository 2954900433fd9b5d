#include "offload/lapack/cost.h"

#include <math.h>

#include "offload/lapack/composed/composed.h"

/* The transfers and checks around a driver's steps, each of which waits for the device. */
static const double CALL_SECONDS = 500e-6;

enum cpu_work { SOLVING, FACTORING, REFLECTING, REDUCING, ITERATING, CPU_WORK_COUNT };

/* The power to which more cores speed each kind up, and how much better it does in complex
 * arithmetic, which waits less for memory. */
static const struct {
    double scaling, complex_gain;
} cpu_works[CPU_WORK_COUNT] = {{1, 1.1}, {0.85, 1.25}, {0.65, 1.4}, {0.5, 1.5}, {0.4, 1.5}};

/* What a call costs, in real arithmetic. */
struct effort {
    double cpu_flops[CPU_WORK_COUNT]; /* over the share of one core's peak that they reach */
    double device_flops;
    double chain_seconds;     /* a launch or two for each column, one after another */
    double reduction_seconds; /* bound by the card's memory, in double precision */
};

static struct effort both(struct effort first, struct effort second) {
    for (enum cpu_work work = 0; work < CPU_WORK_COUNT; work++)
        first.cpu_flops[work] += second.cpu_flops[work];
    first.device_flops += second.device_flops;
    first.chain_seconds += second.chain_seconds;
    first.reduction_seconds += second.reduction_seconds;
    return first;
}

static struct effort blocked(double flops, double columns, double seconds_a_column) {
    return (struct effort){{[FACTORING] = flops / 0.8}, flops, columns * seconds_a_column, 0};
}

static struct effort solving(double flops, double columns, double seconds_a_column) {
    return (struct effort){{[SOLVING] = flops / 0.9}, flops, columns * seconds_a_column, 0};
}

/* A tall matrix has long panels, which neither side does well. */
static struct effort qr(double least, double most) {
    double flops = 2 * least * least * (most - least / 3);
    return (struct effort){{[REFLECTING] = flops / 0.7}, flops, least * (5e-6 + most * 0.3e-9), 0};
}

static struct effort symmetric(double n, bool with_vectors) {
    double cube = n * n * n;
    return (struct effort){
        {[REDUCING] = (with_vectors ? 9.2 : 3.8) * cube}, 5 * cube, n * 11e-6, 2e-12 * cube};
}

/* A matrix near singular takes the slow route after the fast one. So much of that is counted as
 * keeps such a call no slower than the CPU is likely to be. */
static double slow_svd_seconds(double order, bool with_vectors) {
    return 0.56 * (with_vectors ? 100e-9 : 40e-9) * order * order;
}

static struct effort svd(double least, double most, bool with_vectors, bool with_device_vectors) {
    double cube = least * least * least;
    struct effort square = {{[REDUCING] = (with_vectors ? 30 : 13.3) * cube},
                            40 * cube,
                            least * 30e-6 + slow_svd_seconds(least, with_device_vectors),
                            2e-12 * cube};
    if (least == most)
        return square;
    struct effort tall = qr(least, most);
    return both(with_vectors ? both(tall, tall) : tall, square);
}

/* cuSOLVER does a part of it on the CPU. */
static struct effort nonsymmetric(double n, bool with_vectors) {
    double cube = n * n * n;
    return (struct effort){
        {[ITERATING] = (with_vectors ? 83 : 33) * cube}, 25 * cube, n * 220e-6, 3e-11 * cube};
}

/* syev and gesvd gather their vectors one rotation at a time. */
static struct effort by_rotations(struct effort effort, bool with_vectors) {
    effort.cpu_flops[REDUCING] *= with_vectors ? 2.5 : 1;
    return effort;
}

static struct effort effort_of(const struct lapack_call *call) {
    double m = (double)call->m;
    double n = (double)call->n;
    double k = (double)call->k;
    double least = fmin(m, n);
    double most = fmax(m, n);
    double sides = (double)call->nrhs;
    bool with_vectors = lapack_gives_vectors(call);
    struct effort lu = blocked(least * least * (most - least / 3), least, 3e-6 + most * 0.2e-9);
    struct effort cholesky = blocked(n * n * n / 3, n, 0.6e-6);
    double solve_seconds_a_row = solve_chain_seconds(1, call->nrhs);
    struct effort two_solves = solving(2 * n * n * sides, n, 2 * solve_seconds_a_row);
    struct effort inverse = blocked(n * n * n / 3, n, 0.6e-6);
    inverse.device_flops *= 3;
    switch (call->family) {
    case FAMILY_GETRF:
        return lu;
    case FAMILY_GETRS:
    case FAMILY_POTRS:
        return two_solves;
    case FAMILY_GESV:
        return both(lu, two_solves);
    case FAMILY_GETRI:
        return both(inverse, blocked(n * n * n, n, 1.5e-6));
    case FAMILY_POTRF:
        return cholesky;
    case FAMILY_POSV:
        return both(cholesky, two_solves);
    case FAMILY_POTRI:
        return both(inverse, inverse);
    case FAMILY_TRTRS:
        return solving(n * n * sides, n, solve_seconds_a_row);
    case FAMILY_TRTRI:
        return inverse;
    case FAMILY_GEQRF:
        return qr(least, most);
    case FAMILY_ORGQR:
        return blocked(k * (4 * m * n - 2 * (m + n) * k + 4 * k * k / 3), k, 1.5e-6);
    case FAMILY_ORMQR:
        return blocked(k * (4 * m * n - 2 * (call->side == 'L' ? n : m) * k), k, 1.2e-6);
    case FAMILY_GELS:
        return both(qr(least, most), blocked(3 * m * n * sides, least, 2e-6));
    case FAMILY_GELSD:
        return both(svd(least, most, false, true), blocked(4 * m * n * sides, least, 2e-6));
    case FAMILY_SYGVD:
        return both(symmetric(n, with_vectors),
                    blocked((with_vectors ? 2.3 : 1.3) * n * n * n, n, 3e-6));
    case FAMILY_GESDD:
        return svd(least, most, with_vectors, with_vectors);
    case FAMILY_GESVD:
        return by_rotations(svd(least, most, with_vectors, with_vectors), with_vectors);
    case FAMILY_SYEV:
        return by_rotations(symmetric(n, with_vectors), with_vectors);
    case FAMILY_GEEV:
    case FAMILY_GEEVX:
        return nonsymmetric(n, with_vectors);
    default:
        return symmetric(n, with_vectors && (call->range == 'A' || !call->range));
    }
}

static double operations_per_flop(enum element_type type) {
    return is_complex(type) ? 4 : 1;
}

/* The bytes of its factor that a solve goes through. */
static double factor_traffic(const struct lapack_call *call) {
    double square = (double)call->n * (double)call->n * (double)element_size(call->type);
    return call->family == FAMILY_TRTRS ? square / 2 : square;
}

double lapack_seconds_on_cores(const struct machine *machine, const struct lapack_call *call,
                               int64_t cores) {
    struct effort effort = effort_of(call);
    double flops = 0;
    for (enum cpu_work work = 0; work < CPU_WORK_COUNT; work++)
        flops += effort.cpu_flops[work] / pow((double)cores, cpu_works[work].scaling) /
                 (is_complex(call->type) ? cpu_works[work].complex_gain : 1);
    double seconds = flops * operations_per_flop(call->type) / core_flops_in(machine, call->type);
    if (!solves_with_factor(call))
        return seconds;
    return fmax(seconds, cpu_solving_seconds(factor_traffic(call), call->nrhs, cores));
}

/* Counts every operand both ways, but for factors that are only read, and vectors that are not. */
static double bytes_moved(const struct lapack_call *call, enum lapack_operand first) {
    enum family family = call->family;
    bool only_reads_a =
        solves_with_factor(call) || family == FAMILY_ORMQR || family == FAMILY_GELSD || call->job_u;
    double crossings[] = {
        [LAPACK_A] = only_reads_a ? 1 : 2, [LAPACK_B] = 2, [LAPACK_U] = 1, [LAPACK_V] = 1};
    double bytes = 0;
    for (enum lapack_operand operand = first; operand <= LAPACK_V; operand++) {
        struct region region = lapack_operand(call, operand);
        bytes += crossings[operand] * (region.part == PART_ALL ? 1 : 0.6) * (double)region.rows *
                 (double)region.columns * (double)region.element_size;
    }
    return bytes;
}

/* A composed QR waits for its panels, which gain nothing from more cores. */
static double panel_seconds(const struct machine *machine, const struct lapack_call *call) {
    if (!machine->device.is_composed ||
        (call->family != FAMILY_GEQRF && call->family != FAMILY_GELS))
        return 0;
    int64_t least = smaller(call->m, call->n);
    double rows = (double)larger(call->m, call->n) - (double)least / 2;
    double flops = 2 * rows * (double)least * (double)panel_width(least, WIDEST_QR_PANEL);
    return flops * operations_per_flop(call->type) / (0.25 * core_flops_in(machine, call->type));
}

static double seconds_on_device(const struct machine *machine, const struct lapack_call *call,
                                double bytes) {
    struct effort effort = effort_of(call);
    double width = (double)element_size(call->type) / 8;
    double latency = CALL_SECONDS + effort.chain_seconds * (is_complex(call->type) ? 1.5 : 1);
    return latency_factor(machine) * latency + panel_seconds(machine, call) +
           effort.reduction_seconds * width + link_seconds(machine, bytes) +
           effort.device_flops * operations_per_flop(call->type) /
               device_flops_in(machine, call->type);
}

double lapack_seconds_on_device(const struct machine *machine, const struct lapack_call *call) {
    return seconds_on_device(machine, call, bytes_moved(call, LAPACK_A));
}

double lapack_seconds_with_copy(const struct machine *machine, const struct lapack_call *call) {
    struct region factor = lapack_operand(call, LAPACK_A);
    return seconds_on_device(machine, call, bytes_moved(call, LAPACK_B)) +
           resident_seconds(machine, &factor);
}
