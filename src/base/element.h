/* The four types of element. */
#ifndef HOIST_BASE_ELEMENT_H
#define HOIST_BASE_ELEMENT_H

#include <stdbool.h>

#include "base/util.h"

enum element_type { TYPE_S, TYPE_D, TYPE_C, TYPE_Z, TYPE_COUNT };

struct scalar {
    double real, imaginary;
};

#define SCALAR_ZERO ((struct scalar){0, 0})
#define SCALAR_ONE ((struct scalar){1, 0})

struct matrix {
    char *data;
    int64_t ld;
};

static inline bool is_complex(enum element_type type) {
    return type == TYPE_C || type == TYPE_Z;
}

static inline bool is_double(enum element_type type) {
    return type == TYPE_D || type == TYPE_Z;
}

static inline enum element_type real_type(enum element_type type) {
    return is_double(type) ? TYPE_D : TYPE_S;
}

static inline enum element_type double_type(enum element_type type) {
    return is_complex(type) ? TYPE_Z : TYPE_D;
}

static inline int64_t element_size(enum element_type type) {
    return (int64_t)(is_double(type) ? 8 : 4) * (is_complex(type) ? 2 : 1);
}

/* LAPACK's epsilon: half the gap above 1. */
static inline double unit_roundoff(enum element_type type) {
    return is_double(type) ? 0x1p-53 : 0x1p-24;
}

/* The flag for the conjugate transpose, where a real routine does not take C. */
static inline char adjoint_flag(enum element_type type) {
    return is_complex(type) ? 'C' : 'T';
}

/* In an array of real numbers with the type's precision. */
static inline double real_at(enum element_type type, const void *array, int64_t index) {
    return is_double(type) ? ((const double *)array)[index] : ((const float *)array)[index];
}

static inline void set_real(enum element_type type, void *array, int64_t index, double value) {
    if (is_double(type))
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}

static inline struct scalar scalar_at(enum element_type type, const void *array, int64_t index) {
    if (is_complex(type))
        return (struct scalar){real_at(type, array, 2 * index),
                               real_at(type, array, 2 * index + 1)};
    return (struct scalar){real_at(type, array, index), 0};
}

static inline void set_scalar(enum element_type type, void *array, int64_t index,
                              struct scalar value) {
    set_real(type, array, is_complex(type) ? 2 * index : index, value.real);
    if (is_complex(type))
        set_real(type, array, 2 * index + 1, value.imaginary);
}

static inline struct scalar scalar_sum(struct scalar a, struct scalar b) {
    return (struct scalar){a.real + b.real, a.imaginary + b.imaginary};
}

static inline struct scalar scalar_times(double factor, struct scalar scalar) {
    return (struct scalar){factor * scalar.real, factor * scalar.imaginary};
}

static inline struct scalar scalar_product(enum element_type type, struct scalar a,
                                           struct scalar b) {
    if (!is_complex(type))
        return (struct scalar){a.real * b.real, 0};
    return (struct scalar){a.real * b.real - a.imaginary * b.imaginary,
                           a.real * b.imaginary + a.imaginary * b.real};
}

static inline struct scalar conjugate(struct scalar scalar) {
    return (struct scalar){scalar.real, -scalar.imaginary};
}

static inline bool is_zero(struct scalar scalar) {
    return scalar.real == 0 && scalar.imaginary == 0;
}

static inline bool is_one(struct scalar scalar) {
    return scalar.real == 1 && scalar.imaginary == 0;
}

/* A scalar as the vendors' routines read it. A real one is the first half of a complex one. */
union native_scalar {
    _Alignas(16) float singles[2];
    double doubles[2];
};

static inline union native_scalar native_scalar(struct scalar scalar, enum element_type type) {
    if (is_double(type))
        return (union native_scalar){.doubles = {scalar.real, scalar.imaginary}};
    return (union native_scalar){.singles = {(float)scalar.real, (float)scalar.imaginary}};
}

/* In an array of a library's integers. */
static inline int64_t integer_at(int bits, const void *array, int64_t index) {
    return bits == 32 ? ((const int32_t *)array)[index] : ((const int64_t *)array)[index];
}

static inline void set_integer(int bits, void *array, int64_t index, int64_t value) {
    if (bits == 32)
        ((int32_t *)array)[index] = (int32_t)value;
    else
        ((int64_t *)array)[index] = value;
}

#endif
