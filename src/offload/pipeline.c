#include "offload/pipeline.h"

enum { MAX_STEPS_IN_FLIGHT = MARKER_COUNT - CHANNEL_MARKERS };

struct pipeline {
    struct link *link;
    const struct plan *plan;
    struct milestone started;
    int64_t steps_done;
    bool advanced;
    hoist_status status;
};

static bool is_reached(const struct pipeline *pipeline, struct milestone milestone) {
    return pipeline->link->up.finished.transfers >= milestone.uploads &&
           pipeline->steps_done >= milestone.steps &&
           pipeline->link->down.finished.transfers >= milestone.downloads;
}

static hoist_status advance_transfers(struct pipeline *pipeline, struct channel *channel,
                                      const struct planned_transfer *queue, int64_t total,
                                      int64_t *started) {
    if (*started < total && channel_accepts(channel) &&
        is_reached(pipeline, queue[*started].after)) {
        const struct planned_transfer *next = &queue[(*started)++];
        channel_submit(channel,
                       &(struct transfer){next->region, pipeline->link->arena + next->place,
                                          pipeline->plan->last_column_first,
                                          .demotes = pipeline->plan->is_short &&
                                                     channel->direction == TO_DEVICE});
        pipeline->advanced = true;
    }
    return channel_advance(channel, &pipeline->advanced);
}

static int marker_of(int64_t step) {
    return CHANNEL_MARKERS + (int)(step % MAX_STEPS_IN_FLIGHT);
}

/* Launches one step at most, since the link must not go unattended for long. */
static hoist_status advance_steps(struct pipeline *pipeline) {
    struct device *device = pipeline->link->device;
    int64_t next = pipeline->started.steps;
    for (bool reached = true; reached && pipeline->steps_done < next;) {
        TRY(device->backend->poll(device, marker_of(pipeline->steps_done), &reached));
        pipeline->steps_done += reached;
        pipeline->advanced |= reached;
    }
    if (next == pipeline->plan->total.steps || next - pipeline->steps_done == MAX_STEPS_IN_FLIGHT)
        return HOIST_OK;
    const struct planned_step *step = &pipeline->plan->steps[next];
    if (!is_reached(pipeline, step->after))
        return HOIST_OK;

    struct level3_call call = step->call;
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++)
        if (step->places[operand] != OUTSIDE_ARENA)
            call.matrices[operand].data = pipeline->link->arena + step->places[operand];
    TRY(device->backend->level3(device, step->lane, &call));
    pipeline->started.steps++;
    pipeline->advanced = true;
    return device->backend->mark(device, step->lane, marker_of(next));
}

static hoist_status run_to_end(struct pipeline *pipeline) {
    struct link *link = pipeline->link;
    const struct plan *plan = pipeline->plan;
    for (int64_t idle_rounds = 0; !is_reached(pipeline, plan->total);) {
        pipeline->advanced = false;
        TRY(advance_transfers(pipeline, &link->up, plan->uploads, plan->total.uploads,
                              &pipeline->started.uploads));
        TRY(advance_steps(pipeline));
        TRY(advance_transfers(pipeline, &link->down, plan->downloads, plan->total.downloads,
                              &pipeline->started.downloads));
        link_end_round(link, pipeline->advanced, &idle_rounds);
    }
    return HOIST_OK;
}

static void direct(void *argument) {
    struct pipeline *pipeline = argument;
    pipeline->status = run_to_end(pipeline);
    if (pipeline->status != HOIST_OK) {
        channel_abandon(&pipeline->link->up);
        channel_abandon(&pipeline->link->down);
    }
}

hoist_status pipeline_run(struct link *link, const struct plan *plan, struct thread_pool pool) {
    struct pipeline pipeline = {.link = link, .plan = plan};
    channel_reset(&link->up);
    channel_reset(&link->down);
    TRY(channel_pin(&link->up));
    TRY(channel_pin(&link->down));
    copiers_work(link->copiers, pool, direct, &pipeline);
    return pipeline.status;
}
