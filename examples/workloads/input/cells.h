/* What the text in a CSV file's cell means. */
#ifndef CELLS_H
#define CELLS_H

#include "source.h"

#include <stdbool.h>

/* What one file has shown of its decimal mark. */
struct notation {
    char separator;
    char decimal_mark; /* 0 until a number has one */
    bool is_certain;   /* that it is not a mark between thousands */
    const char *first_text;
    int64_t first_line;
};

bool is_number(const char *cell);

/* Neither a number, however badly written, nor a sign that one is missing. */
bool is_name(const char *cell);

/* Such as #N/A, which must not pass for a comment. */
bool starts_with_spreadsheet_error(const char *text);

/* `column` counts from 0. */
double cell_value(const struct source *source, struct notation *notation, const char *cell,
                  int64_t column);

/* Call it after the last cell. */
void require_certain_notation(const char *path, const struct notation *notation);

#endif
