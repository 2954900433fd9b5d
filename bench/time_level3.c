/* Times the calls listed on stdin, on matrices from malloc, and checks each result.
 *
 *   time_level3 blas   calls libblas.so.3, or whatever stands in front of it
 *   time_level3 busy   the same, each time just after a call that leaves its threads spinning
 *   time_level3 copy   plain copies to the card, one cuBLAS call, and a plain copy back
 *   time_level3 card   that cuBLAS call alone
 *   time_level3 clblast   one call of CLBlast's gemm alone
 *
 * A line is: routine, the flags transa transb side uplo diag as one word, m, n, k, padding, beta,
 * timed runs, and calls in each run. The answer is the best time of one call, in seconds. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "backend/opencl/clblast.h"
#include "base/clock.h"
#include "support/problem.h"

struct job {
    struct problem problem;
    long runs, calls;
};

static struct cpu_blas blas;
static struct device *card;

static double now(void) {
    return 1e-9 * (double)nanoseconds_now();
}

static void require(bool condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "time_level3: %s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static void must(hoist_status status) {
    require(status == HOIST_OK, last_error()->message);
}

static double time_blas(struct job *job) {
    double start = now();
    for (long call = 0; call < job->calls; call++)
        cpu_blas_level3(&blas, &job->problem.call);
    return (now() - start) / (double)job->calls;
}

static double time_after_cpu_call(struct job *job) {
    enum { ORDER = 200 };
    static double input[ORDER * ORDER];
    static double output[ORDER * ORDER];
    struct level3_call call = {
        OP_GEMM,
        TYPE_D,
        'N',
        'N',
        .m = ORDER,
        .n = ORDER,
        .k = ORDER,
        .alpha = {1, 0},
        .matrices = {{(char *)input, ORDER}, {(char *)input, ORDER}, {(char *)output, ORDER}}};
    cpu_blas_level3(&blas, &call);
    return time_blas(job);
}

static double time_on_card(struct job *job, bool with_copies) {
    const struct backend *backend = card->backend;
    struct problem *problem = &job->problem;
    struct level3_call call = problem->call;
    const struct stored_matrix *host[] = {
        &problem->a, call.operation == OP_TRMM ? &problem->c : &problem->b, &problem->c};
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++)
        must(backend->allocate(card, host[operand]->bytes + 1, &call.matrices[operand].data));
    bool sends_c = level3_reads_output(&call) || problem->c.uplo || problem->c.ld > problem->c.rows;

    double start = now();
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++)
        if (host[operand]->data && (operand != OPERAND_C || sends_c))
            must(backend->upload(card, plain_copy(call.matrices[operand].data, host[operand]->data,
                                                  host[operand]->bytes)));
    must(device_drain(card));
    double launched = now();
    must(backend == &cuda_backend ? backend->level3(card, MAIN_LANE, &call)
                                  : clblast_gemm(main_lane(card), &call));
    must(device_drain(card));
    double computed = now();
    must(backend->download(
        card, plain_copy(problem->c.data, call.matrices[OPERAND_C].data, problem->c.bytes)));
    must(device_drain(card));
    double end = now();

    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++)
        backend->release(card, call.matrices[operand].data);
    return with_copies ? end - start : computed - launched;
}

static double time_once(const char *mode, struct job *job) {
    problem_reset(&job->problem);
    if (card)
        return time_on_card(job, strcmp(mode, "copy") == 0);
    return strcmp(mode, "busy") == 0 ? time_after_cpu_call(job) : time_blas(job);
}

static struct job parse_job(char *line) {
    const char *name = strsep(&line, " ");
    const char *flags = strsep(&line, " ");
    enum routine routine = 0;
    while (routine < LEVEL3_COUNT && strcmp(name, routine_name(routine)) != 0)
        routine++;
    require(routine < LEVEL3_COUNT && line && strlen(flags) == 5, "cannot read a line");
    long numbers[7];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = strtol(line, &line, 10);
    struct level3_call kind = level3_blank(routine);
    struct level3_call call = {kind.operation, kind.type,       flags[0],
                               flags[1],       flags[2],        flags[3],
                               flags[4],       numbers[0],      numbers[1],
                               numbers[2],     .alpha = {1, 0}, .beta = {(double)numbers[4], 0}};
    level3_complete(&call);
    return (struct job){problem_make(call, numbers[3], false, 1), numbers[5], numbers[6]};
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: time_level3 blas|busy|copy|card|clblast < CALLS");
    const char *mode = argv[1];
    bool is_opencl = strcmp(mode, "clblast") == 0;
    if (is_opencl || strcmp(mode, "copy") == 0 || strcmp(mode, "card") == 0) {
        must(backend_open(is_opencl ? &opencl_backend : &cuda_backend,
                          &(struct options){.device_count = 1}, &card));
        must(card->backend->enter(card));
    } else {
        require(dlopen("libblas.so.3", RTLD_NOW | RTLD_GLOBAL), "cannot load libblas.so.3");
        blas = blas_from(RTLD_DEFAULT, INTERFACE_FORTRAN);
    }
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        struct job job = parse_job(line);
        double best = INFINITY;
        for (long run = 0; run < job.runs; run++)
            best = fmin(best, time_once(mode, &job));
        const char *fault = problem_check(&job.problem);
        printf("%.4e %s\n", best, fault ? fault : "ok");
        fflush(stdout);
        problem_free(&job.problem);
    }
    return 0;
}
