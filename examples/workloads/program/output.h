/* Results in files. A failed write ends the program. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stdint.h>
#include <stdio.h>

/* One a line, with enough digits to read back exactly. */
void write_values(const char *path, const double *values, int64_t count);

void write_labels(const char *path, const int32_t *labels, int64_t count);

/* A full disk may show only here. */
void flush_output(FILE *file, const char *path);

#endif
