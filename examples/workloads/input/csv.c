/* The rows and columns of a text table: comments, the header, an index column and ragged rows. */
#include "csv.h"

#include "allocate.h"
#include "cells.h"
#include "columns.h"
#include "fields.h"
#include "messages.h"
#include "number.h"

#include <stdio.h>
#include <string.h>

struct reader {
    struct source *source;
    struct table_layout layout;
    struct notation notation;
    struct fields cells; /* of the current row */
    int64_t first_line;
    int64_t width; /* the cells that each row must have */
    bool *chosen;
    struct table table;
    int64_t capacity;
};

static bool is_comment_or_blank(char *line) {
    line = after_blanks(line);
    if (*line == '#')
        return !starts_with_spreadsheet_error(line);
    return *line == '%' || !line[strspn(line, " \t,;")] || strncmp(line, "sep=", 4) == 0;
}

static char *next_row(struct source *source) {
    char *line = next_line(source);
    while (line && is_comment_or_blank(line))
        line = next_line(source);
    return line;
}

static void apply_layout(struct reader *reader) {
    const char *decimal = reader->layout.decimal;
    if (decimal && strcmp(decimal, ".") != 0 && strcmp(decimal, ",") != 0)
        FAIL(NULL, 0, "--decimal takes . or , but not '%s'", decimal);
    if (decimal)
        reader->notation = (struct notation){.decimal_mark = *decimal, .is_certain = true};
    int64_t skip = 0;
    if (reader->layout.skip && !parse_count(reader->layout.skip, &skip))
        FAIL(NULL, 0, "--skip takes a number of lines, not '%s'", reader->layout.skip);
    while (skip > 0 && next_line(reader->source))
        skip--;
}

/* Spreadsheets pad their rows with separators. */
static int64_t filled_width(const struct fields *cells) {
    int64_t width = cells->count;
    while (width > 1 && !*cells->text[width - 1])
        width--;
    return width;
}

/* pandas calls columns that have no name 0, 1, 2 and so on. Returns how many such cells there are,
 * or 0 if the row has any other number. */
static int64_t count_column_numbers(const struct fields *cells) {
    int64_t count = 0;
    for (int64_t column = 0; column < cells->count; column++) {
        if (!is_number(cells->text[column]))
            continue;
        char next[24];
        snprintf(next, sizeof next, "%" PRId64, count++);
        if (strcmp(cells->text[column], next) != 0)
            return 0;
    }
    return count;
}

static bool has_unnamed_index(const struct fields *header) {
    return filled_width(header) > 1 &&
           (!*header->text[0] || strcmp(header->text[0], "Unnamed: 0") == 0);
}

/* A row with any number in it is data, so that a damaged first row is reported, not dropped. */
static bool is_header(const struct fields *cells) {
    if (has_unnamed_index(cells) && count_column_numbers(cells) > 0)
        return true;
    bool has_name = false;
    for (int64_t column = 0; column < cells->count; column++) {
        if (is_number(cells->text[column]))
            return false;
        has_name |= is_name(cells->text[column]);
    }
    return has_name;
}

/* A column of numbers often starts with 0, so that is only worth a remark. */
static void question_numbered_header(const struct reader *reader, int64_t line) {
    int64_t count = count_column_numbers(&reader->cells);
    if (count > 1)
        FAIL(reader->source->path, line,
             "this may be data or pandas' column numbers; give --skip %" PRId64
             " to keep it, or --skip %" PRId64 " to drop it",
             line - 1, line);
    if (count == 1)
        tell(reader->source->path, line, "note: 0 is read as data; if it is a header, use --skip");
}

static void choose(struct reader *reader, bool has_index) {
    const char *list = reader->layout.columns;
    if (has_index && !list) {
        tell(reader->source->path, reader->first_line,
             "note: column 1 has no name, so it is left out as the rows' index");
        list = "2-";
    }
    reader->chosen = choose_columns(reader->source->path, list, reader->width);
    reader->table.columns = count_chosen(reader->chosen, reader->width);
}

static void add_row(struct reader *reader, const struct source *place) {
    const struct fields *cells = &reader->cells;
    if (cells->count < reader->width || filled_width(cells) > reader->width)
        FAIL_IN(place,
                "the number of columns is %" PRId64 ", but line %" PRId64 " has %" PRId64 "%s",
                cells->count, reader->first_line, reader->width,
                reader->table.rows ? ""
                                   : "; titles need --skip, and decimal commas may need --decimal");
    struct table *table = &reader->table;
    int64_t count = table->rows++ * table->columns;
    table->values =
        reserve(table->values, &reader->capacity, count + table->columns, sizeof(double));
    for (int64_t column = 0; column < reader->width; column++)
        if (reader->chosen[column])
            table->values[count++] =
                cell_value(place, &reader->notation, cells->text[column], column);
}

/* Such a column may be real data, so it stays. */
static void question_row_numbers(const char *path, struct table table) {
    if (table.columns < 2 || table.rows < 3 || (table.values[0] != 0 && table.values[0] != 1))
        return;
    for (int64_t row = 1; row < table.rows; row++)
        if (table.values[row * table.columns] != table.values[0] + (double)row)
            return;
    tell(path, 0,
         "note: a column that counts the rows is read as data; leave it out with --columns");
}

static void split_row(struct reader *reader, const struct source *place, char *line) {
    split_fields(place, line, reader->notation.separator, &reader->cells);
}

/* `line` is the row below the header. */
static void start_below_header(struct reader *reader, char *line) {
    bool has_index = has_unnamed_index(&reader->cells);
    bool is_quoted = *line == '"';
    split_row(reader, reader->source, line);
    /* R's write.table quotes the rows' names, and gives them no cell in the header. */
    if (is_quoted && filled_width(&reader->cells) == reader->width + 1) {
        reader->width++;
        has_index = true;
    }
    choose(reader, has_index);
    add_row(reader, reader->source);
}

static char find_separator(char *first, const char *second, char decimal_mark) {
    /* A header's names may hold any of the separators, so the row below is the better guide. */
    const char *guide = second && is_name(after_blanks(first)) ? second : first;
    bool commas_are_decimal = decimal_mark == ',' && !strchr(guide, '"');
    return separator_of(guide, commas_are_decimal ? ";\t|" : ";\t,|");
}

/* Settles the separator and the columns. */
static void read_first_rows(struct reader *reader) {
    char *first = next_row(reader->source);
    if (!first)
        return;
    struct source first_place = *reader->source;
    reader->first_line = first_place.line;
    char *second = next_row(reader->source);
    reader->notation.separator = find_separator(first, second, reader->notation.decimal_mark);
    split_row(reader, &first_place, first);
    reader->width = reader->layout.columns ? reader->cells.count : filled_width(&reader->cells);
    if (!reader->layout.skip && is_header(&reader->cells)) {
        if (second)
            start_below_header(reader, second);
        return;
    }
    if (!reader->layout.skip)
        question_numbered_header(reader, first_place.line);
    choose(reader, false);
    add_row(reader, &first_place);
    if (second) {
        split_row(reader, reader->source, second);
        add_row(reader, reader->source);
    }
}

struct table read_csv(struct source *source, struct table_layout layout) {
    require_text(source);
    struct reader reader = {.source = source, .layout = layout};
    apply_layout(&reader);
    read_first_rows(&reader);
    for (char *line; (line = next_row(source));) {
        split_row(&reader, source, line);
        add_row(&reader, source);
    }
    if (reader.table.rows == 0)
        FAIL(source->path, 0, "there are no rows of numbers");
    require_certain_notation(source->path, &reader.notation);
    if (!layout.columns)
        question_row_numbers(source->path, reader.table);
    free(reader.cells.text);
    free(reader.chosen);
    return reader.table;
}
