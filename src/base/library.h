/* Libraries that are loaded at run time. They stay loaded for the life of the process. */
#ifndef HOIST_BASE_LIBRARY_H
#define HOIST_BASE_LIBRARY_H

#include "base/status.h"

/* For Hoist's own declarations of a library. A test puts the vendor's types in place of these. */
#ifndef VENDOR_ENUM
#define VENDOR_ENUM(name) int
#define VENDOR_STRUCT(name, ours) struct ours
#endif
#define VENDOR_CONSTANT(name, vendor_name, value) name = (value),

/* `name` is a path, or a soname for the loader to find. */
hoist_status library_open(const char *name, void **library);
hoist_status library_function(void *library, const char *symbol, any_function *function);
const char *library_path(void *library);

#endif
