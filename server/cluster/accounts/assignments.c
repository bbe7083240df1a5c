/* Who has which role where. A player has one record for all servers, and one for each that has a
 * role of its own. The latter count only while they are the newer, so that an assignment for all
 * ends them, also those that the assigning server had not heard of. */
#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/accounts/players.h"
#include "server/cluster/accounts/records.h"

typedef struct holder {
    vx_public_key key;
    uint32_t number;               /* 0 until their name has arrived */
    VX_ARRAY(vx_assignment) roles; /* those that count; the first is for all servers */
} holder;

static holder *find(const vx_shared_accounts *self, const vx_public_key *key) {
    return vx_map_get(&self->roles_by_key, vx_key_bytes(key, sizeof *key));
}

static const char *role_here(const vx_shared_accounts *self, const holder *player) {
    if (!player)
        return "player";
    VX_EACH (each, &player->roles)
        if (strcmp(each->server, self->cluster->self.name) == 0)
            return each->role;
    return player->roles.items[0].role;
}

static vx_err note(vx_shared_accounts *self, const vx_shared_record *record, vx_public_key *key) {
    vx_assignment given = {.role = "player", .stamp = record->stamp};
    VX_TRY(vx_shared_parse_id(record->id, key, given.server));
    vx_reader reader = vx_reader_of(record->value);
    if (record->value.size)
        vx_read_string(&reader, given.role, sizeof given.role);
    VX_TRY(vx_reader_check(&reader));
    holder *player = find(self, key);
    if (!player) {
        player = VX_NEW(holder);
        player->key = *key;
        vx_array_push(&player->roles, (vx_assignment){.role = "player"});
        vx_map_put(&self->roles_by_key, vx_key_bytes(key, sizeof *key), player);
    }
    if (!given.server[0])
        player->roles.items[0] = given;
    const int64_t ended = player->roles.items[0].stamp;
    for (size_t i = player->roles.count - 1; i > 0; i--)
        if (player->roles.items[i].stamp <= ended ||
            strcmp(player->roles.items[i].server, given.server) == 0)
            vx_array_swap_remove(&player->roles, i);
    if (given.server[0] && record->value.size && given.stamp > ended)
        vx_array_push(&player->roles, given);
    return VX_OK;
}

/* Finds the number of the key's player, which a rekey changes. False if there is none. */
static bool identify(vx_shared_accounts *self, const vx_public_key *key, vx_identity *who) {
    const vx_avatar *online = vx_avatar_with_key(&self->cluster->common->avatars, key);
    vx_player stored = {0};
    *who = online ? online->identity : (vx_identity){0};
    if (!online && !vx_player_read(self->accounts->store, key, &stored)) {
        who->number = stored.number;
        vx_text_copy(who->name, sizeof who->name, stored.name);
    }
    vx_player_free(&stored);
    holder *player = find(self, key);
    if (player && vx_map_get(&self->roles_by_number, vx_key_number(player->number)) == player)
        vx_map_remove(&self->roles_by_number, vx_key_number(player->number));
    if (player)
        player->number = who->number;
    if (player && who->number)
        vx_map_put(&self->roles_by_number, vx_key_number(who->number), player);
    else if (who->number)
        vx_map_remove(&self->roles_by_number, vx_key_number(who->number));
    return who->number != 0;
}

static const char *local_role(const vx_shared_accounts *self, uint32_t number) {
    const vx_member *member = vx_map_get(&self->accounts->roles.members, vx_key_number(number));
    return member ? member->role : "player";
}

/* Returns whether the role here has changed. */
static bool set_local_role(vx_shared_accounts *self, const vx_public_key *key) {
    vx_identity who;
    const char *role = role_here(self, find(self, key));
    if (!identify(self, key, &who) || strcmp(local_role(self, who.number), role) == 0)
        return false;
    vx_role_assign_named(&self->accounts->roles, role, who.number, who.name);
    return true;
}

void vx_assignments_refresh(vx_shared_accounts *self, const vx_public_key *key) {
    if (set_local_role(self, key))
        self->effects.on_role(self->effects.user, key, role_here(self, find(self, key)));
}

static vx_err apply(vx_shared_accounts *self, const vx_shared_record *record,
                    const vx_shared_record *before) {
    (void)before;
    vx_public_key key;
    VX_TRY(note(self, record, &key));
    vx_assignments_refresh(self, &key);
    return VX_OK;
}

static void prefetch(vx_store *store, const vx_shared_record *record) {
    vx_public_key key;
    vx_player player = {0};
    if (!vx_shared_parse_id(record->id, &key, (char[VX_CLUSTER_NAME_SIZE]){0}))
        (void)vx_player_read(store, &key, &player);
    vx_player_free(&player);
}

static void spell_id(vx_shared_record *record, const vx_public_key *key, const char *server) {
    char text[VX_KEY_TEXT_SIZE];
    snprintf(record->id, sizeof record->id, "%s%s%s", vx_public_key_text(key, text),
             *server ? "@" : "", server);
}

vx_err vx_sharing_assign(vx_shared_accounts *self, const vx_public_key *key, const char *server,
                         const vx_role *role) {
    if (self->accounts->roles.members.count >= VX_MAX_MEMBERS &&
        role != self->accounts->roles.all.items[VX_RANK_PLAYER])
        return vx_fail(VX_ERR_LIMIT, "%d players have a role already", VX_MAX_MEMBERS);
    vx_writer value = {0};
    vx_write_string(&value, role->name);
    vx_shared_record record = {.kind = &vx_shared_assignments, .value = vx_writer_bytes(&value)};
    spell_id(&record, key, server);
    vx_shared_publish(self, &record);
    const vx_err err = note(self, &record, &(vx_public_key){0});
    vx_writer_free(&value);
    set_local_role(self, key);
    return err;
}

static bool collect(vx_shared_accounts *self, const vx_record *local, vx_shared_record *record,
                    vx_writer *value) {
    vx_public_key key;
    vx_reader reader = vx_reader_of(local->value);
    const char *role = local_role(self, (uint32_t)vx_read_varint(&reader, UINT32_MAX));
    if (reader.failure || local->key.size != sizeof key.bytes)
        return false;
    memcpy(key.bytes, local->key.data, sizeof key.bytes);
    if (strcmp(role, role_here(self, find(self, &key))) == 0)
        return false;
    spell_id(record, &key, self->state.roles_everywhere ? "" : self->cluster->self.name);
    record->stamp = self->state.join_stamp;
    vx_write_string(value, role);
    return true;
}

size_t vx_sharing_roles_of(const vx_cluster *cluster, uint32_t player_number,
                           const vx_assignment **assignments) {
    const holder *player =
        vx_sharing_is_on(cluster)
            ? vx_map_get(&cluster->accounts->roles_by_number, vx_key_number(player_number))
            : NULL;
    *assignments = player ? player->roles.items : NULL;
    return player ? player->roles.count : 0;
}

const vx_role *vx_sharing_role_everywhere(const vx_cluster *cluster, uint32_t player_number) {
    const vx_assignment *roles;
    const bool any = vx_sharing_roles_of(cluster, player_number, &roles);
    return vx_role_or_lost(&cluster->common->accounts->roles, any ? roles[0].role : "player");
}

vx_err vx_sharing_check_unassigned(const vx_shared_accounts *self, const vx_role *role) {
    VX_MAP_EACH (entry, &self->roles_by_key) {
        const holder *player = entry->value;
        char key[VX_KEY_TEXT_SIZE];
        VX_EACH (each, &player->roles)
            if (strcmp(each->role, role->name) == 0 &&
                strcmp(role_here(self, player), role->name) != 0)
                return vx_fail(VX_ERR_REFUSED, "%s still has it on %s; assign another first",
                               vx_public_key_text(&player->key, key),
                               each->server[0] ? each->server : "other servers");
    }
    return VX_OK;
}

static vx_err load_version(void *user, const vx_record *stored) {
    vx_shared_record record;
    if (!vx_version_decode(stored, &record) || note(user, &record, &(vx_public_key){0}))
        vx_log_warning("the record of a shared role is damaged, and is left out");
    return VX_OK;
}

vx_err vx_assignments_load(vx_shared_accounts *self) {
    vx_assignments_free(self);
    vx_writer prefix = {0};
    vx_version_prefix(self->state.cluster_id, &vx_shared_assignments, &prefix);
    const vx_err err = vx_store_scan(self->accounts->store, VX_TABLE_CLUSTER,
                                     vx_writer_bytes(&prefix), prefix.size, load_version, self);
    vx_writer_free(&prefix);
    VX_MAP_EACH (entry, &self->roles_by_key)
        identify(self, &((const holder *)entry->value)->key, &(vx_identity){0});
    return err;
}

void vx_assignments_free(vx_shared_accounts *self) {
    VX_MAP_EACH (entry, &self->roles_by_key) {
        holder *player = entry->value;
        vx_array_free(&player->roles);
        free(player);
    }
    vx_map_free(&self->roles_by_key);
    vx_map_free(&self->roles_by_number);
}

const vx_shared_kind vx_shared_assignments = {.name = "assignment",
                                              .apply = apply,
                                              .prefetch = prefetch,
                                              .collect = collect,
                                              .table = VX_TABLE_PLAYERS,
                                              .head_size = VX_MAX_VARINT_SIZE};
