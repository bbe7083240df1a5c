#include "server/accounts/players.h"

#include <ctype.h>

#include "server/state.h"
#include "world/level/record.h"
#include "world/storage/keys.h"

enum { SAVE_INTERVAL_STEPS = 256 };

vx_err vx_player_check_name(const char *name) {
    size_t length =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-");
    if (name[length] || length == 0 || length > VX_MAX_NAME)
        return vx_fail(VX_ERR_INVALID, "a name is 1 to %d of A-Z, a-z, 0-9, _ and -", VX_MAX_NAME);
    return VX_OK;
}

static vx_bytes key_bytes(const vx_public_key *key) {
    return (vx_bytes){key->bytes, sizeof key->bytes};
}

static vx_bytes fold_name(const char *name, uint8_t folded[VX_MAX_NAME]) {
    size_t length = strnlen(name, VX_MAX_NAME);
    for (size_t i = 0; i < length; i++)
        folded[i] = (uint8_t)tolower((unsigned char)name[i]);
    return (vx_bytes){folded, length};
}

vx_err vx_player_read(vx_store *store, const vx_public_key *key, vx_player *player) {
    vx_writer record = {0};
    vx_err err = vx_store_get(store, VX_TABLE_PLAYERS, key_bytes(key), &record);
    if (!err) {
        vx_reader reader = vx_reader_of(vx_writer_bytes(&record));
        player->number = (uint32_t)vx_read_varint(&reader, UINT32_MAX);
        vx_read_string(&reader, player->name, sizeof player->name);
        player->actor = vx_read_varint(&reader, VX_MAX_STORED_COUNT);
        player->motion = vx_read_motion(&reader);
        player->look = vx_read_vec3(&reader);
        vx_bytes components = vx_read_blob(&reader, SIZE_MAX);
        vx_write_raw(&player->components, components.data, components.size);
        player->name_count = vx_read_varint(&reader, VX_MAX_NAMES_OF_A_KEY);
        for (size_t i = 0; i < player->name_count && !reader.failure; i++)
            vx_read_string(&reader, player->names[i], sizeof player->names[i]);
        player->steps_played = vx_reader_left(&reader)
                                   ? vx_read_varint(&reader, VX_MAX_STORED_COUNT)
                                   : VX_NEWCOMER_SECONDS * 1000 / VX_STEP_MS;
        err = vx_reader_check(&reader);
    }
    vx_writer_free(&record);
    return err;
}

void vx_player_free(vx_player *player) {
    vx_writer_free(&player->components);
    vx_leftovers_free(&player->leftovers);
    vx_mod_data_free(&player->mod_data);
}

vx_err vx_name_read(vx_store *store, const char *name, vx_public_key *owner,
                    char spelling[VX_MAX_NAME + 1]) {
    uint8_t folded[VX_MAX_NAME];
    vx_writer record = {0};
    vx_err err = vx_store_get(store, VX_TABLE_NAMES, fold_name(name, folded), &record);
    if (!err) {
        vx_reader reader = vx_reader_of(vx_writer_bytes(&record));
        vx_bytes key = vx_read_raw(&reader, VX_KEY_SIZE);
        vx_read_string(&reader, spelling, VX_MAX_NAME + 1);
        err = vx_reader_check(&reader);
        if (!err)
            memcpy(owner->bytes, key.data, VX_KEY_SIZE);
    }
    vx_writer_free(&record);
    return err;
}

void vx_name_write(vx_server *server, const char *name, const vx_public_key *owner) {
    uint8_t folded[VX_MAX_NAME];
    vx_writer *record = vx_server_scratch(server);
    vx_write_raw(record, owner->bytes, VX_KEY_SIZE);
    vx_write_string(record, name);
    vx_store_put(vx_save_store(server->save), VX_TABLE_NAMES, fold_name(name, folded),
                 vx_writer_bytes(record));
}

void vx_player_write(vx_server *server, const vx_public_key *key, const vx_player *player) {
    vx_player_put(vx_save_store(server->save), key, player, vx_server_scratch(server));
}

void vx_player_put(vx_store *store, const vx_public_key *key, const vx_player *player,
                   vx_writer *record) {
    vx_write_varint(record, player->number);
    vx_write_string(record, player->name);
    vx_write_varint(record, player->actor);
    vx_write_motion(record, &player->motion);
    vx_write_vec3(record, player->look);
    vx_write_blob(record, vx_writer_bytes(&player->components));
    vx_write_varint(record, player->name_count);
    for (size_t i = 0; i < player->name_count; i++)
        vx_write_string(record, player->names[i]);
    vx_write_varint(record, player->steps_played);
    vx_store_put(store, VX_TABLE_PLAYERS, key_bytes(key), vx_writer_bytes(record));
}

void vx_player_erase(vx_server *server, const vx_public_key *key) {
    vx_store_delete(vx_save_store(server->save), VX_TABLE_PLAYERS, key_bytes(key));
}

void vx_player_save(vx_server *server, vx_connection *client) {
    vx_player *player = &client->player;
    const vx_actor *actor = vx_actor_deref(client->actor);
    if (actor) {
        player->steps_played += vx_server_tick(server) - client->counted_tick;
        client->counted_tick = vx_server_tick(server);
        player->actor = actor->id;
        player->motion = actor->motion;
        player->look = actor->look;
        player->components.size = 0;
        vx_write_components(&player->components, vx_server_level(server), actor,
                            &player->leftovers);
    }
    vx_player_write(server, &client->key, player);
}

static bool components_changed(vx_server *server, vx_connection *client, const vx_actor *actor) {
    if (client->saved_revision == actor->revision)
        return false;
    client->saved_revision = actor->revision;
    vx_player *player = &client->player;
    vx_writer *now = vx_server_scratch(server);
    vx_write_components(now, vx_server_level(server), actor, &player->leftovers);
    return !vx_bytes_equal(vx_writer_bytes(now), vx_writer_bytes(&player->components));
}

void vx_players_save_due(vx_server *server) {
    /* All in one step: their records share pages, so one commit costs far less than many. */
    bool with_movement =
        vx_server_tick(server) % SAVE_INTERVAL_STEPS == 0 && !server->saving.status.full;
    VX_EACH (client, &server->clients.all) {
        const vx_actor *actor = vx_actor_deref((*client)->actor);
        vx_player *player = &(*client)->player;
        if (actor && (components_changed(server, *client, actor) ||
                      (with_movement && !vx_motion_equal(&actor->motion, &player->motion))))
            vx_player_save(server, *client);
    }
}

void vx_players_save_all(vx_server *server) {
    VX_EACH (client, &server->clients.all)
        if ((*client)->state == VX_CONNECTION_PLAYING)
            vx_player_save(server, *client);
}
