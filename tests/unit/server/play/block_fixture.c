#include "block_fixture.h"

#include "client/faces.h"
#include "server/game/game.h"

static const char VOXELS[] = "{\"blocks\": {"
                             "\"chest\": {\"usable\": true, \"inventories\": {\"main\": 27}},"
                             "\"shop\": {\"usable\": true, \"public_use\": true,"
                             "  \"inventories\": {\"main\": 3, \"till\": 1}},"
                             "\"sign\": {\"usable\": true}, \"lit\": {},"
                             "\"seed\": {\"tags\": [\"crop\"]}, \"corn\": {\"tags\": [\"crop\"]}}}";

static const char PRELUDE[] =
    "const {world} = vx, heard = [];"
    "const items = () => vx.level.actors('base:item')"
    "  .reduce((sum, each) => sum + each.component('base:item').count, 0);"
    "const show = JSON.stringify;"
    "vx.registerCommand('js', {run(player, [code]) {"
    "  try { return `<${eval(code)}>`; } catch (e) { return `<${e.message}>`; } }});";

test_stage *blocks_open(const char *source) {
    test_stage *stage = stage_open("scripts.budget_ms=5000", "server.view_distance=2");
    char *whole = vx_format("%s%s", PRELUDE, source);
    stage_write_mod(stage, "demo", "voxels.json", VOXELS);
    stage_run_script(stage, whole);
    free(whole);
    blocks_hold(stage);
    return stage;
}

void blocks_hold(test_stage *stage) {
    RUN("globalThis.held = null;"
        "world.hold([-16, -16, -16], [31, 15, 15]).then(it => globalThis.held = it)");
    UNTIL("globalThis.held !== null");
}

void blocks_unload(test_stage *stage) {
    RUN("globalThis.held.release()");
    stage_until(stage, !stage->server->worlds->main->world->chunks.count);
}

const char *blocks_verdict(test_stage *stage, vx_client *client, uint32_t request) {
    stage_until(stage, vx_client_request_fate(client, request) != VX_REQUEST_PENDING);
    return vx_client_request_fate(client, request) == VX_REQUEST_REFUSED ? vx_client_refusal(client)
                                                                         : "";
}

const char *blocks_use(test_stage *stage, vx_client *client, int x, int y, int z, unsigned side) {
    uint32_t request;
    assert_int_equal(vx_client_use_block(client, (int32_t[]){x, y, z}, side, &request), 0);
    return blocks_verdict(stage, client, request);
}
