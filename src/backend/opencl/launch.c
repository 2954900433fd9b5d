#include "backend/opencl/launch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The files in kernels/, which the build joins. */
static const char source[] = {
#include "opencl_kernels.inc"
    0};

static pthread_mutex_t building = PTHREAD_MUTEX_INITIALIZER;
static ocl_program programs[MAX_DEVICES][TYPE_COUNT];

static hoist_status explain_build(const struct card *card, ocl_program program, int code) {
    char log[16 * KIB] = "";
    ocl.clGetProgramBuildInfo(program, card->id, OCL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    for (char *at = log; (at = strchr(at, '\n'));)
        *at = ' ';
    hoist_status status = OPENCL_CODE(code, "clBuildProgram");
    return FAIL_WITH_CODE(status, code, "%s: %s", last_error()->message, log);
}

static hoist_status build(const struct card *card, enum element_type type, ocl_program *built) {
    ocl_program program = NULL;
    TRY_MAKE(program, clCreateProgramWithSource, card->context, 1, (const char *[]){source}, NULL);
    char options[64];
    snprintf(options, sizeof options, "-w -DIS_DOUBLE=%d -DIS_COMPLEX=%d", is_double(type),
             is_complex(type));
    int code = ocl.clBuildProgram(program, 1, &card->id, options, NULL, NULL);
    if (code == 0) {
        *built = program;
        return HOIST_OK;
    }
    hoist_status status = explain_build(card, program, code);
    ocl.clReleaseProgram(program);
    return status;
}

static hoist_status make_kernel(struct opencl_device *device, enum kernel kernel,
                                enum element_type type) {
#define KERNEL_NAME(name, in_source) #in_source,
    static const char *const names[] = {KERNELS(KERNEL_NAME)};
    ocl_program *program = &programs[device->index][type];
    pthread_mutex_lock(&building);
    hoist_status status = *program ? HOIST_OK : build(device->card, type, program);
    pthread_mutex_unlock(&building);
    TRY(status);
    TRY_MAKE(device->kernels[kernel][type], clCreateKernel, *program, names[kernel]);
    return HOIST_OK;
}

struct launch launch_begin(struct lane lane, enum kernel kernel, enum element_type type) {
    const ocl_kernel *made = &lane.device->kernels[kernel][type];
    hoist_status status = *made ? HOIST_OK : make_kernel(lane.device, kernel, type);
    return (struct launch){lane, type, *made, .status = status};
}

static void give(struct launch *launch, const void *value, int64_t bytes) {
    if (launch->status == HOIST_OK)
        launch->status =
            OPENCL(clSetKernelArg, launch->kernel, launch->given++, (size_t)bytes, value);
}

void give_integer(struct launch *launch, int64_t value) {
    give(launch, &value, sizeof value);
}

void give_real(struct launch *launch, double value) {
    union native_scalar native = native_scalar((struct scalar){value, 0}, launch->type);
    give(launch, &native, element_size(real_type(launch->type)));
}

void give_element(struct launch *launch, struct scalar value) {
    union native_scalar native = native_scalar(value, launch->type);
    give(launch, &native, element_size(launch->type));
}

void give_buffer(struct launch *launch, ocl_memory memory) {
    give(launch, &memory, sizeof(ocl_memory));
}

void give_view(struct launch *launch, struct view view) {
    struct place place = place_of(launch->lane.device, view.data);
    int64_t walk[] = {(int64_t)place.offset / element_size(launch->type), view.row_step,
                      view.column_step, view.flags};
    give_buffer(launch, place.memory);
    give(launch, walk, sizeof walk);
}

hoist_status launch_end(struct launch *launch, int64_t work_items) {
    TRY(launch->status);
    return OPENCL(clEnqueueNDRangeKernel, queue_of(launch->lane), launch->kernel, 1, NULL,
                  &(size_t){(size_t)round_up(work_items, GROUP)}, &(size_t){GROUP}, NO_EVENTS);
}

struct view operated(struct view view, char trans) {
    if (trans == 'N')
        return view;
    int flips = (view.flags & (VIEW_LOWER | VIEW_UPPER) ? VIEW_LOWER | VIEW_UPPER : 0) |
                (trans == 'C' ? VIEW_CONJUGATED : 0);
    return (struct view){view.data, view.column_step, view.row_step, view.flags ^ flips};
}

hoist_status combine(struct lane lane, struct shape shape, struct scalar alpha, struct view a,
                     struct scalar beta, struct view c) {
    struct launch launch = launch_begin(lane, KERNEL_COMBINE, shape.type);
    give_integer(&launch, shape.rows);
    give_integer(&launch, shape.columns);
    give_element(&launch, alpha);
    give_view(&launch, a);
    give_element(&launch, beta);
    give_view(&launch, c);
    return launch_end(&launch, smaller(shape.rows * shape.columns, MOST_WORK_ITEMS));
}

hoist_status multiply_vector(struct lane lane, struct shape shape, struct scalar alpha,
                             struct view a, struct view x, struct scalar beta, struct view y) {
    /* Neighbouring work-items should read neighbouring elements, and all should have some. */
    int64_t height = a.row_step == 1 ? 16 : 1;
    while (height < GROUP && shape.columns * height < GROUP)
        height *= 2;
    struct launch launch = launch_begin(lane, KERNEL_MULTIPLY_VECTOR, shape.type);
    give_integer(&launch, shape.rows);
    give_integer(&launch, shape.columns);
    give_integer(&launch, height);
    give_element(&launch, alpha);
    give_view(&launch, a);
    give_view(&launch, x);
    give_element(&launch, beta);
    give_view(&launch, y);
    return launch_end(&launch, divide_up(shape.rows, height) * GROUP);
}
