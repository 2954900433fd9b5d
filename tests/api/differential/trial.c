#include "trial.h"

#include <float.h>

hoist_context *context;
struct trial trial;

void trial_begin(const char *name, hoist_type type, int round) {
    trial = (struct trial){.type = type, .round = round, .random = (uint64_t)round * 8 + type};
    for (const char *letter = name; *letter; letter++)
        trial.random = trial.random * 131 + (unsigned char)*letter;
    trial.twist = (enum twist)(round < TWIST_COUNT ? round : draw_between(ZERO_ALPHA, NO_DEPTH));
    note("round %d:", round);
}

void note(const char *format, ...) {
    size_t used = strlen(trial.notes);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial.notes + used, sizeof trial.notes - used, format, arguments);
    va_end(arguments);
}

static struct scratch_block {
    struct scratch_block *older;
    max_align_t contents[];
} *newest_block;

void *scratch(int64_t count, size_t size) {
    struct scratch_block *block = calloc(1, sizeof *block + (size_t)count * size);
    if (!block)
        fail_with("the test is out of memory");
    block->older = newest_block;
    newest_block = block;
    return block->contents;
}

void free_scratch(void) {
    while (newest_block) {
        struct scratch_block *block = newest_block;
        newest_block = block->older;
        free(block);
    }
}

int64_t setting(const char *name, int64_t usual) {
    const char *text = getenv(name);
    return text ? larger(1, strtol(text, NULL, 10)) : usual;
}

bool is_complex(void) {
    return trial.type == HOIST_COMPLEX_FLOAT || trial.type == HOIST_COMPLEX_DOUBLE;
}

bool is_single(void) {
    return trial.type == HOIST_FLOAT || trial.type == HOIST_COMPLEX_FLOAT;
}

hoist_type real_type(void) {
    return is_single() ? HOIST_FLOAT : HOIST_DOUBLE;
}

double epsilon(void) {
    return is_single() ? FLT_EPSILON : DBL_EPSILON;
}

/* Volatile, because GCC 12's vectorizer drops a pair of round trips through float. */
static double rounded_part(double part) {
    if (!is_single())
        return part;
    volatile float narrow = (float)part;
    return narrow;
}

number rounded(number value) {
    return NUMBER(rounded_part(creal(value)), is_complex() ? rounded_part(cimag(value)) : 0);
}

double huge_scale(void) {
    return is_single() ? 0x1p83 : 0x1p664;
}

/* SplitMix64 */
static uint64_t draw_bits(void) {
    uint64_t bits = trial.random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int64_t draw_between(int64_t low, int64_t high) {
    uint64_t choices = (uint64_t)(high - low + 1);
    return choices ? low + (int64_t)(draw_bits() % choices) : low;
}

bool draw_bool(void) {
    return draw_bits() & 1;
}

static double draw_part(void) {
    double centered = (double)(int64_t)draw_bits() * 0x1p-64;
    return centered + copysign(0.5, centered);
}

number draw_number(void) {
    double real = draw_part();
    return rounded(NUMBER(real, is_complex() ? draw_part() : 0));
}

int64_t draw_small_size(void) {
    static const int64_t edges[] = {1, 1, 2, 3, 31, 32, 33, 64, 65};
    return draw_bool() ? edges[draw_between(0, COUNT_OF(edges) - 1)] : draw_between(4, 70);
}

int64_t draw_large_size(void) {
    int64_t largest = setting("HOIST_TEST_SIZE", 300);
    return draw_between(largest - largest / 8, largest);
}

int64_t draw_size(void) {
    bool is_first = trial.sizes_drawn++ == 0;
    if (trial.twist == EMPTY && (is_first || draw_between(0, 3) == 0))
        return 0;
    return trial.twist == LARGE ? draw_large_size() : draw_small_size();
}

int64_t draw_depth(void) {
    if (trial.twist == NO_DEPTH)
        return 0;
    return trial.twist == LARGE ? draw_large_size() : draw_small_size();
}

static number noted(const char *name, number value) {
    note(" %s %g%+gi,", name, creal(value), cimag(value));
    return value;
}

number draw_alpha(void) {
    if (trial.twist == ZERO_ALPHA)
        return noted("alpha", 0);
    return noted("alpha", draw_between(0, 4) == 0 ? 1 : draw_number());
}

number draw_beta(void) {
    if (trial.twist == ZERO_BETA || trial.twist == UNIT_BETA)
        return noted("beta", trial.twist == UNIT_BETA);
    int64_t choice = draw_between(0, 5);
    return noted("beta", choice < 2 ? (double)choice : draw_number());
}

static int draw_flag(const char *name, int first, const char *letters) {
    int choice = (int)draw_between(0, (int64_t)strlen(letters) - 1);
    note(" %s %c,", name, letters[choice]);
    return first + choice;
}

hoist_trans draw_trans(void) {
    return draw_flag("trans", HOIST_NO_TRANS, "NTC");
}

hoist_trans draw_trans_or(hoist_trans allowed) {
    if (!is_complex())
        return draw_trans();
    return draw_flag("transposed", 0, "NY") ? allowed : HOIST_NO_TRANS;
}

hoist_uplo draw_uplo(void) {
    return draw_flag("uplo", HOIST_UPPER, "UL");
}

hoist_side draw_side(void) {
    return draw_flag("side", HOIST_LEFT, "LR");
}

hoist_diag draw_diag(void) {
    return draw_flag("diag", HOIST_NON_UNIT, "NU");
}
