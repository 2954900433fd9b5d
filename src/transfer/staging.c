#include "transfer/staging.h"

#include <string.h>

#include "base/util.h"

enum { LINE = 64, PAGE = 4096, SHORTEST_BY_LINES = 512 };

/* How far from the line being copied each hint is given. */
enum { READ_AHEAD = PAGE, WRITE_AHEAD = 2048, DEMOTE_BEHIND = -1024 };

/* A hint may name any address. */
static void *beside(const char *line, intptr_t distance) {
    return (void *)((intptr_t)line + distance);
}

/* Processors that lack these hints take them as no-ops. */
#if defined(__x86_64__) && (defined(__clang__) || __GNUC__ >= 9)
#include <cpuid.h>
#include <immintrin.h>
#include <stdatomic.h>
#define WITH_HINTS __attribute__((target("cldemote,prfchw")))

/* Asked once, since a virtual machine traps the question. */
static bool can_demote(void) {
    static atomic_int known = -1;
    unsigned words[4] = {0};
    if (known < 0)
        known = __get_cpuid_count(7, 0, words, words + 1, words + 2, words + 3) &&
                (words[2] & bit_CLDEMOTE);
    return known;
}

WITH_HINTS static void demote(void *line) {
    _cldemote(line);
}

/* Ordinary stores would first read each line of the result that they are about to replace. All
 * loads come first: one that follows a store to the same place in another page waits for it. */
static void stream_line(char *to, const char *from) {
    __m128i parts[LINE / sizeof(__m128i)];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i] = _mm_loadu_si128((const __m128i *)from + i);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        _mm_stream_si128((__m128i *)to + i, parts[i]);
}

void finish_copies(void) {
    _mm_sfence();
}
#else
#define WITH_HINTS

static bool can_demote(void) {
    return false;
}

static void demote(void *line) {
    (void)line;
}

static void stream_line(char *to, const char *from) {
    memcpy(to, from, LINE);
}

void finish_copies(void) {}
#endif

/* Returns how many bytes that took. */
static int64_t copy_up_to_a_line(char *to, const char *from, int64_t bytes) {
    int64_t count = bytes < SHORTEST_BY_LINES ? bytes : (int64_t)(-(uintptr_t)to % LINE);
    memcpy(to, from, (size_t)count);
    return count;
}

WITH_HINTS static void stream(char *to, const char *from, int64_t bytes, bool demotes_source) {
    int64_t at = copy_up_to_a_line(to, from, bytes);
    for (; at + LINE <= bytes; at += LINE) {
        __builtin_prefetch(beside(from + at, READ_AHEAD), 0, 2);
        stream_line(to + at, from + at);
        if (demotes_source)
            demote(beside(from + at, DEMOTE_BEHIND));
    }
    memcpy(to + at, from + at, (size_t)(bytes - at));
}

WITH_HINTS static void copy_and_demote(char *to, const char *from, int64_t bytes) {
    int64_t at = copy_up_to_a_line(to, from, bytes);
    for (; at + LINE <= bytes; at += LINE) {
        __builtin_prefetch(beside(from + at, READ_AHEAD), 0, 2);
        __builtin_prefetch(beside(to + at, WRITE_AHEAD), 1, 3);
        memcpy(to + at, from + at, LINE);
        demote(beside(to + at, DEMOTE_BEHIND));
    }
    memcpy(to + at, from + at, (size_t)(bytes - at));
}

void copy_to_staging(char *staging, const char *from, int64_t bytes, bool demotes) {
    if (!demotes)
        memcpy(staging, from, (size_t)bytes);
    else if (can_demote())
        copy_and_demote(staging, from, bytes);
    else
        stream(staging, from, bytes, false); /* main memory is the next best place */
}

void copy_from_staging(char *to, const char *staging, int64_t bytes, bool demotes) {
    stream(to, staging, bytes, demotes);
}

void prefetch_start(const char *from, int64_t bytes) {
    for (int64_t at = 0; at < smaller(bytes, PAGE); at += LINE)
        __builtin_prefetch(from + at, 0, 2);
}
