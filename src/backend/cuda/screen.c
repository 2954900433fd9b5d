/* Runs screen.cu: a rough pass where that saves time, and a fine one on what is left. */
#include <stdio.h>

#include "backend/cuda/modules.h"

#include "backend/cuda/screen.h"

static const char source[] = {
#include "screen_kernels.inc"
    0};

enum { ALIGNMENT = 256, PASSES = 2, MOST_GROUPS_A_UNIT = 64 };

/* With less arithmetic, a rough pass saves less than a second read of its unsure points costs. */
enum { LEAST_ROUGH_K = 256, LEAST_ROUGH_STEPS = 3 };

static int64_t steps_for(int64_t dimension) {
    int64_t steps = divide_up(dimension, STEP_DEPTH);
    return steps > MOST_STEPS_HELD ? round_up(steps, CHUNK_STEPS) : steps;
}

/* Where each array starts in the workspace. The counters come first. */
struct layout {
    int64_t high, low, biases, lists[PASSES], end;
};

static struct layout layout_for(const struct nearest_job *job) {
    int64_t slabs = divide_up(job->k, SLAB_CENTROIDS);
    int64_t fragments = slabs * steps_for(job->dimension) * FRAGMENT_BYTES;
    int64_t list = round_up(job->n * (int64_t)sizeof(int), ALIGNMENT);
    struct layout at = {ALIGNMENT, ALIGNMENT + fragments, .biases = ALIGNMENT + 2 * fragments};
    at.lists[0] = at.biases + round_up(slabs * SLAB_CENTROIDS * (int64_t)sizeof(float), ALIGNMENT);
    at.lists[1] = at.lists[0] + list;
    at.end = at.lists[1] + list;
    return at;
}

/* Below these, find_nearest keeps up with the memory, or takes less than compiling would. */
static size_t workspace(struct device *device, const struct nearest_job *job) {
    double each = (double)job->k * (double)job->dimension;
    bool is_worthwhile = job->k > 8 && each * (double)job->n > 1e6;
    return device->info.capability_major >= 8 && is_worthwhile ? (size_t)layout_for(job).end : 0;
}

/* The most coordinates that one aligned read may take. */
static int width_for(enum element_type type, const struct nearest_job *job) {
    uintptr_t size = (uintptr_t)element_size(type);
    uintptr_t bits = 16 | (uintptr_t)job->points | (uintptr_t)(job->ld | job->dimension) * size;
    return (int)((bits & -bits) / size);
}

/* A warp holds as many points as its registers allow, since all share each read of a centroid. */
struct shape {
    int terms, steps, row_tiles, warps, resident_groups;
};

static struct shape shape_for(const struct screen_job *job, int terms) {
    int parts = terms == 1 ? 1 : 2;
    bool is_chunked = job->steps > MOST_STEPS_HELD;
    int steps = is_chunked ? CHUNK_STEPS / parts : (int)job->steps;
    if (is_chunked || steps * parts > 8)
        return (struct shape){terms, steps, 2, 4, 2};
    if (steps * parts <= 4)
        return (struct shape){terms, steps, 4, 4, 4};
    return terms == 1 ? (struct shape){terms, steps, 2, 4, 4}
                      : (struct shape){terms, steps, 2, 8, 2};
}

static hoist_status run_pass(struct cuda_device *cuda, enum element_type type,
                             const struct screen_job *job, int terms) {
    struct shape shape = shape_for(job, terms);
    char definitions[256];
    snprintf(definitions, sizeof definitions,
             "-DIS_DOUBLE=%d -DTERMS=%d -DSTEPS=%d -DIS_CHUNKED=%d -DWIDTH=%d -DROW_TILES=%d "
             "-DWARPS=%d -DRESIDENT_GROUPS=%d",
             is_double(type), terms, shape.steps, job->steps > shape.steps,
             width_for(type, &job->nearest), shape.row_tiles, shape.warps, shape.resident_groups);
    cuda_function function = NULL;
    if (!job->nearest.is_listed) {
        TRY(find_function(cuda, source, definitions, "pack_centroids", &function));
        TRY(launch_function(cuda, function, job->slabs, SLAB_CENTROIDS * WARP, job));
    }
    TRY(find_function(cuda, source, definitions, "screen_points", &function));
    int64_t groups = divide_up(job->nearest.n, 16L * shape.row_tiles * shape.warps);
    return launch_function(cuda, function,
                           smaller(groups, (int64_t)MOST_GROUPS_A_UNIT * cuda->device.info.units),
                           shape.warps * WARP, job);
}

static hoist_status run(struct device *device, enum element_type type, struct nearest_job *nearest,
                        char *memory) {
    struct layout at = layout_for(nearest);
    struct screen_job job = {*nearest,
                             memory + at.high,
                             memory + at.low,
                             memory + at.biases,
                             memory + PASSES * sizeof(int),
                             .steps = steps_for(nearest->dimension),
                             .slabs = divide_up(nearest->k, SLAB_CENTROIDS)};
    TRY(cuda_backend.clear(device, memory, ALIGNMENT));
    bool starts_rough = nearest->k >= LEAST_ROUGH_K && job.steps >= LEAST_ROUGH_STEPS;
    for (int pass = starts_rough ? 0 : 1; pass < PASSES; pass++) {
        job.unsure = memory + at.lists[pass];
        job.unsure_count = memory + pass * sizeof(int);
        TRY(run_pass(cuda_of(device), type, &job, pass == 0 ? 1 : 3));
        job.nearest.list = job.unsure;
        job.nearest.listed = job.unsure_count;
        job.nearest.is_listed = true;
    }
    *nearest = job.nearest;
    return HOIST_OK;
}

const struct screen cuda_screen = {workspace, run};
