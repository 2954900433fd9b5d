/* Gives a rig's scalars and operands their values. */
#include "rig.h"

/* A prime, so that no two columns of a matrix are alike. */
enum { RANDOM_COUNT = 1000003 };

void wait_for_stream(struct rig *r) {
    VENDOR(cudaStreamSynchronize(r->stream));
}

void *copy_to_device(struct rig *r, const void *host, size_t bytes) {
    void *device = NULL;
    VENDOR(cudaMalloc(&device, bytes));
    VENDOR(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, r->stream));
    wait_for_stream(r);
    return device;
}

static void copy_elements(struct rig *r, const void *from, void *to, int64_t count) {
    VENDOR(
        cudaMemcpyAsync(to, from, bytes_of(r->type, count), cudaMemcpyDeviceToDevice, r->stream));
}

void copy_matrix(struct rig *r, const hoist_matrix *from, const hoist_matrix *to) {
    copy_elements(r, from->data, to->data, from->rows * from->columns);
}

static void set_constants(struct rig *r) {
    /* Of magnitude 1, so that repeated scaling stays finite, but not 1, which may be skipped. */
    r->constants[ALPHA] = is_complex(r->type) ? hoist_complex(0.6, 0.8) : hoist_real(-1);
    r->constants[BETA] = hoist_real(0.5);
    r->constants[ZERO] = hoist_real(0);
    r->constants[ONE] = hoist_real(1);
    r->constants[COSINE] = hoist_real(0.6);
    r->constants[SINE] = hoist_real(0.8);
    r->constants[TINY] = hoist_real(1e-6);
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        store_element(r->type, &r->native_constants[constant], 0, r->constants[constant]);
}

static void make_random(struct rig *r) {
    void *host = allocate(bytes_of(r->type, RANDOM_COUNT));
    for (int i = 0; i < RANDOM_COUNT; i++)
        store_element(r->type, host, i, hoist_complex(next_random(), next_random()));
    VENDOR(cudaFree(r->random));
    r->random = copy_to_device(r, host, bytes_of(r->type, RANDOM_COUNT));
    free(host);
}

void rig_set_type(struct rig *r, hoist_type type) {
    static const cudaDataType cuda_types[] = {[HOIST_FLOAT] = CUDA_R_32F,
                                              [HOIST_DOUBLE] = CUDA_R_64F,
                                              [HOIST_COMPLEX_FLOAT] = CUDA_C_32F,
                                              [HOIST_COMPLEX_DOUBLE] = CUDA_C_64F};
    r->type = type;
    r->real_type = is_single(type) ? HOIST_FLOAT : HOIST_DOUBLE;
    r->cuda_type = cuda_types[type];
    r->cuda_real_type = cuda_types[r->real_type];
    set_constants(r);
    make_random(r);
}

static void randomize(struct rig *r, char *data, int64_t count) {
    for (int64_t done = 0; done < count; done += RANDOM_COUNT)
        copy_elements(r, r->random, data + bytes_of(r->type, done),
                      smaller(RANDOM_COUNT, count - done));
}

void randomize_matrix(struct rig *r, const hoist_matrix *matrix) {
    randomize(r, matrix->data, matrix->rows * matrix->columns);
}

void randomize_inputs(struct rig *r) {
    randomize_matrix(r, &r->a);
    randomize_matrix(r, &r->b);
    randomize_matrix(r, &r->c);
    randomize(r, r->x.data, r->x.length);
    randomize(r, r->y.data, r->y.length);
}

void give_a_unit_diagonal(struct rig *r) {
    size_t size = bytes_of(r->type, 1);
    void *ones = allocate(bytes_of(r->type, r->n));
    for (int i = 0; i < r->n; i++)
        store_element(r->type, ones, i, r->constants[ONE]);
    VENDOR(cudaMemcpy2DAsync(r->a.data, bytes_of(r->type, r->a.ld + 1), ones, size, size, r->n,
                             cudaMemcpyHostToDevice, r->stream));
    wait_for_stream(r);
    free(ones);
}

void bring_a_near_identity(struct rig *r) {
    BLAS(r, scal, r->n * r->n, native(r, TINY), r->a.data, 1);
    give_a_unit_diagonal(r);
}
