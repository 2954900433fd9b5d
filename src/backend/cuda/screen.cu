/* Labels the points whose nearest centroid can be proved with half-precision tensor cores, and
 * lists the others. A score is |c|^2 / 2 - x.c about the origin. The least wins if it leads the
 * next by more than both could be wrong.
 *
 * TERMS is 1, or 3 to split each number into two halves. A warp takes ROW_TILES x 16 points, and
 * holds STEPS steps of each, which it reads WIDTH coordinates at a time. */

enum {
    PARTS = TERMS == 1 ? 1 : 2,
    ROWS = 2 * ROW_TILES,
    GROUP_POINTS = WARPS * 8 * ROWS,
    MOST_SLABS = 32 / (STEPS * PARTS),
    SLABS = MOST_SLABS < 8 ? MOST_SLABS : 8,
    STAGE_FRAGMENTS = SLABS * STEPS * PARTS,
    /* A score's last bits say which of a lane's centroids in a stage it is for. */
    PLACE_MASK = 31
};

/* Nothing longer is turned into halves, which end at 65504. */
#define LONGEST 32768.0f
#define OUT_OF_REACH 1e30f

FUNCTION unsigned two_halves(float first, float second) {
    unsigned halves;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(second), "f"(first));
    return halves;
}

FUNCTION float2 two_floats(unsigned halves) {
    float2 floats;
    asm("{ .reg .f16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b; }"
        : "=f"(floats.x), "=f"(floats.y)
        : "r"(halves));
    return floats;
}

FUNCTION void multiply_add(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

FUNCTION void begin_copy(uint4 *to, const uint4 *from) {
    asm volatile(
        "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((unsigned)__cvta_generic_to_shared(to)),
        "l"(from)
        : "memory");
}

FUNCTION void finish_copies() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}

FUNCTION unsigned what_halves_miss(unsigned halves, float first, float second) {
    float2 kept = two_floats(halves);
    return two_halves(first - kept.x, second - kept.y);
}

/* A warp takes each centroid, and the slabs' padding. Lane 4 g + t of a fragment has coordinates 4
 * t to 4 t + 3 of centroids g and g + 8: any order does that the points share. */
extern "C" __global__ void pack_centroids(const struct screen_job job) {
    long centroid = ((long)blockIdx.x * blockDim.x + threadIdx.x) / WARP;
    int lane = threadIdx.x % WARP;
    long dimension = centroid < job.nearest.k ? job.nearest.dimension : 0;
    const real *from = AT(real, nearest.centroids) + centroid * dimension;
    const real *origin = AT(real, nearest.origin);
    real scale = power_of_two(job.nearest.exponent);
    double squares = 0;
    for (long j = lane; j < dimension; j += WARP) {
        double offset = scale * (from[j] - origin[j]);
        squares += offset * offset;
    }
    for (int apart = WARP / 2; apart > 0; apart /= 2)
        squares += __shfl_xor_sync(~0U, squares, apart);
    bool is_in_reach = dimension > 0 && squares < LONGEST * LONGEST;
    if (lane == 0)
        AT(float, biases)[centroid] = is_in_reach ? (float)(squares / 2) : OUT_OF_REACH;
    if (lane == 0 && is_in_reach)
        atomicMax(AT(int, largest_norm), __float_as_int((float)sqrt(squares)));
    for (long j = 2 * lane; j < job.steps * STEP_DEPTH; j += 2 * WARP) {
        float pair[2];
        for (int i = 0; i < 2; i++)
            pair[i] = is_in_reach && j + i < dimension
                          ? (float)(scale * (origin[j + i] - from[j + i]))
                          : 0;
        long fragment = centroid / SLAB_CENTROIDS * job.steps + j / STEP_DEPTH;
        long at =
            (fragment * WARP + centroid % 8 * 4 + j / 4 % 4) * 4 + centroid / 8 % 2 * 2 + j / 2 % 2;
        unsigned high = two_halves(pair[0], pair[1]);
        AT(unsigned, high)[at] = high;
        AT(unsigned, low)[at] = what_halves_miss(high, pair[0], pair[1]);
    }
}

struct __align__(WIDTH * sizeof(real)) run {
    real at[WIDTH];
};

/* What a lane knows of the rows that it shares with three others. */
struct rows {
    const real *points[ROWS];
    unsigned high[ROW_TILES][STEPS][4], low[ROW_TILES][STEPS][4];
    float squares[ROWS], best[ROWS], second[ROWS];
    int best_slab[ROWS];
};

FUNCTION void read_four(real (&to)[4], const real *restrict from, int top, int dimension,
                        bool may_end) {
    UNROLLED
    for (int i = 0; i < 4; i += WIDTH) {
        struct run run = {};
        if (!may_end || top + i < dimension)
            run = *(const struct run *)(from + top + i);
        UNROLLED
        for (int j = 0; j < WIDTH; j++)
            to[i + j] = run.at[j];
    }
}

FUNCTION void read_points(struct rows &rows, const struct nearest_job &job, int first_step,
                          bool is_new) {
    real scale = power_of_two(job.exponent);
    UNROLLED
    for (int step = 0; step < STEPS; step++) {
        int top = (first_step + step) * STEP_DEPTH + threadIdx.x % 4 * 4;
        bool may_end = IS_CHUNKED || step == STEPS - 1;
        real origin[4];
        read_four(origin, AT(real, origin), top, (int)job.dimension, may_end);
        UNROLLED
        for (int row = 0; row < ROWS; row++) {
            real x[4];
            read_four(x, rows.points[row], top, (int)job.dimension, may_end);
            UNROLLED
            for (int i = 0; i < 4; i += 2) {
                float first = (float)fma(scale, x[i], -scale * origin[i]);
                float second = (float)fma(scale, x[i + 1], -scale * origin[i + 1]);
                if (is_new)
                    rows.squares[row] = fmaf(first, first, fmaf(second, second, rows.squares[row]));
                unsigned high = two_halves(first, second);
                rows.high[row / 2][step][row % 2 + i] = high;
                rows.low[row / 2][step][row % 2 + i] = what_halves_miss(high, first, second);
            }
        }
    }
}

/* A stage is [slab][part][step] fragments. */
FUNCTION void begin_stage(uint4 *stage, const struct screen_job &job, int first_slab,
                          int first_step) {
    UNROLLED
    for (int first = 0; first < STAGE_FRAGMENTS; first += WARPS) {
        int fragment = first + threadIdx.x / WARP;
        int slab = first_slab + fragment / (PARTS * STEPS);
        const uint4 *from = fragment / STEPS % PARTS == 0 ? AT(uint4, high) : AT(uint4, low);
        long at = (long)slab * (int)job.steps + first_step + fragment % STEPS;
        if (fragment < STAGE_FRAGMENTS && slab < job.slabs)
            begin_copy(stage + fragment * WARP + threadIdx.x % WARP,
                       from + at * WARP + threadIdx.x % WARP);
    }
}

typedef float slab_sums[ROW_TILES][2][4];

FUNCTION void multiply_part(slab_sums &sums, const unsigned (&a)[ROW_TILES][STEPS][4],
                            const uint4 *fragments) {
    UNROLLED
    for (int step = 0; step < STEPS; step++) {
        uint4 b = fragments[step * WARP];
        UNROLLED
        for (int tile = 0; tile < ROW_TILES; tile++) {
            multiply_add(sums[tile][0], a[tile][step], b.x, b.y);
            multiply_add(sums[tile][1], a[tile][step], b.z, b.w);
        }
    }
}

/* The small terms go first, while the sum is small enough to lose nothing of them. */
FUNCTION void multiply_slab(slab_sums &sums, const struct rows &rows, const uint4 *fragments) {
    if (TERMS == 3) {
        multiply_part(sums, rows.high, fragments + STEPS * WARP);
        multiply_part(sums, rows.low, fragments);
    }
    multiply_part(sums, rows.high, fragments);
}

FUNCTION void rank_slab(struct rows &rows, const slab_sums &sums, const float2 (&biases)[2],
                        int slab) {
    UNROLLED
    for (int row = 0; row < ROWS; row++) {
        UNROLLED
        for (int i = 0; i < 4; i++) {
            float score = sums[row / 2][i / 2][row % 2 * 2 + i % 2] +
                          (i % 2 ? biases[i / 2].y : biases[i / 2].x);
            score = __int_as_float((__float_as_int(score) & ~PLACE_MASK) | (4 * slab + i));
            rows.second[row] = fminf(rows.second[row], fmaxf(rows.best[row], score));
            rows.best[row] = fminf(rows.best[row], score);
        }
    }
}

/* One block of SLABS slabs. While a stage is in use, the next one arrives. */
FUNCTION void rank_block(struct rows &rows, const struct screen_job &job,
                         uint4 (&stages)[2][STAGE_FRAGMENTS * WARP], int &turn, int first_slab) {
    slab_sums sums[SLABS] = {};
    float before[ROWS];
    UNROLLED
    for (int row = 0; row < ROWS; row++)
        before[row] = rows.best[row];
    const int steps = IS_CHUNKED ? (int)job.steps : STEPS;
    for (int step = 0; step < steps; step += STEPS, turn ^= 1) {
        bool is_last = step + STEPS == steps;
        if (IS_CHUNKED)
            read_points(rows, job.nearest, step, first_slab == 0);
        finish_copies();
        BARRIER();
        begin_stage(stages[turn ^ 1], job, is_last ? first_slab + SLABS : first_slab,
                    is_last ? 0 : step + STEPS);
        UNROLLED
        for (int slab = 0; slab < SLABS; slab++) {
            if (first_slab + slab >= job.slabs)
                break;
            const float2 *from = AT(float2, biases) + (first_slab + slab) * 8 + threadIdx.x % 4;
            float2 biases[2] = {from[0], from[4]};
            multiply_slab(sums[slab], rows,
                          stages[turn] + slab * PARTS * STEPS * WARP + threadIdx.x % WARP);
            if (is_last)
                rank_slab(rows, sums[slab], biases, slab);
        }
    }
    UNROLLED
    for (int row = 0; row < ROWS; row++)
        rows.best_slab[row] = rows.best[row] < before[row] ? first_slab : rows.best_slab[row];
}

struct ranking {
    float squares, best, second;
    int label;
};

FUNCTION struct ranking merged_ranking(const struct rows &rows, int row) {
    int place = __float_as_int(rows.best[row]) & PLACE_MASK;
    struct ranking own = {rows.squares[row], rows.best[row], rows.second[row],
                          (rows.best_slab[row] + place / 4) * SLAB_CENTROIDS + place / 2 % 2 * 8 +
                              (int)threadIdx.x % 4 * 2 + place % 2};
    UNROLLED
    for (int apart = 1; apart < 4; apart *= 2) {
        float best = __shfl_xor_sync(~0U, own.best, apart);
        float second = __shfl_xor_sync(~0U, own.second, apart);
        int label = __shfl_xor_sync(~0U, own.label, apart);
        own.squares += __shfl_xor_sync(~0U, own.squares, apart);
        own.second = fminf(fminf(own.second, second), fmaxf(own.best, best));
        own.label = best < own.best ? label : own.label;
        own.best = fminf(own.best, best);
    }
    return own;
}

/* A centroid that is longer than 2 |x| + |winner| is farther away than the winner, whatever its
 * score, so only those within `reach` count. Each addition in a tensor core may lose a whole last
 * place. */
FUNCTION bool is_proved(struct ranking ranking, const struct screen_job &job) {
    const float last_place = 0x1p-23f;
    const float margin = 1.0625f;
    float additions = (float)job.steps * (STEP_DEPTH + 1) * (IS_CHUNKED ? TERMS : 1);
    float of_product = (TERMS == 1 ? 0x1p-10f : 0) + (additions + 10) * last_place;
    float of_score = (PLACE_MASK + 4) * last_place;
    float of_subnormals = 0x1p-25f * sqrtf((float)job.steps * STEP_DEPTH);
    float x = sqrtf(ranking.squares);
    float winner = sqrtf(2 * AT(float, biases)[min(ranking.label, (int)job.nearest.k - 1)]);
    float reach = margin * (2 * x + winner);
    if (!(reach < LONGEST))
        return false;
    reach = fminf(reach, *AT(float, largest_norm));
    float error = of_product * x * reach + of_score * (x + reach / 2) * reach +
                  of_subnormals * (x + reach + 0x1p-10f);
    return ranking.second - ranking.best > 2 * margin * error;
}

extern "C" __global__ void __launch_bounds__(WARPS *WARP, RESIDENT_GROUPS)
    screen_points(const __grid_constant__ struct screen_job job) {
    __shared__ uint4 stages[2][STAGE_FRAGMENTS * WARP];
    const int *list = AT(int, nearest.list);
    int count = job.nearest.is_listed ? *AT(int, nearest.listed) : (int)job.nearest.n;
    for (long first = THIS_GROUP * GROUP_POINTS; first < count; first += GROUPS * GROUP_POINTS) {
        int turn = 0;
        BARRIER();
        begin_stage(stages[turn], job, 0, 0);
        int first_row = (int)first + threadIdx.x / WARP * 8 * ROWS + threadIdx.x % WARP / 4;
        struct rows rows;
        UNROLLED
        for (int row = 0; row < ROWS; row++) {
            int at = min(first_row + 8 * row, count - 1);
            rows.points[row] =
                AT(real, nearest.points) + (job.nearest.is_listed ? list[at] : at) * job.nearest.ld;
            rows.squares[row] = 0;
            rows.best[row] = rows.second[row] = INFINITY;
            rows.best_slab[row] = 0;
        }
        if (!IS_CHUNKED)
            read_points(rows, job.nearest, 0, true);
        for (int slab = 0; slab < job.slabs; slab += SLABS)
            rank_block(rows, job, stages, turn, slab);

        /* Each of the four lanes concludes every fourth row. */
        UNROLLED
        for (int four = 0; four < ROWS; four += 4) {
            struct ranking own = {};
            UNROLLED
            for (int row = four; row < four + 4 && row < ROWS; row++) {
                struct ranking merged = merged_ranking(rows, row);
                own = threadIdx.x % 4 == row % 4 ? merged : own;
            }
            int row = four + threadIdx.x % 4;
            if (row >= ROWS || first_row + 8 * row >= count)
                continue;
            int point = job.nearest.is_listed ? list[first_row + 8 * row] : first_row + 8 * row;
            int *label = AT(int, nearest.labels) + point;
            int old_label = *label;
            if (!is_proved(own, job)) {
                AT(int, unsure)[atomicAdd(AT(int, unsure_count), 1)] = point;
            } else if (old_label != own.label) {
                *label = own.label;
                RAISE_FLAG(AT(int, nearest.changes));
            }
        }
    }
}
