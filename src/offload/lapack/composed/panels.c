#include "offload/lapack/composed/panels.h"

#include <sched.h>
#include <stdlib.h>

#include "base/cpu_lapack.h"
#include "transfer/move.h"

enum { PANEL_READY = CHANNEL_MARKERS, ALL_STARTED };
enum { WORK_PER_COLUMN = 128 };

static void mark(struct trip *trip, int marker) {
    struct device *device = trip->link->device;
    if (trip_is_live(trip))
        trip->status = device->backend->mark(device, MAIN_LANE, marker);
}

void mark_next_panel(struct panels *panels) {
    mark(panels->trip, PANEL_READY);
}

/* The link's pinned ring is idle. Back ends without a solver also take memory that is not pinned.
 */
static hoist_status find_memory(struct panels *panels, size_t bytes) {
    struct channel *channel = &panels->trip->link->down;
    if (bytes <= ring_bytes(channel)) {
        TRY(channel_pin(channel));
        panels->panel = channel->ring;
        return HOIST_OK;
    }
    panels->panel = panels->own_memory = malloc(bytes);
    return panels->panel ? HOIST_OK : FAIL(HOIST_NO_MEMORY, "out of host memory");
}

struct panels panels_begin(struct trip *trip, enum family family, enum element_type type,
                           int64_t rows, int64_t width) {
    struct panels panels = {trip, family, .width = width};
    enum routine routine = lapack_routine(&(struct lapack_call){family, .type = type});
    if (trip->status == HOIST_OK && !trip->library->routines[routine])
        trip->status =
            FAIL(HOIST_NO_LIBRARY, "the LAPACK library has no %s", routine_name(routine));
    if (!trip_is_live(trip))
        return panels;
    int64_t panel_bytes = round_up(rows * width * element_size(type), 64);
    int64_t tau_bytes = width * (int64_t)sizeof(union native_scalar);
    trip->status = find_memory(&panels, (size_t)(panel_bytes + (1 + WORK_PER_COLUMN) * tau_bytes));
    if (trip_is_live(trip)) {
        panels.tau = panels.panel + panel_bytes;
        panels.work = panels.panel + panel_bytes + tau_bytes;
    }
    mark_next_panel(&panels);
    return panels;
}

void panels_end(struct panels *panels) {
    free(panels->own_memory);
}

static void cross(struct trip *trip, enum direction direction, char *host,
                  struct device_matrix matrix) {
    if (!trip_is_live(trip))
        return;
    struct region region = array_like(matrix, host);
    trip->status = device_move(trip->link->device, direction, &region,
                               (struct matrix){matrix.data, matrix.ld});
    *(direction == TO_DEVICE ? &trip->traffic.to_device : &trip->traffic.from_device) +=
        (uint64_t)(matrix.rows * matrix.columns * element_size(matrix.type));
}

int64_t factor_panel(struct panels *panels, char uplo, struct device_matrix panel) {
    struct trip *trip = panels->trip;
    struct device *device = trip->link->device;
    /* A driver may hold work back until a marker follows it. */
    mark(trip, ALL_STARTED);
    for (bool is_ready = false; trip_is_live(trip) && !is_ready; sched_yield())
        trip->status = device->backend->poll(device, PANEL_READY, &is_ready);
    cross(trip, FROM_DEVICE, panels->panel, panel);
    if (!trip_is_live(trip))
        return 0;
    int64_t info = cpu_lapack_call(trip->library,
                                   &(struct lapack_call){panels->family, panel.type, .uplo = uplo,
                                                         .m = panel.rows, .n = panel.columns,
                                                         .a = panels->panel, .lda = panel.rows,
                                                         .tau = panels->tau, .work = panels->work,
                                                         .lwork = WORK_PER_COLUMN * panels->width});
    cross(trip, TO_DEVICE, panels->panel, panel);
    return info;
}

void send_tau(struct panels *panels, struct device_matrix column) {
    cross(panels->trip, TO_DEVICE, panels->tau, column);
}
