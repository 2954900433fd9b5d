/* The part of OpenCL 1.2 that Hoist uses, declared here so that it builds without the headers. */
#ifndef HOIST_BACKEND_OPENCL_LOADER_H
#define HOIST_BACKEND_OPENCL_LOADER_H

#include "base/library.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the tags are OpenCL's
typedef struct _cl_platform_id *ocl_platform;
typedef struct _cl_device_id *ocl_device;
typedef struct _cl_context *ocl_context;
typedef struct _cl_command_queue *ocl_queue;
typedef struct _cl_mem *ocl_memory;
typedef struct _cl_program *ocl_program;
typedef struct _cl_kernel *ocl_kernel;
typedef struct _cl_event *ocl_event;
// NOLINTEND(bugprone-reserved-identifier)

/* X(our name, the vendor's name, value) */
#define OCL_SAME(X, name, value) X(OCL_##name, CL_##name, value)
#define OPENCL_CONSTANTS(X)                                 \
    OCL_SAME(X, COMPLETE, 0)                                \
    OCL_SAME(X, DEVICE_TYPE_CPU, 2)                         \
    OCL_SAME(X, DEVICE_TYPE_GPU, 4)                         \
    OCL_SAME(X, DEVICE_TYPE_ACCELERATOR, 8)                 \
    OCL_SAME(X, DEVICE_TYPE, 0x1000)                        \
    OCL_SAME(X, DEVICE_VENDOR_ID, 0x1001)                   \
    OCL_SAME(X, DEVICE_MAX_COMPUTE_UNITS, 0x1002)           \
    OCL_SAME(X, DEVICE_MAX_CLOCK_FREQUENCY, 0x100C)         \
    OCL_SAME(X, DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)          \
    OCL_SAME(X, DEVICE_GLOBAL_MEM_SIZE, 0x101F)             \
    OCL_SAME(X, DEVICE_NAME, 0x102B)                        \
    OCL_SAME(X, DRIVER_VERSION, 0x102D)                     \
    OCL_SAME(X, DEVICE_DOUBLE_FP_CONFIG, 0x1032)            \
    OCL_SAME(X, DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0x4000) \
    OCL_SAME(X, DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0x4001) \
    OCL_SAME(X, DEVICE_PCI_BUS_INFO_KHR, 0x410F)            \
    OCL_SAME(X, MEM_READ_WRITE, 1)                          \
    OCL_SAME(X, MEM_ALLOC_HOST_PTR, 16)                     \
    OCL_SAME(X, MEM_SIZE, 0x1102)                           \
    OCL_SAME(X, MEM_CONTEXT, 0x1106)                        \
    OCL_SAME(X, MAP_READ, 1)                                \
    OCL_SAME(X, MAP_WRITE, 2)                               \
    OCL_SAME(X, PROGRAM_BINARY_SIZES, 0x1165)               \
    OCL_SAME(X, PROGRAM_BINARIES, 0x1166)                   \
    OCL_SAME(X, PROGRAM_BUILD_LOG, 0x1183)                  \
    OCL_SAME(X, EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)

/* The failures that a sound program can meet. */
#define OPENCL_FAILURES(X)                         \
    OCL_SAME(X, DEVICE_NOT_AVAILABLE, -2)          \
    OCL_SAME(X, COMPILER_NOT_AVAILABLE, -3)        \
    OCL_SAME(X, MEM_OBJECT_ALLOCATION_FAILURE, -4) \
    OCL_SAME(X, OUT_OF_RESOURCES, -5)              \
    OCL_SAME(X, OUT_OF_HOST_MEMORY, -6)            \
    OCL_SAME(X, BUILD_PROGRAM_FAILURE, -11)        \
    OCL_SAME(X, INVALID_COMMAND_QUEUE, -36)        \
    OCL_SAME(X, INVALID_WORK_GROUP_SIZE, -54)      \
    OCL_SAME(X, INVALID_BUFFER_SIZE, -61)

enum { OPENCL_CONSTANTS(VENDOR_CONSTANT) OPENCL_FAILURES(VENDOR_CONSTANT) };

#define OCL_EVENTS uint32_t, const ocl_event *, ocl_event *
#define OCL_ANSWER uint32_t, size_t, void *, size_t *
#define OCL_RECTANGLE                                                                        \
    ocl_queue, ocl_memory, uint32_t, const size_t *, const size_t *, const size_t *, size_t, \
        size_t, size_t, size_t

/* X(symbol, result, parameters...) */
#define OPENCL_FUNCTIONS(X)                                                                     \
    X(clGetPlatformIDs, int, uint32_t, ocl_platform *, uint32_t *)                              \
    X(clGetDeviceIDs, int, ocl_platform, uint64_t, uint32_t, ocl_device *, uint32_t *)          \
    X(clGetDeviceInfo, int, ocl_device, OCL_ANSWER)                                             \
    X(clCreateContext, ocl_context, const intptr_t *, uint32_t, const ocl_device *,             \
      void (*)(const char *, const void *, size_t, void *), void *, int *)                      \
    X(clCreateCommandQueue, ocl_queue, ocl_context, ocl_device, uint64_t, int *)                \
    X(clReleaseCommandQueue, int, ocl_queue)                                                    \
    X(clFlush, int, ocl_queue)                                                                  \
    X(clFinish, int, ocl_queue)                                                                 \
    X(clCreateBuffer, ocl_memory, ocl_context, uint64_t, size_t, void *, int *)                 \
    X(clGetMemObjectInfo, int, ocl_memory, OCL_ANSWER)                                          \
    X(clRetainMemObject, int, ocl_memory)                                                       \
    X(clReleaseMemObject, int, ocl_memory)                                                      \
    X(clEnqueueMapBuffer, void *, ocl_queue, ocl_memory, uint32_t, uint64_t, size_t, size_t,    \
      OCL_EVENTS, int *)                                                                        \
    X(clEnqueueUnmapMemObject, int, ocl_queue, ocl_memory, void *, OCL_EVENTS)                  \
    X(clEnqueueWriteBuffer, int, ocl_queue, ocl_memory, uint32_t, size_t, size_t, const void *, \
      OCL_EVENTS)                                                                               \
    X(clEnqueueReadBuffer, int, ocl_queue, ocl_memory, uint32_t, size_t, size_t, void *,        \
      OCL_EVENTS)                                                                               \
    X(clEnqueueWriteBufferRect, int, OCL_RECTANGLE, const void *, OCL_EVENTS)                   \
    X(clEnqueueReadBufferRect, int, OCL_RECTANGLE, void *, OCL_EVENTS)                          \
    X(clEnqueueFillBuffer, int, ocl_queue, ocl_memory, const void *, size_t, size_t, size_t,    \
      OCL_EVENTS)                                                                               \
    X(clEnqueueMarkerWithWaitList, int, ocl_queue, OCL_EVENTS)                                  \
    X(clGetEventInfo, int, ocl_event, OCL_ANSWER)                                               \
    X(clReleaseEvent, int, ocl_event)                                                           \
    X(clCreateProgramWithSource, ocl_program, ocl_context, uint32_t, const char **,             \
      const size_t *, int *)                                                                    \
    X(clCreateProgramWithBinary, ocl_program, ocl_context, uint32_t, const ocl_device *,        \
      const size_t *, const unsigned char **, int *, int *)                                     \
    X(clGetProgramInfo, int, ocl_program, OCL_ANSWER)                                           \
    X(clBuildProgram, int, ocl_program, uint32_t, const ocl_device *, const char *,             \
      void (*)(ocl_program, void *), void *)                                                    \
    X(clGetProgramBuildInfo, int, ocl_program, ocl_device, OCL_ANSWER)                          \
    X(clReleaseProgram, int, ocl_program)                                                       \
    X(clCreateKernel, ocl_kernel, ocl_program, const char *, int *)                             \
    X(clSetKernelArg, int, ocl_kernel, uint32_t, size_t, const void *)                          \
    X(clReleaseKernel, int, ocl_kernel)                                                         \
    X(clEnqueueNDRangeKernel, int, ocl_queue, ocl_kernel, uint32_t, const size_t *,             \
      const size_t *, const size_t *, OCL_EVENTS)

#define OPENCL_MEMBER(symbol, result, ...) result (*symbol)(__VA_ARGS__);
struct opencl_loader {
    OPENCL_FUNCTIONS(OPENCL_MEMBER)
    void *library;
};

/* Valid once opencl_load has succeeded. */
extern struct opencl_loader ocl;

hoist_status opencl_load(void);

/* `kind` is the status for any failure but a lack of memory. */
hoist_status opencl_failure(hoist_status kind, int code, const char *call, const char *function,
                            const char *file, int line);

static inline hoist_status opencl_check(hoist_status kind, int code, const char *call,
                                        const char *function, const char *file, int line) {
    return code == 0 ? HOIST_OK : opencl_failure(kind, code, call, function, file, line);
}

#define OPENCL_CODE(code, call) \
    opencl_check(HOIST_OPENCL_ERROR, code, call, __func__, __FILE__, __LINE__)
#define OPENCL(symbol, ...) OPENCL_CODE(ocl.symbol(__VA_ARGS__), #symbol)

/* Returns from the enclosing function if a call that makes an object fails. */
#define TRY_MAKE(object, symbol, ...)                   \
    do {                                                \
        int made_code = 0;                              \
        (object) = ocl.symbol(__VA_ARGS__, &made_code); \
        TRY(OPENCL_CODE(made_code, #symbol));           \
    } while (0)

#define NO_EVENTS 0, NULL, NULL

#endif
