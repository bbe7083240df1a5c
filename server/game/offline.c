#include "server/game/offline.h"

#include "core/log.h"
#include "core/text.h"
#include "server/game/common.h"

enum { KEPT_STEPS = VX_KEPT_PLAYER_SECONDS * 1000 / VX_STEP_MS, SWEEP_STEPS = 64 };

/* ---- Reads that are out of date ---- */

static size_t place_of_name(const char *name) {
    char folded[VX_MAX_NAME + 1];
    vx_text_copy(folded, sizeof folded, name);
    vx_text_fold(folded);
    return vx_key_string(folded).low % VX_READ_MARKS;
}

static size_t place_of_key(const vx_public_key *key) {
    return vx_key_bytes(key, sizeof *key).low % VX_READ_MARKS;
}

bool vx_offline_left_since(const vx_offline *offline, uint64_t mark, const char *name,
                           const vx_public_key *key) {
    return offline->mark_of_all > mark || (name && offline->marks[place_of_name(name)] > mark) ||
           (key && offline->marks[place_of_key(key)] > mark);
}

bool vx_offline_dropped_since(const vx_offline *offline, uint64_t mark, uint32_t number) {
    return number && offline->marks[number % VX_READ_MARKS] > mark;
}

void vx_offline_outdate_reads(vx_offline *offline) {
    offline->mark_of_all = ++offline->mark;
}

/* ---- Kept players ---- */

static vx_kept_player *find(const vx_offline *offline, uint32_t number) {
    return vx_map_get(&offline->by_number, vx_key_number(number));
}

static void move_data(vx_mod_data *to, vx_mod_data *from) {
    vx_mod_data_free(to);
    *to = *from;
    *from = (vx_mod_data){0};
}

static void drop(vx_offline *offline, size_t place) {
    vx_kept_player *player = offline->kept.items[place];
    offline->marks[player->number % VX_READ_MARKS] = ++offline->mark;
    vx_map_remove(&offline->by_number, vx_key_number(player->number));
    vx_array_swap_remove(&offline->kept, place);
    vx_mod_data_free(&player->data);
    free(player);
}

/* Never one that a script has been given in this step. */
static bool drop_least_recent(vx_offline *offline, uint64_t tick) {
    size_t oldest = SIZE_MAX;
    for (size_t i = 0; i < offline->kept.count; i++) {
        const vx_kept_player *player = offline->kept.items[i];
        if (!player->holders && player->used_tick < tick) {
            oldest = i;
            tick = player->used_tick;
        }
    }
    if (oldest != SIZE_MAX)
        drop(offline, oldest);
    return oldest != SIZE_MAX;
}

vx_kept_player *vx_offline_hold(vx_common *common, const vx_identity *who, vx_mod_data *read) {
    vx_offline *offline = &common->offline;
    const uint32_t number = who->number;
    vx_kept_player *player = find(offline, number);
    if (!player) {
        if (offline->kept.count == VX_MAX_KEPT_PLAYERS && !drop_least_recent(offline, common->tick))
            return NULL;
        player = VX_NEW(vx_kept_player);
        player->number = number;
        if (!vx_avatar_numbered(&common->avatars, number))
            move_data(&player->data, read);
        vx_array_push(&offline->kept, player);
        vx_map_put(&offline->by_number, vx_key_number(number), player);
    }
    player->key = who->key;
    player->holders++;
    return player;
}

void vx_offline_release(vx_common *common, vx_kept_player *player) {
    player->holders--;
    player->used_tick = common->tick;
}

vx_mod_data *vx_player_mod_data(vx_common *common, uint32_t number) {
    vx_avatar *avatar = vx_avatar_numbered(&common->avatars, number);
    vx_kept_player *player = find(&common->offline, number);
    if (player)
        player->used_tick = common->tick;
    return avatar ? &avatar->mod_data : player ? &player->data : NULL;
}

void vx_offline_join(vx_offline *offline, vx_avatar *avatar) {
    vx_kept_player *player = find(offline, avatar->identity.number);
    if (player)
        move_data(&avatar->mod_data, &player->data);
}

void vx_offline_outdate_player(vx_offline *offline, const vx_identity *who) {
    offline->marks[place_of_name(who->name)] = offline->marks[place_of_key(&who->key)] =
        offline->marks[who->number % VX_READ_MARKS] = ++offline->mark;
}

void vx_offline_leave(vx_offline *offline, vx_avatar *avatar) {
    vx_offline_outdate_player(offline, &avatar->identity);
    vx_kept_player *player = find(offline, avatar->identity.number);
    if (player)
        move_data(&player->data, &avatar->mod_data);
}

void vx_offline_reload(vx_common *common, const vx_identity *who) {
    vx_offline_outdate_player(&common->offline, who);
    vx_kept_player *player = find(&common->offline, who->number);
    if (!player)
        return;
    vx_mod_data read = {0};
    if (vx_mod_data_read(vx_common_store(common), who->number, &read))
        vx_log_error("cannot read what mods keep for %s: %s", who->name, vx_error_message());
    move_data(&player->data, &read);
}

vx_err vx_offline_borrow(vx_common *common, const vx_public_key *key, unsigned steps,
                         uint64_t *loan) {
    vx_lender *lender = common->offline.lender;
    return lender ? lender->borrow(lender, key, steps, loan) : VX_OK;
}

vx_err vx_offline_check_here(vx_common *common, uint32_t number) {
    const vx_kept_player *player = find(&common->offline, number);
    if (!player || vx_avatar_numbered(&common->avatars, number))
        return VX_OK;
    const vx_err err = vx_offline_borrow(common, &player->key, VX_SCRIPT_LOAN_STEPS, NULL);
    return err == VX_ERR_NOT_LOADED
               ? vx_fail(VX_ERR_BUSY, "that player's storage is not on this server now; use "
                                      "players.lookup()")
               : err;
}

void vx_offline_step(vx_common *common) {
    vx_offline *offline = &common->offline;
    if (!offline->kept.count || common->tick % SWEEP_STEPS)
        return;
    for (size_t i = offline->kept.count; i-- > 0;) {
        const vx_kept_player *player = offline->kept.items[i];
        if (!player->holders && common->tick - player->used_tick > KEPT_STEPS)
            drop(offline, i);
    }
}

void vx_offline_write_digest(const vx_offline *offline, vx_writer *out) {
    VX_EACH (player, &offline->kept) {
        vx_write_varint(out, (*player)->number);
        vx_mod_data_write_digest(&(*player)->data, out);
    }
}

void vx_offline_free(vx_offline *offline) {
    while (offline->kept.count)
        drop(offline, offline->kept.count - 1);
    vx_array_free(&offline->kept);
    vx_map_free(&offline->by_number);
}
