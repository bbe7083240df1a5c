#include "server/game/arrival.h"

#include "core/text.h"
#include "server/accounts/players.h"
#include "server/game/free_spot.h"
#include "server/scripts/events.h"
#include "server/state.h"
#include "world/components/body.h"
#include "world/components/controller.h"
#include "world/components/health.h"
#include "world/field/field.h"
#include "world/level/prototype.h"
#include "world/level/record.h"

static vx_err find_player_class(const vx_factory *factory, vx_class **type) {
    VX_TRY(vx_factory_find_class(factory, VX_PLAYER_CLASS, type));
    const vx_prototypes *components = &(*type)->components;
    if (!vx_prototypes_find(components, VX_BODY) ||
        !vx_prototypes_find(components, VX_CONTROLLER) || !(*type)->transient)
        return vx_fail(VX_ERR_INVALID,
                       "the class %s needs a body, a controller and \"persistent\": false",
                       VX_PLAYER_CLASS);
    return VX_OK;
}

vx_err vx_arrival_check_player_class(const vx_factory *factory) {
    vx_class *type;
    return find_player_class(factory, &type);
}

static vx_spawn_context spawn_context(vx_server *server, const vx_connection *client) {
    return (vx_spawn_context){.world = server->world,
                              .settings = vx_save_settings_of(server->save),
                              .generator = server->generator,
                              .areas = &server->areas,
                              .spots = (uint32_t)*server->settings.spawn_spots,
                              .player_number = client->player.number};
}

static vx_err find_old_place(vx_server *server, vx_connection *client, const vx_physique *physique,
                             vx_motion *motion) {
    const vx_pos from = client->player.motion.position;
    vx_view_move(server, &client->view, from.chunk, VX_ARRIVAL_VIEW_DISTANCE);
    if (!vx_view_has_loaded(server, &client->view, 2) ||
        !vx_field_cell_of(server->world, from.chunk))
        return VX_ERR_NOT_LOADED;
    *motion = client->player.motion;
    return vx_motion_fits(server->world, physique, motion)
               ? VX_OK
               : vx_physics_find_footing(server->world, physique, from, VX_SPAWN_RANGE, motion);
}

/* VX_ERR_NOT_LOADED asks for another try. */
static vx_err find_place(vx_server *server, vx_connection *client, vx_motion *motion) {
    const vx_player *player = &client->player;
    vx_class *type;
    VX_TRY(find_player_class(&server->engine->factory, &type));
    vx_body body; /* the player's own, which may differ in size from the class's */
    vx_peek_component(vx_server_level(server), type, vx_writer_bytes(&player->components), VX_BODY,
                      &body);
    const vx_spawn_context context = spawn_context(server, client);
    vx_spawn_search *search = &client->spawn_search;
    if (search->stage == VX_SPAWN_NOT_BEGUN) {
        const vx_err err = player->actor ? find_old_place(server, client, &body.physique, motion)
                                         : VX_ERR_NOT_FOUND;
        if (err == VX_ERR_NOT_LOADED)
            return err;
        if (err)
            vx_spawn_search_begin(search, &context);
    }
    if (search->stage != VX_SPAWN_NOT_BEGUN) {
        vx_view_move(server, &client->view, search->from.chunk, VX_ARRIVAL_VIEW_DISTANCE);
        VX_TRY(vx_spawn_search_step(search, &context, &body.physique, motion));
    }
    vx_find_free_spot(vx_server_level(server), &body, player->actor, motion);
    return VX_OK;
}

static vx_err spawn_avatar(vx_server *server, vx_connection *client, const vx_motion *motion) {
    vx_level *level = vx_server_level(server);
    vx_spawn_def def = {.motion = *motion, .look = client->player.look, .id = client->player.actor};
    if (!client->player.actor)
        def.look = vx_i3_to_v3(vx_side_normal((motion->up / 2 + 1) % 3 * 2));
    VX_TRY(vx_actor_restore(level, VX_PLAYER_CLASS, def,
                            vx_writer_bytes(&client->player.components), &client->player.leftovers,
                            &client->actor));
    vx_actor *actor = client->actor.actor;
    vx_text_copy(actor->name, sizeof actor->name, client->player.name);
    client->inputs.step = client->inputs.step_before = level->tick;
    vx_controller_possess(level, actor, &client->inputs);
    return VX_OK;
}

static void join(vx_server *server, vx_connection *client) {
    vx_join_packet packet = {.revision = VX_PROTOCOL_REVISION,
                             .features = client->features,
                             .actor = client->actor.id,
                             .tick = vx_server_tick(server),
                             .reach = (float)*server->settings.reach,
                             .look = vx_direction_of(client->actor.actor->look)};
    vx_text_copy(packet.name, sizeof packet.name, client->player.name);
    vx_text_copy(packet.motd, sizeof packet.motd, server->settings.motd);
    vx_write_join(vx_connection_outbox(client), &packet);
    vx_replication_greet(server, client);
    client->state = VX_CONNECTION_PLAYING;
    client->heard_at_ms = vx_server_ms(server);
    client->counted_tick = vx_server_tick(server);
    vx_player_save(server, client);

    char address[VX_ADDRESS_TEXT_SIZE];
    vx_connection_log(server, client, VX_LOG_VISITS, "%s joined from %s", client->player.name,
                      vx_address_text(client->address, address));
    client->announced = true;
    vx_events_tell(server, (vx_event){VX_ON_JOIN, .actor = client->actor.actor});
}

void vx_arrival_step(vx_server *server, vx_connection *client) {
    vx_motion motion;
    vx_err err = find_place(server, client, &motion);
    if (err == VX_ERR_NOT_LOADED)
        return;
    if (err) {
        vx_connection_end(server, client, VX_CLOSE_REFUSED, "no_room", "%s", vx_error_message());
    } else if (spawn_avatar(server, client, &motion)) {
        vx_connection_end(server, client, VX_CLOSE_FULL, "full", "%s", vx_error_message());
    } else {
        join(server, client);
    }
}

/* The view follows the actor, so waiting where the search looks loads the ground there. */
static void follow_search(vx_server *server, vx_connection *client, vx_actor *actor) {
    vx_level_warp(vx_server_level(server), actor,
                  &(vx_motion){.position = client->spawn_search.from, .up = VX_SIDE_POS_Y});
    client->search_warps = actor->warps;
}

static void wait_at_spawn(vx_server *server, vx_connection *client, vx_actor *actor) {
    const vx_spawn_context context = spawn_context(server, client);
    client->respawning = client->inputs.held = true;
    client->landing = false;
    vx_spawn_search_begin(&client->spawn_search, &context);
    follow_search(server, client, actor);
}

/* Deep inside the ground there is no room, and the player goes to the spawn. */
static void land(vx_server *server, vx_connection *client, vx_actor *actor, const vx_body *body) {
    vx_motion motion;
    vx_err err = vx_body_find_room(vx_server_level(server), body, actor->motion.position, &motion);
    if (err == VX_ERR_NOT_LOADED)
        return;
    client->landing = client->inputs.held = false;
    if (err)
        wait_at_spawn(server, client, actor);
    else
        vx_level_warp(vx_server_level(server), actor, &motion);
}

static void respawn(vx_server *server, vx_connection *client) {
    vx_level *level = vx_server_level(server);
    vx_actor *actor = vx_actor_deref(client->actor);
    const vx_body *body = actor ? vx_body_of(level, actor) : NULL;
    if (!body || server->engine->state != VX_GAME_PLAYING)
        return;
    if (vx_health_revive(level, actor)) {
        vx_connection_log(server, client, VX_LOG_VISITS, "%s died", actor->name);
        wait_at_spawn(server, client, actor);
    }
    if (client->landing)
        land(server, client, actor, body);
    if (!client->respawning)
        return;
    vx_motion motion;
    vx_spawn_search *search = &client->spawn_search;
    if (actor->warps != client->search_warps) /* a mod or a command has moved it */
        vx_spawn_search_redirect(search, actor->motion.position);
    const vx_pos tried = search->from;
    const vx_spawn_context context = spawn_context(server, client);
    vx_err err = vx_spawn_search_step(search, &context, &body->physique, &motion);
    if (!err) {
        vx_find_free_spot(level, body, actor->id, &motion);
        vx_level_warp(level, actor, &motion);
        client->respawning = client->inputs.held = false;
        vx_events_tell(server, (vx_event){VX_ON_RESPAWN, .actor = actor});
    } else if (err != VX_ERR_NOT_LOADED) {
        wait_at_spawn(server, client, actor);
    } else if (!vx_pos_equal(tried, search->from)) {
        follow_search(server, client, actor);
    }
}

void vx_arrival_after_teleport(vx_server *server, const vx_actor *actor, bool free_there) {
    VX_EACH (each, &server->clients.all) {
        vx_connection *client = *each;
        if (vx_actor_deref(client->actor) == actor && !client->respawning)
            client->landing = client->inputs.held = !free_there;
    }
}

void vx_respawn_step(vx_server *server, vx_connection *client) {
    vx_level_lock(vx_server_level(server)); /* mods hear of the death, and may remove things */
    respawn(server, client);
    vx_level_unlock(vx_server_level(server));
}
