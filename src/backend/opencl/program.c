#include "backend/opencl/program.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/kernel_cache.h"

/* The files in kernels/, which the build joins. */
static const char blas_source[] = {
#include "opencl_kernels.inc"
    0};

static pthread_mutex_t building = PTHREAD_MUTEX_INITIALIZER;
static ocl_program programs[MAX_DEVICES][PROGRAM_COUNT][TYPE_COUNT];

static hoist_status explain_build(const struct card *card, ocl_program program, int code) {
    char log[16 * KIB] = "";
    ocl.clGetProgramBuildInfo(program, card->id, OCL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    for (char *at = log; (at = strchr(at, '\n'));)
        *at = ' ';
    hoist_status status = OPENCL_CODE(code, "clBuildProgram");
    return FAIL_WITH_CODE(status, code, "%s: %s", last_error()->message, log);
}

/* Takes over the program. */
static hoist_status link_program(const struct card *card, ocl_program program, const char *options,
                                 ocl_program *built) {
    int code = ocl.clBuildProgram(program, 1, &card->id, options, NULL, NULL);
    if (code == 0) {
        *built = program;
        return HOIST_OK;
    }
    hoist_status status = explain_build(card, program, code);
    ocl.clReleaseProgram(program);
    return status;
}

static bool load(const struct card *card, uint64_t key, const char *options, ocl_program *built) {
    struct binary binary = kernel_cache_load(key);
    const unsigned char *data = (unsigned char *)binary.data;
    ocl_program program = data ? ocl.clCreateProgramWithBinary(card->context, 1, &card->id,
                                                               &binary.bytes, &data, NULL, NULL)
                               : NULL;
    free(binary.data);
    return program && link_program(card, program, options, built) == HOIST_OK;
}

static void store(uint64_t key, ocl_program program) {
    struct binary binary = {0};
    ocl.clGetProgramInfo(program, OCL_PROGRAM_BINARY_SIZES, sizeof binary.bytes, &binary.bytes,
                         NULL);
    binary.data = binary.bytes > 0 ? malloc(binary.bytes) : NULL;
    if (binary.data && ocl.clGetProgramInfo(program, OCL_PROGRAM_BINARIES, sizeof binary.data,
                                            (void *)&binary.data, NULL) == 0)
        kernel_cache_store(key, binary);
    free(binary.data);
}

static hoist_status build(const struct opencl_device *device, const char *source,
                          enum element_type type, ocl_program *built) {
    const struct card *card = device->card;
    char options[64];
    char version[256] = "";
    char compiler[512];
    snprintf(options, sizeof options, "-w -DIS_DOUBLE=%d -DIS_COMPLEX=%d", is_double(type),
             is_complex(type));
    ocl.clGetDeviceInfo(card->id, OCL_DRIVER_VERSION, sizeof version, version, NULL);
    snprintf(compiler, sizeof compiler, "%s %s %s", device->device.info.name, version, options);
    uint64_t key = kernel_cache_key(source, compiler);
    if (load(card, key, options, built))
        return HOIST_OK;
    ocl_program program = NULL;
    TRY_MAKE(program, clCreateProgramWithSource, card->context, 1, &source, NULL);
    TRY(link_program(card, program, options, built));
    /* PoCL, the usual driver for a CPU, has a cache, and takes ten times as long to give a binary.
     */
    if (device->device.info.is_gpu)
        store(key, program);
    return HOIST_OK;
}

hoist_status need_kernel(struct opencl_device *device, enum program program, enum element_type type,
                         const char *name, ocl_kernel *kernel) {
    if (*kernel)
        return HOIST_OK;
    const char *source = program == PROGRAM_FUSED ? fused_source : blas_source;
    ocl_program *built = &programs[device->index][program][type];
    pthread_mutex_lock(&building);
    hoist_status status = *built ? HOIST_OK : build(device, source, type, built);
    pthread_mutex_unlock(&building);
    TRY(status);
    TRY_MAKE(*kernel, clCreateKernel, *built, name);
    return HOIST_OK;
}
