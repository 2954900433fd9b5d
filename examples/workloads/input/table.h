/* Dense numbers from a CSV, .npy or Matrix Market file. */
#ifndef TABLE_H
#define TABLE_H

#include <stdint.h>

/* Never empty, and all finite. */
struct table {
    int64_t rows, columns;
    double *values; /* row after row; the caller frees them */
};

/* What the user says about the file, as typed. Each may be null. */
struct table_layout {
    const char *columns; /* such as "2-4,7" */
    const char *skip;    /* the lines above a CSV file's numbers */
    const char *decimal; /* a CSV file's decimal mark */
};

/* Goes by the content, not the name. */
struct table read_table(const char *path, struct table_layout layout);

#endif
