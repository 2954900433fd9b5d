#include <stdio.h>
#include <string.h>

#include "base/nearest.h"
#include "base/options.h"
#include "base/text.h"
#include "cli/commands.h"

int command_help(char **arguments) {
    (void)arguments;
    puts("Hoist runs a program's large BLAS and LAPACK calls on the GPU.\n\n"
         "Usage: hoist run [OPTIONS] [--] PROGRAM [ARGS]\n"
         "       hoist info        show the devices and libraries that Hoist finds\n"
         "       hoist --help\n"
         "       hoist --version\n\n"
         "Options of run, each with the variable that also sets it:");
    for (const struct option_spec *spec = option_specs; spec->flag; spec++) {
        char usage[32];
        snprintf(usage, sizeof usage, "%s %s", spec->flag,
                 spec->value_name ? spec->value_name : "");
        printf("  %-20s %-19s %s\n", usage, spec->variable, spec->help);
    }
    puts("\nExample: hoist run --summary python fit.py");
    return 0;
}

static int command_version(char **arguments) {
    (void)arguments;
    puts("hoist " HOIST_VERSION);
    return 0;
}

static const struct {
    const char *name;
    int (*run)(char **arguments);
} commands[] = {
    {"run", command_run},     {"info", command_info}, {"help", command_help},
    {"--help", command_help}, {"-h", command_help},   {"--version", command_version},
};

int main(int argc, char **argv) {
    if (argc < 2) {
        say("no command; try 'hoist run PROGRAM' or 'hoist --help'");
        return EXIT_USAGE;
    }
    struct nearest nearest = nearest_to(argv[1]);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argv + 2);
        nearest_offer(&nearest, commands[i].name);
    }
    /* What resembles no command is most likely a program, or an option of run. */
    if (nearest.distance <= 2)
        say("unknown command '%s': did you mean '%s'?", argv[1], nearest.best);
    else
        say("unknown command '%s': did you mean 'hoist run %s ...'?", argv[1], argv[1]);
    return EXIT_USAGE;
}
