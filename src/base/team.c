#include "base/team.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#include "base/cores.h"

/* A spin takes some 40 ns. */
enum { SPINS_BEFORE_SLEEP = 10000, SPINS_BEFORE_YIELD = 1000 };

enum part_state { PART_NONE, PART_OFFERED, PART_TAKEN };
enum member_state { MEMBER_ABSENT, MEMBER_AWAKE, MEMBER_ASLEEP };

struct member {
    _Alignas(64) _Atomic enum part_state part;
    _Atomic enum member_state state;
    void (*run)(void *);
    void *argument;
    sem_t wake;
};

/* A forked child has none of the threads, whatever these say, and so does every part itself. */
static struct member members[MAX_TEAM];
static atomic_flag in_use = ATOMIC_FLAG_INIT;

static bool take_part(struct member *member) {
    if (member->part != PART_OFFERED ||
        !atomic_compare_exchange_strong(&member->part, &(enum part_state){PART_OFFERED},
                                        PART_TAKEN))
        return false;
    member->run(member->argument);
    member->part = PART_NONE;
    return true;
}

static bool change_state(struct member *member, enum member_state from, enum member_state to) {
    return atomic_compare_exchange_strong(&member->state, &from, to);
}

static void *member_main(void *argument) {
    struct member *member = argument;
    do {
        for (int spins = 0; spins < SPINS_BEFORE_SLEEP; spins = take_part(member) ? 0 : spins + 1)
            spin_pause();
        change_state(member, MEMBER_AWAKE, MEMBER_ASLEEP);
        sem_timedwait(&member->wake, &(struct timespec){.tv_sec = time(NULL) + 2});
    } while (!change_state(member, MEMBER_ASLEEP, MEMBER_ABSENT));
    return NULL;
}

static void rouse(struct member *member) {
    if (member->state == MEMBER_AWAKE)
        return;
    if (change_state(member, MEMBER_ASLEEP, MEMBER_AWAKE)) {
        sem_post(&member->wake);
        return;
    }
    /* If no thread can be had, the member counts as one that is always late. */
    member->state = MEMBER_AWAKE;
    sem_init(&member->wake, 0, 0);
    pthread_t thread;
    if (start_thread(&thread, "hoist-spread", member_main, member) == HOIST_OK)
        pthread_detach(thread);
}

int team_run(int count, void (*run)(void *), void *argument, int stride) {
    if (atomic_flag_test_and_set(&in_use)) {
        for (int i = 0; i < count; i++)
            run((char *)argument + (ptrdiff_t)i * stride);
        return 0;
    }
    for (int i = 1; i < count; i++) {
        members[i].run = run;
        members[i].argument = (char *)argument + (ptrdiff_t)i * stride;
        members[i].part = PART_OFFERED;
        rouse(&members[i]);
    }
    run(argument);
    for (int i = count - 1; i > 0; i--)
        take_part(&members[i]);
    for (int i = 1; i < count; i++)
        for (int spins = 0; members[i].part != PART_NONE; spins++)
            spins < SPINS_BEFORE_YIELD ? spin_pause() : (void)sched_yield();
    atomic_flag_clear(&in_use);
    return 0;
}
