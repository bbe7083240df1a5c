#include "server/game/edits.h"

#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/hand.h"
#include "server/game/presence.h"
#include "server/game/protection.h"
#include "server/game/saving.h"
#include "world/blocks/reach.h"
#include "world/components/body.h"
#include "world/field/cost.h"
#include "world/field/emitters.h"
#include "world/sound/sound.h"

enum { BURST_SECONDS = 4, SOUNDS_PER_SECOND = 10 };

/* A sound must not give away a concealed block. */
static void play_change(vx_game *game, vx_block_change change) {
    change.before = vx_shown_block(game->concealment, change.at, change.before);
    change.after = vx_shown_block(game->concealment, change.at, change.after);
    if (change.before != change.after)
        vx_sound_block_change(vx_game_level(game), &change);
}

static vx_err check_edit(const vx_game *game, vx_ivec3 at, vx_block block) {
    VX_TRY(vx_saving_check_room(game));
    VX_TRY(vx_loader_check(game->loader, vx_chunk_of_block(at)));
    return vx_fields_check_edit(game->world->fields, at, block);
}

vx_err vx_swap_block(vx_game *game, vx_ivec3 at, vx_block block, uint32_t author) {
    VX_TRY(check_edit(game, at, block));
    return vx_world_swap_block(game->world, at, block, author);
}

static vx_err edit(vx_game *game, vx_ivec3 at, vx_block block, uint32_t author, bool audible) {
    VX_TRY(check_edit(game, at, block));
    size_t earlier = game->world->changes.count;
    VX_TRY(vx_world_set_block(game->world, at, block, author));
    if (audible && game->world->changes.count > earlier)
        play_change(game, game->world->changes.items[earlier]);
    return VX_OK;
}

vx_err vx_edit_block(vx_game *game, vx_ivec3 at, vx_block block, uint32_t author) {
    return edit(game, at, block, author, true);
}

vx_err vx_avatar_charge_edit(vx_game *game, vx_avatar *avatar) {
    uint64_t rate = (uint64_t)*game->settings->edits_per_s;
    if (!vx_allowance_take(&avatar->limits.edit_rate, vx_game_ms(game), 1000000 / rate,
                           rate * BURST_SECONDS))
        return vx_fail(VX_ERR_LIMIT, "too many edits; the limit is %u a second", (unsigned)rate);
    return VX_OK;
}

static vx_err reach_block(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at, vx_pos *eye,
                          vx_block *present) {
    if (!vx_block_in_world(at))
        return vx_fail(VX_ERR_REFUSED, "that is outside the world");
    VX_TRY(vx_avatar_eye(game, avatar, eye));
    VX_TRY(vx_check_reach(game->world, *eye, at, (float)*game->settings->reach));
    if (!vx_world_block(game->world, at, present))
        return vx_fail(VX_ERR_NOT_LOADED, "that place is not loaded yet");
    return VX_OK;
}

vx_err vx_avatar_reach_block(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_pos *eye,
                             vx_block *present) {
    VX_TRY(vx_avatar_charge_edit(game, avatar));
    return reach_block(game, avatar, at, eye, present);
}

static vx_err check_player(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at,
                           vx_block *present) {
    VX_TRY(reach_block(game, avatar, at, &(vx_pos){0}, present));
    return vx_areas_check_edit(game, avatar, at, *present);
}

static const char *name_of(const vx_block_types *types, vx_block block) {
    return vx_block_type_of(types, block)->id.text;
}

/* For refusals. A player whose head is in the ground can reach a concealed block. */
static const char *shown_name(const vx_game *game, vx_ivec3 at, vx_block block) {
    return name_of(game->types, vx_shown_block(game->concealment, at, block));
}

static vx_err check_placing(vx_game *game, vx_ivec3 at, vx_block present, vx_block block) {
    if (!vx_block_valid(game->types, block))
        return vx_fail(VX_ERR_REFUSED, "there is no such block type or orientation");
    if (!(vx_block_flags(game->types, block) & VX_BLOCK_PLACEABLE))
        return vx_fail(VX_ERR_REFUSED, "%s cannot be placed", name_of(game->types, block));
    if (!(vx_block_flags(game->types, present) & VX_BLOCK_REPLACEABLE))
        return vx_fail(VX_ERR_REFUSED, "%s is there already", shown_name(game, at, present));
    const vx_actor *blocker = vx_body_in_the_way(vx_game_level(game), at, block, &game->nearby);
    if (blocker)
        return vx_fail(VX_ERR_REFUSED, "%s is in the way",
                       blocker->name[0] ? blocker->name : blocker->type->id.text);
    return VX_OK;
}

static vx_err check_field_rate(const vx_game *game, const vx_avatar *avatar, vx_block present,
                               vx_block block) {
    const uint64_t wait_us = vx_allowance_wait_us(avatar->limits.field_rate, vx_game_ms(game),
                                                  VX_FIELD_BURST_SECONDS * 1000000ull);
    if (wait_us && (vx_block_emits(game->types, present) || vx_block_emits(game->types, block)))
        return vx_fail(VX_ERR_LIMIT,
                       "too many changes to force fields for the players nearby; try again in %u s",
                       (unsigned)((wait_us + 999999) / 1000000));
    return VX_OK;
}

/* It depends on the game alone, not on what clients are really sent, so a replay agrees. */
static void charge_for_field(vx_game *game, vx_avatar *avatar, vx_emitter emitter, bool added) {
    if (!vx_block_emits(game->types, emitter.block))
        return;
    uint64_t bytes = vx_emitter_work(game->types, emitter);
    vx_audience_count(&game->audience, &game->players);
    VX_MAP_EACH (entry, &game->audience.by_chunk) {
        const vx_ivec3 chunk = vx_ivec3_of_key(entry->key);
        bytes += vx_audience_of(&game->audience, chunk) *
                 vx_emitter_cell_bytes(game->world, emitter, added, chunk);
    }
    vx_allowance_charge(&avatar->limits.field_rate, vx_game_ms(game),
                        bytes * 1000000 / VX_FIELD_BYTES_PER_SECOND);
}

/* Mods may veto the edit, or change the world so that it is no longer valid. */
static vx_err ask_mods(vx_game *game, const vx_avatar *avatar, vx_event *event, vx_block present) {
    const vx_mode mode = avatar->belongings.mode;
    VX_TRY(vx_events_ask(game, event));
    if (avatar->belongings.mode != mode)
        return vx_fail(VX_ERR_REFUSED, "your mode has changed");
    vx_block now;
    if (!vx_world_block(game->world, event->at, &now) || now != present)
        return vx_fail(VX_ERR_REFUSED, "that block has just changed");
    return VX_OK;
}

/* In survival: yields the slot that pays for a placed block. */
static vx_err check_payment(const vx_game *game, const vx_avatar *avatar, vx_block present,
                            vx_block block, uint32_t *slot) {
    if (avatar->belongings.mode != VX_SURVIVAL || block == VX_AIR)
        return VX_OK;
    if (vx_block_type_number(present) == vx_block_type_number(block))
        return vx_fail(VX_ERR_REFUSED, "%s is there already", name_of(game->types, present));
    return vx_hand_find_block(game, avatar, block, slot);
}

static vx_err edit_and_tell(vx_game *game, vx_avatar *avatar, vx_block present, vx_block block,
                            vx_event event) {
    uint32_t slot = 0;
    VX_TRY(check_payment(game, avatar, present, block, &slot));
    /* A sound takes several times the bytes of the change itself. */
    const bool audible =
        vx_allowance_take(&avatar->limits.edit_sound_rate, vx_game_ms(game),
                          1000000 / SOUNDS_PER_SECOND, (uint64_t)SOUNDS_PER_SECOND * BURST_SECONDS);
    VX_TRY(edit(game, event.at, block, avatar->identity.number, audible));
    if (avatar->belongings.mode == VX_SURVIVAL && block == VX_AIR)
        vx_hand_harvest(game, avatar, event.at, present);
    else if (avatar->belongings.mode == VX_SURVIVAL)
        vx_inventory_remove(avatar->belongings.main, slot, 1);
    charge_for_field(game, avatar, (vx_emitter){event.at, present}, false);
    charge_for_field(game, avatar, (vx_emitter){event.at, block}, true);
    event.kind = event.kind == VX_ON_PLACE ? VX_ON_PLACED : VX_ON_REMOVED;
    event.actor = vx_actor_deref(avatar->actor);
    vx_bytes held = vx_world_last_removed(game->world);
    held.data = held.size ? vx_copy(held.data, held.size) : NULL; /* handlers may edit too */
    event.held = held.size ? &held : NULL;
    if (event.actor)
        vx_events_tell(game, event);
    free((void *)held.data);
    return VX_OK;
}

vx_err vx_avatar_place(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_block block) {
    vx_block present;
    VX_TRY(vx_avatar_charge_edit(game, avatar));
    VX_TRY(check_player(game, avatar, at, &present));
    VX_TRY(check_placing(game, at, present, block));
    VX_TRY(check_payment(game, avatar, present, block, &(uint32_t){0}));
    VX_TRY(vx_areas_check_edit(game, avatar, at, block));
    VX_TRY(check_field_rate(game, avatar, present, block));
    vx_event event = {VX_ON_PLACE, avatar->actor.actor, .text = name_of(game->types, block),
                      .at = at, .number = vx_block_orientation(block)};
    VX_TRY(ask_mods(game, avatar, &event, present));
    VX_TRY(check_placing(game, at, present, block));
    return edit_and_tell(game, avatar, present, block, event);
}

vx_err vx_avatar_check_removal(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at,
                               vx_block *present) {
    VX_TRY(check_player(game, avatar, at, present));
    if (vx_block_type_number(*present) == VX_AIR)
        return vx_fail(VX_ERR_REFUSED, "there is nothing to remove");
    if (!(vx_block_flags(game->types, *present) & VX_BLOCK_REMOVABLE))
        return vx_fail(VX_ERR_REFUSED, "%s cannot be removed", shown_name(game, at, *present));
    return check_field_rate(game, avatar, *present, VX_AIR);
}

vx_err vx_avatar_finish_removal(vx_game *game, vx_avatar *avatar, vx_ivec3 at) {
    vx_block present;
    VX_TRY(vx_avatar_check_removal(game, avatar, at, &present));
    vx_event event = {VX_ON_REMOVE, avatar->actor.actor, .text = name_of(game->types, present),
                      .at = at};
    VX_TRY(ask_mods(game, avatar, &event, present));
    return edit_and_tell(game, avatar, present, VX_AIR, event);
}

vx_err vx_avatar_remove(vx_game *game, vx_avatar *avatar, vx_ivec3 at) {
    VX_TRY(vx_avatar_charge_edit(game, avatar));
    return vx_avatar_finish_removal(game, avatar, at);
}
