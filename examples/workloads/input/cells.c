#include "cells.h"

#include "messages.h"
#include "number.h"

#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

bool starts_with_spreadsheet_error(const char *text) {
    if (*text != '#')
        return false;
    /* Their names differ by language, but most have the shape of #DIV/0! or #NAME?. */
    size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return (length > 0 && strspn(text + 1 + length, "!?") > 0) || strncmp(text, "#N/", 3) == 0 ||
           strncmp(text, "#NV", 3) == 0;
}

static bool is_missing(const char *cell) {
    static const char *const words[] = {"", "?", "-", "na", "n/a", "nan", "null", "none", NULL};
    for (const char *const *word = words; *word; word++)
        if (strcasecmp(cell, *word) == 0)
            return true;
    return starts_with_spreadsheet_error(cell);
}

bool is_number(const char *cell) {
    double value;
    return parse_number(cell, '.', &value) || parse_number(cell, ',', &value);
}

bool is_name(const char *cell) {
    return !is_missing(cell) && !strchr(DIGITS "+-.($", *cell) &&
           strncmp(cell, TYPOGRAPHIC_MINUS, 3) != 0 && strcasecmp(cell, "inf") != 0 &&
           strcasecmp(cell, "infinity") != 0;
}

/* 1,234 is a fraction only where semicolons separate, and 1.234 only where they do not. */
static bool may_be_thousands(const char *cell, const char *mark, char separator) {
    const char *digits = cell + (*cell == '-' || *cell == '+');
    return (*mark == '.') == (separator == ';') && *digits != '0' && mark > digits &&
           mark - digits <= 3 && strspn(mark + 1, DIGITS) == 3 && !mark[4];
}

static void learn_notation(struct notation *notation, const char *cell, int64_t line) {
    const char *mark = strpbrk(cell, ".,");
    if (!mark)
        return;
    if (!notation->decimal_mark) {
        notation->decimal_mark = *mark;
        notation->first_text = cell;
        notation->first_line = line;
    }
    notation->is_certain = !may_be_thousands(cell, mark, notation->separator);
}

static const char *fault_of(const char *cell, char decimal_mark) {
    if (is_missing(cell))
        return "is a missing value; fill it in, or use --columns or --skip to leave it out";
    if (is_number(cell))
        return decimal_mark == ',' ? "has a point, but the file's decimal mark is a comma"
                                   : "has a comma, but the file's decimal mark is a point";
    if (is_name(cell))
        return "is text; leave out columns with --columns, or headings with --skip";
    return "is not a plain, finite number like -1234.5, with no unit or mark between thousands";
}

double cell_value(const struct source *source, struct notation *notation, const char *cell,
                  int64_t column) {
    if (!notation->is_certain)
        learn_notation(notation, cell, source->line);
    double value;
    if (!parse_number(cell, notation->decimal_mark, &value))
        FAIL_IN(source, "column %" PRId64 ": '%.40s' %s", column + 1, cell,
                fault_of(cell, notation->decimal_mark));
    return value;
}

void require_certain_notation(const char *path, const struct notation *notation) {
    if (notation->decimal_mark && !notation->is_certain)
        FAIL(path, notation->first_line,
             "'%s' may be thousands or a fraction; remove marks between thousands, or give "
             "--decimal %c",
             notation->first_text, notation->decimal_mark);
}
