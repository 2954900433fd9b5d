#include "transfer/watch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/signals.h"
#include "transfer/mappings.h"
#include "transfer/userfault.h"

enum { PATROL_NANOSECONDS = 5000000, IDLE_PATROLS = 1200 };

struct watch {
    watch_id id;
    struct range pages, ends[2];
    char *saved_ends;
    int idle_patrols;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watch watches[MAX_WATCHES];
static int count;
static watch_id latest_id;
static struct userfault kernel; /* open only while it has pages to watch */
static bool has_given_way;
static bool has_patrol;

static struct range in_both(struct range a, struct range b) {
    return range_between(larger(a.first, b.first), smaller(range_end(a), range_end(b)));
}

static struct range pages_within(const struct region *matrix) {
    int64_t page = sysconf(_SC_PAGESIZE);
    struct range bytes = region_addresses(matrix);
    return range_between(round_up(bytes.first, page), range_end(bytes) / page * page);
}

static struct range pages_around(struct range bytes) {
    int64_t page = sysconf(_SC_PAGESIZE);
    return range_between(bytes.first / page * page, round_up(range_end(bytes), page));
}

static struct watch *find(watch_id id) {
    for (int i = 0; i < count; i++)
        if (watches[i].id == id)
            return &watches[i];
    return NULL;
}

/* Leaves alone the pages of the watches in the table. */
static hoist_status protect_unwatched(struct range pages, bool on) {
    while (pages.count > 0) {
        struct range next_taken = {range_end(pages), 0};
        for (int i = 0; i < count; i++) {
            struct range taken = in_both(pages, watches[i].pages);
            if (taken.count > 0 && taken.first < next_taken.first)
                next_taken = taken;
        }
        if (next_taken.first > pages.first)
            TRY(userfault_protect(&kernel, range_between(pages.first, next_taken.first), on));
        pages = range_between(range_end(next_taken), range_end(pages));
    }
    return HOIST_OK;
}

static void close_if_unused(void) {
    for (int i = 0; i < count; i++)
        if (watches[i].pages.count > 0)
            return;
    userfault_close(&kernel);
}

static void end(struct watch *watch) {
    struct range pages = watch->pages;
    free(watch->saved_ends);
    *watch = watches[--count];
    if (userfault_is_intact(&kernel))
        protect_unwatched(pages, false);
    close_if_unused();
}

static void end_all(void) {
    while (count > 0)
        end(&watches[0]);
}

static void check_descriptors(void) {
    if (kernel.process && !userfault_is_intact(&kernel))
        end_all();
}

/* A rewrite of the whole matrix mostly starts at one of these pages. */
static bool sentinels_are_clean(const struct watch *watch) {
    int64_t last = watch->pages.count - 1;
    bool is_clean = true;
    for (int64_t half = 0; last > 0 && half <= 2 && is_clean; half++)
        is_clean = userfault_is_clean(
            &kernel, pages_around((struct range){watch->pages.first + last * half / 2, 1}));
    return is_clean;
}

/* Each protected page costs the program a fault, and a huge page is split for good. So a matrix is
 * set free as soon as its rewriting begins, or once it has fallen out of use. */
static void *patrol(void *unused) {
    for (bool goes_on = true; goes_on;) {
        nanosleep(&(struct timespec){.tv_nsec = PATROL_NANOSECONDS}, NULL);
        pthread_mutex_lock(&lock);
        check_descriptors();
        for (int i = count - 1; i >= 0; i--)
            if (++watches[i].idle_patrols > IDLE_PATROLS || !sentinels_are_clean(&watches[i]))
                end(&watches[i]);
        goes_on = has_patrol = kernel.process;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void keep_patrol(void) {
    pthread_t thread;
    if (kernel.process && !has_patrol &&
        start_thread(&thread, "hoist-watch", patrol, NULL) == HOIST_OK) {
        pthread_detach(thread);
        has_patrol = true;
    }
}

static hoist_status open_kernel(void) {
    if (has_given_way)
        return FAIL(HOIST_SYSTEM_ERROR, "the program uses userfaultfd or CUDA itself");
    check_descriptors();
    return kernel.process ? HOIST_OK : userfault_open(&kernel);
}

hoist_status watch_probe(void) {
    pthread_mutex_lock(&lock);
    hoist_status status = open_kernel();
    close_if_unused();
    pthread_mutex_unlock(&lock);
    return status;
}

hoist_status watch_vet(const struct region *matrix) {
    struct range pages = pages_within(matrix);
    if (pages.count == 0)
        return HOIST_OK;
    TRY(watch_probe());
    return mappings_check(pages, &(struct range){0});
}

static hoist_status protect(struct range pages) {
    struct range around;
    TRY(mappings_check(pages, &around));
    check_descriptors();
    /* Pages that mremap has moved under an old watch would look clean once they were registered. */
    for (int i = count - 1; i >= 0; i--)
        if (in_both(watches[i].pages, around).count > 0 &&
            !userfault_is_clean(&kernel, watches[i].pages))
            end(&watches[i]);
    TRY(open_kernel());
    /* To register less would split a mapping, and the program's mremap of it would then fail. */
    TRY(userfault_register(&kernel, around));
    hoist_status status = protect_unwatched(pages, true);
    if (status != HOIST_OK)
        protect_unwatched(pages, false);
    return status;
}

static hoist_status begin(const struct region *matrix, watch_id *id) {
    struct range bytes = region_addresses(matrix);
    struct watch made = {++latest_id, pages_within(matrix), .ends = {bytes}};
    if (made.pages.count > 0) {
        made.ends[0] = range_between(bytes.first, made.pages.first);
        made.ends[1] = range_between(range_end(made.pages), range_end(bytes));
    }
    if (count < MAX_WATCHES)
        made.saved_ends = malloc((size_t)(made.ends[0].count + made.ends[1].count + 1));
    if (!made.saved_ends)
        return FAIL(HOIST_NO_MEMORY, "no room for another watch");
    hoist_status status = made.pages.count > 0 ? protect(made.pages) : HOIST_OK;
    if (status != HOIST_OK) {
        free(made.saved_ends);
        return status;
    }
    for (int64_t side = 0, at = 0; side < 2; at += made.ends[side++].count)
        if (made.ends[side].count > 0)
            memcpy(made.saved_ends + at, (char *)made.ends[side].first,
                   (size_t)made.ends[side].count);
    watches[count++] = made;
    *id = made.id;
    return HOIST_OK;
}

hoist_status watch_begin(const struct region *matrix, watch_id *id) {
    pthread_mutex_lock(&lock);
    hoist_status status = begin(matrix, id);
    close_if_unused();
    keep_patrol();
    pthread_mutex_unlock(&lock);
    return status;
}

void watch_end(watch_id id) {
    pthread_mutex_lock(&lock);
    struct watch *watch = find(id);
    if (watch)
        end(watch);
    pthread_mutex_unlock(&lock);
}

bool watch_is_on(watch_id id) {
    pthread_mutex_lock(&lock);
    bool is_on = find(id);
    pthread_mutex_unlock(&lock);
    return is_on;
}

bool watch_glance(watch_id id) {
    pthread_mutex_lock(&lock);
    check_descriptors();
    struct watch *watch = find(id);
    bool goes_on = watch && sentinels_are_clean(watch);
    if (watch && !goes_on)
        end(watch);
    pthread_mutex_unlock(&lock);
    return goes_on;
}

static bool ends_are_same(const struct watch *watch, struct range bytes) {
    for (int64_t side = 0, at = 0; side < 2; at += watch->ends[side++].count) {
        struct range used = in_both(watch->ends[side], bytes);
        if (used.count > 0 && memcmp(watch->saved_ends + at + used.first - watch->ends[side].first,
                                     (char *)used.first, (size_t)used.count) != 0)
            return false;
    }
    return true;
}

/* The last step shows that the protection is not that of a userfaultfd which Hoist has not heard
 * of. */
static bool is_unchanged(const struct watch *watch, const struct region *part) {
    struct range pages = in_both(watch->pages, pages_around(region_addresses(part)));
    return ends_are_same(watch, region_addresses(part)) &&
           (pages.count == 0 || (userfault_is_clean_under(&kernel, pages, part) &&
                                 userfault_register(&kernel, pages) == HOIST_OK));
}

bool watch_confirm(watch_id id, const struct region *part) {
    pthread_mutex_lock(&lock);
    check_descriptors();
    struct watch *watch = find(id);
    bool holds = watch && is_unchanged(watch, part);
    if (holds)
        watch->idle_patrols = 0;
    else if (watch)
        end(watch);
    pthread_mutex_unlock(&lock);
    return holds;
}

void watch_give_way(void) {
    int callers_errno = errno;
    int cancellable = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    sigset_t before = block_all_signals();
    pthread_mutex_lock(&lock);
    has_given_way = true;
    end_all();
    pthread_mutex_unlock(&lock);
    restore_signals(&before);
    pthread_setcancelstate(cancellable, NULL);
    errno = callers_errno;
}

void watch_after_fork(void) {
    /* Another thread may have been changing the table. */
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    count = 0;
    has_patrol = false;
    userfault_close(&kernel);
}
