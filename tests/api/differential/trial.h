/* A trial is one round of one check in one precision. Its random choices depend on nothing else. */
#ifndef HOIST_TESTS_TRIAL_H
#define HOIST_TESTS_TRIAL_H

#include <complex.h>
#include <math.h>

#include "api/testing.h"

typedef double complex number;

/* glibc defines CMPLX only for GCC. */
#define NUMBER(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))

/* The first rounds take these in turn, so that no special case is left to chance. */
enum twist { LARGE, ZERO_ALPHA, ZERO_BETA, UNIT_BETA, NO_DEPTH, EMPTY, TWIST_COUNT };

struct trial {
    hoist_type type;
    int round;
    enum twist twist;
    int sizes_drawn;
    uint64_t random;
    char notes[2048]; /* the choices so far, for the report of a failure */
};

struct check {
    const char *name;
    void (*run)(void);
    int rounds;
    bool is_real_only;
};

#define CHECK(function, count) {.name = #function, .run = function, .rounds = count}
#define REAL_CHECK(function, count) {#function, function, count, .is_real_only = true}

/* Each ends with a null name. */
extern const struct check array_checks[], level1_checks[], level2_checks[], level3_checks[],
    batch_checks[], solver_checks[], spectrum_checks[], solver_status_checks[],
    sparse_product_checks[], sparse_solve_checks[];

extern hoist_context *context;
extern struct trial trial;

void trial_begin(const char *name, hoist_type type, int round);
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory that lasts until free_scratch. */
void *scratch(int64_t count, size_t size);
void free_scratch(void);

/* A positive number from the environment. */
int64_t setting(const char *name, int64_t usual);

bool is_complex(void);
bool is_single(void);
hoist_type real_type(void);
double epsilon(void);
number rounded(number value);

/* A power of two, about 1e200 or 1e25, whose square is out of the precision's range. */
double huge_scale(void);

int64_t draw_between(int64_t low, int64_t high);
bool draw_bool(void);

/* Each part is at least 1/2 in size, so that one lost term shows in a sum. */
number draw_number(void);

int64_t draw_small_size(void);
int64_t draw_large_size(void);

/* These follow the twist. A depth is the length of the sums in a product. */
int64_t draw_size(void);
int64_t draw_depth(void);
number draw_alpha(void);
number draw_beta(void);

hoist_trans draw_trans(void);
/* No transposition, or `allowed`. With real operands, the third flag is allowed too. */
hoist_trans draw_trans_or(hoist_trans allowed);
hoist_uplo draw_uplo(void);
hoist_side draw_side(void);
hoist_diag draw_diag(void);

static inline hoist_scalar scalar(number value) {
    return hoist_complex(creal(value), cimag(value));
}

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

#endif
