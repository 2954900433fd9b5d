/* Host memory. Running out of it ends the program. */
#ifndef ALLOCATE_H
#define ALLOCATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For sizes that a file only claims: malloc would grant them, and the kernel kill us later. */
bool fits_in_memory(double bytes);

void *allocate_zeros(int64_t count, size_t size);

void *resize(void *array, int64_t count, size_t size);

/* Returns `array` with room for at least `count` elements. */
void *reserve(void *array, int64_t *capacity, int64_t count, size_t size);

#endif
