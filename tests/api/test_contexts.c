/* Devices and contexts. Arguments: BACKEND [how many contexts to open and close]. */
#include <dirent.h>
#include <pthread.h>
#include <unistd.h>

#include "api/testing.h"

enum { MAX_DEVICES = 64, THREADS = 4, ORDER = 8, ELEMENTS = ORDER * ORDER };

static hoist_device tested;
static long cycles = 1000;

static int list(hoist_device *devices) {
    int count = 0;
    assert_ok(hoist_list_devices(devices, MAX_DEVICES, &count));
    assert_in_range(count, 1, MAX_DEVICES);
    return count;
}

static void expect_same_device(const hoist_device *one, const hoist_device *other) {
    assert_true(one->backend == other->backend && one->index == other->index);
    assert_string_equal(one->name, other->name);
    assert_true(one->is_gpu == other->is_gpu && one->has_fp64 == other->has_fp64);
    assert_int_equal(one->capability_major, other->capability_major);
    assert_int_equal(one->capability_minor, other->capability_minor);
}

/* An OpenCL device that is no GPU is never better than the host. */
static int preference(const hoist_device *device) {
    return device->backend == HOIST_OPENCL && !device->is_gpu ? HOIST_HOST + 1
                                                              : (int)device->backend;
}

static void devices_are_listed_best_first(void **state) {
    (void)state;
    hoist_device devices[MAX_DEVICES];
    int count = list(devices);
    int hosts = 0;
    int matches = 0;
    for (const hoist_device *device = devices; device < devices + count; device++) {
        assert_true(device->name[0] && device->memory > 0);
        assert_int_equal(device->capability_major > 0, device->backend == HOIST_CUDA);
        assert_true(device == devices || preference(device - 1) <= preference(device));
        hosts += device->backend == HOIST_HOST && device->has_fp64 && !device->is_gpu;
        if (device->backend == tested.backend && device->index == tested.index) {
            expect_same_device(device, &tested);
            matches++;
        }
    }
    assert_int_equal(hosts, 1);
    assert_int_equal(matches, 1);
}

static void a_short_list_still_counts_every_device(void **state) {
    (void)state;
    hoist_device devices[MAX_DEVICES];
    int all = list(devices);
    for (int capacity = 0; capacity < 2; capacity++) {
        int count = 0;
        devices[capacity].index = -1;
        assert_ok(hoist_list_devices(capacity ? devices : NULL, capacity, &count));
        assert_int_equal(count, all);
        assert_int_equal(devices[capacity].index, -1);
    }
}

static void the_best_device_is_the_first_listed(void **state) {
    (void)state;
    hoist_device devices[MAX_DEVICES];
    hoist_device best;
    hoist_context *context = NULL;
    list(devices);
    assert_ok(hoist_open(HOIST_BEST, 0, &context));
    assert_ok(hoist_describe(context, &best));
    hoist_close(context);
    expect_same_device(&best, &devices[0]);
}

static void an_index_past_the_last_device_opens_nothing(void **state) {
    (void)state;
    hoist_context *context = NULL;
    hoist_status status = hoist_open(tested.backend, MAX_DEVICES, &context);
    assert_true(status == HOIST_NO_DEVICE || status == HOIST_BAD_ARGUMENT);
    assert_null(context);
    hoist_close(context);
}

static void only_the_host_has_no_native_stream(void **state) {
    (void)state;
    hoist_context *context = NULL;
    void *stream = tested.backend == HOIST_HOST ? &tested : NULL;
    assert_ok(hoist_open(tested.backend, 0, &context));
    assert_ok(hoist_native_stream(context, &stream));
    hoist_close(context);
    assert_int_equal(stream == NULL, tested.backend == HOIST_HOST);
}

/* Squares a matrix whose elements are all `element`, and leaves its arrays to hoist_close. */
static hoist_status square(hoist_context *context, float element, bool *is_right) {
    double doubles[ELEMENTS];
    float singles[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++)
        doubles[i] = singles[i] = element;
    hoist_type type = tested.has_fp64 ? HOIST_DOUBLE : HOIST_FLOAT;
    void *elements = tested.has_fp64 ? (void *)doubles : singles;
    hoist_matrix a;
    hoist_matrix c;
    HOIST_TRY(hoist_matrix_create(context, type, ORDER, ORDER, &a));
    HOIST_TRY(hoist_matrix_create(context, type, ORDER, ORDER, &c));
    HOIST_TRY(hoist_matrix_upload(context, a, elements, ORDER));
    HOIST_TRY(
        hoist_gemm(context, HOIST_NO_TRANS, HOIST_NO_TRANS, hoist_real(1), a, a, hoist_real(0), c));
    HOIST_TRY(hoist_matrix_download(context, c, elements, ORDER));
    for (int i = 0; i < ELEMENTS; i++)
        *is_right &= (tested.has_fp64 ? doubles[i] : singles[i]) == ORDER * element * element;
    return HOIST_OK;
}

/* Asserts nothing itself, since cmocka is for one thread. */
static bool open_use_and_close(int first_element, int products) {
    hoist_context *context = NULL;
    bool is_right = true;
    hoist_status status = hoist_open(tested.backend, 0, &context);
    for (int i = 0; i < products && status == HOIST_OK; i++)
        status = square(context, (float)(first_element + i), &is_right);
    if (status != HOIST_OK)
        fprintf(stderr, "%s\n", hoist_last_error()->message);
    hoist_close(context);
    return status == HOIST_OK && is_right;
}

struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    int first_element;
    bool succeeded;
};

static void *work(void *argument) {
    struct worker *worker = argument;
    pthread_barrier_wait(worker->start);
    for (int i = 0; i < 2; i++)
        worker->succeeded &= open_use_and_close(worker->first_element, 20);
    return NULL;
}

static void threads_use_their_own_contexts_at_once(void **state) {
    (void)state;
    pthread_barrier_t start;
    struct worker workers[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.start = &start, .first_element = 100 * i, .succeeded = true};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start);
    for (int i = 0; i < THREADS; i++)
        assert_true(workers[i].succeeded);
}

static long entries_in(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        fail_with("cannot list %s", path);
    long count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static long resident_kib(void) {
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file)
        fail_with("cannot read the process's size");
    const char *resident = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    if (!resident)
        fail_with("no resident size in \"%s\"", line);
    return strtol(resident, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

/* A thread stays listed for a moment after it is joined. */
static void expect_at_most(const char *path, long limit) {
    for (int tries = 0; tries < 100 && entries_in(path) > limit; tries++)
        usleep(10000);
    assert_in_range(entries_in(path), 0, limit);
}

static long allowed_growth_kib(void) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return 1024L * 1024; /* the sanitizers hold freed memory back */
#else
    return tested.backend == HOIST_HOST ? 512 : 16 * 1024; /* drivers have pools of their own */
#endif
}

/* Starts the solver, the sparse products, the copy threads and the pinned memory. On a GPU, a leak
 * of this one's array would fill the card. */
static void use_everything_and_close(void) {
    enum { SIDE = 300 };
    static float elements[SIDE * SIDE];
    const int32_t zero = 0;
    hoist_sparse_arrays arrays = {HOIST_TRIPLETS, HOIST_FLOAT, HOIST_INT32, 1,       1, 1,
                                  NULL,           &zero,       &zero,       elements};
    hoist_context *context = NULL;
    hoist_matrix a;
    hoist_vector x;
    hoist_vector y;
    hoist_sparse *sparse = NULL;
    assert_ok(hoist_open(tested.backend, 0, &context));
    assert_ok(hoist_vector_create(context, HOIST_FLOAT,
                                  tested.is_gpu ? (int64_t)tested.memory / 64 : 1, &x));
    assert_ok(hoist_slice(x, 0, 1, 1, &x));
    assert_ok(hoist_vector_create(context, HOIST_FLOAT, 1, &y));
    assert_ok(hoist_matrix_create(context, HOIST_FLOAT, SIDE, SIDE, &a));
    assert_ok(hoist_matrix_upload(context, a, elements, SIDE));
    assert_int_equal(hoist_cholesky(context, HOIST_LOWER, a), HOIST_NOT_DEFINITE);
    assert_ok(hoist_sparse_create(context, &arrays, &sparse));
    assert_ok(hoist_spmv(context, HOIST_TRANS, hoist_real(1), sparse, x, hoist_real(0), y));
    hoist_close(context);
}

static void closing_a_context_leaves_nothing(void **state) {
    (void)state;
    for (long i = 0; i < 5 + cycles / 20; i++)
        assert_true(open_use_and_close(1, 1));
    for (int i = 0; i < 3; i++)
        use_everything_and_close();
    long threads = entries_in("/proc/self/task");
    long descriptors = entries_in("/proc/self/fd");
    long resident = resident_kib();
    for (long i = 0; i < cycles; i++)
        assert_true(open_use_and_close((int)(i % 100), 1));
    for (long i = 0; i < cycles / 50; i++)
        use_everything_and_close();
    expect_at_most("/proc/self/task", threads);
    expect_at_most("/proc/self/fd", descriptors);
    assert_in_range(resident_kib(), 1, resident + allowed_growth_kib());
}

int main(int argc, char **argv) {
    hoist_context *context = open_or_skip(argc, argv);
    HOIST_CHECK(hoist_describe(context, &tested));
    hoist_close(context);
    if (argc > 2)
        cycles = strtol(argv[2], NULL, 10);
    const struct CMUnitTest tests[] = {
        /* First, so that the threads race to load the vendor's libraries. */
        cmocka_unit_test(threads_use_their_own_contexts_at_once),
        cmocka_unit_test(devices_are_listed_best_first),
        cmocka_unit_test(a_short_list_still_counts_every_device),
        cmocka_unit_test(the_best_device_is_the_first_listed),
        cmocka_unit_test(an_index_past_the_last_device_opens_nothing),
        cmocka_unit_test(only_the_host_has_no_native_stream),
        cmocka_unit_test(closing_a_context_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
