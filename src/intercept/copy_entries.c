/* The entry points of Fortran's vector copies. */
#include "intercept/visit.h"

#define COPY_PARAMETERS void *n, void *x, void *incx, void *y, void *incy

typedef void copy_routine(COPY_PARAMETERS);

__attribute__((noinline)) static void door(COPY_PARAMETERS, struct blas_slot *slot,
                                           enum routine routine, enum element_type type) {
    struct visit visit;
    int bits = visit_begin(&visit, slot, routine, y);
    if (!bits || !visit_copy(&visit, &(struct vector_copy){
                                         y, x, read_integer(n, bits), read_integer(incy, bits),
                                         read_integer(incx, bits), element_size(type)}))
        ((copy_routine *)slot->blas.routines[routine])(n, x, incx, y, incy);
    visit_end(&visit);
}

#define ENTRY(number, name, type)                                                       \
    EXPORTED copy_routine ENTRY_NAME(FORTRAN, name, number);                            \
    void ENTRY_NAME(FORTRAN, name, number)(COPY_PARAMETERS) {                           \
        struct blas_slot *slot = SLOT(FORTRAN, number);                                 \
        if (LOW_HALF(n) < SHORTEST_SPREAD || (LOW_HALF(incx) | LOW_HALF(incy)) <= 1)    \
            ((copy_routine *)slot->blas.routines[ROUTINE_##name])(n, x, incx, y, incy); \
        else                                                                            \
            door(n, x, incx, y, incy, slot, ROUTINE_##name, type);                      \
    }

#define ENTRIES(name, family, type, ...) EACH_SLOT(ENTRY, name, type)

COPY_ROUTINES(ENTRIES, )
