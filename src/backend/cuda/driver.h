/* The part of the CUDA driver API that Hoist uses, declared here so that it builds without it. */
#ifndef HOIST_BACKEND_CUDA_DRIVER_H
#define HOIST_BACKEND_CUDA_DRIVER_H

#include "base/library.h"

typedef struct CUctx_st *cuda_context;
typedef struct CUstream_st *cuda_stream;
typedef struct CUevent_st *cuda_event;
typedef struct CUmod_st *cuda_module;
typedef struct CUfunc_st *cuda_function;
typedef unsigned long long cuda_address;

struct cuda_copy_end {
    size_t x_bytes, y;
    int memory;
    const void *host;
    cuda_address device;
    void *array;
    size_t pitch;
};

struct cuda_copy {
    struct cuda_copy_end from, to;
    size_t width_bytes, height;
};

/* X(our name, the vendor's name, value) */
#define DRIVER_CONSTANTS(X)                                                    \
    X(DRIVER_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                       \
    X(DRIVER_NOT_READY, CUDA_ERROR_NOT_READY, 600)                             \
    X(POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                \
    X(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                          \
    X(EVENT_WITHOUT_TIMING, CU_EVENT_DISABLE_TIMING, 2)                        \
    X(CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                      \
    X(MEMORY_HOST, CU_MEMORYTYPE_HOST, 1)                                      \
    X(MEMORY_DEVICE, CU_MEMORYTYPE_DEVICE, 2)                                  \
    X(ATTRIBUTE_KILOHERTZ, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                 \
    X(ATTRIBUTE_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(ATTRIBUTE_MEMORY_KILOHERTZ, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)   \
    X(ATTRIBUTE_BUS_BITS, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)     \
    X(ATTRIBUTE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)       \
    X(ATTRIBUTE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)       \
    X(ATTRIBUTE_DOUBLE_RATIO, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 87)

enum { DRIVER_CONSTANTS(VENDOR_CONSTANT) };

/* X(symbol, parameters...) */
#define DRIVER_FUNCTIONS(X)                                                                      \
    X(cuInit, unsigned)                                                                          \
    X(cuDriverGetVersion, int *)                                                                 \
    X(cuGetErrorString, VENDOR_ENUM(CUresult), const char **)                                    \
    X(cuDeviceGetCount, int *)                                                                   \
    X(cuDeviceGet, int *, int)                                                                   \
    X(cuDeviceGetName, char *, int, int)                                                         \
    X(cuDeviceGetPCIBusId, char *, int, int)                                                     \
    X(cuDeviceGetAttribute, int *, VENDOR_ENUM(CUdevice_attribute), int)                         \
    X(cuDeviceTotalMem_v2, size_t *, int)                                                        \
    X(cuDevicePrimaryCtxRetain, cuda_context *, int)                                             \
    X(cuDevicePrimaryCtxRelease_v2, int)                                                         \
    X(cuCtxGetId, cuda_context, unsigned long long *)                                            \
    X(cuCtxPushCurrent_v2, cuda_context)                                                         \
    X(cuCtxPopCurrent_v2, cuda_context *)                                                        \
    X(cuThreadExchangeStreamCaptureMode, VENDOR_ENUM(CUstreamCaptureMode) *)                     \
    X(cuMemGetInfo_v2, size_t *, size_t *)                                                       \
    X(cuMemAlloc_v2, cuda_address *, size_t)                                                     \
    X(cuMemFree_v2, cuda_address)                                                                \
    X(cuPointerGetAttribute, void *, VENDOR_ENUM(CUpointer_attribute), cuda_address)             \
    X(cuMemHostRegister_v2, void *, size_t, unsigned)                                            \
    X(cuMemHostUnregister, void *)                                                               \
    X(cuMemcpyHtoDAsync_v2, cuda_address, const void *, size_t, cuda_stream)                     \
    X(cuMemcpyDtoHAsync_v2, void *, cuda_address, size_t, cuda_stream)                           \
    X(cuMemcpy2DAsync_v2, const VENDOR_STRUCT(CUDA_MEMCPY2D, cuda_copy) *, cuda_stream)          \
    X(cuMemsetD8Async, cuda_address, unsigned char, size_t, cuda_stream)                         \
    X(cuMemsetD2D32Async, cuda_address, size_t, unsigned, size_t, size_t, cuda_stream)           \
    X(cuModuleLoadData, cuda_module *, const void *)                                             \
    X(cuModuleUnload, cuda_module)                                                               \
    X(cuModuleGetFunction, cuda_function *, cuda_module, const char *)                           \
    X(cuLaunchKernel, cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, cuda_stream, void **, void **)                                                   \
    X(cuStreamCreate, cuda_stream *, unsigned)                                                   \
    X(cuStreamSynchronize, cuda_stream)                                                          \
    X(cuStreamDestroy_v2, cuda_stream)                                                           \
    X(cuEventCreate, cuda_event *, unsigned)                                                     \
    X(cuEventRecord, cuda_event, cuda_stream)                                                    \
    X(cuEventQuery, cuda_event)                                                                  \
    X(cuEventDestroy_v2, cuda_event)

#define DRIVER_MEMBER(symbol, ...) VENDOR_ENUM(CUresult) (*symbol)(__VA_ARGS__);
struct driver {
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
    void *library;
    int version; /* 1000 major + 10 minor: the newest CUDA that it runs */
};

/* Valid once driver_load has succeeded. */
extern struct driver driver;

hoist_status driver_load(void);

hoist_status driver_failure(int code, const char *call, const char *function, const char *file,
                            int line);

static inline hoist_status driver_check(int code, const char *call, const char *function,
                                        const char *file, int line) {
    return code == 0 ? HOIST_OK : driver_failure(code, call, function, file, line);
}

#define DRIVER(symbol, ...) \
    driver_check(driver.symbol(__VA_ARGS__), #symbol, __func__, __FILE__, __LINE__)

#endif
