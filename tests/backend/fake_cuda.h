/* A stand-in for the CUDA driver, so that the CUDA back end runs without a GPU. Streams run late
 * and in random order, which shows up any missing wait. Misuse aborts. */
#ifndef HOIST_TESTS_FAKE_CUDA_H
#define HOIST_TESTS_FAKE_CUDA_H

#include <stdbool.h>

#include "backend/backend.h"
#include "backend/cuda/cusolver.h"

/* Makes the nth call from now fail, and with `sticky` all later ones too. 0 ends the failures. */
EXPORTED void fake_cuda_fail_at(long nth, bool sticky);
EXPORTED bool fake_cuda_has_failed(void);
EXPORTED size_t fake_cuda_bytes_allocated(void);
EXPORTED size_t fake_cuda_bytes_pinned(void);
EXPORTED int fake_cuda_context_depth(void);

/* For the fake cuBLAS. `data` is copied. */
EXPORTED int fake_cuda_enqueue(cuda_stream stream, void (*run)(const void *data), const void *data,
                               size_t size);
EXPORTED int fake_cuda_begin_call(void);
EXPORTED bool fake_cuda_is_on_device(const void *start, size_t bytes);

/* For the fake cuSOLVER: the host back end that the fake cuBLAS computes with, and a way to run
 * something on one thread, because Hoist may have borrowed this same OpenBLAS's others. */
EXPORTED struct device *fake_cublas_host(void);
EXPORTED void fake_cublas_run_alone(void (*run)(const void *data), const void *data);

static inline enum element_type type_of(int data) {
    if (data == DATA_S || data == DATA_D)
        return data == DATA_S ? TYPE_S : TYPE_D;
    return data == DATA_C ? TYPE_C : TYPE_Z;
}

#endif
