#include "digger.h"

#include "world/items/dropped.h"

test_stage *digger_stage_with(const char *source, const char *const *settings) {
    test_stage *stage = stage_open_with(settings);
    stage_write_mod(
        stage, "demo", "items.json",
        "{\"items\": {\"gem\": {}, \"seed\": {\"places\": \"sprout\"},"
        "\"pick\": {\"stack\": 1, \"uses\": 3, \"tool\": {\"speeds\": {\"base:rock\": 4},"
        "  \"level\": 2, \"damage\": 7}}}}");
    stage_write_mod(
        stage, "demo", "voxels.json",
        "{\"blocks\": {\"sprout\": {\"hardness\": 0, \"drops\": []},"
        "\"vein\": {\"hardness\": 0.32, \"level\": 2, \"drops\": [\"gem\", \"gone:x\"]},"
        "\"pot\": {\"hardness\": 0, \"drops\": [{\"item\": \"gem\", \"chance\": 0.25},"
        "  {\"item\": \"seed\", \"count\": [0, 2]}]}},"
        "\"changes\": {\"base:stone\": {\"hardness\": 1.28}, \"gone:x\": {\"level\": 1}}}");
    stage_run_script(stage, source);
    return stage;
}

vx_client *digger_join(test_stage *stage, const char *name, double x, double z) {
    vx_client *client = stage_player(stage, name, (vx_network_conditions){0});
    stage_teleport(stage, name, x, 0, z);
    stage_run(stage, 20);
    return client;
}

vx_stack digger_stack(const test_stage *stage, const char *item, uint32_t count) {
    vx_stack stack = {.count = count};
    assert_ok(
        vx_item_types_find(&vx_game_items(stage->server->worlds->main)->types, item, &stack.type));
    return stack;
}

void digger_put(test_stage *stage, const char *name, uint32_t slot, const char *item,
                uint32_t count) {
    const vx_stack stack = digger_stack(stage, item, count);
    vx_inventory_set(stage_avatar(stage, name)->belongings.main, slot, &stack);
}

uint32_t digger_carried(const test_stage *stage, const char *name, const char *item) {
    vx_item_filter filter;
    assert_ok(vx_item_filter_parse(item, "base", &filter));
    return vx_inventory_count(stage_avatar(stage, name)->belongings.main, &filter);
}

size_t digger_stacks_lying(const test_stage *stage) {
    return vx_game_level(stage->server->worlds->main)->stores[VX_DROPPED].entries.count;
}

uint32_t digger_items_lying(const test_stage *stage) {
    const vx_component_store *store =
        &vx_game_level(stage->server->worlds->main)->stores[VX_DROPPED];
    uint32_t count = 0;
    for (size_t i = 0; i < store->entries.count; i++)
        count += (uint32_t)((const vx_dropped *)vx_component_data(store, i))->count;
    return count;
}

const char *digger_verdict(test_stage *stage, const vx_client *client, uint32_t request) {
    stage_until(stage, vx_client_request_fate(client, request) != VX_REQUEST_PENDING);
    return vx_client_request_fate(client, request) == VX_REQUEST_REFUSED ? vx_client_refusal(client)
                                                                         : "accepted";
}

uint32_t digger_begin(vx_client *client, vx_ivec3 at) {
    uint32_t request = 0;
    assert_int_equal(vx_client_remove(client, at.v, &request), 0);
    return request;
}

uint64_t digger_dig(test_stage *stage, vx_client *client, vx_ivec3 at, const char *block) {
    stage_fill(stage, at, at, block);
    const uint64_t began = vx_game_tick(stage->server->worlds->main);
    const uint32_t request = digger_begin(client, at);
    stage_until(stage, stage_block(stage, at) == VX_AIR);
    const uint64_t steps = vx_game_tick(stage->server->worlds->main) - began;
    assert_string_equal(digger_verdict(stage, client, request), "accepted");
    return steps;
}
