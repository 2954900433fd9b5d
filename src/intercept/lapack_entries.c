/* The entry points of LAPACK, which work as those of level 3 do. */
#include "base/lapack_abi.h"
#include "intercept/process.h"
#include "intercept/visit.h"
#include "offload/lapack/cost.h"

#define FLAG_FIELD(name) , .name = read_letter(name)
#define INTEGER_FIELD(name) , .name = read_integer(name, bits)
#define POINTER_FIELD(name) , .name = (name)

#define ENTRY(number, name, family, domain, rows)                                         \
    EXPORTED FORTRAN_##name ENTRY_NAME(FORTRAN, name, number);                            \
    void ENTRY_NAME(FORTRAN, name, number)(LAPACK_PARAMETERS(family, domain)) {           \
        if (is_small_matrix(LOW_HALF(rows), LOW_HALF(n), process_unvisited_work()))       \
            ORIGINAL(FORTRAN, name, SLOT(FORTRAN, number))(LAPACK_NAMES(family, domain)); \
        else                                                                              \
            door_##name(LAPACK_NAMES(family, domain), SLOT(FORTRAN, number));             \
    }

#define DOOR(name, family, type, domain, rows, ...)                                            \
    typedef void FORTRAN_##name(LAPACK_PARAMETERS(family, domain));                            \
    __attribute__((noinline)) static void door_##name(LAPACK_PARAMETERS(family, domain),       \
                                                      struct blas_slot *slot) {                \
        struct visit visit;                                                                    \
        int bits = visit_begin(&visit, slot, ROUTINE_##name, a);                               \
        if (!bits ||                                                                           \
            !visit_lapack(&visit, &(struct lapack_call){                                       \
                                      FAMILY_##family, type,                                   \
                                      .integer_bits = bits domain##_ARGUMENTS(                 \
                                          family, FLAG_FIELD, INTEGER_FIELD, POINTER_FIELD)})) \
            ORIGINAL(FORTRAN, name, slot)(LAPACK_NAMES(family, domain));                       \
        visit_end(&visit);                                                                     \
    }                                                                                          \
    EACH_SLOT(ENTRY, name, family, domain, rows)

LAPACK_ROUTINES(DOOR, )
