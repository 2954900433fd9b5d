/* Prints what the examples' readers make of a file. */
#include "../../examples/workloads/input/table.h"
#include "../../examples/workloads/program/command_line.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    const char *path = NULL;
    struct table_layout layout = {0};
    const struct argument arguments[] = {
        {"FILE", "a table", .text = &path}, LAYOUT_ARGUMENTS(layout), {0}};
    parse_command_line(argc, argv, "Prints a table.", arguments);
    struct table table = read_table(path, layout);
    for (int64_t i = 0; i < table.rows * table.columns; i++)
        printf("%.17g%c", table.values[i], (i + 1) % table.columns ? ' ' : '\n');
    free(table.values);
    return 0;
}
