#include "server/accounts/players.h"

#include <ctype.h>

#include "core/text.h"
#include "server/accounts/accounts.h"
#include "server/accounts/authors.h"
#include "server/accounts/tokens.h"
#include "world/level/record.h"
#include "world/storage/keys.h"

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

static void read_respawn(vx_reader *reader, vx_player *player) {
    player->has_respawn = vx_reader_left(reader) && vx_read_bool(reader);
    player->respawn = (vx_pos){0};
    if (!player->has_respawn)
        return;
    player->respawn.chunk = vx_read_ivec3(reader);
    player->respawn.offset = vx_read_ivec3(reader);
    if (!vx_pos_valid(player->respawn))
        vx_reader_reject(reader, "the place of a respawn is outside the world");
}

static void write_respawn(vx_writer *record, const vx_player *player) {
    vx_write_bool(record, player->has_respawn);
    if (!player->has_respawn)
        return;
    vx_write_ivec3(record, player->respawn.chunk);
    vx_write_ivec3(record, player->respawn.offset);
}

static void read_whereabouts(vx_reader *reader, vx_player *player) {
    player->group = (vx_group){VX_MAIN_WORLD};
    if (!vx_reader_left(reader))
        return;
    player->world = (uint32_t)vx_read_varint(reader, UINT32_MAX);
    vx_read_string(reader, player->group.name, sizeof player->group.name);
    player->home = (uint32_t)vx_read_varint(reader, UINT32_MAX);
    player->unplaced = vx_read_bool(reader);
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
        if (vx_reader_left(&reader)) {
            const vx_bytes belongings = vx_read_blob(&reader, SIZE_MAX);
            vx_write_raw(&player->belongings, belongings.data, belongings.size);
        }
        read_respawn(&reader, player);
        read_whereabouts(&reader, player);
        err = vx_reader_check(&reader);
    }
    vx_writer_free(&record);
    return err;
}

void vx_player_free(vx_player *player) {
    vx_writer_free(&player->components);
    vx_writer_free(&player->belongings);
    vx_parked_free(&player->parked);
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

void vx_player_change_world(vx_store *store, vx_player *player, const vx_world_record *world) {
    if (!world->temporary)
        player->home = world->number;
    if (player->world == world->number)
        return;
    if (player->actor && !player->unplaced)
        vx_parked_put_place(store, player->number, &player->parked,
                            &(vx_parked_place){player->world, player->motion, player->look,
                                               player->has_respawn, player->respawn});
    const vx_parked_place *parked = vx_parked_place_in(&player->parked, world->number);
    const vx_parked_place place = parked ? *parked : (vx_parked_place){0};
    player->world = world->number;
    player->unplaced = !parked;
    player->motion = place.motion;
    player->look = place.look;
    player->has_respawn = place.has_respawn;
    player->respawn = place.respawn;
    vx_parked_delete_place(store, player->number, &player->parked, world->number);
}

void vx_player_change_group(vx_store *store, vx_player *player, const vx_group *group) {
    if (vx_group_equal(&player->group, group))
        return;
    const vx_parked_belongings left = {player->group, false, player->components,
                                       player->belongings};
    const vx_parked_belongings taken =
        vx_parked_take_belongings(store, player->number, &player->parked, group);
    VX_ASSERT(!taken.damaged);
    vx_parked_put_belongings(store, player->number, &player->parked, left);
    player->group = *group;
    player->components = taken.components;
    player->belongings = taken.belongings;
}

void vx_name_write(vx_accounts *accounts, const char *name, const vx_public_key *owner) {
    uint8_t folded[VX_MAX_NAME];
    vx_writer *record = vx_accounts_scratch(accounts);
    vx_write_raw(record, owner->bytes, VX_KEY_SIZE);
    vx_write_string(record, name);
    vx_store_put(accounts->store, VX_TABLE_NAMES, fold_name(name, folded), vx_writer_bytes(record));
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
    vx_write_blob(record, vx_writer_bytes(&player->belongings));
    write_respawn(record, player);
    vx_write_varint(record, player->world);
    vx_write_string(record, player->group.name);
    vx_write_varint(record, player->home);
    vx_write_bool(record, player->unplaced);
    vx_store_put(store, VX_TABLE_PLAYERS, key_bytes(key), vx_writer_bytes(record));
}

void vx_player_delete(vx_store *store, const vx_public_key *key, const vx_player *player) {
    uint8_t folded[VX_MAX_NAME];
    vx_store_delete(store, VX_TABLE_PLAYERS, key_bytes(key));
    for (size_t i = 0; i < player->name_count; i++)
        vx_store_delete(store, VX_TABLE_NAMES, fold_name(player->names[i], folded));
}

void vx_players_exchange(vx_accounts *accounts, const vx_public_key keys[2],
                         const vx_player *players) {
    for (int i = 0; i < 2; i++) {
        const vx_player *player = &players[1 - i];
        vx_tokens_revoke_of(accounts, &keys[i]);
        if (player->number)
            vx_player_put(accounts->store, &keys[i], player, vx_accounts_scratch(accounts));
        else
            vx_store_delete(accounts->store, VX_TABLE_PLAYERS, key_bytes(&keys[i]));
        for (size_t n = 0; n < player->name_count; n++)
            vx_name_write(accounts, player->names[n], &keys[i]);
    }
}

void vx_player_register(vx_accounts *accounts, const vx_public_key *key, vx_player *player,
                        const char *name, bool name_is_new) {
    if (!player->number)
        player->number = accounts->header->next_player_number++;
    if (strcmp(player->name, name) != 0)
        vx_author_write(accounts, player->number, name);
    vx_text_copy(player->name, sizeof player->name, name);
    if (name_is_new) {
        vx_text_copy(player->names[player->name_count++], sizeof player->names[0], name);
        vx_name_write(accounts, name, key);
    }
}
