#include "offload/claim.h"

#include "transfer/move.h"
#include "transfer/pack.h"

void claim_give_up(struct claim *claim, enum route route) {
    watch_end(claim->watch);
    *claim =
        (struct claim){route, .matrix = claim->matrix, .bytes_uploaded = claim->bytes_uploaded};
}

bool claim_confirm(struct claim *claim) {
    if (claim->watch && !watch_confirm(claim->watch, &claim->matrix))
        claim_give_up(claim, STAY_NOT_REUSED);
    return claim->watch;
}

static hoist_status make_copy(struct claim *claim, struct link *link, size_t spare,
                              struct thread_pool pool) {
    const struct region *matrix = &claim->matrix;
    struct resident copy = {claim->watch, *matrix,
                            .on_device.ld = packed_ld(matrix->rows, matrix->element_size),
                            .bytes = (size_t)packed_bytes(matrix)};
    hoist_status status = link_add_resident(link, &copy, spare);
    if (status == HOIST_NO_MEMORY) {
        claim_give_up(claim, STAY_NO_MEMORY);
        return HOIST_OK;
    }
    TRY(status);
    TRY(link_move_alone(link, TO_DEVICE, matrix, copy.on_device, pool));
    claim->on_device = copy.on_device;
    claim->bytes_uploaded = link->up.bytes_moved;
    return HOIST_OK;
}

hoist_status claim_place(struct claim *claim, struct link *link, size_t spare,
                         struct thread_pool pool) {
    if (!claim->watch)
        return HOIST_OK;
    claim->is_hit =
        residents_find(&link->residents, claim->watch, &claim->matrix, &claim->on_device);
    if (claim->is_hit)
        return HOIST_OK;
    /* A call may read only its own operands: the rest of a matrix may have been freed. */
    if (claim->is_view)
        claim_give_up(claim, STAY_NOT_REUSED);
    /* Pinning a protected page counts as writing it, so this is the last time to look for pins. */
    else if (watch_vet(&claim->matrix) != HOIST_OK)
        claim_give_up(claim, STAY_UNTRACKED);
    hoist_status status = claim_confirm(claim) ? make_copy(claim, link, spare, pool) : HOIST_OK;
    /* No other thread may find a copy that is not whole. */
    if (status != HOIST_OK)
        claim_give_up(claim, STAY_DEVICE_ERROR);
    return status;
}

void claim_settle(const struct claim *claim, enum route route, struct traffic *traffic) {
    traffic->to_device += claim->bytes_uploaded;
    traffic->misses += claim->on_device.data && !claim->is_hit;
    if (route == OFFLOADED && claim->is_hit) {
        traffic->hits++;
        traffic->bytes_saved += (uint64_t)region_bytes(&claim->matrix);
    }
    if (claim->watch && route != OFFLOADED && route != STAY_START_UP)
        watch_end(claim->watch);
}
