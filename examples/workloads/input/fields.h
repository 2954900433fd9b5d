/* The fields of a line of text. */
#ifndef FIELDS_H
#define FIELDS_H

#include "source.h"

/* `text` points into the line. Reuse one of these for each line, and free `text` at the end. */
struct fields {
    char **text;
    int64_t count, capacity;
};

/* The first of `candidates` that the line has outside quotes, or else ' '. */
char separator_of(const char *line, const char *candidates);

/* Cuts up the line, and drops the blanks and quotes around each field. A separator of ' ' stands
 * for any run of blanks. `source` is for the message about a stray quote. */
void split_fields(const struct source *source, char *line, char separator, struct fields *fields);

#endif
