/* The entry points of levels 3 and 2. Each slot has one for every routine. It jumps straight to the
 * library with a small call, and takes any other to the routine's door, which gathers the
 * arguments. */
#include "intercept/process.h"
#include "intercept/visit.h"
#include "offload/cost.h"

/* From an upper bound on the sizes. */
#define GEMM_IS_SMALL(SIZE, limit) is_small_work(SIZE(m), SIZE(n), SIZE(k), limit)
#define SYMM_IS_SMALL(SIZE, limit) is_small_work(SIZE(m), SIZE(n), SIZE(m) | SIZE(n), limit)
#define SYRK_IS_SMALL(SIZE, limit) is_small_work(SIZE(n), SIZE(n), SIZE(k), limit)
#define SYR2K_IS_SMALL SYRK_IS_SMALL
#define TRMM_IS_SMALL SYMM_IS_SMALL
#define TRSM_IS_SMALL SYMM_IS_SMALL
#define GEMV_IS_SMALL(SIZE, limit) is_small_face(SIZE(m), SIZE(n), limit)
#define HEMV_IS_SMALL(SIZE, limit) is_small_face(SIZE(n), SIZE(n), limit)
#define FORTRAN_SIZE LOW_HALF
#define CBLAS_SIZE(name) ((int32_t)(name))

#define FIELD_AS_GIVEN(name) , .name = (name)
#define FIELD_BY_ADDRESS(name) , .name = &(name)
#define FIELD_float FIELD_BY_ADDRESS
#define FIELD_double FIELD_BY_ADDRESS
#define FIELD_by_address FIELD_AS_GIVEN
#define FORTRAN_FIELDS(list, alpha_type, beta_type) .order = NULL ALL_OF(list, FIELD_AS_GIVEN)
#define CBLAS_FIELDS(list, alpha_type, beta_type)                                       \
    .order = &order list##_LIST(FIELD_BY_ADDRESS, FIELD_BY_ADDRESS, FIELD_##alpha_type, \
                                FIELD_##beta_type, FIELD_AS_GIVEN)

#define ENTRY(number, name, list, alpha_type, beta_type, I)                         \
    EXPORTED I##_##name ENTRY_NAME(I, name, number);                                \
    void ENTRY_NAME(I, name, number)(I##_PARAMETERS(list, alpha_type, beta_type)) { \
        if (list##_IS_SMALL(I##_SIZE, process_unvisited_work()))                    \
            ORIGINAL(I, name, SLOT(I, number))(I##_NAMES(list));                    \
        else                                                                        \
            door_##I##_##name(I##_NAMES(list), SLOT(I, number));                    \
    }

#define DOOR(name, vendor, operation, type, list, alpha_type, beta_type, I)      \
    typedef void I##_##name(I##_PARAMETERS(list, alpha_type, beta_type));        \
    __attribute__((noinline)) static void door_##I##_##name(                     \
        I##_PARAMETERS(list, alpha_type, beta_type), struct blas_slot *slot) {   \
        struct raw_arguments raw = {I##_FIELDS(list, alpha_type, beta_type)};    \
        struct visit visit;                                                      \
        if (!visit_begin(&visit, slot, ROUTINE_##name, raw.c ? raw.c : raw.b) || \
            !visit_blas(&visit, &raw))                                           \
            ORIGINAL(I, name, slot)(I##_NAMES(list));                            \
        visit_end(&visit);                                                       \
    }                                                                            \
    EACH_SLOT(ENTRY, name, list, alpha_type, beta_type, I)

LEVEL3_ROUTINES(DOOR, FORTRAN)
LEVEL3_ROUTINES(DOOR, CBLAS)
LEVEL2_ROUTINES(DOOR, FORTRAN)
LEVEL2_ROUTINES(DOOR, CBLAS)
