#ifndef NUMBER_H
#define NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* U+2212, in numbers that were copied from a document. */
#define TYPOGRAPHIC_MINUS "\xE2\x88\x92"

/* True if all of `text` is a finite decimal number. The exponent may have Fortran's D. */
bool parse_number(const char *text, char decimal_mark, double *value);

/* True if all of `text` is a whole number that is not negative, such as 1000 or 1e3. */
bool parse_count(const char *text, int64_t *count);

#endif
