/* Clients of the library that walk, build, stall, leave and come back, on lines that get worse and
 * better. */
#include <inttypes.h>
#include <stdio.h>

#include "client/worlds.h"
#include "core/text.h"
#include "proto/memory_transport.h"
#include "server/parts.h"
#include "server/replication/replication.h"
#include "server/replication/view.h"
#include "simulation.h"
#include "support/shown.h"

enum {
    SURELY_SEEN_METRES = 12,
    RELEASED_FEATURES = VX_FEATURE_DELTAS | VX_FEATURE_PREDICTION | VX_FEATURE_ANIMATION |
                        VX_FEATURE_CONTENT | VX_FEATURE_CACHE,
};

static const sim_player *updating; /* whose client runs now */

/* NOLINTBEGIN(*reserved-identifier,cert-dcl*): the linker gives these names. */
void __real_vx_write_login(vx_writer *writer, const vx_login_packet *login);
void __wrap_vx_write_login(vx_writer *writer, const vx_login_packet *login);

void __wrap_vx_write_login(vx_writer *writer, const vx_login_packet *login) {
    vx_login_packet sent = *login;
    if (updating->released)
        sent.features &= RELEASED_FEATURES;
    __real_vx_write_login(writer, &sent);
}
/* NOLINTEND(*reserved-identifier,cert-dcl*) */

/* Numbers are given in the order of joining, which a crash can change. */
static uint32_t number_of(const sim_player *player) {
    if (!player->sim->server)
        return 0;
    VX_EACH (client, &sim_worlds(player->sim)->common.avatars.all)
        if ((*client)->identity.number && strcmp((*client)->identity.name, player->name) == 0)
            return (*client)->identity.number;
    return 0;
}

static void on_accepted(sim_player *player, uint32_t number) {
    VX_EACH (request, &player->requests)
        if (request->number == number)
            request->tick = sim_ledger_claim(player->sim, request, player->number);
}

static void on_saved(sim_player *player, uint32_t through) {
    size_t kept = 0;
    VX_EACH (request, &player->requests) {
        if (request->number > through) {
            player->requests.items[kept++] = *request;
        } else if (request->tick) {
            sim_ledger_promise(player->sim, request->tick);
            player->sim->counts->edits_reported_saved++;
        }
    }
    player->requests.count = kept;
}

static void on_event(void *user, vx_client *client, const vx_client_event *event) {
    (void)client;
    sim_player *player = user;
    if (event->kind == VX_EVENT_CLOSED && strcmp(event->name, "protocol") == 0)
        sim_fail("%s was disconnected: %s", player->name, event->text);
    if (event->kind == VX_EVENT_JOINED) {
        player->number = number_of(player);
        player->sim->counts->joins++;
    } else if (event->kind == VX_EVENT_ACCEPTED) {
        on_accepted(player, event->request);
    } else if (event->kind == VX_EVENT_SAVED) {
        on_saved(player, event->request);
    }
}

static vx_network_conditions choose_conditions(simulation *sim) {
    vx_network_conditions line = {0};
    if (sim->calm || sim_once_in(sim, 4))
        return line;
    line.delay_ms = sim_below(sim, 120);
    line.jitter_ms = sim_below(sim, 100);
    line.loss = (float)sim_below(sim, 30) / 100;
    line.duplicates = (float)sim_below(sim, 30) / 100;
    line.bytes_per_second = sim_once_in(sim, 6) ? 4000 + sim_below(sim, 40000) : 0;
    return line;
}

static void drop_ghost(sim_player *player) {
    vx_client_destroy(player->ghost);
    vx_transport_destroy(player->ghost_transport);
    player->ghost = NULL;
    player->ghost_transport = NULL;
}

/* The server is told nothing. */
static void go_silent(sim_player *player) {
    drop_ghost(player);
    player->ghost = player->client;
    player->ghost_transport = player->transport;
    player->client = NULL;
    player->transport = NULL;
    player->requests.count = 0;
}

static void disconnect(sim_player *player) {
    go_silent(player);
    drop_ghost(player);
}

static void join(simulation *sim, sim_player *player) {
    char *user_dir = vx_format("%s/%s", sim->folder, player->name);
    vx_client_def def = vx_client_def_default();
    def.name = player->name;
    def.secret = player->secret;
    def.transport = player->transport =
        vx_memory_client_create(sim->transport, choose_conditions(sim));
    def.cache = sim_once_in(sim, 2);
    def.content = sim_once_in(sim, 24);
    def.predict = !sim_once_in(sim, 4);
    player->released = sim_once_in(sim, 3);
    def.user_dir = user_dir;
    def.on_event = on_event;
    def.user = player;
    SIM_OK(vx_client_create(&def, sim->now_ms, &player->client));
    free(user_dir);
}

void sim_players_create(simulation *sim) {
    sim->player_count = 2 + sim_below(sim, SIM_MAX_PLAYERS - 1);
    for (unsigned i = 0; i < sim->player_count; i++) {
        sim_player *player = &sim->players[i];
        player->sim = sim;
        snprintf(player->name, sizeof player->name, "bot%c", 'a' + (char)i);
        memset(player->secret, (int)i + 1, sizeof player->secret);
    }
}

#define EACH_PLAYER(player, sim)                                                             \
    for (sim_player *player = (sim)->players; player < (sim)->players + (sim)->player_count; \
         player++)

void sim_players_update(simulation *sim) {
    EACH_PLAYER(player, sim) {
        updating = player;
        if (player->client && sim->now_ms >= player->stalled_until_ms)
            vx_client_update(player->client, sim->now_ms);
    }
    updating = NULL;
}

static void edit(simulation *sim, sim_player *player, const vx_client_player *self) {
    static const char *const blocks[] = {"base:brick", "base:glass", "base:lamp", "sim:tile"};
    sim_request request = {.at = sim_offset(sim, 3), .entries_before = sim->ledger.entries.count};
    for (int axis = 0; axis < 3; axis++)
        request.at.v[axis] += (int32_t)floor(self->eye[axis]);
    vx_text_copy(request.world, sizeof request.world, vx_client_world_name(player->client));
    const char *there = vx_client_block(player->client, request.at.v, NULL);
    const char *block = blocks[sim_below(sim, VX_COUNT(blocks))];
    const int err = there && strcmp(there, "base:air") != 0
                        ? vx_client_remove(player->client, request.at.v, &request.number)
                        : vx_client_place(player->client, request.at.v, block, 0, &request.number);
    if (!err)
        vx_array_push(&player->requests, request);
}

static void play(simulation *sim, sim_player *player) {
    vx_client_player self;
    if (!vx_client_get_player(player->client, &self))
        return;
    if (sim_once_in(sim, 4))
        edit(sim, player, &self);
    if (sim_once_in(sim, 30)) {
        const vx_ivec3 way = sim_offset(sim, 1);
        vx_client_steer(player->client,
                        &(vx_controls){.move = {(float)way.x, 0, (float)way.z}, .jump = way.y > 0});
    }
    if (sim_once_in(sim, 200))
        (void)vx_client_say(player->client, sim_once_in(sim, 2) ? "hello" : "/whoami");
}

static void suffer(simulation *sim, sim_player *player) {
    switch (sim_below(sim, 1000)) {
    case 0:
        vx_client_leave(player->client);
        break;
    case 1:
        disconnect(player);
        break;
    case 2:
        go_silent(player);
        break;
    case 3:
    case 4:
    case 5:
        player->stalled_until_ms = sim->now_ms + sim_below(sim, 1500);
        sim->counts->stalls++;
        break;
    case 6:
    case 7:
    case 8:
        vx_memory_client_set_conditions(player->transport, choose_conditions(sim));
        break;
    default:
        break;
    }
}

static bool is_closed(const sim_player *player) {
    return player->client && vx_client_phase_of(player->client) == VX_CLIENT_CLOSED;
}

void sim_players_act(simulation *sim) {
    EACH_PLAYER(player, sim) {
        if (is_closed(player) && sim_once_in(sim, 10))
            disconnect(player);
        if (!player->client && sim_once_in(sim, 5))
            join(sim, player);
        if (!player->client || is_closed(player) || sim->now_ms < player->stalled_until_ms)
            continue;
        play(sim, player);
        suffer(sim, player);
    }
}

void sim_players_calm(simulation *sim) {
    EACH_PLAYER(player, sim) {
        player->stalled_until_ms = 0;
        if (is_closed(player))
            disconnect(player);
        if (!player->client)
            join(sim, player);
        vx_memory_client_set_conditions(player->transport, (vx_network_conditions){0});
        vx_client_steer(player->client, &(vx_controls){0});
    }
}

void sim_players_disconnect(simulation *sim) {
    EACH_PLAYER(player, sim) {
        disconnect(player);
        vx_array_free(&player->requests);
    }
}

/* ---- Comparing ---- */

static vx_err compare_chunks(simulation *sim, const sim_player *player, const vx_avatar *avatar) {
    const vx_view *view = &vx_viewer_get(sim->server->replication, avatar->id)->view;
    const vx_world *held = vx_client_world(player->client), *real = avatar->game->world;
    const vx_sphere *sphere = &avatar->game->sphere;
    for (size_t i = 0; i < sphere->within[view->distance]; i++) {
        const vx_ivec3 at = vx_sphere_at(view->centre, sphere->offsets.items[i]);
        if (!vx_world_chunk(held, at) || !vx_world_chunk(real, at))
            return vx_fail(VX_ERR_NOT_LOADED, "it lacks chunk %d %d %d", at.x, at.y, at.z);
    }
    VX_EACH_CHUNK (copy, &held->chunks) {
        const vx_chunk *chunk = vx_world_chunk(real, copy->pos);
        if (chunk && !test_is_shown(real, chunk, copy))
            return vx_fail(VX_ERR_INVALID, "its chunk %d %d %d is not the server's", copy->pos.x,
                           copy->pos.y, copy->pos.z);
        sim->counts->chunks_compared += chunk != NULL;
    }
    return VX_OK;
}

static unsigned times_seen(const sim_player *player, vx_actor_id id) {
    unsigned times = 0;
    vx_client_actor seen;
    for (size_t cursor = 0; vx_client_next_actor(player->client, &cursor, &seen);)
        times += seen.id == id;
    return times;
}

static vx_err compare_actors(const sim_player *player, const vx_actor *own) {
    const vx_level *level = own->level;
    vx_client_actor seen;
    for (size_t cursor = 0; vx_client_next_actor(player->client, &cursor, &seen);)
        if (!vx_level_find(level, seen.id) || times_seen(player, seen.id) > 1)
            return vx_fail(VX_ERR_INVALID, "it has actor %" PRIu64 " once too often", seen.id);
    VX_EACH (actor, &level->actors) {
        const vx_vec3 way = vx_pos_delta(own->motion.position, (*actor)->motion.position);
        if (*actor != own && vx_v3_length(way) < SURELY_SEEN_METRES &&
            !times_seen(player, (*actor)->id))
            return vx_fail(VX_ERR_INVALID, "it does not see actor %" PRIu64, (*actor)->id);
    }
    return VX_OK;
}

static vx_err find_avatar(const sim_player *player, const vx_avatar **found) {
    *found = NULL;
    VX_EACH (client, &sim_worlds(player->sim)->common.avatars.all) {
        if ((*client)->state == VX_AVATAR_LEFT ||
            strcmp((*client)->identity.name, player->name) != 0)
            continue;
        if (*found)
            sim_fail("%s is in the world twice", player->name);
        *found = *client;
    }
    if (!*found || !vx_actor_deref((*found)->actor) ||
        vx_client_phase_of(player->client) != VX_CLIENT_PLAYING)
        return vx_fail(VX_ERR_BUSY, "it is not playing");
    const char *world = player->released ? "" : (*found)->game->record->name;
    if (strcmp(vx_client_world_name(player->client), world) != 0 ||
        vx_client_is_moving(player->client))
        return vx_fail(VX_ERR_BUSY, "it has not arrived in its world");
    return vx_client_all_saved(player->client) ? VX_OK
                                               : vx_fail(VX_ERR_BUSY, "its edits are not saved");
}

vx_err sim_players_compare(simulation *sim) {
    const vx_avatar *avatars[SIM_MAX_PLAYERS];
    EACH_PLAYER(player, sim)
    VX_TRY(vx_context(find_avatar(player, &avatars[player - sim->players]), "%s", player->name));
    EACH_PLAYER(player, sim) {
        const vx_avatar *client = avatars[player - sim->players];
        VX_TRY(vx_context(compare_actors(player, client->actor.actor), "%s", player->name));
        VX_TRY(vx_context(compare_chunks(sim, player, client), "%s", player->name));
    }
    return VX_OK;
}
