#include "support/problem.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

uint64_t random_next(uint64_t *state) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (*state ^ *state >> 29) * 0x9e3779b97f4a7c15 >> 11;
}

int64_t random_between(uint64_t *state, int64_t low, int64_t high) {
    return low + (int64_t)(random_next(state) % (uint64_t)(high - low + 1));
}

static number random_number(uint64_t *state, bool with_imaginary) {
    double real = (double)(int64_t)random_next(state) * 0x1p-52 - 1;
    return NUMBER(real, with_imaginary ? (double)(int64_t)random_next(state) * 0x1p-52 - 1 : 0);
}

static char random_letter(uint64_t *state, const char *letters) {
    return letters[random_between(state, 0, (int64_t)strlen(letters) - 1)];
}

/* Exact in single precision. */
static struct scalar random_scalar(uint64_t *state, bool with_imaginary) {
    return (struct scalar){(double)random_between(state, -4, 3) / 2 + 0.25,
                           with_imaginary ? (double)random_between(state, -2, 2) / 2 : 0};
}

struct level3_call random_call(uint64_t *state, enum routine routine, int64_t largest) {
    struct level3_call call = level3_blank(routine);
    const char *rank_flags = is_hermitian(call.operation) ? "NC" : "NT";
    call.trans_a = random_letter(state, is_rank_update(call.operation) ? rank_flags : "NTC");
    call.trans_b = random_letter(state, "NTC");
    call.side = random_letter(state, "LR");
    call.uplo = random_letter(state, "LU");
    call.diag = random_letter(state, "NU");
    call.m = random_between(state, 1, largest);
    call.n = random_between(state, 1, largest);
    call.k = random_between(state, 1, largest);
    bool real_beta =
        !is_complex(call.type) || call.operation == OP_HERK || call.operation == OP_HER2K;
    call.alpha = random_scalar(state, is_complex(call.type) && call.operation != OP_HERK);
    if (random_between(state, 0, 2) > 0 && !is_triangular(call.operation))
        call.beta = random_scalar(state, !real_beta);
    level3_complete(&call);
    return call;
}

static struct stored_matrix allocate(const struct problem *problem, char trans, int64_t rows,
                                     int64_t columns, int64_t padding, char uplo) {
    struct stored_matrix matrix = {.rows = trans == 'N' ? rows : columns,
                                   .columns = trans == 'N' ? columns : rows,
                                   .uplo = uplo};
    matrix.ld = matrix.rows + padding;
    matrix.bytes =
        (size_t)((matrix.ld * matrix.columns - padding) * element_size(problem->call.type));
    if (!problem->guarded) {
        matrix.data = malloc(matrix.bytes);
        return matrix;
    }
    char *mapping = mmap(NULL, whole_pages(&matrix) + 2 * page_size(), PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    matrix.data = mapping + page_size() + whole_pages(&matrix) - matrix.bytes;
    mprotect(first_page(&matrix), whole_pages(&matrix), PROT_READ | PROT_WRITE);
    return matrix;
}

static void fill(const struct problem *problem, const struct stored_matrix *matrix, bool used,
                 uint64_t seed) {
    const struct level3_call *call = &problem->call;
    bool is_factor = matrix->uplo && is_triangular(call->operation);
    /* Keeps a triangular factor well conditioned. */
    double scale = is_factor ? 0.5 / sqrt((double)matrix->rows) : 1;
    IN_PARALLEL
    for (int64_t column = 0; column < matrix->columns; column++) {
        uint64_t state = seed * 1000003 + (uint64_t)column * 0x9e3779b97f4a7c15;
        for (int64_t row = 0; row < column_length(matrix, column); row++) {
            number value = scale * random_number(&state, is_complex(call->type));
            if (!used || !is_stored(matrix, row, column))
                value = NUMBER(NAN, NAN);
            else if (row == column && is_factor)
                value = call->diag == 'U' ? NUMBER(NAN, NAN) : value + 1.5;
            else if (row == column && matrix->uplo && is_hermitian(call->operation))
                value = NUMBER(creal(value), problem->guarded ? NAN : 0);
            store(matrix, call->type, row + column * matrix->ld, value);
        }
    }
    if (problem->guarded && matrix->data)
        mprotect(first_page(matrix), whole_pages(matrix), PROT_READ);
}

struct problem problem_make(struct level3_call call, int64_t padding, bool guarded, uint64_t seed) {
    struct problem made = {.call = call, .guarded = guarded};
    enum operation operation = call.operation;
    if (is_sided(operation))
        made.a = allocate(&made, 'N', call.k, call.k, padding, call.uplo);
    else
        made.a = allocate(&made, call.trans_a, call.m, call.k, padding, 0);
    if (operation == OP_GEMM)
        made.b = allocate(&made, call.trans_b, call.k, call.n, 2 * padding, 0);
    else if (is_rank_2k(operation))
        made.b = allocate(&made, call.trans_a, call.n, call.k, 2 * padding, 0);
    else if (operation == OP_SYMM || operation == OP_HEMM)
        made.b = allocate(&made, 'N', call.m, call.n, 2 * padding, 0);
    char c_uplo = (char)(is_rank_update(operation) ? call.uplo : 0);
    made.c = allocate(&made, 'N', call.m, call.n, 3 * padding, c_uplo);
    made.c_before = allocate(&made, 'N', call.m, call.n, 3 * padding, c_uplo);

    fill(&made, &made.a, true, 3 * seed);
    fill(&made, &made.b, true, 3 * seed + 1);
    fill(&made, &made.c_before, is_triangular(operation) || !is_zero(call.beta), 3 * seed + 2);
    problem_reset(&made);
    const struct stored_matrix *b = is_triangular(operation) ? &made.c : &made.b;
    made.call.matrices[OPERAND_A] = (struct matrix){made.a.data, made.a.ld};
    made.call.matrices[OPERAND_B] = (struct matrix){b->data, b->ld};
    made.call.matrices[OPERAND_C] = (struct matrix){made.c.data, made.c.ld};
    return made;
}

void problem_reset(struct problem *problem) {
    int64_t bytes = (int64_t)problem->c.bytes;
    IN_PARALLEL
    for (int64_t at = 0; at < bytes; at += MIB)
        memcpy(problem->c.data + at, problem->c_before.data + at, (size_t)smaller(MIB, bytes - at));
}

void problem_free(struct problem *problem) {
    const struct stored_matrix *all[] = {&problem->a, &problem->b, &problem->c, &problem->c_before};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (!problem->guarded)
            free(all[i]->data);
        else if (all[i]->data)
            munmap(first_page(all[i]) - page_size(), whole_pages(all[i]) + 2 * page_size());
    }
}

struct cpu_blas blas_from(void *library, enum blas_interface interface) {
    struct cpu_blas blas = {.interface = interface};
    for (enum routine routine = 0; routine < LEVEL3_COUNT; routine++) {
        char symbol[16];
        snprintf(symbol, sizeof symbol, interface == INTERFACE_CBLAS ? "cblas_%s" : "%s_",
                 routine_name(routine));
        blas.routines[routine] = (any_function)dlsym(library, symbol);
    }
    return blas;
}
