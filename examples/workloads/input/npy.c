#include "npy.h"

#include "allocate.h"
#include "messages.h"

#include <ctype.h>
#include <string.h>

enum { MAGIC_SIZE = 6, VERSION_END = 8 };

struct element {
    char kind; /* 'f', 'i' or 'u' */
    int size;
    bool is_big_endian;
};

bool is_npy(const struct source *source) {
    return strncmp(source->bytes, "\x93NUMPY", MAGIC_SIZE) == 0;
}

static uint64_t unsigned_at(const char *bytes, int size, bool is_big_endian) {
    uint64_t bits = 0;
    for (int i = 0; i < size; i++)
        bits = bits << 8 | (unsigned char)bytes[is_big_endian ? i : size - 1 - i];
    return bits;
}

static double value_at(const char *bytes, struct element element) {
    uint64_t bits = unsigned_at(bytes, element.size, element.is_big_endian);
    if (element.kind == 'u')
        return (double)bits;
    if (element.kind == 'i') {
        uint64_t sign = (uint64_t)1 << (8 * element.size - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (element.size == sizeof(float)) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        return single;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void require_header_bytes(const struct source *source, int64_t count) {
    if (source->size < count)
        FAIL_IN(source, "the file is cut short in its header");
}

/* Returns the header's text, and leaves `unread` at the data. */
static char *take_header(struct source *source) {
    require_header_bytes(source, VERSION_END);
    int major = (unsigned char)source->bytes[MAGIC_SIZE];
    int minor = (unsigned char)source->bytes[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        FAIL_IN(source, ".npy version %d.%d is not supported, only 1.0 to 3.0", major, minor);
    int length_size = major == 1 ? 2 : 4;
    int64_t start = VERSION_END + length_size;
    require_header_bytes(source, start);
    int64_t end = start + (int64_t)unsigned_at(source->bytes + VERSION_END, length_size, false);
    require_header_bytes(source, end);
    if (end == start || source->bytes[end - 1] != '\n')
        FAIL_IN(source, "the header is damaged: it does not end with a newline");
    source->bytes[end - 1] = '\0';
    source->unread = source->bytes + end;
    return source->bytes + start;
}

static _Noreturn void fail_at_key(const struct source *source, const char *key) {
    FAIL_IN(source, "the header is damaged: it has no valid '%s'", key);
}

/* The header is a Python dictionary, whose keys may come in any order. */
static char *value_of(const struct source *source, char *header, const char *key) {
    char *found = strstr(header, key);
    char *colon = found ? strchr(found, ':') : NULL;
    if (!colon)
        fail_at_key(source, key);
    return after_blanks(colon + 1);
}

static const char *name_of_kind(char kind, long size) {
    switch (kind) {
    case 'b':
        return "booleans";
    case 'c':
        return "complex numbers";
    case 'f':
        return size == 2 ? "float16" : "long doubles";
    case 'm':
    case 'M':
        return "dates or times";
    case 'O':
        return "Python objects";
    case 'S':
    case 'U':
        return "strings";
    default:
        return "an unknown type";
    }
}

static _Noreturn void refuse_type(const struct source *source, const char *name) {
    FAIL_IN(source, "an array of %s is not supported; save float32, float64 or integers", name);
}

static struct element read_element(const struct source *source, char *header) {
    const char *type = value_of(source, header, "descr");
    if (*type == '[')
        refuse_type(source, "records");
    if (strlen(type) < 4 || !strchr("'\"", type[0]) || !strchr("<>|", type[1]))
        fail_at_key(source, "descr");
    char kind = type[2];
    long size = strtol(type + 3, NULL, 10);
    bool is_float = kind == 'f' && (size == 4 || size == 8);
    bool is_integer = strchr("iu", kind) && (size == 1 || size == 2 || size == 4 || size == 8);
    if (!is_float && !is_integer)
        refuse_type(source, name_of_kind(kind, size));
    return (struct element){kind, (int)size, type[1] == '>'};
}

static bool is_fortran_order(const struct source *source, char *header) {
    const char *order = value_of(source, header, "fortran_order");
    if (strncmp(order, "True", 4) != 0 && strncmp(order, "False", 5) != 0)
        fail_at_key(source, "fortran_order");
    return *order == 'T';
}

static struct table read_shape(const struct source *source, char *header) {
    char *text = value_of(source, header, "shape");
    if (*text != '(')
        fail_at_key(source, "shape");
    struct table table = {.columns = 1};
    int64_t dimensions = 0;
    for (text = after_blanks(text + 1); isdigit((unsigned char)*text); dimensions++) {
        *(dimensions ? &table.columns : &table.rows) = strtoll(text, &text, 10);
        text += strspn(text, "L, "); /* Python 2 wrote 3L */
    }
    if (*text != ')')
        fail_at_key(source, "shape");
    if (dimensions != 1 && dimensions != 2)
        FAIL_IN(source, "the array has %" PRId64 " dimensions, not 1 or 2", dimensions);
    if (table.rows == 0 || table.columns == 0)
        FAIL_IN(source, "the array is empty");
    return table;
}

struct table read_npy(struct source *source) {
    char *header = take_header(source);
    struct element element = read_element(source, header);
    bool by_columns = is_fortran_order(source, header);
    struct table table = read_shape(source, header);

    int64_t present = source->bytes + source->size - source->unread;
    double needed = (double)table.rows * (double)table.columns * element.size;
    if ((double)present != needed)
        FAIL_IN(source, "%s: its shape needs %.0f bytes of data, and it has %" PRId64,
                (double)present < needed ? "the file is cut short"
                                         : "the file holds more than one array",
                needed, present);

    table.values = allocate_zeros(table.rows * table.columns, sizeof(double));
    for (int64_t row = 0; row < table.rows; row++)
        for (int64_t column = 0; column < table.columns; column++) {
            int64_t index = row * table.columns + column;
            int64_t stored = by_columns ? column * table.rows + row : index;
            table.values[index] = value_at(source->unread + stored * element.size, element);
        }
    return table;
}
