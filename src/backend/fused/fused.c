#include "backend/fused/fused.h"

#define SIGNATURE(name, job) \
    {#name, sizeof(struct job), offsetof(struct job, n) / sizeof(job_address)},
const struct fused_signature fused_signatures[FUSED_COUNT] = {FUSED_KERNELS(SIGNATURE)};

const char fused_source[] = {
#include "fused_kernels.inc"
    0};
