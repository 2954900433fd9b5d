/* Text built in a caller's buffer. Nothing here allocates or locks, so it is safe in _exit. */
#ifndef HOIST_BASE_TEXT_H
#define HOIST_BASE_TEXT_H

#include <stdbool.h>

#include "base/util.h"

struct text {
    char *data;
    size_t capacity, length;
};

#define TEXT_IN(array) ((struct text){(array), sizeof(array), 0})

/* What does not fit is cut off. */
PRINTF_LIKE(2) void text_add(struct text *text, const char *format, ...);
void text_add_json_string(struct text *text, const char *string);
void text_add_bytes(struct text *text, uint64_t bytes);

/* One write, so that the output of several processes does not interleave. */
bool text_write(const struct text *text, int descriptor);

/* Prints "hoist: ..." as one line on stderr. */
PRINTF_LIKE(1) void say(const char *format, ...);

#endif
