#include "operations.h"

static void direct_copy(struct rig *r) {
    BLAS(r, copy, r->n, r->x.data, 1, r->y.data, 1);
}

static hoist_status api_copy(struct rig *r) {
    return hoist_copy(r->context, r->x, r->y);
}

static void direct_swap(struct rig *r) {
    BLAS(r, swap, r->n, r->x.data, 1, r->y.data, 1);
}

static hoist_status api_swap(struct rig *r) {
    return hoist_swap(r->context, r->x, r->y);
}

static void direct_scal(struct rig *r) {
    BLAS(r, scal, r->n, native(r, ALPHA), r->x.data, 1);
}

static hoist_status api_scal(struct rig *r) {
    return hoist_scal(r->context, r->constants[ALPHA], r->x);
}

static void direct_axpy(struct rig *r) {
    BLAS(r, axpy, r->n, native(r, ALPHA), r->x.data, 1, r->y.data, 1);
}

static hoist_status api_axpy(struct rig *r) {
    return hoist_axpy(r->context, r->constants[ALPHA], r->x, r->y);
}

static void direct_rot(struct rig *r) {
    BY_TYPE(r, cublasSrot, cublasDrot, cublasCsrot, cublasZdrot, r->blas, r->n, r->x.data, 1,
            r->y.data, 1, native(r, COSINE), native(r, SINE));
}

static hoist_status api_rot(struct rig *r) {
    return hoist_rot(r->context, r->x, r->y, r->constants[COSINE].real, r->constants[SINE].real);
}

static void direct_dot(struct rig *r) {
    cuDoubleComplex sum;
    BLAS_PAIR(r, dot, dotu, r->n, r->x.data, 1, r->y.data, 1, (void *)&sum);
}

static hoist_status api_dot(struct rig *r) {
    hoist_scalar sum;
    return hoist_dot(r->context, r->x, r->y, &sum);
}

static void direct_dotc(struct rig *r) {
    cuDoubleComplex sum;
    BLAS_PAIR(r, dot, dotc, r->n, r->x.data, 1, r->y.data, 1, (void *)&sum);
}

static hoist_status api_dotc(struct rig *r) {
    hoist_scalar sum;
    return hoist_dotc(r->context, r->x, r->y, &sum);
}

static void direct_nrm2(struct rig *r) {
    double norm;
    BY_TYPE(r, cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2, r->blas, r->n, r->x.data, 1,
            (void *)&norm);
}

static hoist_status api_nrm2(struct rig *r) {
    double norm;
    return hoist_nrm2(r->context, r->x, &norm);
}

static void direct_asum(struct rig *r) {
    double sum;
    BY_TYPE(r, cublasSasum, cublasDasum, cublasScasum, cublasDzasum, r->blas, r->n, r->x.data, 1,
            (void *)&sum);
}

static hoist_status api_asum(struct rig *r) {
    double sum;
    return hoist_asum(r->context, r->x, &sum);
}

static void direct_iamax(struct rig *r) {
    int index;
    BY_TYPE(r, cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax, r->blas, r->n, r->x.data, 1,
            &index);
}

static hoist_status api_iamax(struct rig *r) {
    int64_t index;
    return hoist_iamax(r->context, r->x, &index);
}

static void make_operands(struct rig *r) {
    r->x = new_vector(r, r->type, r->n);
    r->y = new_vector(r, r->type, r->n);
}

static const struct operation operations[] = {
    {"copy", .direct = direct_copy, .hoist = api_copy},
    {"swap", .direct = direct_swap, .hoist = api_swap},
    {"scal", .direct = direct_scal, .hoist = api_scal},
    {"axpy", .direct = direct_axpy, .hoist = api_axpy},
    {"rot", .direct = direct_rot, .hoist = api_rot},
    {"dot", .direct = direct_dot, .hoist = api_dot},
    {"dotc", .direct = direct_dotc, .hoist = api_dotc},
    {"nrm2", .direct = direct_nrm2, .hoist = api_nrm2},
    {"asum", .direct = direct_asum, .hoist = api_asum},
    {"iamax", .direct = direct_iamax, .hoist = api_iamax},
};

const struct family level1_family = {{1000, 30000001}, make_operands, OPERATIONS(operations)};
