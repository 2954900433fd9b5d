#include "source.h"

#include "allocate.h"
#include "messages.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { CHUNK = 1 << 20 };

struct source load_source(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        FAIL(path, 0, "cannot open: %s", strerror(errno));
    struct source source = {.path = path};
    int64_t capacity = 0;
    do {
        source.bytes = reserve(source.bytes, &capacity, source.size + CHUNK + 1, 1);
        source.size += (int64_t)fread(source.bytes + source.size, 1, CHUNK, file);
        if (ferror(file))
            FAIL(path, 0, "cannot read: %s", strerror(errno));
    } while (!feof(file));
    fclose(file);
    if (source.size == 0)
        FAIL(path, 0, "the file is empty");
    source.bytes = resize(source.bytes, source.size + 1, 1);
    source.bytes[source.size] = '\0';
    source.unread = source.bytes + (strncmp(source.bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    return source;
}

void require_text(const struct source *source) {
    if (memchr(source->bytes, '\0', source->size))
        FAIL(source->path, 0,
             "not UTF-8 text, since it has zero bytes; unpack an archive, and save UTF-16 or a "
             "workbook as UTF-8 text");
}

char *next_line(struct source *source) {
    char *line = source->unread;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    source->unread = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    source->line++;
    return line;
}
