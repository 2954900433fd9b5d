/* Compiles only if Hoist's own declarations of SuiteSparse agree with its headers. */
#include <SuiteSparseQR_C.h>

#include "same.h"

#include "backend/host/suitesparse.h"

SUITESPARSE_CONSTANTS(SAME_VALUE)

#define SAME_PLACE(kind, member)                                                              \
    _Static_assert(offsetof(struct suite_##kind, member) == offsetof(cholmod_##kind, member), \
                   #member);
SAME_PLACE(common, supernodal)
SAME_PLACE(common, print)
SAME_PLACE(common, nmethods)
SAME_PLACE(sparse, nzmax)
SAME_PLACE(sparse, p)
SAME_PLACE(sparse, i)
SAME_PLACE(sparse, x)
SAME_PLACE(sparse, stype)
SAME_PLACE(sparse, itype)
SAME_PLACE(sparse, xtype)
SAME_PLACE(sparse, sorted)
SAME_PLACE(dense, d)
SAME_PLACE(dense, x)
SAME_PLACE(dense, xtype)
_Static_assert(sizeof(struct suite_common) >= sizeof(cholmod_common) &&
                   sizeof(struct suite_sparse) == sizeof(cholmod_sparse) &&
                   sizeof(struct suite_dense) == sizeof(cholmod_dense),
               "sizes");
