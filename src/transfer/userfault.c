#include "transfer/userfault.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <linux/userfaultfd.h>

/* From Linux 6.7's headers, which the build may lack. */
enum { USER_MODE_ONLY = 1, FEATURE_WP_UNPOPULATED = 1 << 13, FEATURE_WP_ASYNC = 1 << 15 };
enum { SCAN_FAILS_IF_UNREGISTERED = 2 };
enum { IS_WRITTEN = 1 << 1, IS_PRESENT = 1 << 3, IS_SWAPPED = 1 << 4 };

struct protection {
    struct uffdio_range range;
    uint64_t is_on;
};

struct page_run {
    uint64_t start, end, categories;
};

struct scan {
    uint64_t size, flags, start, end, walk_end, runs, run_count, most_pages;
    uint64_t inverted, all_of, any_of, reported;
};

#define PROTECT _IOWR(UFFDIO, 6, struct protection)
#define SCAN _IOWR('f', 16, struct scan)

/* Not through the C library, where Hoist listens for the program's own use of userfaultfd. */
static long control(struct descriptor descriptor, unsigned long request, void *argument) {
    return syscall(SYS_ioctl, descriptor.number, request, argument);
}

static struct descriptor identify(int number) {
    struct stat file;
    return number >= 0 && fstat(number, &file) == 0
               ? (struct descriptor){number, file.st_dev, file.st_ino}
               : (struct descriptor){.number = -1};
}

static bool is_ours(struct descriptor descriptor) {
    struct descriptor now = identify(descriptor.number);
    return now.number >= 0 && now.device == descriptor.device && now.inode == descriptor.inode;
}

static hoist_status refusal(const char *what) {
    return FAIL_WITH_CODE(HOIST_SYSTEM_ERROR, errno, "%s: %s", what, strerror(errno));
}

static bool kernel_is_before(const char *release) {
    struct utsname system;
    return uname(&system) != 0 || strverscmp(system.release, release) < 0;
}

static hoist_status explain(const char *call) {
    int code = errno;
    if (kernel_is_before("6.7"))
        return FAIL_WITH_CODE(HOIST_SYSTEM_ERROR, code, "it needs Linux 6.7 or later");
    bool is_filtered = (code == EPERM || code == ENOSYS) && prctl(PR_GET_SECCOMP) > 0;
    return FAIL_WITH_CODE(HOIST_SYSTEM_ERROR, code, "%s: %s%s", call, strerror(code),
                          is_filtered ? " (a seccomp filter is on, as in a container)" : "");
}

static hoist_status open_descriptors(struct userfault *made) {
    /* The flag makes it unprivileged. The kernel's own writes are still tracked. */
    int number = (int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY);
    if (number < 0)
        return explain("userfaultfd");
    made->faults = identify(number);
    struct uffdio_api api = {UFFD_API, .features = FEATURE_WP_ASYNC | FEATURE_WP_UNPOPULATED};
    if (control(made->faults, UFFDIO_API, &api) != 0)
        return explain("asynchronous write protection");
    number = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (number < 0)
        return refusal("/proc/self/pagemap");
    made->pagemap = identify(number);
    struct scan nothing = {.size = sizeof nothing};
    return control(made->pagemap, SCAN, &nothing) == 0 ? HOIST_OK : explain("PAGEMAP_SCAN");
}

hoist_status userfault_open(struct userfault *userfault) {
    /* Before 6.9 the quick scan may take a written page in swap for a protected one. */
    *userfault = (struct userfault){.faults.number = -1,
                                    .pagemap.number = -1,
                                    .process = getpid(),
                                    .has_quick_scan = !kernel_is_before("6.9")};
    hoist_status status = open_descriptors(userfault);
    if (status != HOIST_OK)
        userfault_close(userfault);
    return status;
}

bool userfault_is_intact(const struct userfault *userfault) {
    return userfault->process == getpid() && is_ours(userfault->faults) &&
           is_ours(userfault->pagemap);
}

void userfault_close(struct userfault *userfault) {
    if (userfault->process && is_ours(userfault->faults))
        close(userfault->faults.number);
    if (userfault->process && is_ours(userfault->pagemap))
        close(userfault->pagemap.number);
    userfault->process = 0;
}

static struct uffdio_range kernel_range(struct range pages) {
    return (struct uffdio_range){(uint64_t)pages.first, (uint64_t)pages.count};
}

hoist_status userfault_register(const struct userfault *userfault, struct range pages) {
    struct uffdio_register request = {kernel_range(pages), .mode = UFFDIO_REGISTER_MODE_WP};
    return control(userfault->faults, UFFDIO_REGISTER, &request) == 0 ? HOIST_OK
                                                                      : refusal("UFFDIO_REGISTER");
}

hoist_status userfault_protect(const struct userfault *userfault, struct range pages, bool on) {
    struct protection request = {kernel_range(pages), on};
    return control(userfault->faults, PROTECT, &request) == 0 ? HOIST_OK
                                                              : refusal("UFFDIO_WRITEPROTECT");
}

/* Returns the number of runs found, at most one, or -1. */
static long find_run(const struct userfault *userfault, struct range pages, struct scan scan,
                     struct page_run *run) {
    scan.size = sizeof scan;
    scan.flags = SCAN_FAILS_IF_UNREGISTERED;
    scan.start = (uint64_t)pages.first;
    scan.end = (uint64_t)range_end(pages);
    scan.runs = (uintptr_t)run;
    scan.run_count = 1;
    scan.all_of = scan.reported = IS_WRITTEN;
    return control(userfault->pagemap, SCAN, &scan);
}

bool userfault_is_clean(const struct userfault *userfault, struct range pages) {
    struct page_run run = {0};
    struct scan unwritten = {.inverted = IS_WRITTEN, .any_of = IS_PRESENT | IS_SWAPPED};
    return find_run(userfault, pages, unwritten, &run) == 1 &&
           run.end - run.start == (uint64_t)pages.count;
}

/* A search for written pages may pass over a stretch that has lost its page table, as after
 * MADV_DONTNEED. One read brings the table back, unprotected. */
static void touch_each_table(const struct region *matrix) {
    int64_t page = sysconf(_SC_PAGESIZE);
    int64_t stretch = page * (page / (int64_t)sizeof(uint64_t));
    int64_t stride = matrix->ld * matrix->element_size;
    int64_t start = (int64_t)matrix->data;
    int64_t next = start;
    for (int64_t column = 0; column < matrix->columns;
         column = larger(column + 1, (next - start) / stride)) {
        struct range rows = region_rows(matrix, column);
        int64_t top = start + column * stride;
        for (int64_t at = larger(next, top + rows.first * matrix->element_size);
             at < top + range_end(rows) * matrix->element_size; at = next) {
            (void)*(const volatile char *)at;
            next = round_up(at + 1, stretch);
        }
    }
}

bool userfault_is_clean_under(const struct userfault *userfault, struct range pages,
                              const struct region *matrix) {
    if (!userfault->has_quick_scan)
        return userfault_is_clean(userfault, pages);
    touch_each_table(matrix);
    return find_run(userfault, pages, (struct scan){.most_pages = 1}, &(struct page_run){0}) == 0;
}
