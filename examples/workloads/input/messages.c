#include "messages.h"

#include <stdarg.h>
#include <stdio.h>

void tell(const char *path, int64_t line, const char *format, ...) {
    fflush(stdout); /* keeps the order when both go to one place */
    if (path && line)
        fprintf(stderr, "%s:%" PRId64 ": ", path, line);
    else if (path)
        fprintf(stderr, "%s: ", path);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}
