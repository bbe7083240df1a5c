#include "server/sessions/login.h"

#include <strings.h>

#include "core/log.h"
#include "core/text.h"
#include "server/accounts/admission.h"
#include "server/accounts/authors.h"
#include "server/accounts/players.h"
#include "server/game/arrival.h"
#include "server/scripts/events.h"
#include "server/state.h"
#include "world/storage/source.h"

/* Reads the records of a key and a name on the pool, since that may wait for the disk. */
typedef struct vx_lookup {
    vx_task task;
    vx_store *store;
    vx_public_key key;
    char name[VX_MAX_NAME + 1];

    vx_player player; /* all zeroes for a new key */
    bool name_is_owned;
    vx_public_key name_owner;
    vx_err failure;
    char message[VX_ERROR_MESSAGE_SIZE];

    /* For the main thread. */
    vx_server *server;
    vx_connection *client;
} vx_lookup;

#define refuse(server, client, cause, ...) \
    vx_connection_end(server, client, VX_CLOSE_REFUSED, cause, __VA_ARGS__)

vx_err vx_on_invite(vx_server *server, vx_connection *client, const vx_packet *packet) {
    (void)server;
    vx_text_copy(client->invite, sizeof client->invite, packet->invite.code);
    return VX_OK;
}

vx_err vx_on_login(vx_server *server, vx_connection *client, const vx_packet *packet) {
    const vx_login_packet *login = &packet->login;
    if (vx_player_check_name(login->name)) {
        refuse(server, client, "bad_name", "%s", vx_error_message());
        return VX_OK;
    }
    vx_text_copy(client->player.name, sizeof client->player.name, login->name);
    client->features = login->features & (VX_FEATURE_DELTAS | VX_FEATURE_CONTENT |
                                          VX_FEATURE_ANIMATION | VX_FEATURE_PREDICTION);
    if (login->features & VX_FEATURE_CACHE) {
        client->features |= VX_FEATURE_CACHE;
        client->view.offers = VX_NEW(vx_view_offers);
    }
    client->wanted_view_distance = login->view_distance;
    client->state = VX_CONNECTION_LOOKUP;
    return VX_OK;
}

static void run_lookup(vx_task *task) {
    vx_lookup *lookup = VX_CONTAINER_OF(task, vx_lookup, task);
    vx_err err = vx_player_read(lookup->store, &lookup->key, &lookup->player);
    if (!err)
        err = vx_mod_data_read(lookup->store, lookup->player.number, &lookup->player.mod_data);
    if (!err || err == VX_ERR_NOT_FOUND) {
        err = vx_name_read(lookup->store, lookup->name, &lookup->name_owner, lookup->name);
        lookup->name_is_owned = !err;
    }
    lookup->failure = err == VX_ERR_NOT_FOUND ? VX_OK : err;
    if (lookup->failure)
        vx_text_copy(lookup->message, sizeof lookup->message, vx_error_message());
}

static vx_connection *find_player(const vx_server *server, const vx_public_key *key) {
    VX_EACH (client, &server->clients.all)
        if (vx_connection_is_player(*client) && vx_public_key_equal(&(*client)->key, key))
            return *client;
    return NULL;
}

static vx_spent_allowances *spent_by(vx_server *server, const vx_connection *client) {
    return &server->clients.spent[client->player.number % VX_REMEMBERED_LEAVERS];
}

static void admit(vx_server *server, vx_connection *client, vx_lookup *lookup) {
    vx_player *player = &client->player;
    *player = lookup->player;
    lookup->player = (vx_player){0};
    if (!player->number)
        player->number = vx_save_settings_of(server->save)->next_player_number++;
    if (strcmp(player->name, lookup->name) != 0)
        vx_author_write(server, player->number, lookup->name);
    vx_text_copy(player->name, sizeof player->name, lookup->name);
    if (!lookup->name_is_owned) {
        vx_text_copy(player->names[player->name_count++], sizeof player->names[0], player->name);
        vx_name_write(server, player->name, &client->key);
    }
    vx_admission_use_invite(server, client);
    vx_player_save(server, client);
    const vx_spent_allowances *spent = spent_by(server, client);
    if (spent->player_number == client->player.number) {
        client->edit_rate = spent->edit_rate;
        client->chat_rate = spent->chat_rate;
        client->command_rate = spent->command_rate;
        client->log_share = spent->log_share;
    }
    client->state = VX_CONNECTION_ARRIVING;
    server->clients.players++;
}

static vx_err ask_mods(vx_server *server, const vx_lookup *lookup) {
    char key[VX_KEY_TEXT_SIZE];
    return vx_events_ask(server, &(vx_event){VX_ON_LOGIN, .text = lookup->name,
                                             .key = vx_public_key_text(&lookup->key, key),
                                             .player_number = lookup->player.number});
}

static bool is_held(const vx_server *server, const vx_connection *client) {
    const vx_public_key *keys = server->clients.held.keys;
    return vx_server_tick(server) < server->clients.held.until_tick &&
           (vx_public_key_equal(&keys[0], &client->key) ||
            vx_public_key_equal(&keys[1], &client->key));
}

static void refuse_name(vx_server *server, vx_connection *client, const char *name) {
    char key[VX_KEY_TEXT_SIZE];
    refuse(server, client, "name_taken",
           "the name %s belongs to another player's key; if you have lost that, an admin can "
           "move the name to this one, %s",
           name, vx_public_key_text(&client->key, key));
}

/* A stranger to a private server must not learn who plays there. */
static void refuse_pretender(vx_server *server, vx_connection *client, const char *name) {
    const char *cause;
    if (vx_admission_check(server, client, 0, &cause))
        refuse(server, client, cause, "%s", vx_error_message());
    else
        refuse_name(server, client, name);
}

/* Look-ups of one name take turns, so its owner would otherwise wait behind every pretender. */
static void refuse_pretenders(vx_server *server, const vx_lookup *lookup) {
    VX_EACH (other, &server->clients.all)
        if ((*other)->state == VX_CONNECTION_LOOKUP && !is_held(server, *other) &&
            strcasecmp((*other)->player.name, lookup->name) == 0 &&
            !vx_public_key_equal(&(*other)->key, &lookup->name_owner))
            refuse_pretender(server, *other, lookup->name);
}

static void finish_lookup(vx_task *task) {
    vx_lookup *lookup = VX_CONTAINER_OF(task, vx_lookup, task);
    vx_server *server = lookup->server;
    vx_connection *client = lookup->client;
    vx_connection *earlier = find_player(server, &client->key);
    const char *cause;
    client->lookup = NULL;
    if (vx_admission_check(server, client, lookup->player.number, &cause)) {
        refuse(server, client, cause, "%s", vx_error_message());
    } else if (lookup->failure) {
        if (vx_clients_may_log_stranger(server))
            vx_log_error("cannot read the player %s: %s", client->player.name, lookup->message);
        if (vx_is_damage(lookup->failure))
            refuse(server, client, "damaged",
                   "your saved data is damaged; tell the server's admin");
        else
            refuse(server, client, "busy", "the server cannot read its disk; try again later");
    } else if (lookup->name_is_owned && !vx_public_key_equal(&lookup->name_owner, &client->key)) {
        refuse_name(server, client, lookup->name);
    } else if (!lookup->name_is_owned && lookup->player.name_count == VX_MAX_NAMES_OF_A_KEY) {
        refuse(server, client, "bad_name", "your key has %d names already; use one, such as %s",
               VX_MAX_NAMES_OF_A_KEY, lookup->player.name);
    } else if (earlier) {
        /* That saves the player, so the next step looks them up again. */
        vx_connection_end(server, earlier, VX_CLOSE_REPLACED, "replaced",
                          "you logged in from somewhere else");
    } else if (server->clients.players >= vx_admission_places(server, lookup->player.number)) {
        vx_connection_end(server, client, VX_CLOSE_FULL, "full", "the server is full (%zu players)",
                          server->clients.players);
    } else if (!lookup->name_is_owned && vx_saving_check_room(server)) {
        refuse(server, client, "busy", "%s", vx_error_message());
    } else if (ask_mods(server, lookup)) {
        refuse(server, client, "vetoed", "%s", vx_error_message());
    } else {
        admit(server, client, lookup);
    }
    if (lookup->name_is_owned)
        refuse_pretenders(server, lookup);
}

static void release_lookup(vx_task *task) {
    vx_lookup *lookup = VX_CONTAINER_OF(task, vx_lookup, task);
    vx_store_release(lookup->store);
    vx_player_free(&lookup->player);
    free(lookup);
}

/* Two look-ups of one name or key at once could both find it free. */
static bool has_rival(const vx_server *server, const vx_connection *client) {
    VX_EACH (other, &server->clients.all)
        if ((*other)->lookup && (vx_public_key_equal(&(*other)->key, &client->key) ||
                                 strcasecmp((*other)->player.name, client->player.name) == 0))
            return true;
    return false;
}

static void start_lookup(vx_server *server, vx_connection *client) {
    vx_lookup *lookup = VX_NEW(vx_lookup);
    lookup->task = (vx_task){.run = run_lookup, .finish = finish_lookup, .release = release_lookup};
    lookup->store = vx_store_retain(vx_save_store(server->save));
    lookup->key = client->key;
    vx_text_copy(lookup->name, sizeof lookup->name, client->player.name);
    lookup->server = server;
    lookup->client = client;
    if (vx_pool_submit(server->def.pool, &lookup->task))
        release_lookup(&lookup->task); /* the next step tries again */
    else
        client->lookup = lookup;
}

static void cancel_lookup(vx_server *server, vx_connection *client) {
    if (client->lookup)
        vx_pool_cancel(server->def.pool, &client->lookup->task);
    client->lookup = NULL;
}

void vx_login_step(vx_server *server, vx_connection *client) {
    if (client->state == VX_CONNECTION_LOOKUP && !client->lookup && !has_rival(server, client) &&
        !is_held(server, client))
        start_lookup(server, client);
    else if (client->state == VX_CONNECTION_ARRIVING)
        vx_arrival_step(server, client);
    else if (client->state == VX_CONNECTION_PLAYING)
        vx_respawn_step(server, client);
}

void vx_login_announce_leave(vx_server *server, vx_connection *client) {
    vx_actor *actor = vx_actor_deref(client->actor);
    if (!client->announced)
        return;
    client->announced = false; /* first, so that the handlers no longer find it listed */
    if (actor)
        vx_events_tell(server, (vx_event){VX_ON_LEAVE, .actor = actor});
}

void vx_login_leave(vx_server *server, vx_connection *client) {
    vx_login_announce_leave(server, client);
    cancel_lookup(server, client);
    if (!vx_connection_is_player(client))
        return;
    server->clients.players--;
    *spent_by(server, client) =
        (vx_spent_allowances){client->player.number, client->edit_rate, client->chat_rate,
                              client->command_rate, client->log_share};
    vx_view_close(server, &client->view);
    vx_download_stop(server, &client->download);
    vx_actor *actor = vx_actor_deref(client->actor);
    if (actor) {
        vx_player_save(server, client);
        vx_level_destroy_actor(vx_server_level(server), actor);
    }
    client->actor = (vx_actor_ref){0};
    /* A look-up under way may have read the record from before. */
    VX_EACH (other, &server->clients.all)
        if ((*other)->lookup && vx_public_key_equal(&(*other)->key, &client->key))
            cancel_lookup(server, *other);
}
