/* Small programs that do what has broken other preloaded tools. The argument names one. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <glob.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "support/problem.h"

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

static struct cpu_blas blas;
static atomic_int calls_made;

static struct problem problem_of(enum routine routine, int64_t order, uint64_t seed) {
    struct level3_call call = random_call(&seed, routine, 1);
    call.m = call.n = call.k = order;
    return problem_make(call, 1, true, seed);
}

static void call_and_check(enum routine routine, int64_t order) {
    struct problem problem = problem_of(routine, order, (uint64_t)calls_made);
    cpu_blas_level3(&blas, &problem.call);
    EXPECT(!problem_check(&problem));
    problem_free(&problem);
    calls_made++;
}

static void multiply(void) {
    call_and_check(ROUTINE_dgemm, 140);
}

static void *call_each_routine(void *unused) {
    for (enum routine routine = 0; routine < LEVEL3_COUNT; routine++)
        call_and_check(routine, 100);
    return unused;
}

static void *call_forever(void *unused) {
    for (;;) {
        multiply();
        pthread_testcancel();
    }
    return unused;
}

static pthread_t start_calling(void) {
    pthread_t thread;
    int before = calls_made;
    EXPECT(pthread_create(&thread, NULL, call_forever, NULL) == 0);
    while (calls_made < before + 2)
        usleep(1000);
    return thread;
}

static int entries_in(const char *folder) {
    DIR *listing = opendir(folder);
    EXPECT(listing);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

static bool read_line(const char *path, char *line, int size) {
    FILE *file = fopen(path, "re");
    bool was_read = file && fgets(line, size, file);
    if (file)
        fclose(file);
    return was_read;
}

static void threads(void) {
    pthread_t all[8];
    for (size_t i = 0; i < COUNT_OF(all); i++)
        EXPECT(pthread_create(&all[i], NULL, call_each_routine, NULL) == 0);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        pthread_join(all[i], NULL);
    glob_t names;
    EXPECT(glob("/proc/self/task/*/comm", 0, NULL, &names) == 0);
    for (size_t i = 0; i < names.gl_pathc; i++) {
        char name[32];
        if (read_line(names.gl_pathv[i], name, sizeof name))
            fputs(name, stdout);
    }
    globfree(&names);
}

/* The parent checks the result: a sanitizer's malloc may be left locked in the child. */
static void multiply_in_child(void (*end)(int status)) {
    struct problem problem = problem_of(ROUTINE_dgemm, 140, 1);
    EXPECT(mmap(first_page(&problem.c), whole_pages(&problem.c), PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
    problem_reset(&problem);
    pid_t child = fork();
    if (child == 0) {
        cpu_blas_level3(&blas, &problem.call);
        end(0);
    }
    int status = 1;
    EXPECT(waitpid(child, &status, 0) == child && status == 0 && !problem_check(&problem));
    problem_free(&problem);
}

static void fork_after_and_during(void) {
    multiply();
    multiply_in_child(exit);
    pthread_detach(start_calling());
    for (int round = 1; round < 10; round++)
        multiply_in_child(_exit);
}

static void exit_during(void) {
    for (int i = 0; i < 3; i++)
        pthread_detach(start_calling());
}

static void cancel_during(void) {
    pthread_t thread = start_calling();
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    multiply();
}

static void from_atexit(void) {
    atexit(multiply);
    multiply();
    atexit(multiply);
}

static void only_from_atexit(void) {
    atexit(multiply);
}

static jmp_buf after_error;
static int errors_reported;

EXPORTED void xerbla_(const char *routine, const int *argument, size_t length);
void xerbla_(const char *routine, const int *argument, size_t length) {
    EXPECT(length >= 5 && strncmp(routine, "DGEMM", 5) == 0 && *argument == 13);
    if (++errors_reported > 1)
        longjmp(after_error, 1);
}

static void bad_argument(void) {
    static struct problem problem;
    problem = problem_of(ROUTINE_dgemm, 140, 1);
    problem.call.matrices[OPERAND_C].ld = 139;
    cpu_blas_level3(&blas, &problem.call);
    EXPECT(errors_reported == 1);
    if (!setjmp(after_error))
        cpu_blas_level3(&blas, &problem.call);
    EXPECT(errors_reported == 2);
    problem.call.matrices[OPERAND_C].ld = problem.c.ld;
    cpu_blas_level3(&blas, &problem.call);
    EXPECT(!problem_check(&problem));
}

static long resident_kib(void) {
    char line[128] = "";
    EXPECT(read_line("/proc/self/statm", line, sizeof line));
    return strtol(strchr(line, ' '), NULL, 10) * (long)(page_size() / KIB);
}

static void many_calls(void) {
    struct problem problem = problem_of(ROUTINE_dgemm, 4, 1);
    long memory = 0;
    int descriptors = 0;
    for (int round = 0; round < 100000; round++) {
        problem_reset(&problem);
        cpu_blas_level3(&blas, &problem.call);
        if (round == 20000) {
            memory = resident_kib();
            descriptors = entries_in("/proc/self/fd");
        }
    }
    EXPECT(!problem_check(&problem));
    EXPECT(entries_in("/proc/self/fd") == descriptors);
    printf("%ld\n", resident_kib() - memory);
}

static void callers_state(void) {
    struct problem problem = problem_of(ROUTINE_dgemm, 140, 1);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_UNDERFLOW);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    errno = EDOM;
    cpu_blas_level3(&blas, &problem.call);
    EXPECT(errno == EDOM);
    EXPECT(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) == FE_UNDERFLOW);
    EXPECT(fedisableexcept(FE_ALL_EXCEPT) == (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
    fesetround(FE_UPWARD);
    multiply();
}

/* If a thread of Hoist's or the driver's took the signal, it would end the process. */
static void signals(void) {
    multiply();
    sigset_t set;
    int taken = 0;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    usleep(50000);
    EXPECT(sigwait(&set, &taken) == 0);
}

static sigjmp_buf after_alarm;

static void jump_out(int signal_number) {
    siglongjmp(after_alarm, signal_number);
}

static void jump_from_signal(void) {
    static struct problem problem;
    problem = problem_of(ROUTINE_dgemm, 300, 1);
    cpu_blas_level3(&blas, &problem.call);
    signal(SIGALRM, jump_out);
    if (!sigsetjmp(after_alarm, 1)) {
        ualarm(3000, 0);
        for (;;)
            cpu_blas_level3(&blas, &problem.call);
    }
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, call_each_routine, NULL) == 0);
    pthread_join(thread, NULL);
}

static void main_thread_exits(void) {
    multiply();
    pthread_exit(NULL);
}

/* For the constructor of a library that the test supplies, so under the loader's lock. */
EXPORTED void while_loading(void);
void while_loading(void) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, call_each_routine, NULL) == 0);
    if (getenv("JOIN_WHILE_LOADING")) {
        pthread_join(thread, NULL);
    } else {
        pthread_detach(thread);
        usleep(300000);
        multiply();
    }
}

static void from_constructor(void) {
    EXPECT(dlopen("./constructor.so", RTLD_NOW));
    for (int waited = 0; calls_made < LEVEL3_COUNT && waited < 600; waited++)
        usleep(100000);
}

static void nothing_to_multiply(void) {
    for (enum routine routine = 0; routine < LEVEL3_COUNT; routine++) {
        struct problem problem = problem_of(routine, 20, routine);
        problem.call.alpha = (struct scalar){0, 0};
        problem.call.matrices[OPERAND_A].data = problem.c.data + problem.c.bytes; /* inaccessible */
        cpu_blas_level3(&blas, &problem.call);
        EXPECT(!problem_check(&problem));
        problem.call.alpha.real = 1;
        problem.call.m = problem.call.n = 0;
        cpu_blas_level3(&blas, &problem.call);
        problem.call.m = problem.call.n = 20;
        problem.call.alpha.real = 0;
        EXPECT(!problem_check(&problem));
    }
}

static void shared_arrays(void) {
    struct problem problem = problem_of(ROUTINE_dgemm, 140, 1);
    problem.b = problem.a;
    problem.call.matrices[OPERAND_B] = problem.call.matrices[OPERAND_A];
    cpu_blas_level3(&blas, &problem.call);
    EXPECT(!problem_check(&problem));
    problem.call.matrices[OPERAND_B] = problem.call.matrices[OPERAND_C];
    cpu_blas_level3(&blas, &problem.call);
}

static size_t fake_bytes(const char *counter) {
    return ((size_t (*)(void))dlsym(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), counter))();
}

static void goes_idle(void) {
    multiply();
    EXPECT(fake_bytes("fake_cuda_bytes_allocated") > 0);
    EXPECT(fake_bytes("fake_cuda_bytes_pinned") <= 256 * MIB);
    clock_t before = clock();
    for (int waited = 0; fake_bytes("fake_cuda_bytes_allocated") > 0; waited++) {
        EXPECT(waited < 60);
        sleep(1);
    }
    EXPECT(clock() - before < CLOCKS_PER_SEC / 2);
    multiply();
}

int main(int argc, char **argv) {
#define SCENARIO(name) {#name, name}
    const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(threads),
                     SCENARIO(fork_after_and_during),
                     SCENARIO(exit_during),
                     SCENARIO(cancel_during),
                     SCENARIO(from_atexit),
                     SCENARIO(only_from_atexit),
                     SCENARIO(bad_argument),
                     SCENARIO(many_calls),
                     SCENARIO(callers_state),
                     SCENARIO(signals),
                     SCENARIO(nothing_to_multiply),
                     SCENARIO(shared_arrays),
                     SCENARIO(goes_idle),
                     SCENARIO(jump_from_signal),
                     SCENARIO(main_thread_exits),
                     SCENARIO(from_constructor),
                     SCENARIO(multiply)};
    blas = blas_from(dlopen("libblas.so.3", RTLD_NOW), INTERFACE_FORTRAN);
    for (size_t i = 0; argc == 2 && i < COUNT_OF(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
