#include "transfer/copiers.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "transfer/pack.h"
#include "transfer/prefault.h"

/* A spin takes some 40 ns. Waking from sleep costs more than the gaps inside a call. */
enum { SPINS_BEFORE_SLEEP = 25000, ENOUGH_AWAKE = 10 };

/* A thread may fall asleep just as a slice is added. Then others are awake, or the director helps.
 */
struct crew {
    sem_t wake;
    int wanted;
    atomic_int awake;
    atomic_bool dismissed;
};

struct copiers {
    _Alignas(64) _Atomic uint64_t added;
    _Atomic uint64_t claimed;
    _Alignas(64) atomic_bool in_call;
    struct crew own, borrowed;
    _Alignas(64) struct prefault prefault;
    struct slice *_Atomic queue[MAX_QUEUED_SLICES];
    int wanted, thread_count;
    pthread_t threads[MAX_COPIERS];
};

struct job {
    struct copiers *copiers;
    pthread_t director;
    void (*direct)(void *);
    void *argument;
};

void slice_run(const struct slice *slice) {
    if (slice->direction == TO_DEVICE)
        pack(slice->region, slice->columns, slice->packed, slice->demotes);
    else
        unpack(slice->region, slice->columns, slice->packed, slice->demotes);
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

static void serve(struct copiers *copiers, struct crew *crew) {
    while (TEMP_FAILURE_RETRY(sem_wait(&crew->wake)) == 0 && !crew->dismissed) {
        for (int spins = 0; spins < SPINS_BEFORE_SLEEP && copiers->in_call; spins++) {
            if (run_one(copiers) || prefault_some(&copiers->prefault, (copiers->wanted + 1) / 2))
                spins = 0;
            else
                spin_pause();
        }
        crew->awake--;
    }
}

static void rouse(struct crew *crew) {
    for (int missing = crew->wanted - crew->awake; missing > 0; missing--) {
        crew->awake++;
        sem_post(&crew->wake);
    }
}

static void dismiss(struct crew *crew, int count) {
    crew->dismissed = true;
    for (int i = 0; i < count; i++)
        sem_post(&crew->wake);
}

static void *own_thread_main(void *argument) {
    struct copiers *copiers = argument;
    serve(copiers, &copiers->own);
    return NULL;
}

hoist_status copiers_create(int wanted, struct copiers **copiers) {
    struct copiers *made = aligned_alloc(_Alignof(struct copiers), sizeof *made);
    if (!made)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    *made = (struct copiers){.wanted = (int)smaller(wanted, MAX_COPIERS)};
    *copiers = made;
    return HOIST_OK;
}

static void start_threads(struct copiers *copiers, int count) {
    if (copiers->thread_count == 0) {
        copiers->own = (struct crew){0};
        sem_init(&copiers->own.wake, 0, 0);
    }
    while (copiers->thread_count < count &&
           start_thread(&copiers->threads[copiers->thread_count], "hoist-copy", own_thread_main,
                        copiers) == HOIST_OK)
        copiers->thread_count++;
    copiers->own.wanted = (int)smaller(count, copiers->thread_count);
}

void copiers_end_threads(struct copiers *copiers) {
    dismiss(&copiers->own, copiers->thread_count);
    while (copiers->thread_count > 0)
        pthread_join(copiers->threads[--copiers->thread_count], NULL);
}

void copiers_destroy(struct copiers *copiers) {
    copiers_end_threads(copiers);
    free(copiers);
}

static void take_part(void *argument) {
    const struct job *job = argument;
    struct copiers *copiers = job->copiers;
    if (!pthread_equal(pthread_self(), job->director)) {
        serve(copiers, &copiers->borrowed);
        return;
    }
    job->direct(job->argument);
    prefault_end(&copiers->prefault);
    /* The borrowed threads are still spinning, so these posts need no system call. */
    dismiss(&copiers->borrowed, copiers->borrowed.wanted);
    copiers->in_call = false;
}

void copiers_work(struct copiers *copiers, struct thread_pool pool, void (*direct)(void *),
                  void *argument) {
    struct job job = {copiers, pthread_self(), direct, argument};
    int borrowed = (int)smaller(larger(pool.size - 1, 0), copiers->wanted);
    start_threads(copiers, copiers->wanted - borrowed);
    copiers->borrowed = (struct crew){.wanted = borrowed, .awake = borrowed};
    sem_init(&copiers->borrowed.wake, 0, (unsigned)borrowed);
    copiers->in_call = true;
    if (borrowed > 0)
        pool.run(borrowed + 1, take_part, &job, 0);
    else
        take_part(&job);
    sem_destroy(&copiers->borrowed.wake);
}

void copiers_prefault(struct copiers *copiers, const struct region *region) {
    prefault_begin(&copiers->prefault, region);
}

void copiers_add(struct copiers *copiers, struct slice *slices, int count) {
    uint64_t added = copiers->added;
    for (int i = 0; i < count; i++)
        atomic_store_explicit(&copiers->queue[added++ % MAX_QUEUED_SLICES], &slices[i],
                              memory_order_release);
    copiers->added = added;
    if (!copiers->in_call)
        return;
    rouse(&copiers->borrowed);
    rouse(&copiers->own);
}

bool copiers_help(struct copiers *copiers) {
    int awake = copiers->in_call ? copiers->own.awake + copiers->borrowed.awake : 0;
    return awake < ENOUGH_AWAKE && run_one(copiers);
}
