/* Moves doubles between touched memory from malloc and the device. */
#include <cuda_runtime_api.h>
#include <math.h>

#include "commands.h"
#include "support.h"

enum { GEMM_ORDER = 8192, GEMM_RUNS = 3, PADDING = 5, MOST_RUNS = 100 };
static const double SECONDS_PER_FIGURE = 0.08;
/* Room for gemm's three matrices, which is more than any transfer needs. */
static const int64_t HOST_ELEMENTS = (int64_t)3 * GEMM_ORDER * GEMM_ORDER;

enum shape { VECTOR, SQUARE, PADDED, WIDE, TALL, SHAPE_COUNT };
static const char *const shape_names[SHAPE_COUNT] = {"vector", "square", "padded", "3xN", "Nx3"};
enum direction { UP, DOWN, DIRECTION_COUNT };

struct transfer {
    hoist_context *context;
    double *host;
    int64_t elements;
    enum shape shape;
    hoist_matrix whole, block;
    hoist_vector vector;
    void *plain; /* from cudaMalloc */
    double rates[DIRECTION_COUNT];
};

static void move_plainly(const struct transfer *t, enum direction direction) {
    size_t bytes = bytes_of(HOIST_DOUBLE, t->elements);
    VENDOR(direction == UP ? cudaMemcpy(t->plain, t->host, bytes, cudaMemcpyHostToDevice)
                           : cudaMemcpy(t->host, t->plain, bytes, cudaMemcpyDeviceToHost));
    /* An upload of pageable memory may return before it has arrived. */
    VENDOR(cudaStreamSynchronize(NULL));
}

static void move_vector(const struct transfer *t, enum direction direction) {
    must(direction == UP ? hoist_vector_upload(t->context, t->vector, t->host)
                         : hoist_vector_download(t->context, t->vector, t->host));
}

static void move_matrix(const struct transfer *t, enum direction direction) {
    must(direction == UP ? hoist_matrix_upload(t->context, t->block, t->host, t->whole.rows)
                         : hoist_matrix_download(t->context, t->block, t->host, t->whole.rows));
}

static void measure(struct transfer *t, void (*move)(const struct transfer *, enum direction),
                    int64_t elements) {
    for (enum direction direction = UP; direction < DIRECTION_COUNT; direction++) {
        double best = INFINITY;
        double deadline = now() + SECONDS_PER_FIGURE;
        for (int run = 0; run < 2 || (run < MOST_RUNS && now() < deadline); run++) {
            double start = now();
            move(t, direction);
            best = fmin(best, now() - start);
        }
        t->rates[direction] = 1e-9 * (double)bytes_of(HOIST_DOUBLE, elements) / best;
    }
}

static void measure_plain(void *data) {
    struct transfer *t = data;
    VENDOR(cudaMalloc(&t->plain, bytes_of(HOIST_DOUBLE, t->elements)));
    measure(t, move_plainly, t->elements);
    VENDOR(cudaFree(t->plain));
}

static int64_t rows_of(enum shape shape, int64_t elements) {
    int64_t side = (int64_t)sqrt((double)elements);
    switch (shape) {
    case SQUARE:
        return side;
    case PADDED:
        return side | 1;
    case WIDE:
        return 3;
    case TALL:
        return elements / 3;
    default:
        return elements;
    }
}

static void measure_hoist(void *data) {
    struct transfer *t = data;
    int64_t rows = rows_of(t->shape, t->elements);
    int64_t columns = t->elements / rows;
    int64_t padding = t->shape == PADDED ? PADDING : 0;
    must(hoist_matrix_create(t->context, HOIST_DOUBLE, rows + padding, columns + padding,
                             &t->whole));
    must(hoist_block(t->whole, padding, padding, rows, columns, &t->block));
    must(hoist_column(t->block, 0, &t->vector));
    measure(t, t->shape == VECTOR ? move_vector : move_matrix, rows * columns);
    must(hoist_matrix_free(t->context, t->whole));
}

static void report_size(hoist_context *context, double *host, size_t bytes) {
    const struct transfer blank = {context, host, (int64_t)(bytes / sizeof *host),
                                   .rates = {NAN, NAN}};
    struct transfer plain = blank;
    attempt("cudaMemcpy", measure_plain, &plain);
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++) {
        struct transfer t = blank;
        t.shape = shape;
        attempt(shape_names[shape], measure_hoist, &t);
        printf("%s %zu %.2f %.2f %.2f %.2f\n", shape_names[shape], bytes, t.rates[UP],
               t.rates[DOWN], plain.rates[UP], plain.rates[DOWN]);
    }
}

struct host_gemm {
    hoist_context *context;
    double *host;
    double seconds;
};

static void measure_gemm(void *data) {
    struct host_gemm *gemm = data;
    const int64_t n = GEMM_ORDER;
    hoist_matrix operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = hoist_host_matrix(HOIST_DOUBLE, gemm->host + i * n * n, n, n, n);
    for (int run = 0; run < GEMM_RUNS; run++) {
        double start = now();
        must(hoist_gemm(gemm->context, HOIST_NO_TRANS, HOIST_NO_TRANS, hoist_real(1), operands[0],
                        operands[1], hoist_real(0), operands[2]));
        gemm->seconds = fmin(gemm->seconds, now() - start);
    }
}

void time_transfers(const char *backend) {
    hoist_context *context = open_backend(backend);
    double *host = allocate(bytes_of(HOIST_DOUBLE, HOST_ELEMENTS));
    for (int64_t i = 0; i < HOST_ELEMENTS; i++)
        host[i] = next_random();
    const size_t sizes[] = {8 * KIB, MIB, 256 * MIB, 1024 * MIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        report_size(context, host, sizes[i]);

    struct host_gemm gemm = {context, host, NAN};
    attempt("host_gemm", measure_gemm, &gemm);
    printf("host_gemm %d %.4e\n", GEMM_ORDER, gemm.seconds);
    free(host);
    hoist_close(context);
}
