#include "backend/host/suitesparse.h"

#include <stdlib.h>
#include <string.h>

#include "base/library.h"

/* X(symbol, result, parameters...). The last parameter of each is the common block. */
#define FUNCTIONS(X)                                                                               \
    X(cholmod_l_start, int, void *)                                                                \
    X(cholmod_l_finish, int, void *)                                                               \
    X(cholmod_l_analyze, void *, struct suite_sparse *, void *)                                    \
    X(cholmod_l_factorize, int, struct suite_sparse *, void *, void *)                             \
    X(cholmod_l_rcond, double, void *, void *)                                                     \
    X(cholmod_l_solve, struct suite_dense *, int, void *, struct suite_dense *, void *)            \
    X(cholmod_l_free_factor, int, void **, void *)                                                 \
    X(cholmod_l_free_dense, int, struct suite_dense **, void *)                                    \
    X(SuiteSparseQR_C, int64_t, int, double, int64_t, int, struct suite_sparse *, void *,          \
      struct suite_dense *, void *, struct suite_dense **, void *, void *, void *, void *, void *, \
      void *)

#define MEMBER(symbol, result, ...) result (*symbol)(__VA_ARGS__);
struct session {
    FUNCTIONS(MEMBER)
    struct suite_sparse a;
    struct suite_dense b, *x;
    struct suite_common common;
};

hoist_status suitesparse_open(void **library) {
    const char *const names[] = {"libspqr.so.4", "libspqr.so.3", "libspqr.so.2"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (library_open(names[i], library) == HOIST_OK)
            return HOIST_OK;
    return FAIL(HOIST_NO_LIBRARY, "no libspqr.so.2, 3 or 4 (SuiteSparse) on the loader's path");
}

static hoist_status load(struct session *session) {
    void *library = NULL;
    TRY(suitesparse_open(&library));
#define LOAD(symbol, ...) TRY(library_function(library, #symbol, (any_function *)&session->symbol));
    FUNCTIONS(LOAD)
    return HOIST_OK;
}

static bool cholesky_is_singular(struct session *session, double least_pivot) {
    void *common = &session->common;
    void *factor = session->cholmod_l_analyze(&session->a, common);
    bool is_factored = factor && session->cholmod_l_factorize(&session->a, factor, common);
    /* The squared ratio of L's extreme diagonals, or 0 if A is not definite. */
    bool is_singular =
        is_factored && !(session->cholmod_l_rcond(factor, common) > least_pivot * least_pivot);
    if (is_factored && !is_singular)
        session->x = session->cholmod_l_solve(SUITE_WHOLE_SYSTEM, factor, &session->b, common);
    session->cholmod_l_free_factor(&factor, common);
    return is_singular;
}

static bool qr_is_singular(struct session *session, double least_pivot) {
    enum { GIVE_THE_SOLUTION = 2 };
    int64_t order = (int64_t)session->a.nrow;
    int64_t rank = session->SuiteSparseQR_C(SUITE_COLAMD, least_pivot, 0, GIVE_THE_SOLUTION,
                                            &session->a, NULL, &session->b, NULL, &session->x, NULL,
                                            NULL, NULL, NULL, NULL, &session->common);
    return rank >= 0 && rank < order;
}

static hoist_status solve_in(struct session *session, const struct sparse_system *system,
                             bool *is_singular) {
    session->cholmod_l_start(&session->common);
    session->common.print = 0;
    /* That ends with AMD. The next is METIS, which resets the program's signal handlers and rand.
     */
    session->common.nmethods = 2;
    /* The other kind of factorisation takes indefinite matrices, with no pivoting. */
    session->common.supernodal = SUITE_SUPERNODAL;
    *is_singular =
        (system->is_definite ? cholesky_is_singular : qr_is_singular)(session, system->least_pivot);
    bool has_answer = *is_singular || session->x;
    if (session->x)
        memcpy(system->x, session->x->x, (size_t)(system->a.rows * element_size(system->a.type)));
    session->cholmod_l_free_dense(&session->x, &session->common);
    session->cholmod_l_finish(&session->common);
    return has_answer ? HOIST_OK : FAIL(HOIST_NO_MEMORY, "the sparse factors do not fit in memory");
}

static int64_t *widened(int bits, const void *integers, int64_t count) {
    int64_t *wide = calloc((size_t)count + 1, sizeof *wide);
    for (int64_t i = 0; wide && i < count; i++)
        wide[i] = integer_at(bits, integers, i);
    return wide;
}

static hoist_status solve_by_columns(struct session *session, const struct sparse_system *system,
                                     const struct csr *columns, bool *is_singular) {
    size_t order = (size_t)columns->rows;
    int kind = is_complex(columns->type) ? SUITE_COMPLEX : SUITE_REAL;
    session->b = (struct suite_dense){order, 1, order, order, system->b, NULL, kind, SUITE_DOUBLE};
    session->a =
        (struct suite_sparse){.nrow = order,
                              .ncol = order,
                              .nzmax = (size_t)columns->entries,
                              .p = widened(columns->index_bits, columns->starts, columns->rows + 1),
                              .i = widened(columns->index_bits, columns->indices, columns->entries),
                              .x = columns->values,
                              .stype = system->is_definite,
                              .itype = SUITE_LONG,
                              .xtype = kind,
                              .dtype = SUITE_DOUBLE,
                              .sorted = true,
                              .packed = true};
    hoist_status status = session->a.p && session->a.i
                              ? solve_in(session, system, is_singular)
                              : FAIL(HOIST_NO_MEMORY, "out of host memory");
    free(session->a.p);
    free(session->a.i);
    return status;
}

hoist_status suitesparse_solve(const struct sparse_system *system, bool *is_singular) {
    struct session session = {0};
    struct csr columns;
    TRY(load(&session));
    TRY(csr_transpose(&system->a, 'T', &columns));
    hoist_status status = solve_by_columns(&session, system, &columns, is_singular);
    csr_free(&columns);
    return status;
}
