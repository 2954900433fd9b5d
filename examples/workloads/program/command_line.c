#include "command_line.h"

#include "../input/messages.h"
#include "../input/number.h"

#include <stdio.h>
#include <string.h>

#define MISUSE(program, format, ...) \
    (tell(program, 0, format "; see --help", __VA_ARGS__), exit(EXIT_MISUSE))

static bool is_option(const char *word) {
    return strncmp(word, "--", 2) == 0;
}

static const struct argument *next_positional(const struct argument *argument) {
    while (argument->name && is_option(argument->name))
        argument++;
    return argument;
}

static void print_help(const char *program, const char *purpose, const struct argument *arguments) {
    printf("usage: %s [OPTIONS]", program);
    for (const struct argument *argument = arguments; argument->name; argument++)
        if (!is_option(argument->name))
            printf(" %s", argument->name);
    printf("\n%s\n\n", purpose);
    for (const struct argument *argument = arguments; argument->name; argument++)
        printf("  %-20s%s\n", argument->name, argument->help);
}

static void store(const char *program, const struct argument *argument, const char *value) {
    if (argument->text)
        *argument->text = value;
    if (argument->count && !parse_count(value, argument->count))
        MISUSE(program, "%s takes a whole number from 0, not '%s'", argument->name, value);
    if (argument->number && (!parse_number(value, '.', argument->number) || *argument->number < 0))
        MISUSE(program, "%s takes a number from 0, not '%s'", argument->name, value);
}

/* Returns the last word that the option uses. */
static char **take_option(const char *program, const struct argument *option, char **word) {
    size_t length = strcspn(*word, "=");
    while (option->name &&
           (strcspn(option->name, " ") != length || strncmp(option->name, *word, length) != 0))
        option++;
    bool has_value = (*word)[length] == '=';
    if (!option->name || (option->flag && has_value))
        MISUSE(program, "unknown option '%s'", *word);
    if (option->flag)
        *option->flag = true;
    else if (has_value)
        store(program, option, *word + length + 1);
    else if (word[1])
        store(program, option, *++word);
    else
        MISUSE(program, "%s needs a value", *word);
    return word;
}

void parse_command_line(int argc, char **argv, const char *purpose,
                        const struct argument *arguments) {
    const char *program = argv[0];
    const struct argument *positional = next_positional(arguments);
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (strcmp(*word, "--help") == 0 || strcmp(*word, "-h") == 0) {
            print_help(program, purpose, arguments);
            exit(EXIT_SUCCESS);
        }
        if (is_option(*word)) {
            word = take_option(program, arguments, word);
        } else if (positional->name) {
            store(program, positional, *word);
            positional = next_positional(positional + 1);
        } else {
            MISUSE(program, "unexpected argument '%s'", *word);
        }
    }
    if (positional->name && positional->name[0] != '[')
        MISUSE(program, "%s is missing", positional->name);
}
