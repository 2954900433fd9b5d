/* Finds the one CUDA installation that the libraries are taken from. */
#ifndef HOIST_BACKEND_CUDA_SEARCH_H
#define HOIST_BACKEND_CUDA_SEARCH_H

#include "base/status.h"

enum { OLDEST_CUDA = 12, NEWEST_CUDA = 13 };

/* Takes no CUDA with a major version above `newest`. For one thread at a time. */
hoist_status search_cublas(int newest, void **library);

/* From the installation that `cublas` belongs to. */
hoist_status search_cusparse(void *cublas, void **library);
hoist_status search_cusolver(void *cublas, void **library);
hoist_status search_nvrtc(void *cublas, void **library);

/* NVRTC opens this by name when it first compiles, and may not look in its own folder. */
void search_nvrtc_builtins(void *nvrtc, int major, int minor);

#endif
