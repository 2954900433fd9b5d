/* A method's device memory, and the steps that all methods take with it. Like the rest of a
 * request, each does nothing after a failure. */
#ifndef HOIST_ALGORITHMS_WORKSPACE_H
#define HOIST_ALGORITHMS_WORKSPACE_H

#include "api/steps.h"

enum { MOST_RESERVATIONS = 24 };

struct workspace {
    struct request *request;
    int count;
    struct reservation {
        char **array;
        int64_t offset;
    } reservations[MOST_RESERVATIONS];
    int64_t bytes;
    uint64_t allocation; /* 0 unless it is open */
};

/* Arrays lie in the order of these calls. Each gets its address when the workspace opens. */
void reserve_bytes(struct workspace *space, char **array, int64_t bytes);
void reserve_reals(struct workspace *space, char **array, int64_t count);

/* It takes the context's scratch memory away, since a callback may need some of its own. */
void workspace_open(struct workspace *space);
void workspace_close(struct workspace *space);

static inline void exchange(char **one, char **other) {
    char *held = *one;
    *one = *other;
    *other = held;
}

/* As many groups as the device runs at once. */
int64_t groups_at_once(const struct request *request);

/* For a pass over so many elements: from 1 to groups_at_once. */
int64_t groups_for(const struct request *request, int64_t elements);

/* The groups for each of several columns of so many elements. */
static inline int64_t parts_for(const struct request *request, int64_t elements, int64_t columns) {
    return larger(groups_for(request, elements * columns) / columns, 1);
}

/* The largest power of two, from 1 to LARGEST_TEAM, that is no more than `most`. */
int64_t team_within(int64_t most);

void launch(struct request *request, enum fused_kernel kernel, int64_t groups, const void *job);
void clear_reals(struct request *request, char *array, int64_t count);

/* These wait. After a failure the numbers that are read are zeros. */
void write_reals(struct request *request, char *array, const double *numbers, int64_t count);
void read_reals(struct request *request, char *array, double *numbers, int64_t count);

/* Null after a failure. */
void *host_memory(struct request *request, int64_t bytes);

#define STOP_WITH(request, failure, ...)                    \
    do {                                                    \
        if (is_live(request))                               \
            (request)->status = FAIL(failure, __VA_ARGS__); \
    } while (0)

/* The furthest that a power of two may go either way and be a normal number. */
static inline int largest_exponent(enum element_type type) {
    return is_double(type) ? 1022 : 126;
}

/* Of the power of two at or below a magnitude, within that range; 0 for zero. */
int exponent_of(enum element_type type, double magnitude);

#endif
