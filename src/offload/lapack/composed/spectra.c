/* syevd and gesdd. The CPU reduces the matrix to a real band and decomposes that. The device then
 * multiplies the band's vectors by the reduction's reflectors. */
#include <stdio.h>
#include <stdlib.h>

#include "base/library.h"
#include "offload/lapack/composed/composed.h"
#include "offload/lapack/drivers.h"

typedef void sytrd_routine(const char *uplo, const int *n, void *a, const int *lda, void *d,
                           void *e, void *tau, void *work, const int *lwork, int *info, size_t);
typedef void gebrd_routine(const int *m, const int *n, void *a, const int *lda, void *d, void *e,
                           void *tauq, void *taup, void *work, const int *lwork, int *info);
typedef void stedc_routine(const char *job, const int *n, void *d, void *e, void *z, const int *ldz,
                           void *work, const int *lwork, void *iwork, const int *liwork, int *info,
                           size_t);
typedef void bdsdc_routine(const char *uplo, const char *job, const int *n, void *d, void *e,
                           void *u, const int *ldu, void *vt, const int *ldvt, void *q, void *iq,
                           void *work, void *iwork, int *info, size_t, size_t);

/* Enough workspace for each of the four. */
enum { WORK_PER_ROW = 256, INTEGERS_PER_ROW = 8, LARGEST_ORDER = 26000 };

struct reduction {
    enum element_type type;
    int order, lwork;
    any_function reduce, decompose;
    char *a, *diagonal, *beside, *left_tau, *right_tau, *integers, *work;
    char *left, *right; /* the band's real vectors, with room to be made complex */
};

static hoist_status find(const struct trip *trip, enum element_type type, const char *name,
                         any_function *function) {
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%c%s_", "sdcz"[type], name);
    return library_function(trip->system_lapack, symbol, function);
}

static hoist_status prepare(const struct trip *trip, const struct lapack_call *call,
                            struct reduction *host) {
    bool is_svd = call->family == FAMILY_GESDD;
    const char *reduction = is_complex(call->type) ? "hetrd" : "sytrd";
    TRY(find(trip, call->type, is_svd ? "gebrd" : reduction, &host->reduce));
    TRY(find(trip, real_type(call->type), is_svd ? "bdsdc" : "stedc", &host->decompose));
    int64_t n = call->n;
    if (n > LARGEST_ORDER)
        return FAIL(HOIST_TOO_LARGE, "too large for LAPACK's 32-bit integers");
    int64_t size = element_size(call->type);
    int64_t square = call->job == 'N' ? 0 : n * n;
    host->lwork = (int)((is_svd ? 3 : 1) * square + WORK_PER_ROW * n);
    char **arrays[] = {&host->a,        &host->diagonal,  &host->beside,
                       &host->left_tau, &host->right_tau, &host->integers,
                       &host->work,     &host->left,      &host->right};
    const int64_t lengths[] = {
        n * n, n, n, n, n, INTEGERS_PER_ROW * n, host->lwork, square, is_svd ? square : 0};
    int64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        total += lengths[i];
    char *memory = calloc((size_t)total, (size_t)size);
    if (!memory)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    for (size_t i = 0; i < COUNT_OF(arrays); memory += lengths[i++] * size)
        *arrays[i] = memory;
    return HOIST_OK;
}

static struct reduction fetch(struct trip *trip, const struct lapack_call *call,
                              struct device_matrix a) {
    struct reduction host = {call->type, .order = (int)call->n};
    if (trip_is_live(trip))
        trip->status = prepare(trip, call, &host);
    download(trip, a, array_like(a, host.a));
    return host;
}

static void send_values(struct trip *trip, const struct lapack_call *call, char *values) {
    struct device_matrix column = {real_type(call->type), call->values, call->n, call->n, 1};
    upload(trip, array_like(column, values), column);
}

static void send_vectors(struct trip *trip, char *real_vectors, struct device_matrix to) {
    /* From the end, since they widen in place. */
    for (int64_t i = to.rows * to.columns - 1; real_vectors && is_complex(to.type) && i >= 0; i--)
        set_scalar(to.type, real_vectors, i, (struct scalar){real_at(to.type, real_vectors, i), 0});
    upload(trip, array_like(to, real_vectors), to);
}

/* The reflectors that lie `skipped` rows below the diagonal of a square. */
static struct qr reflectors_in(struct trip *trip, struct device_matrix a, int64_t skipped,
                               char *tau) {
    int64_t count = a.rows - skipped;
    struct qr qr = {block_of(a, (struct range){skipped, count}, (struct range){0, count}),
                    new_matrix(trip, count, 1)};
    upload(trip, array_like(qr.tau, tau), qr.tau);
    return qr;
}

int64_t composed_syevd(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    struct reduction host = fetch(trip, call, a);
    const int *n = &host.order;
    int info = 0;
    if (host.a && trip_is_live(trip)) {
        ((sytrd_routine *)host.reduce)("L", n, host.a, n, host.diagonal, host.beside, host.left_tau,
                                       host.work, &host.lwork, &info, 1);
        ((stedc_routine *)host.decompose)(
            call->job == 'N' ? "N" : "I", n, host.diagonal, host.beside, host.left, n, host.work,
            &host.lwork, host.integers, &(int){INTEGERS_PER_ROW * host.order}, &info, 1);
    }
    send_values(trip, call, host.diagonal);
    if (call->job != 'N')
        send_vectors(trip, host.left, a);
    if (call->job != 'N' && a.rows > 1) {
        struct device_matrix reduced = new_matrix(trip, a.rows, a.rows);
        upload(trip, array_like(reduced, host.a), reduced);
        multiply_q(trip, 'L', 'N', reflectors_in(trip, reduced, 1, host.left_tau),
                   block_of(a, range_between(1, a.rows), range_between(0, a.rows)));
    }
    free(host.a);
    return info;
}

int64_t composed_gesdd(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    struct reduction host = fetch(trip, call, a);
    const int *n = &host.order;
    int info = 0;
    if (host.a && trip_is_live(trip)) {
        ((gebrd_routine *)host.reduce)(n, n, host.a, n, host.diagonal, host.beside, host.left_tau,
                                       host.right_tau, host.work, &host.lwork, &info);
        ((bdsdc_routine *)host.decompose)("U", call->job == 'N' ? "N" : "I", n, host.diagonal,
                                          host.beside, host.left, n, host.right, n, host.work,
                                          host.integers, host.work, host.integers, &info, 1, 1);
    }
    send_values(trip, call, host.diagonal);
    if (call->job != 'N') {
        struct device_matrix u = {a.type, call->u, call->ldu, a.rows, a.rows};
        struct device_matrix vh = {a.type, call->v, call->ldv, a.rows, a.rows};
        upload(trip, array_like(a, host.a), a);
        send_vectors(trip, host.left, u);
        send_vectors(trip, host.right, vh);
        multiply_q(trip, 'L', 'N', reflectors_in(trip, a, 0, host.left_tau), u);
        if (a.rows > 1)
            multiply_q(trip, 'R', 'C', reflectors_in(trip, new_adjoint(trip, a), 1, host.right_tau),
                       columns_of(vh, range_between(1, a.rows)));
    }
    free(host.a);
    return info;
}
