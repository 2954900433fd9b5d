/* A factorisation's panels on their way to the CPU and back. */
#ifndef HOIST_OFFLOAD_LAPACK_COMPOSED_PANELS_H
#define HOIST_OFFLOAD_LAPACK_COMPOSED_PANELS_H

#include "offload/lapack/trip.h"

struct panels {
    struct trip *trip;
    enum family family;
    int64_t width;
    char *panel, *work;
    void *tau; /* the latest panel's */
    char *own_memory;
};

/* For panels of up to `rows` x `width`. The first is ready when the work so far is done. */
struct panels panels_begin(struct trip *trip, enum family family, enum element_type type,
                           int64_t rows, int64_t width);
void panels_end(struct panels *panels);

/* The next panel is ready when the work so far is done. Later work must leave it alone. */
void mark_next_panel(struct panels *panels);

/* Waits for the panel, factors it with the trip's library, and puts it back. Returns the info. */
int64_t factor_panel(struct panels *panels, char uplo, struct device_matrix panel);

void send_tau(struct panels *panels, struct device_matrix column);

#endif
