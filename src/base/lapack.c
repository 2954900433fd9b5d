#include "base/lapack.h"

#include <string.h>

#include "base/lapack_abi.h"

enum routine lapack_routine(const struct lapack_call *call) {
#define ROUTINE_BY_KIND(name, family, type, ...) [FAMILY_##family][type] = ROUTINE_##name,
    static const enum routine routines[FAMILY_COUNT][TYPE_COUNT] = {
        LAPACK_ROUTINES(ROUTINE_BY_KIND, ) LAPACK_HELPERS(ROUTINE_BY_KIND, )};
    return routines[call->family][call->type];
}

#define AS_ONE(name) , .name = 1
#define INTEGERS_TAKEN(real, complex, family, ...) \
    [FAMILY_##family] = {.type = TYPE_Z COMPLEX_ARGUMENTS(family, AS_NOTHING, AS_ONE, AS_NOTHING)},
static const struct lapack_call taken[FAMILY_COUNT] = {LAPACK_FAMILIES(INTEGERS_TAKEN, )};

bool takes_workspace(enum family family) {
    return taken[family].lwork;
}

static bool is_svd(enum family family) {
    return family == FAMILY_GESDD || family == FAMILY_GESVD;
}

void lapack_complete(struct lapack_call *call) {
    if (!taken[call->family].m)
        call->m = call->n;
    if (call->family != FAMILY_GESDD)
        return;
    call->job_u = call->job_v = call->job;
    if (call->job == 'O')
        *(call->m >= call->n ? &call->job_v : &call->job_u) = 'A';
}

static bool is_absent_or(char flag, const char *letters) {
    return !flag || strchr(letters, flag);
}

static bool flags_are_valid(const struct lapack_call *call) {
    const char *jobs = is_svd(call->family) ? "ASON" : "NV";
    const char plain_or_adjoint[] = {'N', adjoint_flag(call->type), '\0'};
    bool takes_any_trans = call->family == FAMILY_GETRS || call->family == FAMILY_TRTRS;
    bool needs_both_sides = call->sense == 'E' || call->sense == 'B';
    return is_absent_or(call->job, jobs) && is_absent_or(call->job_u, jobs) &&
           is_absent_or(call->job_v, jobs) && !(call->job_u == 'O' && call->job_v == 'O') &&
           is_absent_or(call->trans, takes_any_trans ? "NTC" : plain_or_adjoint) &&
           is_absent_or(call->uplo, "LU") && is_absent_or(call->diag, "NU") &&
           is_absent_or(call->side, "LR") && is_absent_or(call->range, "AVI") &&
           is_absent_or(call->balance, "NPSB") && is_absent_or(call->sense, "NEVB") &&
           (!needs_both_sides || (call->job_u == 'V' && call->job_v == 'V'));
}

static bool range_is_valid(const struct lapack_call *call) {
    if (call->range == 'V')
        return call->n == 0 ||
               real_at(call->type, call->lower, 0) < real_at(call->type, call->upper, 0);
    return call->range != 'I' ||
           (call->first >= 1 && call->first <= larger(call->n, 1) &&
            call->last >= smaller(call->n, call->first) && call->last <= call->n);
}

static bool sizes_are_valid(const struct lapack_call *call) {
    if (call->m < 0 || call->n < 0 || call->k < 0 || call->nrhs < 0)
        return false;
    switch (call->family) {
    case FAMILY_ORGQR:
        return call->k <= call->n && call->n <= call->m;
    case FAMILY_ORMQR:
        return call->k <= (call->side == 'L' ? call->m : call->n);
    case FAMILY_SYGVD:
        return call->problem >= 1 && call->problem <= 3;
    default:
        return range_is_valid(call);
    }
}

bool lapack_is_valid(const struct lapack_call *call) {
    if (!flags_are_valid(call) || !sizes_are_valid(call))
        return false;
    const struct lapack_call *takes = &taken[call->family];
    if (call->lda < 1 || call->ldb < takes->ldb || call->ldu < takes->ldu || call->ldv < takes->ldv)
        return false;
    for (enum lapack_operand operand = LAPACK_A; operand <= LAPACK_V; operand++) {
        struct region region = lapack_operand(call, operand);
        if (region.ld < region.rows)
            return false;
    }
    return true;
}

static struct workspace_sizes least_for_divide_and_conquer(const struct lapack_call *call) {
    int64_t n = call->n;
    if (call->job == 'N')
        return is_complex(call->type) ? (struct workspace_sizes){n + 1, n, 1}
                                      : (struct workspace_sizes){2 * n + 1, 0, 1};
    if (is_complex(call->type))
        return (struct workspace_sizes){2 * n + n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n};
    return (struct workspace_sizes){1 + 6 * n + 2 * n * n, 0, 3 + 5 * n};
}

static int64_t least_for_gesdd(const struct lapack_call *call) {
    int64_t least = smaller(call->m, call->n);
    int64_t most = larger(call->m, call->n);
    int64_t square = least * least;
    bool is_real = !is_complex(call->type);
    switch (call->job) {
    case 'N':
        return is_real ? 3 * least + larger(most, 7 * least) : 2 * least + most;
    case 'O':
        return is_real ? 3 * least + larger(most, 5 * square + 4 * least)
                       : 2 * square + 2 * least + most;
    case 'S':
        return is_real ? 4 * square + 7 * least : square + 3 * least;
    default:
        return (is_real ? 4 * square + 6 * least : square + 2 * least) + most;
    }
}

static int64_t least_for_gelsd(const struct lapack_call *call) {
    enum { LEAF_ORDER = 25 };
    int64_t least = smaller(call->m, call->n);
    /* The manual leaves out the longer side, which the complex routine checks unless it is tall. */
    int64_t length = call->m >= 2 * call->n ? least : larger(call->m, call->n);
    if (is_complex(call->type))
        return 2 * least + larger(least * call->nrhs, length);
    int64_t levels = 0;
    for (int64_t order = LEAF_ORDER + 1; order <= least; order *= 2)
        levels++;
    return least * (12 + 2 * LEAF_ORDER + 8 * levels + call->nrhs) +
           (int64_t)(LEAF_ORDER + 1) * (LEAF_ORDER + 1);
}

static int64_t least_lwork(const struct lapack_call *call) {
    int64_t n = call->n;
    int64_t least = smaller(call->m, n);
    int64_t most = larger(call->m, n);
    bool is_real = !is_complex(call->type);
    switch (call->family) {
    case FAMILY_ORMQR:
        return call->side == 'L' ? n : call->m;
    case FAMILY_GELS:
        return least + larger(least, call->nrhs);
    case FAMILY_GELSD:
        return least_for_gelsd(call);
    case FAMILY_SYEV:
        return (is_real ? 3 : 2) * n - 1;
    case FAMILY_GESDD:
        return least_for_gesdd(call);
    case FAMILY_GESVD:
        return is_real ? larger(3 * least + most, 5 * least) : 2 * least + most;
    case FAMILY_GEEV:
        return (is_real ? 3 + lapack_gives_vectors(call) : 2) * n;
    case FAMILY_GEEVX:
        if (call->sense == 'V' || call->sense == 'B')
            return n * (n + (is_real ? 6 : 2));
        return (2 + (is_real && lapack_gives_vectors(call))) * n;
    default:
        return takes_workspace(call->family) ? n : 0;
    }
}

struct workspace_sizes lapack_least_workspace(const struct lapack_call *call) {
    int64_t n = call->n;
    if (call->family == FAMILY_SYEVD || call->family == FAMILY_SYGVD)
        return least_for_divide_and_conquer(call);
    if (call->family == FAMILY_SYEVR)
        return is_complex(call->type) ? (struct workspace_sizes){2 * n, 24 * n, 10 * n}
                                      : (struct workspace_sizes){26 * n, 0, 10 * n};
    return (struct workspace_sizes){.lwork = least_lwork(call)};
}

static struct region shaped(const struct lapack_call *call, void *data, int64_t ld, int64_t rows,
                            int64_t columns) {
    return (struct region){.data = data,
                           .ld = ld,
                           .rows = rows,
                           .columns = columns,
                           .element_size = element_size(call->type)};
}

static struct region square_part(const struct lapack_call *call, void *data, int64_t ld) {
    struct region region = shaped(call, data, ld, call->m, call->n);
    if (call->uplo)
        region.part = call->uplo == 'L' ? PART_LOWER : PART_UPPER;
    /* The rest take a triangular factor, not a Hermitian matrix. */
    bool is_hermitian = call->job || call->family == FAMILY_POTRF || call->family == FAMILY_POSV;
    if (call->diag == 'U')
        region.diagonal = DIAGONAL_UNIT;
    else if (call->uplo && is_hermitian && is_complex(call->type))
        region.diagonal = DIAGONAL_REAL;
    return region;
}

static struct region vectors(const struct lapack_call *call, bool is_left) {
    char job = (char)(is_left ? call->job_u : call->job_v);
    if (call->family == FAMILY_SYEVR && !is_left)
        job = call->job;
    if (!job || job == 'N')
        return shaped(call, NULL, 0, 0, 0);
    int64_t length = is_left ? call->m : call->n;
    int64_t count = job == 'A' ? length : smaller(call->m, call->n);
    struct region region = is_left ? shaped(call, call->u, call->ldu, length, count)
                                   : shaped(call, call->v, call->ldv, count, length);
    if (job == 'O') {
        region.data = call->a;
        region.ld = call->lda;
    }
    return region;
}

struct region lapack_operand(const struct lapack_call *call, enum lapack_operand operand) {
    if (operand == LAPACK_U || operand == LAPACK_V)
        return vectors(call, operand == LAPACK_U);
    if (call->family == FAMILY_ORMQR)
        return operand == LAPACK_B ? shaped(call, call->b, call->ldb, call->m, call->n)
                                   : shaped(call, call->a, call->lda,
                                            call->side == 'L' ? call->m : call->n, call->k);
    if (operand == LAPACK_A)
        return square_part(call, call->a, call->lda);
    if (call->family == FAMILY_SYGVD)
        return square_part(call, call->b, call->ldb);
    int64_t rows = taken[call->family].ldb ? larger(call->m, call->n) : 0;
    return shaped(call, call->b, call->ldb, rows, call->nrhs);
}
