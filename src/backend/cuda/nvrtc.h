/* Compiles CUDA C with NVRTC, which is declared here so that Hoist builds without it. */
#ifndef HOIST_BACKEND_CUDA_NVRTC_H
#define HOIST_BACKEND_CUDA_NVRTC_H

#include "backend/kernel_cache.h"
#include "base/library.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the tag is NVRTC's
typedef struct _nvrtcProgram *nvrtc_program;

/* X(symbol, parameters...) */
#define NVRTC_FUNCTIONS(X)                                                                       \
    X(nvrtcVersion, int *, int *)                                                                \
    X(nvrtcGetNumSupportedArchs, int *)                                                          \
    X(nvrtcGetSupportedArchs, int *)                                                             \
    X(nvrtcCreateProgram, nvrtc_program *, const char *, const char *, int, const char *const *, \
      const char *const *)                                                                       \
    X(nvrtcDestroyProgram, nvrtc_program *)                                                      \
    X(nvrtcCompileProgram, nvrtc_program, int, const char *const *)                              \
    X(nvrtcGetProgramLogSize, nvrtc_program, size_t *)                                           \
    X(nvrtcGetProgramLog, nvrtc_program, char *)                                                 \
    X(nvrtcGetCUBINSize, nvrtc_program, size_t *)                                                \
    X(nvrtcGetCUBIN, nvrtc_program, char *)                                                      \
    X(nvrtcGetPTXSize, nvrtc_program, size_t *)                                                  \
    X(nvrtcGetPTX, nvrtc_program, char *)

/* For one thread at a time. */
hoist_status nvrtc_load(void **library);
void nvrtc_version(char *version, size_t size);

/* What cuModuleLoadData takes, for a card whose capability is 10 major + minor, from the cache on
 * disk if it is there. `definitions` are -D options with spaces between. */
hoist_status nvrtc_build(const char *source, const char *definitions, int capability,
                         struct binary *binary);

#endif
