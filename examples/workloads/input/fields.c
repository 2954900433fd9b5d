#include "fields.h"

#include "allocate.h"
#include "messages.h"

#include <string.h>

char separator_of(const char *line, const char *candidates) {
    for (const char *separator = candidates; *separator; separator++) {
        bool quoted = false;
        for (const char *c = line; *c; c++) {
            quoted ^= *c == '"';
            if (!quoted && *c == *separator)
                return *separator;
        }
    }
    return ' ';
}

static bool ends_field(char c, char separator) {
    return c == separator || c == '\0' || (separator == ' ' && c == '\t');
}

static bool is_padding(char c, char separator) {
    return c == ' ' || (c == '\t' && separator != '\t');
}

static char *after_padding(char *text, char separator) {
    while (is_padding(*text, separator))
        text++;
    return text;
}

/* A doubled quote stays doubled, since no number has one. */
static char *closing_quote(const struct source *source, char *text) {
    for (char *quote = strchr(text, '"'); quote; quote = strchr(quote + 2, '"'))
        if (quote[1] != '"')
            return quote;
    FAIL_IN(source, "a quote is not closed on this line");
}

void split_fields(const struct source *source, char *line, char separator, struct fields *fields) {
    fields->count = 0;
    char *rest = after_padding(line, separator);
    for (bool more = true; more;) {
        bool quoted = *rest == '"';
        char *start = after_padding(rest + quoted, separator);
        char *end = quoted ? closing_quote(source, start) : start;
        if (quoted) {
            rest = separator == ' ' ? end + 1 : after_padding(end + 1, separator);
            if (!ends_field(*rest, separator))
                FAIL_IN(source, "column %" PRId64 " goes on after its closing quote",
                        fields->count + 1);
        } else {
            while (!ends_field(*end, separator))
                end++;
            rest = end;
        }
        more = *rest != '\0';
        rest = after_padding(rest + more, separator);
        if (separator == ' ')
            more = *rest != '\0';
        while (end > start && is_padding(end[-1], separator))
            end--;
        *end = '\0';
        fields->text = reserve(fields->text, &fields->capacity, fields->count + 1, sizeof start);
        fields->text[fields->count++] = start;
    }
}
