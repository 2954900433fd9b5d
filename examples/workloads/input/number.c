#include "number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_DIGITS = 15, LONGEST_NUMBER = 511 };

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Most of a sparse matrix's numbers are indices, which this reads much faster than strtod. */
static bool parse_digits(const char *text, int64_t *value) {
    int length = 0;
    for (*value = 0; length < EXACT_DIGITS && is_digit(text[length]); length++)
        *value = *value * 10 + (text[length] - '0');
    return length > 0 && !text[length];
}

bool parse_number(const char *text, char decimal_mark, double *value) {
    int64_t whole;
    if (parse_digits(text, &whole)) {
        *value = (double)whole;
        return true;
    }
    /* The copy has C's spelling, and none of the words and hexadecimals that strtod also takes. */
    char copy[LONGEST_NUMBER + 1];
    int length = 0;
    for (; *text && length < LONGEST_NUMBER; text++, length++) {
        char c = *text;
        if (strncmp(text, TYPOGRAPHIC_MINUS, 3) == 0) {
            c = '-';
            text += 2;
        }
        if (is_digit(c) || c == '-' || c == '+')
            copy[length] = c;
        else if (c == decimal_mark)
            copy[length] = '.';
        else if (c == 'e' || c == 'E' || c == 'd' || c == 'D')
            copy[length] = 'e';
        else
            return false;
    }
    copy[length] = '\0';
    char *end;
    *value = strtod(copy, &end);
    return !*text && end > copy && !*end && isfinite(*value);
}

bool parse_count(const char *text, int64_t *count) {
    double value;
    if (!parse_number(text, '.', &value) || value < 0 || value >= 0x1p53)
        return false;
    *count = (int64_t)value;
    return (double)*count == value;
}
