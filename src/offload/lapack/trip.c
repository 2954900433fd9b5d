#include "offload/lapack/trip.h"

#include <stdlib.h>

#include "offload/lapack/composed/composed.h"
#include "transfer/move.h"
#include "transfer/pack.h"

enum { ALIGNMENT = 256 };

static const struct backend *backend_of(const struct trip *trip) {
    return trip->link->device->backend;
}

size_t trip_rehearse(struct trip *trip) {
    struct trip rehearsal = *trip;
    rehearsal.is_rehearsal = true;
    trip->drive(&rehearsal);
    trip->status = rehearsal.status;
    return rehearsal.peak;
}

void trip_run(struct trip *trip) {
    size_t order = (size_t)smaller(trip->call->m, trip->call->n) + 1;
    union native_scalar *memory = calloc(3 * order, sizeof *memory);
    if (!memory) {
        trip->status = FAIL(HOIST_NO_MEMORY, "out of host memory");
        return;
    }
    trip->numbers = memory;
    trip->more_numbers = memory + order;
    trip->pivots = (int64_t *)(memory + 2 * order);
    trip->drive(trip);
    free(memory);
    trip->pivots = trip->numbers = trip->more_numbers = NULL;
}

void trip_decline(struct trip *trip, enum route route) {
    if (trip_is_live(trip))
        trip->route = route;
}

/* The arena from `used` on. A rehearsal may have no arena, and any address will do for it. */
static char *reach(struct trip *trip, size_t bytes) {
    trip->peak = (size_t)larger((int64_t)trip->peak, (int64_t)(trip->used + bytes));
    uintptr_t arena = trip->is_rehearsal ? ALIGNMENT : (uintptr_t)trip->link->arena;
    return (char *)(arena + trip->used);
}

struct device_matrix new_typed(struct trip *trip, enum element_type type, int64_t rows,
                               int64_t columns) {
    int64_t ld = packed_ld(rows, element_size(type));
    size_t bytes = (size_t)round_up(ld * columns * element_size(type), ALIGNMENT);
    struct device_matrix matrix = {type, reach(trip, bytes), ld, rows, columns};
    trip->used += bytes;
    if (trip_is_live(trip) && bytes > 0)
        trip->status = backend_of(trip)->clear(trip->link->device, matrix.data, bytes);
    return matrix;
}

struct device_matrix new_matrix(struct trip *trip, int64_t rows, int64_t columns) {
    return new_typed(trip, trip->call->type, rows, columns);
}

struct device_matrix block_of(struct device_matrix matrix, struct range rows,
                              struct range columns) {
    matrix.data += (rows.first + columns.first * matrix.ld) * element_size(matrix.type);
    matrix.rows = rows.count;
    matrix.columns = columns.count;
    return matrix;
}

struct device_matrix diagonal_of(struct device_matrix matrix) {
    return (struct device_matrix){matrix.type, matrix.data, matrix.ld + 1, 1,
                                  smaller(matrix.rows, matrix.columns)};
}

struct region array_like(struct device_matrix matrix, void *data) {
    return (struct region){.data = data,
                           .ld = matrix.rows,
                           .rows = matrix.rows,
                           .columns = matrix.columns,
                           .element_size = element_size(matrix.type)};
}

static hoist_status move(struct trip *trip, enum direction direction, const struct region *region,
                         struct device_matrix matrix) {
    struct link *link = trip->link;
    struct matrix on_device = {matrix.data, matrix.ld};
    hoist_status status = trip->has_copiers
                              ? link_move(link, direction, region, on_device)
                              : link_move_alone(link, direction, region, on_device, trip->pool);
    if (direction == TO_DEVICE)
        trip->traffic.to_device += link->up.bytes_moved;
    else
        trip->traffic.from_device += link->down.bytes_moved;
    return status;
}

void finish_work(struct trip *trip) {
    if (trip_is_live(trip))
        trip->status = device_drain(trip->link->device);
}

void upload_meanwhile(struct trip *trip, struct region from, struct device_matrix to) {
    if (trip_is_live(trip))
        trip->status = move(trip, TO_DEVICE, &from, to);
}

void upload(struct trip *trip, struct region from, struct device_matrix to) {
    finish_work(trip);
    upload_meanwhile(trip, from, to);
}

void download(struct trip *trip, struct device_matrix from, struct region to) {
    finish_work(trip);
    if (trip_is_live(trip))
        trip->status = move(trip, FROM_DEVICE, &to, from);
}

void overwrite(struct trip *trip, struct device_matrix from, struct region to) {
    const struct progress *arrived = &trip->link->down.finished;
    /* The result is still on the device, so a passing fault need not lose it. */
    for (int tries = trip_is_live(trip) ? 2 : 0; tries > 0; tries--) {
        struct device *device = trip->link->device;
        channel_reset(&trip->link->down);
        trip->status = device_drain(device);
        if (trip->status == HOIST_OK)
            trip->status = move(trip, FROM_DEVICE, &to, from);
        trip->has_overwritten |= arrived->transfers > 0 || arrived->columns > 0;
        if (trip->status == HOIST_OK || !trip->has_overwritten)
            return;
    }
}

void copy_matrix(struct trip *trip, char trans, double factor, struct device_matrix from,
                 struct device_matrix to) {
    if (trip_is_live(trip) && !is_empty(to))
        trip->status = backend_of(trip)->copy(trip->link->device, trans, factor, &from, &to);
}

struct vector_result compute_vector(struct trip *trip, struct vector_call call) {
    struct vector_result result = {0};
    if (trip_is_live(trip))
        trip->status = backend_of(trip)->vector(trip->link->device, &call, &result);
    return result;
}

double sum_of_magnitudes(struct trip *trip, struct device_matrix matrix) {
    enum { MOST_AT_ONCE = 1 << 30 };
    enum element_type type = real_type(matrix.type);
    int64_t count = matrix.ld * matrix.columns * (is_complex(matrix.type) ? 2 : 1);
    double sum = 0;
    for (int64_t at = 0; at < count; at += MOST_AT_ONCE)
        sum += compute_vector(trip,
                              (struct vector_call){VECTOR_ASUM, type,
                                                   .n = smaller(count - at, MOST_AT_ONCE),
                                                   .x = {matrix.data + at * element_size(type), 1}})
                   .number.real;
    return sum;
}

void compute(struct trip *trip, struct level3_call call, struct device_matrix a,
             struct device_matrix b, struct device_matrix c) {
    call.type = c.type;
    call.m = c.rows;
    call.n = c.columns;
    call.k = call.trans_a == 'N' ? a.columns : a.rows;
    call.matrices[OPERAND_A] = (struct matrix){a.data, a.ld};
    call.matrices[OPERAND_B] = (struct matrix){b.data, b.ld};
    level3_complete(&call);
    call.matrices[OPERAND_C] = (struct matrix){c.data, c.ld};
    struct device *device = trip->link->device;
    if (trip_is_live(trip) && !is_empty(c))
        trip->status = device->backend->level3(device, trip->lane, &call);
}

int64_t run_solver(struct trip *trip, struct lapack_call call, struct device_matrix a) {
    call.type = a.type;
    call.integer_bits = 64;
    call.a = a.data;
    call.lda = a.ld;
    if (call.family != FAMILY_ORMQR) {
        call.m = a.rows;
        call.n = a.columns;
    }
    lapack_complete(&call);
    const struct solver *solver = backend_of(trip)->solver;
    if (!solver)
        return run_composed(trip, &call, a);
    int64_t info = 1;
    size_t bytes = 0;
    struct device *device = trip->link->device;
    if (trip->is_rehearsal && trip->status == HOIST_OK)
        trip->status = solver->workspace(device, &call, &bytes);
    char *workspace = reach(trip, bytes);
    if (trip_is_live(trip))
        trip->status = solver->run(device, &call, workspace, &info);
    return info;
}
