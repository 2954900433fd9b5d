#include "offload/level2_trip.h"

#include <stdlib.h>
#include <string.h>

#include "offload/tiling.h"
#include "transfer/move.h"
#include "transfer/pack.h"

/* A vector as it crosses the link: dense, and conjugated if A is to be. */
struct crossing {
    struct vector given;
    struct region dense; /* the program's own elements, or `buffer` */
    char *buffer;
    char *on_device;
};

static hoist_status prepare(const struct level2_call *call, struct vector given, int64_t length,
                            bool needs_buffer, struct crossing *crossing) {
    int64_t size = element_size(call->product.type);
    *crossing =
        (struct crossing){given, .dense = {given.data, length, length, 1, .element_size = size}};
    if (given.stride == 1 && !call->conjugates_a && !needs_buffer)
        return HOIST_OK;
    crossing->dense.data = crossing->buffer = malloc((size_t)(length * size));
    return crossing->buffer ? HOIST_OK : FAIL(HOIST_NO_MEMORY, "out of host memory");
}

static void copy_elements(const struct level2_call *call, int64_t length, struct vector from,
                          struct vector to) {
    enum element_type type = call->product.type;
    if (from.stride == 1 && to.stride == 1 && !call->conjugates_a) {
        memcpy(to.data, from.data, (size_t)(length * element_size(type)));
        return;
    }
    for (int64_t i = 0; i < length; i++) {
        struct scalar value = scalar_at(type, from.data, i * from.stride);
        set_scalar(type, to.data, i * to.stride, call->conjugates_a ? conjugate(value) : value);
    }
}

static hoist_status move(struct level2_trip *trip, enum direction direction,
                         const struct region *region, struct matrix on_device) {
    TRY(link_move_alone(trip->link, direction, region, on_device, trip->pool));
    if (direction == TO_DEVICE)
        trip->traffic.to_device += trip->link->up.bytes_moved;
    else
        trip->traffic.from_device += trip->link->down.bytes_moved;
    return HOIST_OK;
}

static hoist_status cross(struct level2_trip *trip, enum direction direction,
                          const struct crossing *vector) {
    struct vector buffer = {vector->buffer, 1};
    int64_t length = vector->dense.rows;
    if (buffer.data && direction == TO_DEVICE)
        copy_elements(trip->call, length, vector->given, buffer);
    TRY(move(trip, direction, &vector->dense, (struct matrix){vector->on_device, length}));
    if (buffer.data && direction == FROM_DEVICE)
        copy_elements(trip->call, length, buffer, vector->given);
    return HOIST_OK;
}

static size_t room_for(const struct region *region) {
    return (size_t)round_up(packed_bytes(region), TILE_ALIGNMENT);
}

/* Takes A from the claim if that has it. */
static hoist_status launch(struct level2_trip *trip, struct crossing *x, struct crossing *y) {
    struct link *link = trip->link;
    struct region a = level2_matrix(trip->call);
    struct vector_call product = trip->call->product;
    product.a = trip->claim->on_device;
    size_t vectors = room_for(&x->dense) + room_for(&y->dense);
    size_t needed = vectors + (product.a.data ? 0 : room_for(&a));
    size_t available = link->arena_bytes;
    if (needed > available)
        TRY(link_arena_limit(link, &available));
    if (needed > available) {
        trip->route = STAY_NO_MEMORY;
        return HOIST_OK;
    }
    TRY(link_grow_arena(link, needed));
    x->on_device = link->arena;
    y->on_device = link->arena + room_for(&x->dense);
    if (!product.a.data) {
        product.a = (struct matrix){link->arena + vectors, packed_ld(a.rows, a.element_size)};
        TRY(move(trip, TO_DEVICE, &a, product.a));
    }
    TRY(cross(trip, TO_DEVICE, x));
    if (!is_zero(product.beta))
        TRY(cross(trip, TO_DEVICE, y));
    product.x = (struct vector){x->on_device, 1};
    product.y = (struct vector){y->on_device, 1};
    if (trip->call->conjugates_a) {
        product.alpha = conjugate(product.alpha);
        product.beta = conjugate(product.beta);
    }
    trip->route = OFFLOADED;
    return link->device->backend->vector(link->device, &product, &(struct vector_result){0});
}

static hoist_status multiply(struct level2_trip *trip, struct crossing *x, struct crossing *y) {
    struct claim *claim = trip->claim;
    struct device *device = trip->link->device;
    TRY(claim_place(claim, trip->link, room_for(&x->dense) + room_for(&y->dense), trip->pool));
    if (claim->watch) {
        TRY(launch(trip, x, y));
        /* While the device works: on small pages the check takes as long as the product. */
        claim_confirm(claim);
        TRY(device->backend->finish(device, MAIN_LANE));
    }
    if (!claim->watch)
        trip->route = claim->route;
    if (!claim->watch && trip->may_upload) {
        TRY(launch(trip, x, y));
        TRY(device->backend->finish(device, MAIN_LANE));
    }
    return trip->route == OFFLOADED ? cross(trip, FROM_DEVICE, y) : HOIST_OK;
}

hoist_status level2_run(struct level2_trip *trip) {
    const struct vector_call *product = &trip->call->product;
    struct crossing x = {0};
    struct crossing y = {0};
    hoist_status status = prepare(trip->call, product->x, vector_x_length(product), false, &x);
    /* A download that failed midway would spoil a y that the CPU then needs. */
    if (status == HOIST_OK)
        status =
            prepare(trip->call, product->y, vector_y_length(product), !is_zero(product->beta), &y);
    if (status == HOIST_OK)
        status = multiply(trip, &x, &y);
    free(x.buffer);
    free(y.buffer);
    return status;
}
