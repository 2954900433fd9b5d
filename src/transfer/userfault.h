/* The kernel's write tracking: userfaultfd's asynchronous write protection, which the kernel lifts
 * by itself at a page's first write, and PAGEMAP_SCAN, which finds such pages. Ranges are whole
 * pages. */
#ifndef HOIST_TRANSFER_USERFAULT_H
#define HOIST_TRANSFER_USERFAULT_H

#include <sys/types.h>

#include "base/region.h"
#include "base/status.h"

/* A program may close any descriptor, and open something else under its number. */
struct descriptor {
    int number;
    dev_t device;
    ino_t inode;
};

struct userfault {
    struct descriptor faults, pagemap;
    pid_t process; /* 0 while it is closed */
    bool has_quick_scan;
};

hoist_status userfault_open(struct userfault *userfault);

/* False once the program has closed a descriptor, and in a forked child. */
bool userfault_is_intact(const struct userfault *userfault);

/* Ends all registration and protection. */
void userfault_close(struct userfault *userfault);

/* Fails if another userfaultfd has a part of the range. */
hoist_status userfault_register(const struct userfault *userfault, struct range pages);

hoist_status userfault_protect(const struct userfault *userfault, struct range pages, bool on);

/* Whether every page is still there, and protected. */
bool userfault_is_clean(const struct userfault *userfault, struct range pages);

/* The same for the pages of a matrix that may be read. Several times faster on small pages. */
bool userfault_is_clean_under(const struct userfault *userfault, struct range pages,
                              const struct region *matrix);

#endif
