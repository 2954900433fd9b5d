#include "backend/opencl/launch.h"

#include "backend/opencl/program.h"

struct launch launch_begin(struct lane lane, enum kernel kernel, enum element_type type) {
#define KERNEL_NAME(name, in_source) #in_source,
    static const char *const names[] = {KERNELS(KERNEL_NAME)};
    ocl_kernel *made = &lane.device->kernels[kernel][type];
    hoist_status status = need_kernel(lane.device, PROGRAM_BLAS, type, names[kernel], made);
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
