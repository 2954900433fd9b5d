#ifndef HOIST_CLI_COMMANDS_H
#define HOIST_CLI_COMMANDS_H

/* The last two are the shell's. */
enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Each takes the arguments after its own name, and returns the exit status. */
int command_run(char **arguments);
int command_info(char **arguments);
int command_help(char **arguments);

#endif
