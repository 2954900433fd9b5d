/* Fails calls to the fake CUDA driver in turn, and expects the right answer all the same. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "backend/fake_cuda.h"
#include "offload/attempt.h"
#include "offload/engine.h"
#include "support/problem.h"
#include "support/testing.h"

/* Both interfaces in both integer widths. */
static struct cpu_blas libraries[4];
static struct cpu_blas blas;

enum { CHILD_SAW_FAILURE = 10, CHILD_SAW_NONE, CHILD_WRONG };

static int call_twice_with_failure(struct problem *problem, long nth, bool sticky) {
    struct options options = {.backend = BACKEND_CUDA,
                              .offload = OFFLOAD_ALWAYS,
                              .device_count = 1,
                              .memory_limit = 48 * KIB};
    fake_cuda_fail_at(nth, sticky);
    bool all_offloaded = true;
    for (int round = 0; round < 2; round++) {
        problem_reset(problem);
        struct outcome outcome = engine_level3(&options, &blas, &problem->call);
        if (!outcome.done)
            cpu_blas_level3(&blas, &problem->call);
        if (problem_check(problem) || fake_cuda_context_depth() != 0)
            return CHILD_WRONG;
        all_offloaded &= outcome.route == OFFLOADED;
    }
    if (all_offloaded == fake_cuda_has_failed())
        return CHILD_WRONG;
    return all_offloaded ? CHILD_SAW_NONE : CHILD_SAW_FAILURE;
}

static int lines_in(int descriptor) {
    int lines = 0;
    for (char letter = 0; read(descriptor, &letter, 1) == 1;)
        lines += letter == '\n';
    close(descriptor);
    return lines;
}

/* A process starts its device once, so each failure gets a process of its own. */
/* Every case uses the same threads, and ThreadSanitizer is slow. */
#ifdef __SANITIZE_THREAD__
enum { STRIDE = 7 };
#else
enum { STRIDE = 1 };
#endif

static void every_call_from_the_start_may_fail(void **state) {
    (void)state;
    uint64_t random = 1;
    struct level3_call call = random_call(&random, ROUTINE_dtrsm, 1);
    call.m = call.n = call.k = 64;
    struct problem problem = problem_make(call, 1, true, random);
    long nth = 0;
    for (int outcome = CHILD_SAW_FAILURE; outcome == CHILD_SAW_FAILURE;) {
        /* One by one through the start, and then in strides: the next test covers the pipeline. */
        nth += (nth < 80 ? 1L : 37L) * STRIDE;
        int messages[2];
        assert_int_equal(pipe(messages), 0);
        pid_t child = fork();
        if (child == 0) {
            dup2(messages[1], STDERR_FILENO);
            _exit(call_twice_with_failure(&problem, nth, nth % 2));
        }
        close(messages[1]);
        int lines = lines_in(messages[0]);
        int status = 0;
        assert_int_equal(waitpid(child, &status, 0), child);
        outcome = WIFEXITED(status) ? WEXITSTATUS(status) : CHILD_WRONG;
        if ((outcome != CHILD_SAW_FAILURE && outcome != CHILD_SAW_NONE) ||
            lines != (outcome == CHILD_SAW_FAILURE))
            fail_msg("failing call %ld gave status %#x and %d lines", nth, status, lines);
    }
    assert_true(nth > 80);
    problem_free(&problem);
}

/* Returns how many of the failures left a tile partly delivered. */
static int fail_each_call(struct link *link, struct problem *problem, const struct tiling *tiling) {
    int partial_tiles = 0;
    for (long nth = 1;; nth += 1 + nth / 50) {
        problem_reset(problem);
        fake_cuda_fail_at(nth, true);
        struct attempt attempt;
        hoist_status status =
            attempt_run(&attempt, link, &problem->call, tiling, (struct thread_pool){0});
        assert_int_equal(status != HOIST_OK, fake_cuda_has_failed());
        fake_cuda_fail_at(0, false);
        assert_ok(device_drain(link->device));
        partial_tiles += attempt.delivered.columns > 0;
        if (!attempt_finish(&attempt, &problem->call, &blas))
            cpu_blas_level3(&blas, &problem->call);
        const char *fault = problem_check(problem);
        if (fault)
            fail_msg("%s: %s after call %ld failed", fault,
                     routine_name(level3_routine(&problem->call)), nth);
        if (status == HOIST_OK)
            return partial_tiles;
    }
}

static void the_cpu_finishes_any_routine_from_any_point(void **state) {
    (void)state;
    struct device *device = NULL;
    struct link *link = NULL;
    assert_ok(backend_open(&cuda_backend, &(struct options){.device_count = 1}, &device));
    assert_ok(link_open(device, 1, 256, &link));
    assert_ok(cuda_backend.enter(device));
    uint64_t random = 2;
    int partial_tiles = 0;
    for (int round = 0; round < 8 * LEVEL3_COUNT; round += STRIDE) {
        struct level3_call call = random_call(&random, round % LEVEL3_COUNT, 30);
        struct tiling tiling;
        for (size_t memory = round / LEVEL3_COUNT % 2 ? 2 * KIB : MIB;
             !tiling_with(&call, (struct extents){9, 8, 11}, memory, &tiling);)
            memory += KIB;
        struct problem problem = problem_make(call, 1, true, random);
        blas = libraries[round / (2 * LEVEL3_COUNT)];
        partial_tiles += fail_each_call(link, &problem, &tiling);
        problem_free(&problem);
    }
    assert_true(partial_tiles > 1000 / STRIDE);
    cuda_backend.leave(device);
    link_close(link);
    assert_int_equal(fake_cuda_bytes_allocated() + fake_cuda_bytes_pinned(), 0);
}

int main(void) {
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        void *library = dlopen(i < 2 ? "libblas.so.3" : "libblas64.so.3", RTLD_NOW);
        if (!library) {
            printf("skipped: %s\n", dlerror());
            return EXIT_SKIPPED;
        }
        libraries[i] = blas_from(library, i % 2 ? INTERFACE_CBLAS : INTERFACE_FORTRAN);
    }
    blas = libraries[0];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_from_the_start_may_fail),
        cmocka_unit_test(the_cpu_finishes_any_routine_from_any_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
