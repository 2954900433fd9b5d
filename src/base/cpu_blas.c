#include "base/cpu_blas.h"

#include <string.h>

/* Under the names that the argument lists use. */
struct arguments {
    char trans_a, trans_b, side, uplo, diag;
    int64_t m, n, k, lda, ldb, ldc;
    union native_scalar alpha, beta;
    void *a, *b, *c;
};

static void call_fortran(enum routine routine, any_function function, struct arguments *given) {
#define FORTRAN_CASE(name, vendor, operation, type, list, ...)                                  \
    case ROUTINE_##name:                                                                        \
        ((void (*)(FORTRAN_PARAMETERS(list, , )))function)(                                     \
            WITHOUT_COMMA(list##_LIST(ADDRESS_OF, ADDRESS_OF, ADDRESS_OF, ADDRESS_OF, VALUE_OF) \
                              FLAGS_OF(list, LENGTH_ONE)));                                     \
        break;
    switch (routine) {
        LEVEL3_ROUTINES(FORTRAN_CASE, )
    default:
        break;
    }
}

static int cblas_flag(int first, const char *letters, char flag) {
    return first + (int)(strchr(letters, flag) - letters);
}

#define CBLAS_FLAG(name) , CBLAS_FLAG_##name
#define CBLAS_FLAG_trans_a cblas_flag(CBLAS_FIRST_TRANS, "NTC", given->trans_a)
#define CBLAS_FLAG_trans_b cblas_flag(CBLAS_FIRST_TRANS, "NTC", given->trans_b)
#define CBLAS_FLAG_uplo cblas_flag(CBLAS_FIRST_UPLO, "UL", given->uplo)
#define CBLAS_FLAG_diag cblas_flag(CBLAS_FIRST_DIAG, "NU", given->diag)
#define CBLAS_FLAG_side cblas_flag(CBLAS_FIRST_SIDE, "LR", given->side)
#define SCALAR_float(name) , given->name.singles[0]
#define SCALAR_double(name) , given->name.doubles[0]
#define SCALAR_by_address ADDRESS_OF

static void call_cblas(enum routine routine, any_function function, struct arguments *given) {
#define CBLAS_CASE(name, vendor, operation, type, list, alpha_type, beta_type, ...)   \
    case ROUTINE_##name:                                                              \
        ((void (*)(CBLAS_PARAMETERS(list, alpha_type, beta_type)))function)(          \
            CBLAS_COLUMN_MAJOR list##_LIST(CBLAS_FLAG, VALUE_OF, SCALAR_##alpha_type, \
                                           SCALAR_##beta_type, VALUE_OF));            \
        break;
    switch (routine) {
        LEVEL3_ROUTINES(CBLAS_CASE, )
    default:
        break;
    }
}

void cpu_blas_level3(const struct cpu_blas *blas, const struct level3_call *call) {
    const struct matrix *a = &call->matrices[OPERAND_A];
    const struct matrix *c = &call->matrices[OPERAND_C];
    const struct matrix *b = is_triangular(call->operation) ? c : &call->matrices[OPERAND_B];
    struct arguments given = {call->trans_a,
                              call->trans_b,
                              call->side,
                              call->uplo,
                              call->diag,
                              call->m,
                              call->n,
                              call->k,
                              a->ld,
                              b->ld,
                              c->ld,
                              native_scalar(call->alpha, call->type),
                              native_scalar(call->beta, call->type),
                              a->data,
                              b->data,
                              c->data};
    enum routine routine = level3_routine(call);
    if (blas->interface == INTERFACE_FORTRAN)
        call_fortran(routine, blas->routines[routine], &given);
    else
        call_cblas(routine, blas->routines[routine], &given);
}

int cpu_blas_threads(const struct cpu_blas *blas, int cores) {
    return blas->thread_count ? (int)smaller(larger(blas->thread_count(), 1), cores) : cores;
}

struct thread_pool cpu_blas_pool(const struct cpu_blas *blas) {
    /* Another scheduler need not run its jobs at once, nor any on the calling thread. */
    if (!blas->run_on_pool || !blas->thread_count ||
        (blas->pool_replacement && *blas->pool_replacement))
        return (struct thread_pool){0};
    return (struct thread_pool){blas->run_on_pool, blas->thread_count()};
}
