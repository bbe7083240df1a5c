/* A game with a few tools and blocks, for the tests of digging and of dropped items. */
#pragma once

#include "caller.h"
#include "client/digging.h"

/* In survival, with the mod "demo", whose main.js is `source` as for stage_run_script(). */
#define digger_stage(source, ...) \
    digger_stage_with(source, (const char *[]){"players.mode=survival", __VA_ARGS__, NULL})
test_stage *digger_stage_with(const char *source, const char *const *settings);
/* Joins, and stands at that place on the ground. */
vx_client *digger_join(test_stage *stage, const char *name, double x, double z);

vx_stack digger_stack(const test_stage *stage, const char *item, uint32_t count);
void digger_put(test_stage *stage, const char *name, uint32_t slot, const char *item,
                uint32_t count);
uint32_t digger_carried(const test_stage *stage, const char *name, const char *item);
/* The loaded actors that are dropped stacks, and the items in them. */
size_t digger_stacks_lying(const test_stage *stage);
uint32_t digger_items_lying(const test_stage *stage);

/* Waits for the verdict: "accepted", or the reason. */
const char *digger_verdict(test_stage *stage, const vx_client *client, uint32_t request);
/* Returns the request. */
uint32_t digger_begin(vx_client *client, vx_ivec3 at);
/* Puts the block there, digs it, and returns the steps that this took. */
uint64_t digger_dig(test_stage *stage, vx_client *client, vx_ivec3 at, const char *block);
