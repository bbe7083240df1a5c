#include "server/game/item_moves.h"

#include "server/game/events.h"
#include "server/game/presence.h"
#include "server/game/protection.h"
#include "server/game/saving.h"
#include "server/game/windows.h"
#include "world/blocks/reach.h"

static vx_err check_player(vx_game *game, vx_avatar *avatar) {
    if (!vx_allowance_take(&avatar->item_rate, vx_game_ms(game),
                           1000000 / VX_ITEM_REQUESTS_PER_SECOND, VX_ITEM_REQUEST_BURST))
        return vx_fail(VX_ERR_LIMIT, "too fast; the limit is %d moves a second",
                       VX_ITEM_REQUESTS_PER_SECOND);
    VX_TRY(vx_avatar_eye(game, avatar, &(vx_pos){0}));
    return vx_saving_check_room(game);
}

static vx_err fail_changed(void) {
    return vx_fail(VX_ERR_REFUSED, "those items have just changed");
}

/* ---- Moving ---- */

static vx_err check_within_reach(vx_game *game, const vx_avatar *avatar,
                                 const vx_inventory *inventory) {
    const vx_inventory_owner *owner = &inventory->owner;
    const float reach = (float)*game->settings->reach;
    vx_pos eye;
    VX_TRY(vx_avatar_eye(game, avatar, &eye));
    if (owner->kind == VX_OWNED_BY_BLOCK &&
        vx_block_inventories_hold(&game->active_blocks.inventories, inventory)) {
        VX_TRY(vx_check_reach(game->world, eye, owner->at, reach));
        return vx_areas_check_use(game, avatar, owner->at);
    }
    const vx_actor *actor = vx_actor_deref(owner->actor);
    if (actor == avatar->actor.actor ||
        (actor && actor->state != VX_ACTOR_DOOMED && vx_game_of(actor) == game &&
         vx_v3_length(vx_pos_delta(eye, actor->motion.position)) <= reach))
        return VX_OK;
    return vx_fail(VX_ERR_REFUSED, "that inventory is out of reach");
}

static vx_err open_inventory(vx_game *game, const vx_avatar *avatar, uint32_t handle,
                             vx_access needed, vx_inventory **inventory) {
    const vx_window *window = vx_window_find(&avatar->belongings, handle);
    if (!window)
        return vx_fail(VX_ERR_REFUSED, "that inventory is not open");
    if (needed & ~window->access)
        return vx_fail(VX_ERR_REFUSED, "you cannot %s there",
                       needed & ~window->access & VX_ACCESS_TAKE ? "take anything from"
                                                                 : "put anything");
    *inventory = window->inventory;
    return check_within_reach(game, avatar, window->inventory);
}

/* One move between two slots, as it would be made now. The stacks are borrowed from the slots. */
typedef struct plan {
    vx_inventory *from, *to;
    vx_stack going, returning; /* the second is empty unless it is a swap */
} plan;

static vx_err find_source(vx_game *game, const vx_avatar *avatar, const vx_item_move *move,
                          plan *work) {
    *work = (plan){0};
    VX_TRY(open_inventory(game, avatar, move->from, VX_ACCESS_TAKE, &work->from));
    VX_TRY(open_inventory(game, avatar, move->to, VX_ACCESS_PUT, &work->to));
    if (move->from_slot >= work->from->size || move->to_slot < VX_ANY_SLOT ||
        move->to_slot >= (int)work->to->size)
        return vx_fail(VX_ERR_REFUSED, "there is no such slot");
    work->going = work->from->slots[move->from_slot];
    if (!move->count)
        return vx_fail(VX_ERR_REFUSED, "there is nothing to move");
    if (work->going.count < move->count || strcmp(work->going.type->id.text, move->item) != 0)
        return fail_changed();
    return VX_OK;
}

static vx_err make_plan(vx_game *game, const vx_avatar *avatar, const vx_item_move *move,
                        plan *work) {
    VX_TRY(find_source(game, avatar, move, work));
    const vx_stack *target = &work->to->slots[move->to_slot];
    if (target == &work->from->slots[move->from_slot])
        return vx_fail(VX_ERR_REFUSED, "it is in that slot already");
    const uint32_t fitting =
        vx_inventory_movable(work->from, move->from_slot, work->to, move->to_slot, move->count);
    if (fitting) {
        work->going.count = fitting;
        return VX_OK;
    }
    if (!move->swap_for[0] || move->count != work->going.count)
        return vx_fail(VX_ERR_REFUSED, "there is no room in that slot");
    if (strcmp(target->type->id.text, move->swap_for) != 0)
        return fail_changed();
    work->returning = *target;
    VX_TRY(open_inventory(game, avatar, move->to, VX_ACCESS_TAKE, &work->to));
    return open_inventory(game, avatar, move->from, VX_ACCESS_PUT, &work->from);
}

/* Native modules see `text` and `number`. */
static vx_event transfer_event(const vx_avatar *avatar, const vx_inventory *from, int from_slot,
                               const vx_inventory *to, int to_slot, const vx_stack *stack) {
    return (vx_event){VX_ON_TRANSFER,         avatar->actor.actor, .text = stack->type->id.text,
                      .number = stack->count, .stack = stack,      .from = from->id,
                      .slot = from_slot,      .to = to->id,        .other_slot = to_slot};
}

/* `asked` owns its stacks, since the mods may change anything. */
static vx_err ask_and_move(vx_game *game, vx_avatar *avatar, const vx_item_move *move,
                           const plan *asked) {
    const int from_slot = (int)move->from_slot;
    vx_event events[2] = {
        transfer_event(avatar, asked->from, from_slot, asked->to, move->to_slot, &asked->going)};
    const size_t count = asked->returning.count ? 2 : 1;
    if (count == 2)
        events[1] = transfer_event(avatar, asked->to, move->to_slot, asked->from, from_slot,
                                   &asked->returning);
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_events_ask(game, &events[i]));

    plan now;
    VX_TRY(make_plan(game, avatar, move, &now));
    if (!vx_stack_equal(&now.going, &asked->going) ||
        !vx_stack_equal(&now.returning, &asked->returning))
        return fail_changed();
    if (count == 2)
        vx_inventory_swap(now.from, move->from_slot, now.to, (uint32_t)move->to_slot);
    else
        vx_inventory_move(now.from, move->from_slot, now.to, move->to_slot, now.going.count);
    for (size_t i = 0; i < count; i++) {
        events[i].kind = VX_ON_TRANSFERRED;
        vx_events_tell(game, events[i]);
    }
    return VX_OK;
}

static vx_err move_to_slot(vx_game *game, vx_avatar *avatar, const vx_item_move *move,
                           uint32_t *moved) {
    plan asked;
    VX_TRY(make_plan(game, avatar, move, &asked));
    asked.going = vx_stack_copy(&asked.going, asked.going.count);
    asked.returning = vx_stack_copy(&asked.returning, asked.returning.count);
    const vx_err err = ask_and_move(game, avatar, move, &asked);
    *moved += err ? 0 : asked.going.count;
    vx_stack_free(&asked.going);
    vx_stack_free(&asked.returning);
    return err;
}

/* Stacks of its kind come first. Within the main inventory it goes to or from the hotbar. */
static size_t list_targets(const vx_avatar *avatar, const vx_item_move *move, const plan *work,
                           int slots[VX_QUICK_MOVE_SLOTS]) {
    const bool within = work->from == work->to;
    size_t count = 0;
    if (within && work->to != avatar->belongings.main)
        return 0;
    for (int empty = 0; empty < 2; empty++)
        for (uint32_t slot = 0; slot < work->to->size && count < VX_QUICK_MOVE_SLOTS; slot++) {
            const vx_stack *held = &work->to->slots[slot];
            if ((held->count == 0) == empty && vx_stack_room(held, &work->going) &&
                !(within && (slot < VX_HOTBAR_SLOTS) == (move->from_slot < VX_HOTBAR_SLOTS)))
                slots[count++] = (int)slot;
        }
    return count;
}

/* A move for each slot, so that a mod that vetoes one slot sends the items to the next. */
static vx_err move_anywhere(vx_game *game, vx_avatar *avatar, const vx_item_move *move) {
    plan work;
    VX_TRY(find_source(game, avatar, move, &work));
    int slots[VX_QUICK_MOVE_SLOTS];
    const size_t count = list_targets(avatar, move, &work, slots);
    vx_err err = vx_fail(VX_ERR_REFUSED, "there is no room for it");
    uint32_t moved = 0;
    for (size_t i = 0; i < count && moved < move->count && (!err || err == VX_ERR_REFUSED); i++) {
        vx_item_move part = *move;
        part.to_slot = slots[i];
        part.count -= moved;
        part.swap_for = "";
        err = move_to_slot(game, avatar, &part, &moved);
    }
    return moved ? VX_OK : err;
}

vx_err vx_avatar_move_items(vx_game *game, vx_avatar *avatar, const vx_item_move *move) {
    VX_TRY(check_player(game, avatar));
    vx_level_lock(vx_game_level(game));
    return vx_events_unlock(game, move->to_slot == VX_ANY_SLOT
                                      ? move_anywhere(game, avatar, move)
                                      : move_to_slot(game, avatar, move, &(uint32_t){0}));
}

/* ---- Crafting ---- */

static vx_err explain_lack(const vx_crafting *work) {
    vx_inventory *draft = vx_inventory_draft(work->main);
    const bool has_needs =
        work->grid ? vx_item_recipe_matches(work->recipe, work->grid->slots, work->grid->size)
                   : vx_item_recipe_take(work->recipe, draft);
    vx_inventory_destroy(draft);
    return vx_fail(VX_ERR_REFUSED, "%s",
                   has_needs    ? "there is no room for what that makes"
                   : work->grid ? "the grid does not hold that recipe"
                                : "you lack the ingredients");
}

static vx_err craft(vx_game *game, vx_avatar *avatar, const vx_crafting *work, uint32_t times) {
    times = vx_crafting_possible(work, times);
    if (!times)
        return explain_lack(work);
    const vx_stack made = {.type = work->makes, .count = times * work->recipe->count};
    vx_event event = {VX_ON_CRAFT, avatar->actor.actor, .text = work->recipe->id.text,
                      .number = made.count, .stack = &made};
    VX_TRY(vx_events_ask(game, &event));
    VX_TRY(vx_avatar_eye(game, avatar, &(vx_pos){0}));
    if (vx_crafting_possible(work, times) < times)
        return fail_changed();
    vx_crafting_do(work, times);
    event.kind = VX_ON_CRAFTED;
    vx_events_tell(game, event);
    return VX_OK;
}

vx_err vx_avatar_craft(vx_game *game, vx_avatar *avatar, const char *recipe, bool from_grid,
                       uint32_t times) {
    const vx_items *items = vx_game_items(game);
    VX_TRY(check_player(game, avatar));
    vx_crafting work = {.recipe = vx_item_recipe_named(&items->recipes, recipe),
                        .main = avatar->belongings.main,
                        .grid = from_grid ? avatar->belongings.grid : NULL};
    if (work.recipe && !work.recipe->kind.text[0])
        work.makes = vx_item_type_named(&items->types, work.recipe->makes.text);
    if (!work.makes || !times)
        return vx_fail(VX_ERR_REFUSED, "that cannot be crafted");
    vx_level_lock(vx_game_level(game));
    return vx_events_unlock(game, craft(game, avatar, &work, times));
}
