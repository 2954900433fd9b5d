/* One table of arguments drives both the parsing and the help. */
#ifndef COMMAND_LINE_H
#define COMMAND_LINE_H

#include <stdbool.h>
#include <stdint.h>

enum { EXIT_MISUSE = 2 };

/* Set one of the four targets. It keeps its value if the argument is not given. */
struct argument {
    const char *name; /* "--option VALUE", "--flag", "REQUIRED" or "[OPTIONAL]" */
    const char *help;
    const char **text;
    double *number; /* not negative */
    int64_t *count;
    bool *flag;
};

/* The options that fill a `struct table_layout`. */
// clang-format off
#define LAYOUT_ARGUMENTS(layout)                                                           \
    {"--columns LIST", "the columns to read, such as 2-4,7", .text = &(layout).columns},   \
    {"--skip LINES", "the lines above a CSV file's numbers", .text = &(layout).skip},      \
    {"--decimal MARK", "a CSV file's decimal mark: . or ,", .text = &(layout).decimal}
// clang-format on

/* The table ends with a null name. Exits after --help, or with EXIT_MISUSE after a mistake. */
void parse_command_line(int argc, char **argv, const char *purpose,
                        const struct argument *arguments);

#endif
