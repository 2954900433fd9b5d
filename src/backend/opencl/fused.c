/* Launches a fused kernel, with its job's addresses in the form that fused/dialect.h reads. */
#include "backend/opencl/memory.h"
#include "backend/opencl/program.h"

/* No job names more: working memory, and a matrix or two vectors of the caller's. */
enum { MOST_BUFFERS = 3 };

static uint64_t encoded(struct place place, ocl_memory buffers[MOST_BUFFERS]) {
    uint64_t number = 0;
    while (number + 1 < MOST_BUFFERS && buffers[number] && buffers[number] != place.memory)
        number++;
    buffers[number] = place.memory;
    return 4 * place.offset + number;
}

hoist_status opencl_fused(struct device *device, const struct fused_call *call) {
    struct opencl_device *opencl = opencl_of(device);
    const struct fused_signature *signature = &fused_signatures[call->kernel];
    ocl_kernel *kernel = &opencl->fused_kernels[call->kernel][call->type];
    TRY(need_kernel(opencl, PROGRAM_FUSED, call->type, signature->name, kernel));

    uint64_t words[sizeof(union any_job) / sizeof(uint64_t)];
    ocl_memory buffers[MOST_BUFFERS] = {0};
    memcpy(words, call->job, signature->job_bytes);
    for (size_t i = 0; i < signature->addresses; i++)
        if (words[i])
            words[i] = encoded(place_of(opencl, (const char *)words[i]), buffers);
    TRY(OPENCL(clSetKernelArg, *kernel, 0, signature->job_bytes, words));
    for (uint32_t i = 0; i < MOST_BUFFERS; i++)
        TRY(OPENCL(clSetKernelArg, *kernel, i + 1, sizeof(ocl_memory), (void *)&buffers[i]));
    return OPENCL(clEnqueueNDRangeKernel, queue_of(main_lane(device)), *kernel, 1, NULL,
                  &(size_t){(size_t)call->groups * GROUP_SIZE}, &(size_t){GROUP_SIZE}, NO_EVENTS);
}
