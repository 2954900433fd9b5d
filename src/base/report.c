#include "base/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

enum { REPORT_FORMAT = 1 };

/* The calls by route come first. */
enum counter {
    DEVICE_NANOSECONDS = ROUTE_COUNT,
    CPU_NANOSECONDS,
    BYTES_TO_DEVICE,
    BYTES_FROM_DEVICE,
    HITS,
    MISSES,
    BYTES_SAVED,
    COUNTER_COUNT
};

static _Atomic uint64_t counters[ROUTINE_COUNT][COUNTER_COUNT];

#define REASON_WORDS(route, key, words) [route] = {key, words},
static const struct {
    const char *key, *words;
} reasons[ROUTE_COUNT] = {STAY_REASONS(REASON_WORDS)};

struct totals {
    uint64_t calls;
    uint64_t of[COUNTER_COUNT];
};

static void add(enum routine routine, int counter, uint64_t amount) {
    if (amount)
        atomic_fetch_add_explicit(&counters[routine][counter], amount, memory_order_relaxed);
}

void report_count(enum routine routine, enum route route, uint64_t nanoseconds,
                  struct traffic traffic) {
    add(routine, route, 1);
    add(routine, route == OFFLOADED ? DEVICE_NANOSECONDS : CPU_NANOSECONDS, nanoseconds);
    add(routine, BYTES_TO_DEVICE, traffic.to_device);
    add(routine, BYTES_FROM_DEVICE, traffic.from_device);
    add(routine, HITS, traffic.hits);
    add(routine, MISSES, traffic.misses);
    add(routine, BYTES_SAVED, traffic.bytes_saved);
}

void report_clear(void) {
    for (int routine = 0; routine < ROUTINE_COUNT; routine++)
        for (int counter = 0; counter < COUNTER_COUNT; counter++)
            counters[routine][counter] = 0;
}

static struct totals totals_of(enum routine routine) {
    struct totals totals = {0};
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        totals.of[counter] = counters[routine][counter];
        if (counter < ROUTE_COUNT)
            totals.calls += totals.of[counter];
    }
    return totals;
}

bool report_has_calls(void) {
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        if (totals_of(routine).calls)
            return true;
    return false;
}

/* Printed as two integers, since %f would follow the program's locale. */
#define SECONDS(nanoseconds, unit) (nanoseconds) / 1000000000, (nanoseconds) % 1000000000 / (unit)

static void add_json_routine(struct text *text, enum routine routine, const struct totals *totals) {
    const uint64_t *of = totals->of;
    text_add(text,
             "{\"name\": \"%s\", \"calls\": %" PRIu64 ", \"offloaded\": %" PRIu64
             ", \"bytes_to_device\": %" PRIu64 ", \"bytes_from_device\": %" PRIu64
             ", \"resident_hits\": %" PRIu64 ", \"resident_misses\": %" PRIu64
             ", \"bytes_saved\": %" PRIu64 ", \"device_seconds\": %" PRIu64 ".%06" PRIu64
             ", \"cpu_seconds\": %" PRIu64 ".%06" PRIu64 ", \"stayed\": {",
             routine_name(routine), totals->calls, of[OFFLOADED], of[BYTES_TO_DEVICE],
             of[BYTES_FROM_DEVICE], of[HITS], of[MISSES], of[BYTES_SAVED],
             SECONDS(of[DEVICE_NANOSECONDS], 1000), SECONDS(of[CPU_NANOSECONDS], 1000));
    int listed = 0;
    for (enum route route = OFFLOADED + 1; route < ROUTE_COUNT; route++)
        if (of[route])
            text_add(text, "%s\"%s\": %" PRIu64, listed++ ? ", " : "", reasons[route].key,
                     of[route]);
    text_add(text, "}}");
}

void report_as_json(struct text *text, const struct report_context *context) {
    text_add(text, "{\"format\": %d, \"backend\": \"%s\", \"pid\": %d, \"routines\": [",
             REPORT_FORMAT, context->backend, getpid());
    int listed = 0;
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        struct totals totals = totals_of(routine);
        if (totals.calls) {
            text_add(text, "%s", listed++ ? ", " : "");
            add_json_routine(text, routine, &totals);
        }
    }
    text_add(text, "], \"skipped_libraries\": [");
    for (int i = 0; i < context->skipped_count; i++) {
        text_add(text, "%s{\"path\": ", i ? ", " : "");
        text_add_json_string(text, context->skipped[i].path);
        text_add(text, ", \"reason\": \"%s\"}", context->skipped[i].reason);
    }
    text_add(text, "]}\n");
}

static void add_table_row(struct text *text, enum routine routine, const struct totals *totals) {
    const uint64_t *of = totals->of;
    text_add(text,
             "%-7s %9" PRIu64 " %9" PRIu64 " %5" PRIu64 ".%03" PRIu64 " %5" PRIu64 ".%03" PRIu64
             " ",
             routine_name(routine), totals->calls, of[OFFLOADED],
             SECONDS(of[DEVICE_NANOSECONDS], 1000000), SECONDS(of[CPU_NANOSECONDS], 1000000));
    text_add_bytes(text, of[BYTES_TO_DEVICE]);
    text_add(text, " ");
    text_add_bytes(text, of[BYTES_FROM_DEVICE]);
    int listed = 0;
    for (enum route route = OFFLOADED + 1; route < ROUTE_COUNT; route++)
        if (of[route])
            text_add(text, "%s%" PRIu64 " %s", listed++ ? ", " : "  ", of[route],
                     reasons[route].words);
    text_add(text, "\n");
}

static void add_residency(struct text *text) {
    struct traffic all = {0};
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        all.hits += counters[routine][HITS];
        all.misses += counters[routine][MISSES];
        all.bytes_saved += counters[routine][BYTES_SAVED];
    }
    if (all.hits + all.misses == 0)
        return;
    text_add(text, "resident matrices: hits %" PRIu64 ", misses %" PRIu64 ", saved ", all.hits,
             all.misses);
    text_add_bytes(text, all.bytes_saved);
    text_add(text, "\n");
}

void report_as_table(struct text *text, const struct report_context *context) {
    text_add(text, "hoist: %.100s (pid %d)", program_invocation_short_name, getpid());
    if (report_has_calls())
        text_add(text, ", back end: %s\n%-7s %9s %9s %9s %9s %9s %9s  %s\n", context->backend,
                 "routine", "calls", "offloaded", "device s", "CPU s", "sent", "received",
                 "stayed on the CPU");
    else
        text_add(text, " made no call that Hoist handles to a shared BLAS or LAPACK\n");
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        struct totals totals = totals_of(routine);
        if (totals.calls)
            add_table_row(text, routine, &totals);
    }
    add_residency(text);
    for (int i = 0; i < context->skipped_count; i++)
        text_add(text, "left alone: %s (%s)\n", context->skipped[i].path,
                 context->skipped[i].reason);
}
