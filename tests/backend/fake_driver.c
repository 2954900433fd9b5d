#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "backend/fake_cuda.h"

#define DECLARE(symbol, ...) EXPORTED int symbol(__VA_ARGS__);
DRIVER_FUNCTIONS(DECLARE)

#define REQUIRE(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "fake CUDA: %s needs %s\n", __func__, #condition), abort()))
#define BEGIN(check)         \
    do {                     \
        int begun = (check); \
        if (begun)           \
            return begun;    \
    } while (0)

enum { INVALID_VALUE = 1, LAUNCH_FAILED = 719, MAX_STREAMS = 64, MAX_SPANS = 320 };

struct work {
    STAILQ_ENTRY(work) next;
    void (*run)(const void *data);
    _Alignas(16) char data[];
};

struct CUstream_st {
    STAILQ_HEAD(, work) queue;
    long added, done;
    bool in_use;
};

struct CUevent_st {
    cuda_stream stream;
    long position;
};

struct span {
    char *start;
    size_t bytes;
};

static struct CUstream_st streams[MAX_STREAMS];
static struct span allocations[MAX_SPANS], pins[MAX_SPANS];
static _Thread_local int context_depth;
static pid_t initialised_by;
static long calls_until_failure;
static bool is_sticky, has_failed;
static unsigned seed = 1;

void fake_cuda_fail_at(long nth, bool sticky) {
    calls_until_failure = nth;
    is_sticky = sticky;
    has_failed = false;
}

bool fake_cuda_has_failed(void) {
    return has_failed;
}

static size_t total_of(const struct span *spans) {
    size_t total = 0;
    for (int i = 0; i < MAX_SPANS; i++)
        total += __atomic_load_n(&spans[i].bytes, __ATOMIC_RELAXED);
    return total;
}

size_t fake_cuda_bytes_allocated(void) {
    return total_of(allocations);
}

size_t fake_cuda_bytes_pinned(void) {
    return total_of(pins);
}

int fake_cuda_context_depth(void) {
    return context_depth;
}

static void set_span(struct span *spans, const char *old_start, char *start, size_t bytes) {
    int i = 0;
    while (i < MAX_SPANS && spans[i].start != old_start)
        i++;
    REQUIRE(i < MAX_SPANS);
    spans[i].start = start;
    __atomic_store_n(&spans[i].bytes, bytes, __ATOMIC_RELAXED);
}

static bool is_inside(const struct span *spans, const char *start, size_t bytes) {
    for (int i = 0; i < MAX_SPANS; i++)
        if (start >= spans[i].start && start + bytes <= spans[i].start + spans[i].bytes)
            return true;
    return false;
}

static size_t capacity(void) {
    const char *bytes = getenv("FAKE_CUDA_MEMORY");
    return bytes ? strtoul(bytes, NULL, 10) : 4096 * MIB;
}

static int may_fail(void) {
    REQUIRE(initialised_by == getpid());
    bool fails_now = --calls_until_failure == 0;
    has_failed |= fails_now;
    return fails_now || (has_failed && is_sticky) ? LAUNCH_FAILED : 0;
}

int fake_cuda_begin_call(void) {
    REQUIRE(context_depth > 0);
    return may_fail();
}

int fake_cuda_enqueue(cuda_stream stream, void (*run)(const void *data), const void *data,
                      size_t size) {
    BEGIN(fake_cuda_begin_call());
    struct work *work = malloc(sizeof *work + size);
    work->run = run;
    memcpy(work->data, data, size);
    STAILQ_INSERT_TAIL(&stream->queue, work, next);
    stream->added++;
    return 0;
}

static void take_one(cuda_stream stream, bool run) {
    struct work *work = STAILQ_FIRST(&stream->queue);
    if (!work)
        return;
    STAILQ_REMOVE_HEAD(&stream->queue, next);
    if (run)
        work->run(work->data);
    free(work);
    stream->done++;
}

static void run_copy(const void *data) {
    const struct strided_copy *copy = data;
    for (size_t run = 0; run < copy->count; run++)
        memcpy(copy->to + run * copy->to_pitch, copy->from + run * copy->from_pitch, copy->bytes);
}

static void run_clear(const void *data) {
    const struct span *span = data;
    memset(span->start, 0, span->bytes);
}

int cuInit(unsigned flags) {
    REQUIRE(flags == 0);
    if (!initialised_by)
        initialised_by = getpid();
    return may_fail();
}

int cuDriverGetVersion(int *version) {
    const char *given = getenv("FAKE_CUDA_VERSION");
    *version = given ? (int)strtol(given, NULL, 10) : 13000;
    return 0;
}

int cuGetErrorString(int code, const char **text) {
    *text = code == DRIVER_OUT_OF_MEMORY ? "out of memory" : "injected failure";
    return 0;
}

int cuDeviceGetCount(int *count) {
    *count = 2;
    return may_fail();
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return may_fail();
}

int cuDeviceGetName(char *name, int size, int device) {
    snprintf(name, (size_t)size, "Fake GPU %d", device);
    return may_fail();
}

int cuDeviceGetPCIBusId(char *name, int size, int device) {
    snprintf(name, (size_t)size, "FFFF:FF:%02X.0", device);
    return may_fail();
}

/* Device 0 is like an H100. Device 1 is a small card with next to no double precision. */
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const int values[] = {
        [ATTRIBUTE_KILOHERTZ] = 1900000,           [ATTRIBUTE_MULTIPROCESSORS] = device ? 8 : 132,
        [ATTRIBUTE_MEMORY_KILOHERTZ] = 2600000,    [ATTRIBUTE_BUS_BITS] = device ? 128 : 5120,
        [ATTRIBUTE_MAJOR] = device ? 8 : 9,        [ATTRIBUTE_MINOR] = device ? 6 : 0,
        [ATTRIBUTE_DOUBLE_RATIO] = device ? 64 : 2};
    *value = values[attribute];
    return may_fail();
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
    (void)device;
    *bytes = capacity();
    return may_fail();
}

int cuDevicePrimaryCtxRetain(cuda_context *context, int device) {
    (void)device;
    BEGIN(may_fail());
    *context = (cuda_context)streams;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    (void)device;
    return 0;
}

static unsigned long long context_id = 1;

EXPORTED int cuDevicePrimaryCtxReset_v2(int device) {
    (void)device;
    context_id++;
    return 0;
}

int cuCtxGetId(cuda_context context, unsigned long long *id) {
    REQUIRE(context);
    *id = context_id;
    return may_fail();
}

int cuCtxPushCurrent_v2(cuda_context context) {
    REQUIRE(context);
    BEGIN(may_fail());
    context_depth++;
    return 0;
}

int cuCtxPopCurrent_v2(cuda_context *context) {
    REQUIRE(context_depth > 0);
    context_depth--;
    *context = (cuda_context)streams;
    return 0;
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
    REQUIRE(mode);
    return 0;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total) {
    *total = capacity();
    /* As if another process took most of the memory just after the question. */
    *free_bytes = (getenv("FAKE_CUDA_OVERSTATES") ? 4 * *total : *total) - total_of(allocations);
    return fake_cuda_begin_call();
}

int cuMemAlloc_v2(cuda_address *address, size_t bytes) {
    BEGIN(fake_cuda_begin_call());
    if (total_of(allocations) + bytes > capacity())
        return DRIVER_OUT_OF_MEMORY;
    char *memory = memset(malloc(bytes), 0xff, bytes); /* NaN */
    set_span(allocations, NULL, memory, bytes);
    *address = (cuda_address)memory;
    return 0;
}

int cuMemFree_v2(cuda_address address) {
    for (int i = 0; i < MAX_STREAMS; i++)
        REQUIRE(streams[i].added == streams[i].done || has_failed);
    set_span(allocations, (char *)address, NULL, 0);
    free((void *)address);
    return 0;
}

int cuPointerGetAttribute(void *value, int attribute, cuda_address address) {
    REQUIRE(attribute == POINTER_MEMORY_TYPE);
    *(unsigned *)value = MEMORY_DEVICE;
    return is_inside(allocations, (char *)address, 1) ? 0 : INVALID_VALUE;
}

int cuMemHostRegister_v2(void *host, size_t bytes, unsigned flags) {
    (void)flags;
    BEGIN(fake_cuda_begin_call());
    set_span(pins, NULL, memset(host, 0xff, bytes), bytes);
    return 0;
}

int cuMemHostUnregister(void *host) {
    set_span(pins, host, NULL, 0);
    return 0;
}

bool fake_cuda_is_on_device(const void *start, size_t bytes) {
    return is_inside(allocations, start, bytes);
}

static int enqueue_copy(cuda_stream stream, bool up, struct strided_copy copy) {
    size_t to_bytes = (copy.count - 1) * copy.to_pitch + copy.bytes;
    size_t from_bytes = (copy.count - 1) * copy.from_pitch + copy.bytes;
    REQUIRE(copy.bytes <= copy.to_pitch && copy.bytes <= copy.from_pitch);
    REQUIRE(is_inside(allocations, up ? copy.to : copy.from, up ? to_bytes : from_bytes));
    REQUIRE(is_inside(pins, up ? copy.from : copy.to, up ? from_bytes : to_bytes) ||
            copy.bytes * copy.count <= MOST_UNPINNED_BYTES);
    return fake_cuda_enqueue(stream, run_copy, &copy, sizeof copy);
}

int cuMemcpyHtoDAsync_v2(cuda_address to, const void *from, size_t bytes, cuda_stream stream) {
    return enqueue_copy(stream, true, plain_copy((char *)to, from, bytes));
}

int cuMemcpyDtoHAsync_v2(void *to, cuda_address from, size_t bytes, cuda_stream stream) {
    return enqueue_copy(stream, false, plain_copy(to, (char *)from, bytes));
}

static char *start_of(const struct cuda_copy_end *end) {
    return end->memory == MEMORY_HOST ? (char *)end->host : (char *)end->device;
}

int cuMemcpy2DAsync_v2(const struct cuda_copy *copy, cuda_stream stream) {
    REQUIRE(copy->from.memory + copy->to.memory == MEMORY_HOST + MEMORY_DEVICE);
    return enqueue_copy(stream, copy->from.memory == MEMORY_HOST,
                        (struct strided_copy){start_of(&copy->to), start_of(&copy->from),
                                              copy->to.pitch, copy->from.pitch, copy->width_bytes,
                                              copy->height});
}

int cuMemsetD8Async(cuda_address start, unsigned char value, size_t bytes, cuda_stream stream) {
    REQUIRE(value == 0 && is_inside(allocations, (char *)start, bytes));
    return fake_cuda_enqueue(stream, run_clear, &(struct span){(char *)start, bytes},
                             sizeof(struct span));
}

int cuMemsetD2D32Async(cuda_address start, size_t pitch, unsigned value, size_t width,
                       size_t height, cuda_stream stream) {
    for (size_t row = 0; row < height; row++)
        BEGIN(cuMemsetD8Async(start + row * pitch, (unsigned char)value, 4 * width, stream));
    return 0;
}

int cuStreamCreate(cuda_stream *stream, unsigned flags) {
    REQUIRE(flags == STREAM_NON_BLOCKING);
    BEGIN(fake_cuda_begin_call());
    for (*stream = streams; (*stream)->in_use; ++*stream)
        REQUIRE(*stream + 1 < streams + MAX_STREAMS);
    STAILQ_INIT(&(*stream)->queue);
    (*stream)->in_use = true;
    return 0;
}

int cuStreamSynchronize(cuda_stream stream) {
    BEGIN(fake_cuda_begin_call());
    while (stream->done < stream->added)
        take_one(stream, true);
    return 0;
}

int cuStreamDestroy_v2(cuda_stream stream) {
    while (stream->done < stream->added)
        take_one(stream, false);
    stream->in_use = false;
    return 0;
}

int cuEventCreate(cuda_event *event, unsigned flags) {
    (void)flags;
    BEGIN(fake_cuda_begin_call());
    *event = calloc(1, sizeof **event);
    return 0;
}

int cuEventRecord(cuda_event event, cuda_stream stream) {
    *event = (struct CUevent_st){stream, stream->added};
    return fake_cuda_begin_call();
}

int cuEventQuery(cuda_event event) {
    BEGIN(fake_cuda_begin_call());
    /* One stream at a time stalls for a while, and the others run ahead of it. */
    static int stalled;
    if (rand_r(&seed) % 64 == 0)
        stalled = rand_r(&seed) % 8;
    for (int i = 0; i < MAX_STREAMS && streams[i].in_use; i++)
        if (i != stalled && rand_r(&seed) % 4 == 0)
            take_one(&streams[i], true);
    return event->stream->done >= event->position ? 0 : DRIVER_NOT_READY;
}

int cuEventDestroy_v2(cuda_event event) {
    free(event);
    return 0;
}
