/* Shared names. Each owner gets a player's record here, so that whatever names a player by their
 * local number also works for one who has only played elsewhere. */
#include <strings.h>

#include "core/log.h"
#include "core/text.h"
#include "server/accounts/players.h"
#include "server/cluster/accounts/records.h"
#include "server/cluster/custody.h"
#include "server/game/offline.h"

static vx_err decode(const vx_shared_record *record, vx_public_key *key,
                     char spelling[VX_MAX_NAME + 1]) {
    const vx_bytes value = record->value;
    if (value.size <= VX_KEY_SIZE || value.size > VX_KEY_SIZE + VX_MAX_NAME)
        return vx_fail(VX_ERR_CORRUPT, "it is not a key and a name");
    memcpy(key->bytes, value.data, VX_KEY_SIZE);
    memcpy(spelling, value.data + VX_KEY_SIZE, value.size - VX_KEY_SIZE);
    spelling[value.size - VX_KEY_SIZE] = '\0';
    VX_TRY(vx_player_check_name(spelling));
    return strcasecmp(spelling, record->id) ? vx_fail(VX_ERR_CORRUPT, "it is another name's")
                                            : VX_OK;
}

/* All zeroes for a key that is new here. */
static vx_err read_player(vx_store *store, const vx_public_key *key, vx_player *player) {
    const vx_err err = vx_player_read(store, key, player);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

static size_t place_of(const vx_player *player, const char *name) {
    size_t place = 0;
    while (place < player->name_count && strcasecmp(player->names[place], name) != 0)
        place++;
    return place;
}

static void drop_name(vx_shared_accounts *self, const vx_public_key *key, vx_player *player,
                      const char *name) {
    const size_t place = place_of(player, name);
    memmove(player->names[place], player->names[--player->name_count], sizeof player->names[0]);
    if (player->name_count && strcasecmp(player->name, name) == 0)
        vx_text_copy(player->name, sizeof player->name, player->names[0]);
    vx_player_put(self->accounts->store, key, player, vx_accounts_scratch(self->accounts));
    char text[VX_KEY_TEXT_SIZE];
    vx_log_warning("the name %s is another player's in the cluster; the key %s keeps all else, and "
                   "can join under another name",
                   name, vx_public_key_text(key, text));
}

/* With `moved`, a rekey has taken the name from the first key, and the whole player follows. One
 * exchange settles all their names, so the records of the others find nothing to do. */
static vx_err change_owner(vx_shared_accounts *self, const char *name, const vx_public_key keys[2],
                           bool moved) {
    vx_player players[2] = {0};
    vx_err err = VX_OK;
    for (int i = 0; i < (moved ? 2 : 1) && !err; i++) {
        self->effects.disconnect(self->effects.user, &keys[i],
                                 "a name has moved to or from your key; join again");
        err = vx_custody_release(self->cluster, &keys[i]);
        if (!err)
            err = read_player(self->accounts->store, &keys[i], &players[i]);
    }
    if (!err && place_of(&players[0], name) < players[0].name_count) {
        if (moved)
            vx_players_exchange(self->accounts, keys, players);
        else
            drop_name(self, &keys[0], &players[0], name);
        for (int i = 0; i < 2 && moved; i++)
            vx_assignments_refresh(self, &keys[i]);
    }
    vx_offline_outdate_reads(&self->cluster->common->offline);
    vx_player_free(&players[0]);
    vx_player_free(&players[1]);
    return err;
}

static vx_err give_name(vx_shared_accounts *self, const vx_public_key *key, const char *name,
                        bool is_owned) {
    vx_accounts *accounts = self->accounts;
    vx_common *common = self->cluster->common;
    vx_avatar *online = vx_avatar_with_key(&common->avatars, key);
    vx_player stored = {0}, *player = online ? &online->record : &stored;
    const vx_err err = online ? VX_OK : read_player(accounts->store, key, &stored);
    const bool is_new = !player->number;
    if (!err && (is_new || !is_owned)) {
        if (is_new) {
            stored = (vx_player){.world = UINT32_MAX, .home = UINT32_MAX, .unplaced = true};
            vx_player_register(accounts, key, &stored, name, false);
        }
        if (place_of(player, name) == player->name_count &&
            player->name_count < VX_MAX_NAMES_OF_A_KEY)
            vx_text_copy(player->names[player->name_count++], sizeof player->names[0], name);
        if (!online)
            vx_player_put(accounts->store, key, &stored, vx_accounts_scratch(accounts));
        vx_name_write(accounts, name, key);
        vx_identity who = {.number = player->number, .key = *key};
        vx_text_copy(who.name, sizeof who.name, name);
        vx_offline_outdate_player(&common->offline, &who);
        if (is_new)
            vx_assignments_refresh(self, key);
    }
    vx_player_free(&stored);
    return err;
}

static vx_err apply(vx_shared_accounts *self, const vx_shared_record *record,
                    const vx_shared_record *before) {
    vx_public_key keys[2]; /* the owner here, and the cluster's */
    char name[VX_MAX_NAME + 1], local[VX_MAX_NAME + 1];
    VX_TRY(decode(record, &keys[1], name));
    const bool found = !vx_name_read(self->accounts->store, name, &keys[0], local);
    const bool agrees = found && vx_public_key_equal(&keys[0], &keys[1]);
    /* Only a rekey gives a positive stamp. A name that was never shared is someone else's. */
    if (found && !agrees)
        VX_TRY(change_owner(self, name, keys, before && record->stamp > 0));
    return give_name(self, &keys[1], name, agrees);
}

static void prefetch(vx_store *store, const vx_shared_record *record) {
    vx_public_key key;
    vx_player player = {0};
    char name[VX_MAX_NAME + 1];
    if (decode(record, &key, name))
        return;
    (void)vx_player_read(store, &key, &player);
    (void)vx_name_read(store, name, &key, name);
    vx_player_free(&player);
}

static bool collect(vx_shared_accounts *self, const vx_record *local, vx_shared_record *record,
                    vx_writer *value) {
    char name[VX_MAX_NAME + 1];
    vx_reader reader = vx_reader_of(local->value);
    const vx_bytes key = vx_read_raw(&reader, VX_KEY_SIZE);
    vx_read_string(&reader, name, sizeof name);
    if (reader.failure || vx_player_check_name(name))
        return false;
    vx_write_raw(value, key.data, key.size);
    vx_write_raw(value, name, strlen(name));
    vx_text_copy(record->id, sizeof record->id, name);
    vx_text_fold(record->id);
    /* A claim later than any that the cluster has now. */
    record->stamp = -VX_MAX(self->state.join_stamp, self->accounts->now->unix_ms) - 1;
    return true;
}

const vx_shared_kind vx_shared_names = {.name = "name",
                                        .can_clash = true,
                                        .apply = apply,
                                        .prefetch = prefetch,
                                        .collect = collect,
                                        .table = VX_TABLE_NAMES};
