#include "backend/opencl/clblast.h"

#include <pthread.h>
#include <stdio.h>

#include "backend/opencl/memory.h"
#include "base/blas_abi.h"

enum clblast_routine { TEMP_SIZE, GEMM, BATCHED, CLBLAST_ROUTINE_COUNT };

static struct {
    any_function routines[CLBLAST_ROUTINE_COUNT][TYPE_COUNT];
    char symbols[CLBLAST_ROUTINE_COUNT][TYPE_COUNT][32];
    void *library;
} clblast;

hoist_status clblast_load(void **library) {
    static const char *const stems[] = {"GemmTempBufferSize", "gemmWithTempBuffer",
                                        "gemmStridedBatched"};
    *library = clblast.library;
    if (*library)
        return HOIST_OK;
    TRY(library_open("libclblast.so.1", library));
    for (enum clblast_routine routine = 0; routine < CLBLAST_ROUTINE_COUNT; routine++) {
        for (enum element_type type = 0; type < TYPE_COUNT; type++) {
            char *symbol = clblast.symbols[routine][type];
            snprintf(symbol, sizeof clblast.symbols[0][0], "CLBlast%c%s", "SDCZ"[type],
                     stems[routine]);
            TRY(library_function(*library, symbol, &clblast.routines[routine][type]));
        }
    }
    clblast.library = *library;
    return HOIST_OK;
}

/* CLBlast fills its table of tunings on first use, with no lock of its own. */
static pthread_mutex_t calling = PTHREAD_MUTEX_INITIALIZER;

static int unlocked(int code) {
    pthread_mutex_unlock(&calling);
    return code;
}

#define CHECK(called, routine)                                                          \
    opencl_check(HOIST_CLBLAST_ERROR, (pthread_mutex_lock(&calling), unlocked(called)), \
                 clblast.symbols[routine][call->type], __func__, __FILE__, __LINE__)

struct operands {
    ocl_memory memory[OPERAND_COUNT];
    size_t offset[OPERAND_COUNT], ld[OPERAND_COUNT], stride[OPERAND_COUNT];
};

static hoist_status find_operands(struct lane lane, const struct level3_call *call,
                                  const struct batch *batch, struct operands *operands) {
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++) {
        struct region region = level3_operand(call, operand);
        struct place place = place_of(lane.device, region.data);
        int64_t offset = (int64_t)place.offset / region.element_size;
        int64_t last_member = (batch->count - 1) * batch->strides[operand];
        if (offset + last_member + span_of(region.rows, region.columns, region.ld) > INT32_MAX)
            return FAIL(HOIST_TOO_LARGE, "an array is too large for CLBlast's 32-bit indices");
        operands->memory[operand] = place.memory;
        operands->offset[operand] = (size_t)offset;
        operands->ld[operand] = (size_t)region.ld;
        operands->stride[operand] = (size_t)batch->strides[operand];
    }
    return HOIST_OK;
}

static int trans_of(char flag) {
    return CBLAS_FIRST_TRANS + (flag == 'T') + 2 * (flag == 'C');
}

#define SHAPE                                                                              \
    CBLAS_COLUMN_MAJOR, trans_of(call->trans_a), trans_of(call->trans_b), (size_t)call->m, \
        (size_t)call->n, (size_t)call->k
#define LAYOUT(operand) with.offset[operand], with.ld[operand]
#define MATRIX(operand) with.memory[operand], LAYOUT(operand)
#define MEMBERS(operand) MATRIX(operand), with.stride[operand]

#define SCALAR_S(value) (float)value.real
#define SCALAR_D(value) value.real
#define SCALAR_C(value)                               \
    (union clblast_complex_float) {                   \
        {                                             \
            (float)value.real, (float)value.imaginary \
        }                                             \
    }
#define SCALAR_Z(value)                 \
    (union clblast_complex_double) {    \
        {                               \
            value.real, value.imaginary \
        }                               \
    }
#define CALL_IN(letter, routine)                                                              \
    ((int (*)(CLBLAST_##routine(                                                              \
        __typeof__(SCALAR_##letter(call->alpha)))))clblast.routines[routine][TYPE_##letter])( \
        routine##_ARGUMENTS(SCALAR_##letter(call->alpha), SCALAR_##letter(call->beta)))
#define CALL(routine)                             \
    (call->type == TYPE_S   ? CALL_IN(S, routine) \
     : call->type == TYPE_D ? CALL_IN(D, routine) \
     : call->type == TYPE_C ? CALL_IN(C, routine) \
                            : CALL_IN(Z, routine))

#define GEMM_ARGUMENTS(alpha, beta)                                                            \
    SHAPE, alpha, MATRIX(OPERAND_A), MATRIX(OPERAND_B), beta, MATRIX(OPERAND_C), &queue, NULL, \
        temporary
#define BATCHED_ARGUMENTS(alpha, beta)                                              \
    SHAPE, alpha, MEMBERS(OPERAND_A), MEMBERS(OPERAND_B), beta, MEMBERS(OPERAND_C), \
        (size_t)batch->count, &queue, NULL

static hoist_status temporary_bytes(struct lane lane, const struct level3_call *call,
                                    struct operands with, size_t *bytes) {
    ocl_queue queue = queue_of(lane);
    return CHECK(((int (*)(CLBLAST_TEMP_SIZE))clblast.routines[TEMP_SIZE][call->type])(
                     SHAPE, LAYOUT(OPERAND_A), LAYOUT(OPERAND_B), LAYOUT(OPERAND_C), &queue, bytes),
                 TEMP_SIZE);
}

hoist_status clblast_can_batch(struct lane lane, const struct level3_call *call, bool *can) {
    struct operands with;
    TRY(find_operands(lane, call, &(struct batch){.count = 1}, &with));
    /* The kernel for large sizes would need a copy of an operand that has an offset. */
    with.offset[OPERAND_A] = 1;
    size_t bytes = 0;
    TRY(temporary_bytes(lane, call, with, &bytes));
    *can = bytes == 0;
    return HOIST_OK;
}

hoist_status clblast_gemm(struct lane lane, const struct level3_call *call) {
    struct operands with;
    TRY(find_operands(lane, call, &(struct batch){.count = 1}, &with));
    ocl_queue queue = queue_of(lane);
    /* Left to itself, it allocates at every call, which makes the card wait. */
    size_t bytes = 0;
    TRY(temporary_bytes(lane, call, with, &bytes));
    struct scratch *scratch = &lane.device->clblast_scratch[lane.number];
    TRY(scratch_grow(lane.device, scratch, bytes));
    ocl_memory temporary = bytes ? place_of(lane.device, scratch->memory).memory : NULL;
    return CHECK(CALL(GEMM), GEMM);
}

hoist_status clblast_batched_gemm(struct lane lane, const struct level3_call *call,
                                  const struct batch *batch) {
    struct operands with;
    TRY(find_operands(lane, call, batch, &with));
    ocl_queue queue = queue_of(lane);
    return CHECK(CALL(BATCHED), BATCHED);
}
