#include "output.h"

#include "../input/messages.h"

#include <errno.h>
#include <string.h>

static _Noreturn void fail_to_write(const char *path) {
    FAIL(path, 0, "cannot write: %s", strerror(errno));
}

static FILE *open_output(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        fail_to_write(path);
    return file;
}

void flush_output(FILE *file, const char *path) {
    if (fflush(file) != 0 || ferror(file))
        fail_to_write(path);
}

static void close_output(FILE *file, const char *path) {
    flush_output(file, path);
    if (fclose(file) != 0)
        fail_to_write(path);
}

void write_values(const char *path, const double *values, int64_t count) {
    FILE *file = open_output(path);
    for (int64_t i = 0; i < count; i++)
        fprintf(file, "%.17g\n", values[i]);
    close_output(file, path);
}

void write_labels(const char *path, const int32_t *labels, int64_t count) {
    FILE *file = open_output(path);
    for (int64_t i = 0; i < count; i++)
        fprintf(file, "%" PRId32 "\n", labels[i]);
    close_output(file, path);
}
