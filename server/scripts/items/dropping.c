/* items.drop, Inventory.spill and Player.give */
#include "server/game/drops.h"
#include "server/game/saving.h"
#include "server/scripts/actors/actors.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/items/values.h"
#include "server/scripts/runtime/part.h"

/* Stacks are stored even when the level is full, so nothing else would bound them. */
enum { MAX_DROPS_PER_STEP = 1024 };

typedef struct drop_count {
    uint64_t tick;
    uint32_t stacks;
} drop_count;

static vx_err count_drops(const vx_js_call *call, uint32_t stacks) {
    drop_count *made = call->script->parts[VX_PART_DROPPING];
    if (made->tick != vx_game_tick(call->game))
        *made = (drop_count){.tick = vx_game_tick(call->game)};
    if (made->stacks + stacks > MAX_DROPS_PER_STEP)
        return vx_fail(VX_ERR_LIMIT, "a mod may drop %d stacks in a step", MAX_DROPS_PER_STEP);
    made->stacks += stacks;
    return VX_OK;
}

static uint32_t stacks_for(uint32_t count) {
    return count / VX_MAX_STACK + (count % VX_MAX_STACK > 0);
}

VX_JS_FUNCTION(drop) {
    vx_pos at;
    vx_stack stack;
    JSValueConst option;
    vx_vec3 velocity = vx_v3(0, 0, 0);
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "at", &at));
    VX_TRY(vx_js_stack(call, vx_js_arg(call, 1), "the stack", &stack));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 2), "velocity"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 2), "velocity", &option));
    if (!vx_js_absent(option))
        VX_TRY(vx_js_vec3(call, option, "velocity", &velocity));
    VX_TRY(vx_saving_check_room(call->game)); /* or only the taking that follows would fail */
    VX_TRY(count_drops(call, stacks_for(stack.count)));
    if (vx_js_absent(option))
        vx_scatter_stack(call->game, at, &stack);
    else
        vx_drop_stack(call->game, at, vx_speed_limited(velocity), &stack);
    return VX_OK;
}

VX_JS_FUNCTION(spill) {
    vx_pos at;
    vx_inventory *inventory;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "at", &at));
    VX_TRY(vx_js_inventory(call, call->self, "the inventory", &inventory));
    uint32_t stacks = 0;
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        stacks += inventory->slots[slot].count > 0;
    VX_TRY(count_drops(call, stacks));
    vx_js_work_in(call, vx_js_inventory_game(call, inventory));
    vx_spill_inventory(call->game, at, inventory);
    return VX_OK;
}

VX_JS_FUNCTION(give) {
    vx_stack stack;
    vx_avatar *avatar;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_stack(call, vx_js_arg(call, 0), "the stack", &stack));
    VX_TRY(vx_js_this_player(call, &avatar));
    if (!avatar->belongings.main)
        return vx_fail(VX_ERR_NOT_FOUND, "the player has left");
    VX_TRY(vx_saving_check_room(call->game));
    const uint32_t room = vx_inventory_room(avatar->belongings.main, &stack);
    VX_TRY(count_drops(call, stacks_for(stack.count - VX_MIN(stack.count, room))));
    vx_avatar_give(call->game, avatar, &stack);
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member items[] = {{"drop", .function = drop}};
    static const vx_js_member inventory[] = {{"spill", .function = spill}};
    static const vx_js_member player[] = {{"give", .function = give}};
    vx_js_define_in_world(script, "items", items, VX_COUNT(items));
    vx_js_define_inventory(script, inventory, VX_COUNT(inventory));
    vx_js_define_player(script, player, VX_COUNT(player));
}

const vx_script_part vx_dropping_part = {.state_size = sizeof(drop_count), .install = install};
