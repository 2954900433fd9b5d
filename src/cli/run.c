/* `hoist run` checks its options, passes them on as variables, and becomes the program. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/backend.h"
#include "base/nearest.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/loader.h"
#include "cli/program.h"

static hoist_status find_spec(const char *flag, const struct option_spec **found) {
    struct nearest nearest = nearest_to(flag);
    for (*found = option_specs; (*found)->flag; ++*found) {
        if (strcmp(flag, (*found)->flag) == 0)
            return HOIST_OK;
        nearest_offer(&nearest, (*found)->flag);
    }
    nearest_offer(&nearest, "--help");
    return FAIL(HOIST_BAD_ARGUMENT, "unknown option '%s': did you mean '%s'?", flag, nearest.best);
}

/* Takes one option, with its value, off the front of the arguments. */
static hoist_status take_option(char ***arguments) {
    char *flag = *(*arguments)++;
    char *equals = strchr(flag, '=');
    if (equals)
        *equals = '\0';
    const struct option_spec *spec = NULL;
    TRY(find_spec(flag, &spec));
    const char *value = equals ? equals + 1 : "1";
    if (spec->value_name && !equals) {
        value = **arguments;
        if (!value || strncmp(value, "--", 2) == 0)
            return FAIL(HOIST_BAD_ARGUMENT, "%s needs a value (%s)", flag, spec->value_name);
        ++*arguments;
    }
    struct options checked;
    TRY(option_set(spec, flag, value, &checked));
    return set_variable(spec->variable, value);
}

/* Fails now rather than after a long run, and fixes the path before the program changes folder. */
static hoist_status prepare_report(const char *path) {
    struct stat status;
    /* Opening and closing a named pipe would end it for its reader. */
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)) {
        int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0)
            return FAIL_WITH_CODE(HOIST_BAD_ARGUMENT, errno, "cannot write the report to '%s': %s",
                                  path, strerror(errno));
        close(file);
    }
    char absolute[PATH_MAX];
    return set_variable("HOIST_REPORT", *path != '/' && realpath(path, absolute) ? absolute : path);
}

/* In a child, so that the program inherits nothing of a started driver. cuBLAS is not looked for:
 * it may be in an environment that only the program knows. */
static bool backend_is_there(const struct options *options) {
    struct sigaction before;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before);
    pid_t child = fork();
    if (child == 0) {
        const struct backend *backend = backend_for(options->backend);
        if (backend_check_devices(backend, options) == HOIST_OK)
            _exit(0);
        say("cannot use %s: %s", backend->name, last_error()->message);
        _exit(1);
    }
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || WIFSIGNALED(status)) {
        say("cannot check the back end: %s",
            WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : strerror(errno));
        status = 1;
    }
    sigaction(SIGCHLD, &before, NULL);
    return status == 0;
}

static hoist_status prepare_environment(const struct options *options) {
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    TRY(set_variable(LAUNCHED_PID_VARIABLE, pid));
    if (options->report[0])
        TRY(prepare_report(options->report));
    return loader_prepare();
}

static int refuse(int exit_status) {
    say("%s", last_error()->message);
    return exit_status;
}

int command_run(char **arguments) {
    while (*arguments && **arguments == '-') {
        if (strcmp(*arguments, "--") == 0) {
            arguments++;
            break;
        }
        if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0)
            return command_help(arguments);
        if (take_option(&arguments) != HOIST_OK)
            return refuse(EXIT_USAGE);
    }
    struct options options;
    if (options_from_environment(&options) != HOIST_OK)
        return refuse(EXIT_USAGE);
    if (!*arguments) {
        say("no program to run; usage: hoist run [OPTIONS] [--] PROGRAM [ARGS]");
        return EXIT_USAGE;
    }
    char path[PATH_MAX];
    if (!program_find(*arguments, path)) {
        program_report_missing(*arguments);
        return EXIT_NOT_FOUND;
    }
    if (options.backend != BACKEND_AUTO && !backend_is_there(&options))
        return EXIT_FAILURE;
    if (prepare_environment(&options) != HOIST_OK)
        return refuse(EXIT_FAILURE);
    const char *obstacle = program_obstacle(path);
    if (obstacle)
        say("'%s' %s, so none of its own calls can be offloaded", *arguments, obstacle);
    execvp(path, arguments);
    int error = errno;
    say("cannot run '%s': %s", *arguments,
        error == ENOENT ? "its interpreter is missing" : strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
