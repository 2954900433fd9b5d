/* Compiles the fused kernels as C. The including file sets IS_DOUBLE, and HOST_KERNELS for the name
 * of their table. */
#include "backend/host/host.h"

#include "backend/fused/dialect.h"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "backend/fused/averaging.cl"
#include "backend/fused/nearest.cl"
#include "backend/fused/products.cl"

/* These use the ones above. */
#include "backend/fused/cg.cl"
#include "backend/fused/lanczos.cl"
#include "backend/fused/lsqr.cl"
#include "backend/fused/seeding.cl"
// NOLINTEND(bugprone-suspicious-include)

#if defined(__x86_64__)
#define WIDE_VECTORS __attribute__((target("avx2,fma")))
#else
#define WIDE_VECTORS
#endif

#define BOTH_BUILDS(name, type)                                                      \
    static void name##_narrow(const void *job, long group, long groups) {            \
        name(*(const struct type *)job, group, groups);                              \
    }                                                                                \
    WIDE_VECTORS static void name##_wide(const void *job, long group, long groups) { \
        name(*(const struct type *)job, group, groups);                              \
    }
FUSED_KERNELS(BOTH_BUILDS)

#define BOTH_NAMES(name, type) {name##_narrow, name##_wide},
const struct host_kernel HOST_KERNELS[FUSED_COUNT] = {FUSED_KERNELS(BOTH_NAMES)};
