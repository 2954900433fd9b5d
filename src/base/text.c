#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void text_add(struct text *text, const char *format, ...) {
    size_t room = text->capacity - text->length;
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(text->data + text->length, room, format, arguments);
    va_end(arguments);
    if (wanted > 0)
        text->length += (size_t)wanted < room ? (size_t)wanted : room - 1;
}

void text_add_json_string(struct text *text, const char *string) {
    text_add(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        text_add(text, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    text_add(text, "\"");
}

void text_add_bytes(struct text *text, uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && bytes >> (10 * unit) >= 10000)
        unit++;
    text_add(text, "%5llu %-3s", (unsigned long long)(bytes >> (10 * unit)), units[unit]);
}

bool text_write(const struct text *text, int descriptor) {
    return TEMP_FAILURE_RETRY(write(descriptor, text->data, text->length)) == (ssize_t)text->length;
}

void say(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char buffer[sizeof message + 16];
    struct text line = TEXT_IN(buffer);
    text_add(&line, "hoist: %s\n", message);
    text_write(&line, STDERR_FILENO);
}
