#include "base/options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/text.h"

static hoist_status parse_choice(const char *value, const char *const *choices, int *chosen) {
    char buffer[128];
    struct text all = TEXT_IN(buffer);
    struct nearest nearest = nearest_to(value);
    for (int i = 0; choices[i]; i++) {
        if (strcmp(value, choices[i]) == 0) {
            *chosen = i;
            return HOIST_OK;
        }
        nearest_offer(&nearest, choices[i]);
        text_add(&all, "%s%s", i ? ", " : "", choices[i]);
    }
    return FAIL(HOIST_BAD_ARGUMENT, "did you mean '%s'? (choices: %s)", nearest.best, buffer);
}

static hoist_status parse_backend(const char *value, struct options *options) {
    static const char *const choices[] = {"auto", "cuda", "opencl", "host", NULL};
    int chosen = 0;
    TRY(parse_choice(value, choices, &chosen));
    options->backend = (enum backend_choice)chosen;
    return HOIST_OK;
}

static hoist_status parse_offload(const char *value, struct options *options) {
    static const char *const choices[] = {"auto", "always", "never", NULL};
    int chosen = 0;
    TRY(parse_choice(value, choices, &chosen));
    options->offload = (enum offload_mode)chosen;
    return HOIST_OK;
}

static hoist_status parse_residency(const char *value, struct options *options) {
    static const char *const choices[] = {"off", "on", NULL};
    int chosen = 0;
    TRY(parse_choice(value, choices, &chosen));
    options->residency = chosen;
    return HOIST_OK;
}

static hoist_status parse_summary(const char *value, struct options *options) {
    static const char *const choices[] = {"0", "1", "no", "yes", "false", "true", NULL};
    int chosen = 0;
    TRY(parse_choice(value, choices, &chosen));
    options->summary = chosen % 2;
    return HOIST_OK;
}

static hoist_status parse_devices(const char *value, struct options *options) {
    const char *at = value;
    for (int count = 0; count < MAX_DEVICES && isdigit((unsigned char)*at); count++) {
        char *end = NULL;
        long index = strtol(at, &end, 10);
        if (index > INT_MAX || (*end && *end != ','))
            break;
        options->devices[count] = (int)index;
        if (!*end) {
            options->device_count = count + 1;
            return HOIST_OK;
        }
        at = end + 1;
    }
    return FAIL(HOIST_BAD_ARGUMENT, "expected an index or a list, such as 0 or 2,3");
}

/* Not strtod: the program may have set a locale with a decimal comma. */
static const char *read_decimal(const char *at, double *number) {
    for (*number = 0; isdigit((unsigned char)*at); at++)
        *number = *number * 10 + (*at - '0');
    if (*at == '.') {
        double weight = 1;
        while (isdigit((unsigned char)*++at))
            *number += (*at - '0') * (weight /= 10);
    }
    return at;
}

static hoist_status parse_memory_limit(const char *value, struct options *options) {
    static const char units[] = "KMGT";
    double bytes = 0;
    const char *rest = read_decimal(value, &bytes);
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        bytes *= (double)(KIB << (10 * (unit - units)));
        rest++;
    }
    bool well_ended = !*rest || strcasecmp(rest, "B") == 0 || (unit && strcasecmp(rest, "iB") == 0);
    if (!well_ended || bytes < (double)(4 * KIB) || bytes >= (double)INT64_MAX)
        return FAIL(HOIST_BAD_ARGUMENT, "expected a size of 4K or more, such as 512M or 8G");
    options->memory_limit = (size_t)bytes;
    return HOIST_OK;
}

static hoist_status parse_report(const char *value, struct options *options) {
    if (!*value || strlen(value) >= sizeof options->report)
        return FAIL(HOIST_BAD_ARGUMENT, "expected a file's path");
    snprintf(options->report, sizeof options->report, "%s", value);
    return HOIST_OK;
}

const struct option_spec option_specs[] = {
    {"--backend", "HOIST_BACKEND", "NAME", "auto (default), cuda, opencl or host", parse_backend},
    {"--offload", "HOIST_OFFLOAD", "WHEN", "auto (default), always or never", parse_offload},
    {"--device", "HOIST_DEVICE", "LIST", "the device to use, or several to try in order",
     parse_devices},
    {"--memory-limit", "HOIST_MEMORY_LIMIT", "SIZE", "most device memory for operands, such as 8G",
     parse_memory_limit},
    {"--residency", "HOIST_RESIDENCY", "on|off", "keep reused matrices on the device (default: on)",
     parse_residency},
    {"--summary", "HOIST_SUMMARY", NULL, "print a table of the calls on stderr at exit",
     parse_summary},
    {"--report", "HOIST_REPORT", "FILE", "append the same to FILE as JSON Lines", parse_report},
    {NULL, NULL, NULL, NULL, NULL},
};

hoist_status option_set(const struct option_spec *spec, const char *source, const char *value,
                        struct options *options) {
    if (spec->parse(value, options) == HOIST_OK)
        return HOIST_OK;
    return FAIL(HOIST_BAD_ARGUMENT, "bad value '%.200s' for %s: %s", value, source,
                last_error()->message);
}

hoist_status options_from_environment(struct options *options) {
    *options =
        (struct options){.device_count = 1, .memory_limit = NO_MEMORY_LIMIT, .residency = true};
    for (const struct option_spec *spec = option_specs; spec->flag; spec++) {
        const char *value = secure_getenv(spec->variable);
        if (value && *value)
            TRY(option_set(spec, spec->variable, value, options));
    }
    return HOIST_OK;
}
