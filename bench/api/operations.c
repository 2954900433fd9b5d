/* Times each operation through Hoist and directly, in turn, and keeps the best of each. */
#include "operations.h"

#include <math.h>
#include <string.h>

#include "commands.h"

enum { FEWEST_ROUNDS = 4, LONGEST_BURST = 1000 };
static const double BURST_SECONDS = 1e-3;
static const double CASE_SECONDS = 0.03;

static const char precision_letters[] = {[HOIST_FLOAT] = 's',
                                         [HOIST_DOUBLE] = 'd',
                                         [HOIST_COMPLEX_FLOAT] = 'c',
                                         [HOIST_COMPLEX_DOUBLE] = 'z'};

static const struct family *const families[] = {
    &level1_family, &level2_family,        &level3_family,   &batched_family,
    &factor_family, &least_squares_family, &spectral_family, &sparse_family};

enum route { DIRECT, THROUGH_HOIST, ROUTE_COUNT };

struct trial {
    struct rig *rig;
    const struct family *family;
    const struct operation *operation;
    double best[ROUTE_COUNT];
};

static double seconds_per_call(const struct trial *trial, enum route route, int calls) {
    const struct operation *operation = trial->operation;
    struct rig *r = trial->rig;
    if (operation->restore)
        operation->restore(r);
    wait_for_stream(r);
    double start = now();
    for (int call = 0; call < calls; call++) {
        if (route == DIRECT)
            operation->direct(r);
        else
            must(operation->hoist(r));
    }
    wait_for_stream(r);
    return (now() - start) / calls;
}

/* It takes two steps, since the wait is most of the time of one short call. */
static int burst_length(const struct trial *trial) {
    int calls = 1;
    for (int step = 0; step < 2; step++)
        calls =
            (int)fmin(ceil(BURST_SECONDS / seconds_per_call(trial, DIRECT, calls)), LONGEST_BURST);
    return calls;
}

static void measure(void *data) {
    struct trial *trial = data;
    randomize_inputs(trial->rig);
    if (trial->operation->prepare)
        trial->operation->prepare(trial->rig);
    /* First calls load kernels and make handles. */
    for (enum route route = 0; route < ROUTE_COUNT; route++)
        seconds_per_call(trial, route, 1);

    int calls = trial->family->is_timed_singly ? 1 : burst_length(trial);
    double deadline = now() + CASE_SECONDS;
    for (int round = 0; round < FEWEST_ROUNDS || now() < deadline; round++) {
        /* They take turns to go first, as the card slows under load. */
        for (int turn = 0; turn < ROUTE_COUNT; turn++) {
            enum route route = (round + turn) % ROUTE_COUNT;
            trial->best[route] = fmin(trial->best[route], seconds_per_call(trial, route, calls));
        }
    }
}

static void make_and_measure(void *data) {
    struct trial *trial = data;
    struct rig *r = trial->rig;
    if (!r->has_operands) {
        free_operands(r); /* what a failed try left */
        trial->family->make_operands(r);
        r->has_operands = true;
    }
    measure(trial);
}

static void report(struct rig *r, const struct family *family, const struct operation *operation) {
    char label[64];
    snprintf(label, sizeof label, "%s %c %d", operation->name, precision_letters[r->type], r->n);
    struct trial trial = {r, family, operation, {NAN, NAN}};
    if (attempt(label, make_and_measure, &trial)) {
        printf("%s %.4e %.4e\n", label, trial.best[DIRECT], trial.best[THROUGH_HOIST]);
    } else {
        printf("%s nan nan\n", label);
        cudaGetLastError(); /* clears it for the next case */
    }
    free_workspace(r);
}

static void report_family(struct rig *r, const struct family *family, const char *filter) {
    for (size_t size = 0; size < COUNT_OF(family->sizes); size++) {
        r->n = family->sizes[size];
        for (size_t i = 0; i < family->count; i++) {
            const struct operation *operation = &family->operations[i];
            if (strstr(operation->name, filter) &&
                !(operation->is_real_only && is_complex(r->type)))
                report(r, family, operation);
        }
        free_operands(r);
    }
}

void time_operations(const char *precisions, const char *filter) {
    if (precisions[strspn(precisions, "sdcz")])
        fail("the precisions are s, d, c and z, not %s", precisions);
    struct rig rig;
    rig_open(&rig);
    for (hoist_type type = HOIST_FLOAT; type <= HOIST_COMPLEX_DOUBLE; type++) {
        if (!strchr(precisions, precision_letters[type]))
            continue;
        rig_set_type(&rig, type);
        for (size_t i = 0; i < COUNT_OF(families); i++)
            report_family(&rig, families[i], filter);
    }
    rig_close(&rig);
}
