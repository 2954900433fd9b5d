/* Comparisons with the reference. */
#ifndef HOIST_TESTS_EXPECT_H
#define HOIST_TESTS_EXPECT_H

#include "dense.h"

/* factor left right. It may have no `right`, and counts for nothing if its factor is zero. */
struct term {
    number factor;
    struct dense left, right;
};

static inline struct term times(number factor, struct dense a) {
    return (struct term){.factor = factor, .left = a};
}

/* Whether `actual` is the sum of the terms, to within `slack` times a product's usual rounding. */
bool is_sum(struct dense actual, double slack, const struct term *terms, size_t count);

#define TERMS(...) (struct term[]){__VA_ARGS__}, COUNT_OF(((struct term[]){__VA_ARGS__}))

#define expect_near(actual, slack, ...)                 \
    do {                                                \
        if (!is_sum(actual, slack, TERMS(__VA_ARGS__))) \
            fail_with("%s", last_difference);           \
    } while (0)

#define expect_sum(actual, ...) expect_near(actual, 1, __VA_ARGS__)
#define expect_equal(actual, expected) expect_near(actual, 0, times(1, expected))

/* Describes where is_sum last found a difference. */
extern char last_difference[200];

/* The slack for a factorization of `a`. */
double solver_slack(struct dense a);

void expect_orthonormal_columns(struct dense q);

#endif
