#include "offload/reuse.h"

#include <math.h>
#include <string.h>

#include "offload/lease.h"
#include "offload/start_up.h"
#include "transfer/pack.h"

enum { SMALLEST_KEPT_BYTES = 4 * MIB, SAMPLES = 32, MOST_STRIKES = 5 };

enum stage { SAMPLED, WATCHED, PROVED };

struct record {
    struct region matrix;
    uint64_t samples, last_use;
    enum stage stage;
    watch_id watch;
    double gains; /* forgone since it last changed, or made since it proved itself */
    int strikes;  /* watches in a row that did not pay */
    bool is_vetted, is_untracked;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct record records[MAX_WATCHES];
static int count;
static uint64_t uses;

/* What keeping matrices has cost and not yet earned. It restrains a program whose every matrix is
 * new, and is dropped just as it has proved itself. */
static double debt;

bool may_be_kept(const struct options *options, const struct region *matrix) {
    return options->residency &&
           (options->offload == OFFLOAD_ALWAYS ? matrix->rows > 0
                                               : region_bytes(matrix) >= SMALLEST_KEPT_BYTES);
}

/* A hash of a few elements, some on the diagonal. It shows most changes at no cost to the program.
 */
static uint64_t sample(const struct region *matrix) {
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = 0;
    for (int64_t i = 0; i < SAMPLES; i++) {
        int64_t column = (matrix->columns - 1) * i / (SAMPLES - 1);
        struct range rows = region_rows(matrix, column);
        if (rows.count == 0)
            continue;
        int64_t row =
            i % 4 == 0 && column >= rows.first && column < range_end(rows)
                ? column
                : rows.first + (int64_t)(((uint64_t)i * golden >> 16) % (uint64_t)rows.count);
        uint64_t bits[2] = {0};
        memcpy(bits, matrix->data + (row + column * matrix->ld) * matrix->element_size,
               (size_t)matrix->element_size);
        hash = (hash ^ hash >> 32 ^ bits[0]) * golden + bits[1];
    }
    return hash;
}

static double cost_of_keeping(const struct record *record) {
    struct machine machine = current_machine();
    return seconds_to_keep(&machine, &record->matrix);
}

static void start_again(struct record *record) {
    bool has_paid = record->stage == PROVED && record->gains >= cost_of_keeping(record);
    if (record->stage != SAMPLED) {
        watch_end(record->watch);
        record->strikes = has_paid ? 0 : (int)smaller(record->strikes + 1, MOST_STRIKES);
    }
    record->stage = SAMPLED;
    record->gains = 0;
    record->is_vetted = false;
}

static bool is_watched(const struct record *record) {
    return record->stage != SAMPLED && watch_is_on(record->watch);
}

static bool gives_way_before(const struct record *a, const struct record *b) {
    return is_watched(a) == is_watched(b) ? a->last_use < b->last_use : is_watched(b);
}

static void add_record(const struct region *matrix, double gain) {
    struct record *vacant = &records[count < MAX_WATCHES ? count : 0];
    for (int i = 0; count == MAX_WATCHES && i < count; i++)
        if (gives_way_before(&records[i], vacant))
            vacant = &records[i];
    if (count == MAX_WATCHES)
        start_again(vacant);
    else
        count++;
    *vacant = (struct record){*matrix, sample(matrix), uses, .gains = gain};
}

static bool holds_view(const struct record *record, const struct region *view) {
    const struct region *whole = &record->matrix;
    struct matrix copy = {whole->data, packed_ld(whole->rows, whole->element_size)};
    return record->stage == PROVED && region_find_in_copy(whole, copy, view, &copy) &&
           watch_glance(record->watch);
}

/* Its own record, unless it is a view of a matrix that is further on. */
static struct record *find_record(const struct region *matrix) {
    struct record *own = NULL;
    struct record *enclosing = NULL;
    for (int i = 0; i < count; i++) {
        if (regions_are_equal(&records[i].matrix, matrix))
            own = &records[i];
        else if (!enclosing && holds_view(&records[i], matrix))
            enclosing = &records[i];
    }
    return !enclosing || (own && own->stage == PROVED && watch_glance(own->watch)) ? own
                                                                                   : enclosing;
}

static enum route turn_away(struct record *record) {
    record->is_untracked = true;
    record->strikes = (int)smaller(record->strikes + 1, MOST_STRIKES);
    start_again(record);
    return STAY_UNTRACKED;
}

/* Returns OFFLOADED once the matrix should be watched. */
static enum route weigh_sampled(const struct options *options, struct record *record,
                                const struct prospect *prospect) {
    double wanted = ldexp(cost_of_keeping(record), 2 * record->strikes) + debt;
    /* The watch lasts for one more call before the first gain. */
    if (record->gains + 2 * prospect->gain < wanted)
        return record->is_untracked ? STAY_UNTRACKED : STAY_NOT_REUSED;
    /* Gains that cannot be had must not pay for starting the device. */
    if (!record->is_vetted && watch_vet(&record->matrix) != HOIST_OK)
        return turn_away(record);
    record->is_vetted = true;
    return start_has_paid_off(options, prospect->needs_solver, prospect->gain) ? OFFLOADED
                                                                               : STAY_START_UP;
}

static enum route begin_watch(const struct options *options, struct record *record,
                              const struct prospect *prospect) {
    bool is_eager = options->offload == OFFLOAD_ALWAYS;
    enum route route = is_eager ? OFFLOADED : weigh_sampled(options, record, prospect);
    if (route != OFFLOADED)
        return route;
    if (watch_begin(&record->matrix, &record->watch) != HOIST_OK)
        return turn_away(record);
    record->stage = WATCHED;
    record->is_untracked = false;
    return is_eager ? OFFLOADED : STAY_NOT_REUSED;
}

static enum route advance(const struct options *options, struct record *record,
                          const struct prospect *prospect) {
    uint64_t samples = sample(&record->matrix);
    bool has_changed =
        samples != record->samples ||
        (record->stage == WATCHED && !watch_confirm(record->watch, &record->matrix)) ||
        (record->stage == PROVED && !watch_glance(record->watch));
    record->samples = samples;
    if (has_changed) {
        start_again(record);
        return STAY_NOT_REUSED;
    }
    enum route route =
        record->stage == SAMPLED ? begin_watch(options, record, prospect) : OFFLOADED;
    if (route == OFFLOADED && record->stage != PROVED) {
        record->stage = PROVED;
        record->gains = 0;
        debt += cost_of_keeping(record);
    }
    return route;
}

struct claim reuse_claim(const struct options *options, const struct prospect *prospect) {
    struct claim claim = {prospect->needs_solver ? lease_solver_outlook() : lease_outlook(),
                          .matrix = prospect->matrix};
    if (claim.route == OFFLOADED && (size_t)packed_bytes(&claim.matrix) > options->memory_limit)
        claim.route = STAY_NO_MEMORY;
    if (claim.route != OFFLOADED)
        return claim;

    pthread_mutex_lock(&lock);
    uses++;
    struct record *record = find_record(&claim.matrix);
    if (record) {
        claim.is_view = !regions_are_equal(&record->matrix, &claim.matrix);
        claim.route = claim.is_view ? OFFLOADED : advance(options, record, prospect);
        record->last_use = uses;
        record->gains += prospect->gain;
    } else {
        claim.route = STAY_NOT_REUSED;
        add_record(&claim.matrix, prospect->gain);
    }
    if (record && claim.route == OFFLOADED) {
        claim.watch = record->watch;
        debt = fmax(debt - prospect->gain, 0);
    }
    pthread_mutex_unlock(&lock);
    return claim;
}

void reuse_after_fork(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    count = 0;
    watch_after_fork();
}
