/* Programs that multiply by a matrix and change it, for `hoist run`. Each checks every product. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "backend/cuda/driver.h"
#include "base/blas_abi.h"
#include "residency/changes.h"
#include "support/problem.h"

enum { EXIT_SKIPPED = 77, TIMES_TO_SETTLE = 4 };

static void (*dgemv)(FORTRAN_PARAMETERS(GEMV, , ));
static void (*dgemm)(FORTRAN_PARAMETERS(GEMM, , ));

/* As a gemv, or as a gemm of one column. */
static void check_product(double *a, int64_t m, int64_t n, char trans, bool as_gemm) {
    double x[ROWS];
    double y[ROWS];
    double expected[ROWS] = {0};
    for (int i = 0; i < ROWS; i++)
        x[i] = 1 + i % 7;
    int64_t ld = ROWS;
    int64_t one = 1;
    if (as_gemm)
        dgemm(&trans, "N", trans == 'N' ? &m : &n, &one, trans == 'N' ? &n : &m, &(double){1}, a,
              &ld, x, &ld, &(double){0}, y, &ld, 1, 1);
    else
        dgemv(&trans, &m, &n, &(double){1}, a, &ld, x, &one, &(double){0}, y, &one, 1);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++)
            expected[trans == 'N' ? i : j] += a[i + j * ld] * x[trans == 'N' ? j : i];
    for (int64_t i = 0; i < (trans == 'N' ? m : n); i++)
        require(y[i] == expected[i], "a product is wrong");
}

static void settle(double *a) {
    for (int i = 0; i < TIMES_TO_SETTLE; i++)
        check_product(a, ROWS, COLUMNS, 'N', false);
}

static void check_some_view(struct subject *subject) {
    uint64_t *random = &subject->random;
    bool is_whole = random_between(random, 0, 1);
    int64_t top = is_whole ? 0 : random_between(random, 0, 40);
    int64_t left = is_whole ? 0 : random_between(random, 0, 40);
    check_product(subject->data + top + left * ROWS, ROWS - 2 * top, COLUMNS - 2 * left,
                  "NT"[random_between(random, 0, 1)], random_between(random, 0, 1));
}

/* Hoist adds to a few elements. */
static void write_a_result(struct subject *subject) {
    double ones[] = {1, 1};
    double *corner = subject->data + ROWS * random_between(&subject->random, 0, COLUMNS - 2) + 9;
    dgemm("N", "N", &(int64_t){2}, &(int64_t){2}, &(int64_t){1}, ones, ones, &(int64_t){2}, ones,
          &(int64_t){1}, ones, corner, &(int64_t){ROWS}, 1, 1);
}

/* From a mapping of its own in the first two rounds, and then from the heap. */
static void malloc_and_realloc(int round, uint64_t *random) {
    size_t bytes = ELEMENTS * sizeof(double);
    mallopt(M_MMAP_THRESHOLD, round < 2 ? (int)MIB : 32 * (int)MIB);
    mallopt(M_TRIM_THRESHOLD, 64 * (int)MIB);
    double *a = malloc(bytes);
    fill_sparsely(a, random);
    settle(a);
    double *grown = realloc(a, round % 2 ? bytes + 8 : 3 * bytes);
    require(grown, "realloc");
    grown[ELEMENTS / 3]++;
    settle(grown);
    free(grown);
}

static void through_malloc(void) {
    uint64_t random = 1;
    for (int round = 0; round < 4; round++)
        malloc_and_realloc(round, &random);
}

/* Each kind of change once, and then any. */
static void at_random(void) {
    int kinds = 0;
    while (changes[kinds].name)
        kinds++;
    struct subject subjects[] = {subject_map(false, 1), subject_map(true, 2), subject_map(true, 3)};
    const char *seed = getenv("HOIST_TEST_SEED");
    uint64_t random = seed ? strtoull(seed, NULL, 10) : 1;
    for (int round = 0; round < 4 * kinds; round++) {
        struct subject *subject = &subjects[random_between(&random, 0, 2)];
        for (int i = 0; i < 3; i++)
            check_product(subject->data, ROWS, COLUMNS, 'N', round % 2);
        int64_t kind = round <= kinds + 1 ? round : random_between(&random, 0, kinds + 1);
        if (kind > kinds)
            malloc_and_realloc(round % 4, &random);
        else
            (kind < kinds ? changes[kind].make : write_a_result)(subject);
        check_some_view(subject);
        check_some_view(&subjects[random_between(&random, 0, 2)]);
    }
}

static void *change_and_check(void *seed) {
    struct subject subject = subject_map((uintptr_t)seed % 2, (uintptr_t)seed);
    for (int round = 0; round < 3; round++) {
        settle(subject.data);
        changes[0].make(&subject);
        check_some_view(&subject);
    }
    return NULL;
}

static void in_threads(void) {
    pthread_t threads[3];
    for (uintptr_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, change_and_check, (void *)(i + 1));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void in_a_shared_mapping(void) {
    size_t bytes = ELEMENTS * sizeof(double);
    int file = memfd_create("matrix", 0);
    require(ftruncate(file, (off_t)bytes) == 0, "ftruncate");
    for (int kind = MAP_SHARED; kind <= MAP_PRIVATE; kind++) {
        double *a = mmap(NULL, bytes, PROT_READ, kind, file, 0);
        settle(a);
        require(pwrite(file, &(double){kind}, sizeof(double), 3 * MIB) > 0, "pwrite");
        settle(a);
    }
}

static void pinned_by_io_uring(void) {
    struct subject subject = subject_map(false, 1);
    double *element = subject.data + ELEMENTS / 3;
    int ring = ring_pin(element, sizeof *element);
    if (ring < 0)
        exit(EXIT_SKIPPED);
    settle(subject.data);
    ring_write(ring, element, 77);
    settle(subject.data);
}

/* The matrix is resident before the program starts CUDA. */
static void pinned_by_cuda(void) {
    struct subject subject = subject_map(false, 1);
    double *element = subject.data + ELEMENTS / 3;
    cuda_context context = NULL;
    cuda_stream stream = NULL;
    cuda_address value = 0;
    settle(subject.data);
    require(driver_load() == HOIST_OK && driver.cuInit(0) == 0 &&
                driver.cuDevicePrimaryCtxRetain(&context, 0) == 0 &&
                driver.cuCtxPushCurrent_v2(context) == 0,
            "a context");
    require(driver.cuStreamCreate(&stream, STREAM_NON_BLOCKING) == 0 &&
                driver.cuMemAlloc_v2(&value, sizeof *element) == 0 &&
                driver.cuMemHostRegister_v2(element, sizeof *element, 0) == 0,
            "cuMemHostRegister");
    *element = 1;
    settle(subject.data);
    require(driver.cuMemsetD8Async(value, 0, sizeof *element, stream) == 0 &&
                driver.cuMemcpyDtoHAsync_v2(element, value, sizeof *element, stream) == 0 &&
                driver.cuStreamSynchronize(stream) == 0 && *element == 0,
            "a download");
    settle(subject.data);
}

static void with_own_userfaultfd(void) {
    struct subject subject = subject_map(false, 1);
    settle(subject.data);
    subject.data[ELEMENTS / 3]++;
    protect_with_own_userfaultfd(subject.mapping, 8 * MIB, true);
    settle(subject.data);
}

static void in_a_forked_child(void) {
    struct subject subject = subject_map(true, 1);
    settle(subject.data);
    pid_t child = fork();
    if (child == 0) {
        subject.data[ELEMENTS / 3]++;
        settle(subject.data);
        _exit(0);
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child && status == 0, "the child");
    settle(subject.data);
}

static void going_idle(void) {
    size_t (*allocated)(void) = NULL;
    struct subject subject = subject_map(true, 1);
    settle(subject.data);
    allocated =
        (size_t (*)(void))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "fake_cuda_bytes_allocated");
    require(allocated() > ELEMENTS * sizeof(double), "the copy is kept");
    for (int waited = 0; waited < 300 && allocated() > 0; waited++)
        usleep(100000);
    require(allocated() == 0, "the copy is given back");
    settle(subject.data);
}

/* Runs a command as a container's filter would. */
static void deny_userfaultfd(char **command) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_userfaultfd, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                      &(struct sock_fprog){COUNT_OF(rules), rules}) == 0,
            "seccomp");
    execv(command[0], command);
}

int main(int count, char **arguments) {
#define STORY(name) {#name, name}
    static const struct {
        const char *name;
        void (*run)(void);
    } stories[] = {STORY(at_random),
                   STORY(in_threads),
                   STORY(through_malloc),
                   STORY(in_a_shared_mapping),
                   STORY(pinned_by_io_uring),
                   STORY(pinned_by_cuda),
                   STORY(with_own_userfaultfd),
                   STORY(in_a_forked_child),
                   STORY(going_idle)};
    if (count > 2 && strcmp(arguments[1], "deny_userfaultfd") == 0)
        deny_userfaultfd(arguments + 2);
    void *blas = dlopen("libblas.so.3", RTLD_NOW);
    require(blas && count == 2, "libblas.so.3, and a story's name");
    *(void **)&dgemv = dlsym(blas, "dgemv_");
    *(void **)&dgemm = dlsym(blas, "dgemm_");
    for (size_t i = 0; i < COUNT_OF(stories); i++) {
        if (strcmp(arguments[1], stories[i].name) == 0) {
            stories[i].run();
            return 0;
        }
    }
    require(false, "a known story");
}
