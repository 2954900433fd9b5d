/* Runs a level-3 call, wherever its operands are. */
#ifndef HOIST_API_PLACEMENT_H
#define HOIST_API_PLACEMENT_H

#include "api/request.h"

struct placed_call {
    struct level3_call call;
    bool is_on_host[OPERAND_COUNT];
};

void run_level3(struct request *request, const struct placed_call *placed);

#endif
