/* A pool of threads for the copiers to borrow. */
#ifndef HOIST_TESTS_POOL_H
#define HOIST_TESTS_POOL_H

#include "support/testing.h"
#include "transfer/copiers.h"

struct pool_job {
    void (*run)(void *);
    void *argument;
};

static inline void *pool_thread_main(void *argument) {
    const struct pool_job *job = argument;
    job->run(job->argument);
    return NULL;
}

/* Stands in for OpenBLAS's pool, which ThreadSanitizer cannot see into. */
static inline int run_on_new_threads(int count, void (*run)(void *), void *argument, int stride) {
    pthread_t threads[MAX_COPIERS];
    struct pool_job job = {run, argument};
    for (int i = 1; i < count; i++)
        assert_int_equal(pthread_create(&threads[i - 1], NULL, pool_thread_main, &job), 0);
    run(argument);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i - 1], NULL);
    return stride;
}

#endif
