/* The host only enqueues the rounds of fused/seeding.cl. */
#include "algorithms/clustering.h"

/* A span is a whole number of any kernel's tiles. */
enum { SPAN_UNIT = 2 * GROUP_SIZE };

int64_t seeding_bytes(const struct clustering *clustering, int64_t count) {
    return CANDIDATES * (count + 2 * clustering->dimension + groups_at_once(clustering->request)) *
           element_size(clustering->request->type);
}

void reserve_for_seeding(struct clustering *clustering, struct seeding_job *job) {
    struct workspace *space = &clustering->space;
    job->n = seeding_count(&clustering->points, clustering->k);
    job->span = round_up(divide_up(job->n, groups_at_once(clustering->request)), SPAN_UNIT);
    job->spans = divide_up(job->n, job->span);
    reserve_reals(space, &job->candidates, CANDIDATES * clustering->dimension);
    reserve_reals(space, &job->next_candidates, CANDIDATES * clustering->dimension);
    reserve_reals(space, &job->distances, CANDIDATES * job->n);
    reserve_reals(space, &job->sums, CANDIDATES * job->spans);
    reserve_bytes(space, &job->winner, sizeof(int));
}

void choose_centroids(struct clustering *clustering, struct seeding_job *job, uint64_t seed) {
    struct request *request = clustering->request;
    struct device_matrix points = points_to_seed_from(&clustering->points, clustering->k, seed);
    job->points = points.data;
    job->centroids = clustering->centroids;
    job->ld = points.ld;
    job->dimension = clustering->dimension;
    job->exponent = clustering->exponent;
    job->seed = (long)seed;
    launch(request, FUSED_choose_candidates, CANDIDATES, job);
    while (job->chosen < clustering->k && is_live(request)) {
        exchange(&job->candidates, &job->next_candidates);
        launch(request, FUSED_try_candidates, job->spans, job);
        job->chosen++;
        launch(request, FUSED_choose_candidates, CANDIDATES, job);
    }
    /* The next pass may send other points to where a sample lies. */
    wait_for_work(request);
}
