/* A BLAS that only counts its calls. The test compiles it with PREFIX, SUFFIX, INTEGER and CBLAS.
 */
#include <stdint.h>

#include "base/routines.h"

#define JOIN(prefix, name, suffix) prefix##name##suffix
#define SPELL(prefix, name, suffix) JOIN(prefix, name, suffix)

int toy_calls;

#define ROUTINE(name, ...)                   \
    void SPELL(PREFIX, name, SUFFIX)(void) { \
        toy_calls++;                         \
    }
LEVEL3_ROUTINES(ROUTINE, )

#ifndef WITHOUT_ISAMAX
/* Right for the only vector that it is given. */
#if CBLAS
uint64_t SPELL(PREFIX, isamax, SUFFIX)(INTEGER n) {
    return n > 0;
}
#else
INTEGER SPELL(PREFIX, isamax, SUFFIX)(const INTEGER *n) {
    return *n > 0 ? 2 : 0;
}
#endif
#endif
