#include "residency/changes.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/io_uring.h>
#include <linux/userfaultfd.h>

#include "support/problem.h"

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, MAPPED = 4 * HUGE_PAGE, START = 1000 };

void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "failed: %s (errno %d)\n", what, errno);
        exit(EXIT_FAILURE);
    }
}

static char *map_at(char *address, size_t bytes, bool has_huge_pages) {
    char *mapping = mmap(address, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);
    require(mapping != MAP_FAILED, "mmap");
    madvise(mapping, bytes, has_huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return mapping;
}

static char *map_aligned(bool has_huge_pages) {
    char *loose = map_at(NULL, MAPPED + HUGE_PAGE, has_huge_pages);
    char *aligned = (char *)round_up((int64_t)loose + 1, HUGE_PAGE);
    munmap(loose, (size_t)(aligned - loose));
    munmap(aligned + MAPPED, (size_t)(loose + HUGE_PAGE - aligned));
    return aligned;
}

void fill_sparsely(double *data, uint64_t *random) {
    memset(data, 0, ELEMENTS * sizeof *data);
    for (int64_t at = 0; at < ELEMENTS; at += random_between(random, 1, 500))
        data[at] = (double)random_between(random, 1, 9);
}

struct subject subject_map(bool has_huge_pages, uint64_t seed) {
    char *mapping = map_aligned(has_huge_pages);
    struct subject subject = {mapping, (double *)(mapping + START), has_huge_pages, seed};
    fill_sparsely(subject.data, &subject.random);
    return subject;
}

void subject_unmap(const struct subject *subject) {
    munmap(subject->mapping, MAPPED);
}

struct region subject_region(const struct subject *subject) {
    return (struct region){(char *)subject->data, ROWS, ROWS, COLUMNS,
                           .element_size = sizeof(double)};
}

/* In a whole page, where only the kernel can notice. */
static double *some_element(struct subject *subject) {
    return subject->data + random_between(&subject->random, PAGE, ELEMENTS - PAGE);
}

static void store_anywhere(struct subject *subject) {
    ++*some_element(subject);
}

static void store_in_first_page(struct subject *subject) {
    subject->data[random_between(&subject->random, 0, (PAGE - START) / 8 - 1)]++;
}

static void store_in_last_page(struct subject *subject) {
    int64_t in_page = (START + ELEMENTS * 8) % PAGE / 8;
    subject->data[ELEMENTS - random_between(&subject->random, 1, in_page)]++;
}

static void *store_there(void *subject) {
    store_anywhere(subject);
    return NULL;
}

static void store_from_thread(struct subject *subject) {
    pthread_t thread;
    require(pthread_create(&thread, NULL, store_there, subject) == 0, "pthread_create");
    pthread_join(thread, NULL);
}

static int pipe_holding(double value) {
    int ends[2];
    require(pipe(ends) == 0 && write(ends[1], &value, sizeof value) == sizeof value, "pipe");
    close(ends[1]);
    return ends[0];
}

static void read_into(struct subject *subject) {
    double *element = some_element(subject);
    int source = pipe_holding(*element + 1);
    require(read(source, element, sizeof *element) == sizeof *element, "read");
    close(source);
}

static void wait_for(pid_t child) {
    int status = 0;
    require(waitpid(child, &status, 0) == child && status == 0, "the child");
}

static void write_from_process(struct subject *subject) {
    double *element = some_element(subject);
    double value = *element + 1;
    prctl(PR_SET_PTRACER, getpid());
    pid_t child = fork();
    if (child == 0)
        _exit(process_vm_writev(getppid(), &(struct iovec){&value, sizeof value}, 1,
                                &(struct iovec){element, sizeof value}, 1, 0) != sizeof value);
    wait_for(child);
}

static void write_as_debugger(struct subject *subject) {
    double *element = some_element(subject);
    double value = *element + 1;
    int memory = open("/proc/self/mem", O_WRONLY);
    require(pwrite(memory, &value, sizeof value, (off_t)element) == sizeof value, "pwrite");
    close(memory);
}

static void store_while_forked(struct subject *subject) {
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    pid_t child = fork();
    if (child == 0)
        _exit(read(ends[0], &(char){0}, 1) != 1);
    store_anywhere(subject);
    require(write(ends[1], "", 1) == 1, "write");
    wait_for(child);
    close(ends[0]);
    close(ends[1]);
}

static void map_afresh(struct subject *subject) {
    map_at(subject->mapping, MAPPED, subject->has_huge_pages);
    fill_sparsely(subject->data, &subject->random);
}

static char *some_page(struct subject *subject) {
    return (char *)((int64_t)some_element(subject) / PAGE * PAGE);
}

static void replace_one_page(struct subject *subject) {
    char *page = some_page(subject);
    munmap(page, PAGE);
    map_at(page, PAGE, subject->has_huge_pages);
}

static void move_mapping(char *from, char *to) {
    require(mremap(from, MAPPED, MAPPED, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to, "mremap");
}

static void replace_by_mremap(struct subject *subject) {
    move_mapping(subject_map(subject->has_huge_pages, ++subject->random).mapping, subject->mapping);
}

static void discard_a_page(struct subject *subject) {
    require(madvise(some_page(subject), PAGE, MADV_DONTNEED) == 0, "MADV_DONTNEED");
}

/* Not the middle one, which Hoist looks at apart. */
static void discard_a_huge_page(struct subject *subject) {
    require(madvise(subject->mapping + (size_t)2 * HUGE_PAGE, HUGE_PAGE, MADV_DONTNEED) == 0,
            "MADV_DONTNEED");
}

/* The page keeps its contents until it is reclaimed, which is asked for until that happens. */
static void free_lazily(struct subject *subject) {
    char *page = some_page(subject);
    unsigned char state = 1;
    for (int tries = 0; tries < 100 && state & 1; tries++)
        require(madvise(page, PAGE, MADV_FREE) == 0 && madvise(page, PAGE, MADV_PAGEOUT) == 0 &&
                    mincore(page, PAGE, &state) == 0,
                "MADV_FREE");
    /* The kernel need not agree, and then the program may use the page again. */
    if (state & 1)
        ++*(double *)page;
}

static bool is_trackers(int descriptor) {
    char link[32];
    char target[64] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, target, sizeof target - 1) > 0 &&
           (strstr(target, "userfaultfd") || strstr(target, "pagemap"));
}

/* Only the tracker's: a GPU's driver does not survive the loss of its own. */
static void close_descriptors(struct subject *subject) {
    for (int descriptor = 3; descriptor < 256; descriptor++)
        if (is_trackers(descriptor) && random_between(&subject->random, 0, 2) > 0)
            syscall(SYS_close, descriptor); /* a race that ThreadSanitizer must not see */
    store_anywhere(subject);
}

static void write_through_a_new_pin(struct subject *subject) {
    double *element = some_element(subject);
    int ring = ring_pin(element, sizeof *element);
    if (ring < 0) {
        store_anywhere(subject);
        return;
    }
    ring_write(ring, element, *element + 1);
    syscall(SYS_io_uring_register, ring, IORING_UNREGISTER_BUFFERS, NULL, 0);
    close(ring);
}

/* By raw system calls, so that Hoist does not hear of it. */
static void map_afresh_and_protect(struct subject *subject) {
    map_afresh(subject);
    protect_with_own_userfaultfd(subject->mapping, MAPPED, false);
}

const struct change changes[] = {
#define CHANGE(name) {#name, name}
    CHANGE(store_anywhere),
    CHANGE(store_in_first_page),
    CHANGE(store_in_last_page),
    CHANGE(store_from_thread),
    CHANGE(read_into),
    CHANGE(write_from_process),
    CHANGE(write_as_debugger),
    CHANGE(store_while_forked),
    CHANGE(map_afresh_and_protect),
    CHANGE(map_afresh),
    CHANGE(replace_one_page),
    CHANGE(replace_by_mremap),
    CHANGE(discard_a_page),
    CHANGE(discard_a_huge_page),
    CHANGE(free_lazily),
    CHANGE(close_descriptors),
    CHANGE(write_through_a_new_pin),
    {NULL, NULL},
};

void protect_with_own_userfaultfd(char *pages, size_t bytes, bool through_libc) {
    enum { ASYNCHRONOUS = 1 << 15 };
    int faults = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
    struct uffdio_api api = {UFFD_API, .features = ASYNCHRONOUS};
    struct uffdio_range range = {(uintptr_t)pages, bytes};
    require((through_libc ? ioctl(faults, UFFDIO_API, &api)
                          : syscall(SYS_ioctl, faults, UFFDIO_API, &api)) == 0,
            "UFFDIO_API");
    struct uffdio_register registration = {range, .mode = UFFDIO_REGISTER_MODE_WP};
    struct uffdio_writeprotect protection = {range, UFFDIO_WRITEPROTECT_MODE_WP};
    require(ioctl(faults, UFFDIO_REGISTER, &registration) == 0, "UFFDIO_REGISTER");
    require(ioctl(faults, UFFDIO_WRITEPROTECT, &protection) == 0, "UFFDIO_WRITEPROTECT");
}

/* The offsets are the same for every ring of one entry. */
static struct io_uring_params ring_layout;

int ring_pin(void *memory, size_t bytes) {
    ring_layout = (struct io_uring_params){0};
    int ring = (int)syscall(SYS_io_uring_setup, 1, &ring_layout);
    if (ring < 0 || syscall(SYS_io_uring_register, ring, IORING_REGISTER_BUFFERS,
                            &(struct iovec){memory, bytes}, 1) == 0)
        return ring;
    close(ring);
    return -1;
}

void ring_write(int ring, double *element, double value) {
    char *queue = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe *entry =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
    require(queue != MAP_FAILED && entry != MAP_FAILED, "mapping the ring");
    *entry = (struct io_uring_sqe){.opcode = IORING_OP_READ_FIXED,
                                   .fd = pipe_holding(value),
                                   .addr = (uintptr_t)element,
                                   .len = sizeof value};
    ++*(unsigned *)(queue + ring_layout.sq_off.tail);
    require(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 1 &&
                *element == value,
            "a read through the ring");
    ++*(unsigned *)(queue + ring_layout.cq_off.head);
    close(entry->fd);
    munmap(queue, PAGE);
    munmap(entry, PAGE);
}
