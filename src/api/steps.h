/* Steps that several of the API's functions share. Each does nothing with empty operands. */
#ifndef HOIST_API_STEPS_H
#define HOIST_API_STEPS_H

#include "api/arguments.h"

/* Takes the type from the request. */
struct vector_result run_vector(struct request *request, struct vector_call call);

void copy_vector(struct request *request, int64_t length, struct vector from, struct vector to);

/* The same elements, from the lowest address up. */
struct vector forwards(const struct vector_argument *x);

/* x = factor x, where a factor of zero hides even NaN. It may use the request's scratch. */
void scale_vector(struct request *request, struct scalar factor, const struct vector_argument *x);

/* The same for the output of a level-3 call: C = beta C, within any triangle. */
void scale_output(struct request *request, struct level3_call call);

void scale_matrix(struct request *request, struct scalar factor, struct device_matrix matrix);

/* Between a dense array on the host and the device, once earlier work is done. */
void move_bytes(struct request *request, enum direction direction, const void *host, char *stored,
                size_t bytes);
void move_vector(struct request *request, enum direction direction, const void *host,
                 const struct vector_argument *x);
void move_matrix(struct request *request, enum direction direction, struct region host,
                 struct matrix stored);

#endif
