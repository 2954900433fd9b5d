/* A whole file in memory, and its lines. */
#ifndef SOURCE_H
#define SOURCE_H

#include <stdint.h>

struct source {
    const char *path;
    char *bytes; /* with a zero after them; the caller frees them */
    int64_t size;
    char *unread; /* starts after any byte-order mark */
    int64_t line; /* the last one read, from 1 */
};

/* Also takes a pipe. */
struct source load_source(const char *path);

void require_text(const struct source *source);

/* Cuts off the next line, which may end in LF, CRLF or CR. Null at the end of the file. */
char *next_line(struct source *source);

static inline char *after_blanks(char *text) {
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

#endif
