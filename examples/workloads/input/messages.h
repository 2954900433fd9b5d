/* One line on standard error, as "PATH:LINE: text". A null path or a line of 0 is left out. */
#ifndef MESSAGES_H
#define MESSAGES_H

#include <inttypes.h>
#include <stdlib.h>

void tell(const char *path, int64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define FAIL(path, line, ...) (tell(path, line, __VA_ARGS__), exit(EXIT_FAILURE))

/* The same, at the line that was last read from a `struct source`. */
#define FAIL_IN(source, ...) FAIL((source)->path, (source)->line, __VA_ARGS__)

#endif
