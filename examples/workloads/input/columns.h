/* The user's choice of a table's columns. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include <stdbool.h>
#include <stdint.h>

/* A flag for each of `width` columns, from a list such as "2-4,7" or "2-". Null chooses all. The
 * caller frees the flags. */
bool *choose_columns(const char *path, const char *list, int64_t width);

int64_t count_chosen(const bool *chosen, int64_t width);

#endif
