/* A range can have only one userfaultfd, so Hoist gives way to a program that starts its own. */
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/ioctl.h>

#include <linux/userfaultfd.h>

#include "transfer/watch.h"

typedef int ioctl_function(int, unsigned long, ...);

static ioctl_function *_Atomic next;

/* Early, since dlsym is not safe in a signal handler. Another constructor may yet come sooner. */
__attribute__((constructor)) static void find_next(void) {
    next = (ioctl_function *)dlsym(RTLD_NEXT, "ioctl");
}

EXPORTED int ioctl(int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    /* The kernel reads 32 bits of it. */
    if ((uint32_t)request == UFFDIO_API)
        watch_give_way();
    if (!next)
        find_next();
    return next(descriptor, request, argument);
}
