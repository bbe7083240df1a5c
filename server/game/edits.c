#include "server/game/edits.h"

#include "server/scripts/events.h"
#include "server/sessions/requests.h"
#include "server/state.h"
#include "world/blocks/reach.h"
#include "world/components/body.h"
#include "world/field/emitters.h"
#include "world/sound/sound.h"

enum { BURST_SECONDS = 4 };

vx_err vx_edit_block(vx_server *server, vx_ivec3 at, vx_block block, uint32_t author) {
    VX_TRY(vx_saving_check_room(server));
    VX_TRY(vx_loader_check(server->loader, vx_chunk_of_block(at)));
    VX_TRY(vx_fields_check_edit(server->world->fields, at, block));
    size_t earlier = server->world->changes.count;
    VX_TRY(vx_world_set_block(server->world, at, block, author));
    if (server->world->changes.count > earlier)
        vx_sound_block_change(vx_server_level(server), &server->world->changes.items[earlier]);
    return VX_OK;
}

/* Yields the block that is there now. Nothing about it is revealed unless it is in reach. */
static vx_err check_player(vx_server *server, vx_connection *client, vx_ivec3 at,
                           vx_block *present) {
    uint64_t rate = (uint64_t)*server->settings.edits_per_s;
    if (!vx_allowance_take(&client->edit_rate, vx_server_ms(server), 1000000 / rate,
                           rate * BURST_SECONDS))
        return vx_fail(VX_ERR_LIMIT, "too many edits; the limit is %u a second", (unsigned)rate);
    if (!vx_block_in_world(at))
        return vx_fail(VX_ERR_REFUSED, "that is outside the world");
    vx_pos eye;
    VX_TRY(vx_request_eye(server, client, &eye));
    VX_TRY(vx_check_reach(server->world, eye, at, (float)*server->settings.reach));
    if (!vx_world_block(server->world, at, present))
        return vx_fail(VX_ERR_NOT_LOADED, "that place is not loaded yet");
    return vx_areas_check_edit(server, client, at, *present);
}

static const char *name_of(const vx_server *server, vx_block block) {
    return vx_block_type_of(server->types, block)->id.text;
}

static vx_err check_placing(vx_server *server, vx_ivec3 at, vx_block present, vx_block block) {
    if (!vx_block_valid(server->types, block))
        return vx_fail(VX_ERR_REFUSED, "there is no such block type or orientation");
    if (!(vx_block_flags(server->types, block) & VX_BLOCK_PLACEABLE))
        return vx_fail(VX_ERR_REFUSED, "%s cannot be placed", name_of(server, block));
    if (!(vx_block_flags(server->types, present) & VX_BLOCK_REPLACEABLE))
        return vx_fail(VX_ERR_REFUSED, "%s is there already", name_of(server, present));
    const vx_actor *blocker =
        vx_body_in_the_way(vx_server_level(server), at, block, &server->nearby);
    if (blocker)
        return vx_fail(VX_ERR_REFUSED, "%s is in the way",
                       blocker->name[0] ? blocker->name : blocker->type->id.text);
    return VX_OK;
}

/* Mods may veto the edit, and what they do meanwhile may stand in its way. */
static vx_err ask_mods(vx_server *server, vx_event *event, vx_block present) {
    VX_TRY(vx_events_ask(server, event));
    vx_block now;
    if (!vx_world_block(server->world, event->at, &now) || now != present)
        return vx_fail(VX_ERR_REFUSED, "that block has just changed");
    return VX_OK;
}

static vx_err edit_and_tell(vx_server *server, const vx_connection *client, vx_block block,
                            vx_event event) {
    VX_TRY(vx_edit_block(server, event.at, block, client->player.number));
    event.kind = event.kind == VX_ON_PLACE ? VX_ON_PLACED : VX_ON_REMOVED;
    event.actor = vx_actor_deref(client->actor);
    if (event.actor)
        vx_events_tell(server, event);
    return VX_OK;
}

static vx_err place(vx_server *server, vx_connection *client, vx_ivec3 at, vx_block block) {
    vx_block present;
    VX_TRY(check_player(server, client, at, &present));
    VX_TRY(check_placing(server, at, present, block));
    VX_TRY(vx_areas_check_edit(server, client, at, block));
    vx_event event = {VX_ON_PLACE, client->actor.actor, .text = name_of(server, block), .at = at,
                      .number = vx_block_orientation(block)};
    VX_TRY(ask_mods(server, &event, present));
    VX_TRY(check_placing(server, at, present, block));
    return edit_and_tell(server, client, block, event);
}

static vx_err remove_block(vx_server *server, vx_connection *client, vx_ivec3 at) {
    vx_block present;
    VX_TRY(check_player(server, client, at, &present));
    if (vx_block_type_number(present) == VX_AIR)
        return vx_fail(VX_ERR_REFUSED, "there is nothing to remove");
    if (!(vx_block_flags(server->types, present) & VX_BLOCK_REMOVABLE))
        return vx_fail(VX_ERR_REFUSED, "%s cannot be removed", name_of(server, present));
    vx_event event = {VX_ON_REMOVE, client->actor.actor, .text = name_of(server, present),
                      .at = at};
    VX_TRY(ask_mods(server, &event, present));
    return edit_and_tell(server, client, VX_AIR, event);
}

vx_err vx_on_place(vx_server *server, vx_connection *client, const vx_packet *packet) {
    VX_TRY(vx_request_begin(client, packet->place.request));
    vx_request_answer(server, client, "edit",
                      place(server, client, packet->place.at, packet->place.block));
    return VX_OK;
}

vx_err vx_on_remove(vx_server *server, vx_connection *client, const vx_packet *packet) {
    VX_TRY(vx_request_begin(client, packet->remove.request));
    vx_request_answer(server, client, "edit", remove_block(server, client, packet->remove.at));
    return VX_OK;
}
