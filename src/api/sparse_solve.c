/* The sparse direct solve. It is scaled on the host, and done in double precision. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/equilibrate.h"
#include "api/sparse.h"
#include "backend/host/suitesparse.h"

static hoist_status widen(const char *name, enum element_type type, const void *from, void *to,
                          int64_t count) {
    for (int64_t at = 0; at < count; at++) {
        struct scalar value = scalar_at(type, from, at);
        if (!isfinite(value.real) || !isfinite(value.imaginary))
            return FAIL(HOIST_NOT_FINITE, "'%s' holds NaN or Inf", name);
        set_scalar(double_type(type), to, at, value);
    }
    return HOIST_OK;
}

/* `system->x` holds b in the given precision. */
static hoist_status prepare(const struct csr *given, struct sparse_system *system,
                            struct scales scales) {
    struct csr *a = &system->a;
    *a = csr_shape(double_type(given->type), given->rows, given->columns, given->entries);
    TRY(csr_allocate(a));
    memcpy(a->starts, given->starts, csr_bytes(a) - (size_t)(a->starts - a->values));
    TRY(widen("a", given->type, given->values, a->values, a->entries));
    TRY(widen("b", given->type, system->x, system->b, a->rows));
    double rounding = unit_roundoff(given->type);
    TRY(system->is_definite ? equilibrate_definite(a, 64 * rounding, scales)
                            : equilibrate_general(a, scales));
    for (int64_t row = 0; row < a->rows; row++)
        set_scalar(a->type, system->b, row,
                   scalar_shifted(scalar_at(a->type, system->b, row), scales.rows[row]));
    /* What the factorisation's own rounding, or that of the entries, may leave of a zero. */
    double noise = fmax(40 * (double)a->rows * unit_roundoff(TYPE_D), 4 * rounding);
    system->least_pivot = system->is_definite ? sqrt(noise) : noise;
    return HOIST_OK;
}

static void solve_on_device(struct request *request, const struct sparse_system *system,
                            bool *is_singular) {
    int64_t size = element_size(request->type);
    size_t matrix_bytes = csr_bytes(&system->a);
    size_t vector_bytes = (size_t)(system->a.rows * element_size(system->a.type));
    char *room = scratch(request, (int64_t)(matrix_bytes + 2 * vector_bytes) / size);
    if (!room)
        return;
    struct sparse_system stored = *system;
    csr_place(&stored.a, room);
    stored.b = room + matrix_bytes;
    stored.x = stored.b + vector_bytes;
    move_bytes(request, TO_DEVICE, system->a.values, room, matrix_bytes);
    move_bytes(request, TO_DEVICE, system->b, stored.b, vector_bytes);
    struct device *device = request->context->device;
    if (is_live(request))
        request->status = device->backend->sparse->solve(device, &stored, is_singular);
    move_bytes(request, FROM_DEVICE, system->x, stored.x, vector_bytes);
}

static double largest_part(enum element_type type, const char *vector, int64_t length) {
    double largest = 0;
    for (int64_t i = 0; i < length * (is_complex(type) ? 2 : 1); i++) {
        double size = fabs(real_at(type, vector, i));
        largest = isnan(size) ? INFINITY : fmax(largest, size);
    }
    return largest;
}

/* Without pivoting for size, a singular matrix need not have a small pivot. */
static bool has_blown_up(const struct sparse_system *system) {
    const struct csr *a = &system->a;
    return 64 * unit_roundoff(TYPE_D) * largest_part(a->type, system->x, a->rows) >
           largest_part(a->type, system->b, a->rows);
}

static void solve(struct request *request, const struct sparse_system *system) {
    bool is_singular = false;
    start_part_for(request, PART_SPARSE_SOLVER);
    if (is_live(request) && system->a.index_bits == 32)
        solve_on_device(request, system, &is_singular);
    else if (is_live(request) || request->status == HOIST_NO_LIBRARY)
        request->status = suitesparse_solve(system, &is_singular);
    if (is_live(request) && (is_singular || has_blown_up(system)))
        request->status = system->is_definite
                              ? FAIL(HOIST_NOT_DEFINITE, "'a' is singular or not positive definite")
                              : FAIL(HOIST_SINGULAR, "'a' is singular to working precision");
}

/* `vectors` has room for two in complex double precision. */
static void solve_in(struct request *request, bool is_definite, const hoist_sparse *a,
                     const struct vector_argument *b, const struct vector_argument *x,
                     union native_scalar *vectors, struct scales scales) {
    struct sparse_system system = {
        .is_definite = is_definite, .b = (char *)vectors, .x = (char *)(vectors + b->length)};
    struct csr given = fetch_csr(request, a->as);
    move_vector(request, FROM_DEVICE, system.x, b);
    if (is_live(request))
        request->status = prepare(&given, &system, scales);
    csr_free(&given);
    if (is_live(request))
        solve(request, &system);
    for (int64_t row = 0; is_live(request) && row < x->length; row++)
        set_scalar(request->type, system.b, row,
                   scalar_shifted(scalar_at(system.a.type, system.x, row), scales.columns[row]));
    move_vector(request, TO_DEVICE, system.b, x);
    csr_free(&system.a);
}

hoist_status hoist_sparse_solve(hoist_context *context, hoist_sparse_method method, hoist_sparse *a,
                                hoist_vector b, hoist_vector x) {
    struct request request = request_begin(context, __func__);
    REQUIRE(&request, method == HOIST_SPARSE_CHOLESKY || method == HOIST_SPARSE_QR,
            "'method' is %d, which is not a hoist_sparse_method", (int)method);
    if (!take_sparse(&request, "a", a))
        return request_end(&request);
    int64_t order = a->as[0].rows;
    require_square(&request, &(struct matrix_argument){
                                 "a", {.rows = order, .columns = a->as[0].columns}, false});
    struct vector_argument sides = take_vector(&request, "b", &b);
    struct vector_argument solution = take_vector(&request, "x", &x);
    require_length(&request, &sides, order, "'a'");
    require_length(&request, &solution, order, "'a'");
    wait_for_work(&request);
    if (!is_live(&request) || order == 0)
        return request_end(&request);

    union native_scalar *vectors = calloc(2 * (size_t)order, sizeof *vectors);
    int *exponents = calloc(2 * (size_t)order, sizeof *exponents);
    if (vectors && exponents)
        solve_in(&request, method == HOIST_SPARSE_CHOLESKY, a, &sides, &solution, vectors,
                 (struct scales){exponents, exponents + order});
    else
        request.status = FAIL(HOIST_NO_MEMORY, "out of host memory");
    free(vectors);
    free(exponents);
    return request_end(&request);
}
