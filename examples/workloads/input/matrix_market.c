#include "matrix_market.h"

#include "allocate.h"
#include "fields.h"
#include "messages.h"
#include "number.h"

#include <string.h>
#include <strings.h>

/* A solver keeps about this many vectors as long as a side of the matrix. */
enum { WORK_VECTORS = 8 };

/* Each is the factor from an entry to its mirror image. */
enum symmetry { SKEW_SYMMETRIC = -1, GENERAL = 0, SYMMETRIC = 1 };

enum { OBJECT = 1, FORMAT, FIELD, SYMMETRY, BANNER_WORDS };

static const char *const banner_choices[BANNER_WORDS][6] = {
    [OBJECT] = {"matrix"},
    [FORMAT] = {"coordinate", "array"},
    [FIELD] = {"real", "double", "integer", "unsigned-integer", "pattern"},
    [SYMMETRY] = {"general", "symmetric", "skew-symmetric"},
};

struct reader {
    struct source *source;
    struct fields words; /* of the current line */
    bool is_array, is_pattern;
    enum symmetry symmetry;
    int64_t promised, found; /* entries in the file */
    int64_t size_line;
    bool has_lower, has_upper;
    struct triplets matrix;
    int64_t capacity;
};

/* Some writers give the banner one % only, having put it through printf. */
bool is_matrix_market(const struct source *source) {
    const char *start = source->unread + strspn(source->unread, " \t\r\n");
    return *start == '%' && strncasecmp(start + strspn(start, "% "), "MatrixMarket", 12) == 0;
}

static bool next_words(struct reader *reader) {
    for (char *line; (line = next_line(reader->source));) {
        line = after_blanks(line);
        if (*line && *line != '%') {
            split_fields(reader->source, line, ' ', &reader->words);
            return true;
        }
    }
    return false;
}

static void require_words(const struct reader *reader, int64_t count, const char *names) {
    if (reader->words.count != count)
        FAIL_IN(reader->source, "expected %s, but found %" PRId64 " %s", names, reader->words.count,
                reader->words.count == 1 ? "word" : "words");
}

static bool banner_says(const struct reader *reader, int position, const char *word) {
    return strcasecmp(reader->words.text[position], word) == 0;
}

static void require_choice(const struct reader *reader, int position) {
    for (const char *const *choice = banner_choices[position]; *choice; choice++)
        if (banner_says(reader, position, *choice))
            return;
    FAIL_IN(reader->source,
            "'%.40s' is not supported, only real matrices that are general, symmetric or "
            "skew-symmetric, as 'coordinate' or 'array'",
            reader->words.text[position]);
}

static void read_banner(struct reader *reader) {
    struct source *source = reader->source;
    if (!is_matrix_market(source))
        FAIL(source->path, 1, "not a Matrix Market file, which starts with %%%%MatrixMarket");
    char *line = next_line(source);
    while (!*after_blanks(line))
        line = next_line(source);
    split_fields(source, line + strspn(line, "% \t"), ' ', &reader->words);
    require_words(reader, BANNER_WORDS, "'%%MatrixMarket matrix FORMAT FIELD SYMMETRY'");
    for (int position = OBJECT; position < BANNER_WORDS; position++)
        require_choice(reader, position);
    reader->is_array = banner_says(reader, FORMAT, "array");
    reader->is_pattern = banner_says(reader, FIELD, "pattern");
    if (!banner_says(reader, SYMMETRY, "general"))
        reader->symmetry = banner_says(reader, SYMMETRY, "symmetric") ? SYMMETRIC : SKEW_SYMMETRIC;
    if (reader->is_pattern && (reader->is_array || reader->symmetry == SKEW_SYMMETRIC))
        FAIL_IN(source, "a pattern cannot be an array or skew-symmetric");
}

static int64_t whole_number(const struct reader *reader, int position, const char *name,
                            int64_t least, int64_t most) {
    const char *word = reader->words.text[position];
    int64_t number;
    if (!parse_count(word, &number) || number < least || number > most)
        FAIL_IN(reader->source, "%s is '%.40s', not a whole number from %" PRId64 " to %" PRId64,
                name, word, least, most);
    return number;
}

static void read_sizes(struct reader *reader) {
    if (!next_words(reader))
        FAIL_IN(reader->source, "the file ends before the line with the sizes");
    reader->size_line = reader->source->line;
    require_words(reader, reader->is_array ? 2 : 3,
                  reader->is_array ? "'ROWS COLUMNS'" : "'ROWS COLUMNS ENTRIES'");
    int64_t rows = whole_number(reader, 0, "the number of rows", 1, INT32_MAX);
    int64_t columns = whole_number(reader, 1, "the number of columns", 1, INT32_MAX);
    if (!fits_in_memory((double)(rows + columns) * WORK_VECTORS * sizeof(double)))
        FAIL_IN(reader->source, "vectors for a matrix of this size do not fit in memory");
    if (reader->symmetry != GENERAL && rows != columns)
        FAIL_IN(reader->source, "a symmetric or skew-symmetric matrix must be square");
    reader->matrix.rows = rows;
    reader->matrix.columns = columns;
    if (!reader->is_array)
        reader->promised = whole_number(reader, 2, "the number of entries", 0, INT32_MAX);
    else if (reader->symmetry == GENERAL)
        reader->promised = rows * columns;
    else
        reader->promised = rows * (rows + reader->symmetry) / 2;
}

static bool next_entry(struct reader *reader) {
    bool has_entry = next_words(reader);
    if (has_entry != (reader->found < reader->promised))
        FAIL_IN(reader->source, "%s %" PRId64 " entries, but line %" PRId64 " promises %" PRId64,
                has_entry ? "there are more than" : "the file ends after", reader->found,
                reader->size_line, reader->promised);
    reader->found += has_entry;
    return has_entry;
}

static double real_number(const struct reader *reader, int position) {
    const char *word = reader->words.text[position];
    double value;
    if (!parse_number(word, '.', &value))
        FAIL_IN(reader->source, "'%.40s' is not a plain, finite number", word);
    return value;
}

/* The arrays grow with the entries, since the promised count may be wrong. */
static void append(struct reader *reader, int64_t row, int64_t column, double value) {
    struct triplets *matrix = &reader->matrix;
    if (matrix->entries == reader->capacity) {
        matrix->values =
            reserve(matrix->values, &reader->capacity, matrix->entries + 1, sizeof(double));
        matrix->row_indices = resize(matrix->row_indices, reader->capacity, sizeof(int32_t));
        matrix->column_indices = resize(matrix->column_indices, reader->capacity, sizeof(int32_t));
    }
    matrix->row_indices[matrix->entries] = (int32_t)row;
    matrix->column_indices[matrix->entries] = (int32_t)column;
    matrix->values[matrix->entries++] = value;
}

static void add_entry(struct reader *reader, int64_t i, int64_t j, double value) {
    if (value == 0)
        return;
    append(reader, i, j, value);
    if (reader->symmetry == GENERAL)
        return;
    if (i != j)
        append(reader, j, i, reader->symmetry * value);
    else if (reader->symmetry == SKEW_SYMMETRIC)
        FAIL_IN(reader->source, "a skew-symmetric matrix has only zeros on its diagonal");
    /* The format asks for the lower triangle. The upper is as clear, but both would count twice. */
    reader->has_lower |= i > j;
    reader->has_upper |= i < j;
    if (reader->has_lower && reader->has_upper)
        FAIL_IN(reader->source, "entries on both sides of the diagonal; list one triangle, or "
                                "call the matrix 'general'");
}

static void read_coordinates(struct reader *reader) {
    while (next_entry(reader)) {
        require_words(reader, reader->is_pattern ? 2 : 3,
                      reader->is_pattern ? "'ROW COLUMN'" : "'ROW COLUMN VALUE'");
        int64_t row = whole_number(reader, 0, "the row", 1, reader->matrix.rows);
        int64_t column = whole_number(reader, 1, "the column", 1, reader->matrix.columns);
        add_entry(reader, row - 1, column - 1, reader->is_pattern ? 1 : real_number(reader, 2));
    }
}

static int64_t first_stored_row(enum symmetry symmetry, int64_t column) {
    return symmetry == GENERAL ? 0 : column + (symmetry == SKEW_SYMMETRIC);
}

static void read_array(struct reader *reader) {
    int64_t column = 0;
    int64_t row = first_stored_row(reader->symmetry, column);
    while (next_entry(reader)) {
        require_words(reader, 1, "one value");
        add_entry(reader, row, column, real_number(reader, 0));
        if (++row == reader->matrix.rows)
            row = first_stored_row(reader->symmetry, ++column);
    }
}

struct triplets read_matrix_market(struct source *source) {
    require_text(source);
    struct reader reader = {.source = source};
    read_banner(&reader);
    read_sizes(&reader);
    if (reader.is_array)
        read_array(&reader);
    else
        read_coordinates(&reader);
    free(reader.words.text);
    return reader.matrix;
}

void free_triplets(struct triplets matrix) {
    free(matrix.row_indices);
    free(matrix.column_indices);
    free(matrix.values);
}
