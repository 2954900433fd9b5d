/* The table through which the auditor tells the entry points what they stand in for. */
#ifndef HOIST_INTERCEPT_REGISTRY_H
#define HOIST_INTERCEPT_REGISTRY_H

#include "base/cpu_blas.h"
#include "base/report.h"

/* One library under one spelling takes a slot, and each slot has its own entry points. */
// clang-format off
#define EACH_SLOT(X, ...) \
    X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) \
    X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__) X(8, __VA_ARGS__) X(9, __VA_ARGS__) \
    X(10, __VA_ARGS__) X(11, __VA_ARGS__) X(12, __VA_ARGS__) X(13, __VA_ARGS__) \
    X(14, __VA_ARGS__) X(15, __VA_ARGS__) X(16, __VA_ARGS__) X(17, __VA_ARGS__) \
    X(18, __VA_ARGS__) X(19, __VA_ARGS__) X(20, __VA_ARGS__) X(21, __VA_ARGS__) \
    X(22, __VA_ARGS__) X(23, __VA_ARGS__)
// clang-format on
#define SLOT_ENUMERATOR(number, ...) SLOT_##number,
enum { EACH_SLOT(SLOT_ENUMERATOR, ) SLOT_COUNT };

enum { MAX_SKIPPED_LIBRARIES = 16 };

struct blas_slot {
    struct cpu_blas blas;
    const void *owner; /* the library's link map; null while the slot is free */
    any_function isamax,
        getrf; /* to probe with; null if the spelling says that integers have 64 bits */
    _Atomic int integer_bits; /* 0 until the first call that needs it */
};

/* Every user of CUDA's driver starts with one of these. */
#define CUDA_DOORS(X) X(cuInit) X(cuGetProcAddress) X(cuGetProcAddress_v2)
#define DOOR_ENUMERATOR(name) DOOR_##name,
enum { CUDA_DOORS(DOOR_ENUMERATOR) CUDA_DOOR_COUNT };

struct registry {
    struct blas_slot slots[INTERFACE_COUNT][SLOT_COUNT];
    struct skipped_library skipped[MAX_SKIPPED_LIBRARIES];
    int skipped_count;
    any_function cuda_doors[CUDA_DOOR_COUNT];
    const void *cuda_owner;        /* the driver's link map */
    _Atomic bool has_unheard_cuda; /* a driver whose doors could not be redirected */
};

/* The auditor writes here before this library is relocated, so it must start as all zeros. For the
 * same reason the auditor finds it, and the entry points, by their exported names. */
extern EXPORTED struct registry hoist_registry;

#define ENTRY_NAME(interface, routine, slot) hoist_##interface##_##routine##_##slot
#define ENTRY_NAME_FORMAT "hoist_%s_%s_%d"

#endif
