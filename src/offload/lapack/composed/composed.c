#include "offload/lapack/composed/composed.h"

int64_t run_composed(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    size_t used = trip->used;
    int64_t info = 0;
    switch (call->family) {
    case FAMILY_GETRF:
        info = composed_getrf(trip, call, a);
        break;
    case FAMILY_GETRS:
        composed_getrs(trip, call, a);
        break;
    case FAMILY_POTRF:
        info = composed_potrf(trip, call, a);
        break;
    case FAMILY_GEQRF:
        composed_geqrf(trip, call, a);
        break;
    case FAMILY_ORGQR:
        composed_orgqr(trip, call, a);
        break;
    case FAMILY_ORMQR:
        composed_ormqr(trip, call, a);
        break;
    case FAMILY_SYEVD:
        info = composed_syevd(trip, call, a);
        break;
    case FAMILY_GESDD:
        info = composed_gesdd(trip, call, a);
        break;
    default:
        info = 1;
    }
    /* What reuses this memory comes later in the same lane. */
    trip->used = used;
    return trip_is_live(trip) ? info : 1;
}
