/* A layer for the OpenCL loader that makes its devices odd, as the environment says:
 *
 *   ODD_OPENCL_GPU       they pose as GPUs
 *   ODD_OPENCL_NO_FP64   they lack double precision
 *   ODD_OPENCL_FAIL_AT   this launch or copy fails, counted from 1 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

static const struct _cl_icd_dispatch *below;

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count) {
    if (!getenv("ODD_OPENCL_GPU"))
        return below->clGetDeviceIDs(platform, type, room, devices, count);
    return type & CL_DEVICE_TYPE_GPU
               ? below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count)
               : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size) {
    cl_int code = below->clGetDeviceInfo(device, name, room, value, size);
    if (value && name == CL_DEVICE_TYPE && getenv("ODD_OPENCL_GPU"))
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (value && name == CL_DEVICE_DOUBLE_FP_CONFIG && getenv("ODD_OPENCL_NO_FP64"))
        *(cl_device_fp_config *)value = 0;
    return code;
}

static cl_int next_failure(void) {
    static long calls;
    const char *failing = getenv("ODD_OPENCL_FAIL_AT");
    return failing && ++calls == strtol(failing, NULL, 10) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

#define EVENTS cl_uint waits, const cl_event *earlier, cl_event *event
#define UNLESS_FAILING(function, ...) \
    (next_failure() ? CL_OUT_OF_RESOURCES : below->function(__VA_ARGS__, waits, earlier, event))

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *all, const size_t *group, EVENTS) {
    return UNLESS_FAILING(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, all, group);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, const void *host, EVENTS) {
    return UNLESS_FAILING(clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, host);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t bytes, void *host, EVENTS) {
    return UNLESS_FAILING(clEnqueueReadBuffer, queue, buffer, blocks, offset, bytes, host);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && room < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size)
        *size = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint entries, const struct _cl_icd_dispatch *target,
                            cl_uint *own_entries, const struct _cl_icd_dispatch **own) {
    static const struct _cl_icd_dispatch table = {.clGetDeviceIDs = get_device_ids,
                                                  .clGetDeviceInfo = get_device_info,
                                                  .clEnqueueNDRangeKernel = launch,
                                                  .clEnqueueWriteBuffer = write_buffer,
                                                  .clEnqueueReadBuffer = read_buffer};
    below = target;
    *own_entries = (cl_uint)smaller(entries, sizeof table / sizeof(void *));
    *own = &table;
    return CL_SUCCESS;
}
