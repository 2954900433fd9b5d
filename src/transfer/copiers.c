#include "transfer/copiers.h"

#include <stdlib.h>

#include "base/cores.h"
#include "transfer/pack.h"

/* A spin takes some 40 ns. Waking from sleep costs more than the gaps inside a call. */
enum { SPINS_DURING_CALL = 25000, SPINS_BETWEEN_CALLS = 1000, ENOUGH_AWAKE = 10 };

struct copiers {
    _Alignas(64) _Atomic uint64_t added;
    _Atomic uint64_t claimed;
    _Alignas(64) atomic_int patience;
    atomic_int asleep;
    struct slice *_Atomic queue[MAX_QUEUED_SLICES];

    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool stopping;
    int count;
    pthread_t threads[MAX_COPIERS];
};

void slice_run(const struct slice *slice) {
    if (slice->direction == TO_DEVICE)
        pack(slice->region, slice->columns, slice->packed);
    else
        unpack(slice->region, slice->columns, slice->packed);
    atomic_fetch_sub(slice->unfinished, 1);
}

static bool run_one(struct copiers *copiers) {
    uint64_t next = copiers->claimed;
    while (next < copiers->added) {
        /* Read before the claim: afterwards the place may be filled again. */
        const struct slice *slice = copiers->queue[next % MAX_QUEUED_SLICES];
        if (atomic_compare_exchange_weak(&copiers->claimed, &next, next + 1)) {
            slice_run(slice);
            return true;
        }
    }
    return false;
}

/* Returns false when the thread should end. */
static bool sleep_until_needed(struct copiers *copiers) {
    pthread_mutex_lock(&copiers->lock);
    copiers->asleep++;
    if (!copiers->stopping && copiers->claimed == copiers->added)
        pthread_cond_wait(&copiers->wake, &copiers->lock);
    copiers->asleep--;
    bool carry_on = !copiers->stopping;
    pthread_mutex_unlock(&copiers->lock);
    return carry_on;
}

static void *copier_main(void *argument) {
    struct copiers *copiers = argument;
    while (sleep_until_needed(copiers)) {
        for (int spins = 0; spins < copiers->patience; spins++) {
            if (run_one(copiers))
                spins = 0;
            else
                spin_pause();
        }
    }
    return NULL;
}

hoist_status copiers_start(int wanted, struct copiers **copiers) {
    struct copiers *made = aligned_alloc(_Alignof(struct copiers), sizeof *made);
    if (!made)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    *made = (struct copiers){.patience = SPINS_BETWEEN_CALLS,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .wake = PTHREAD_COND_INITIALIZER};
    while (made->count < smaller(wanted, MAX_COPIERS) &&
           start_thread(&made->threads[made->count], "hoist-copy", copier_main, made) == HOIST_OK)
        made->count++;
    *copiers = made;
    return HOIST_OK;
}

void copiers_stop(struct copiers *copiers) {
    pthread_mutex_lock(&copiers->lock);
    copiers->stopping = true;
    pthread_cond_broadcast(&copiers->wake);
    pthread_mutex_unlock(&copiers->lock);
    for (int i = 0; i < copiers->count; i++)
        pthread_join(copiers->threads[i], NULL);
    free(copiers);
}

int copiers_count(const struct copiers *copiers) {
    return copiers->count;
}

void copiers_expect_work(struct copiers *copiers, bool expected) {
    copiers->patience = expected ? SPINS_DURING_CALL : SPINS_BETWEEN_CALLS;
}

void copiers_add(struct copiers *copiers, struct slice *slices, int count) {
    uint64_t added = copiers->added;
    for (int i = 0; i < count; i++)
        atomic_store_explicit(&copiers->queue[added++ % MAX_QUEUED_SLICES], &slices[i],
                              memory_order_release);
    copiers->added = added;
    if (copiers->asleep > 0) {
        /* Taking the lock waits out a thread that is between its last look and its sleep. */
        pthread_mutex_lock(&copiers->lock);
        pthread_mutex_unlock(&copiers->lock);
        pthread_cond_broadcast(&copiers->wake);
    }
}

bool copiers_help(struct copiers *copiers) {
    return copiers->count - copiers->asleep < ENOUGH_AWAKE && run_one(copiers);
}
