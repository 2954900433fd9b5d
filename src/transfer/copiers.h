/* Threads that pack and unpack. One thread at a time gives them work. */
#ifndef HOIST_TRANSFER_COPIERS_H
#define HOIST_TRANSFER_COPIERS_H

#include <stdatomic.h>

#include "base/cores.h"
#include "base/region.h"

enum { MAX_COPIERS = 15, MAX_QUEUED_SLICES = 1024 };

enum direction { TO_DEVICE, FROM_DEVICE };

struct slice {
    const struct region *region;
    struct range columns;
    char *packed;
    enum direction direction;
    bool demotes;
    atomic_int *unfinished; /* lowered by one when the slice is done */
};

struct copiers;

/* Threads start when they are first needed: up to `wanted`, or as many as the system allows. */
hoist_status copiers_create(int wanted, struct copiers **copiers);
void copiers_end_threads(struct copiers *copiers);
void copiers_destroy(struct copiers *copiers);

/* Calls `direct` on this thread, with copiers standing by for the slices that it adds.
 *
 * As many as possible are borrowed from the pool. OpenBLAS's threads spin for 100 ms after each
 * call, and a copier that shares a core with one holds up the link for whole time slices. */
void copiers_work(struct copiers *copiers, struct thread_pool pool, void (*direct)(void *),
                  void *argument);

/* Names memory that the next copiers_work will fill. */
void copiers_prefault(struct copiers *copiers, const struct region *region);

/* The slices must stay in place until they are done. Outside copiers_work, only copiers_help does
 * them. */
void copiers_add(struct copiers *copiers, struct slice *slices, int count);

/* Does one queued slice on the calling thread if too few threads are awake to fill the link. */
bool copiers_help(struct copiers *copiers);

void slice_run(const struct slice *slice);

#endif
