#include "server/transfers/transfers.h"

#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/game/events.h"
#include "server/game/presence.h"
#include "server/sessions/transfer_packets.h"
#include "server/worlds/travel.h"

enum { NEWS_AT_ONCE = 256 };

typedef enum stage {
    RESERVING, /* the database is being asked */
    RESERVED,
    OFFERED,   /* the client is trying the target */
    ELSEWHERE, /* the player is not here, and the database will tell the outcome */
} stage;

struct vx_transfer {
    unsigned references;
    vx_transfers *owner;
    stage stage;
    vx_transfer_manner manner;
    vx_public_key player;
    vx_avatar_id avatar; /* none if they are on another member */
    uint64_t request, deadline_ms;
    int64_t id;       /* of its row, or 0 */
    bool is_anothers; /* another member has asked for it, and gets the outcome */
    vx_transfer_packet packet;
    uint8_t target_key[VX_KEY_SIZE];
    vx_err outcome;
    char *message;
};

struct vx_transfers {
    vx_subscriber subscriber;
    vx_cluster *cluster;
    vx_sessions *sessions;
    VX_ARRAY(vx_transfer *) all; /* one that has ended leaves it in the next step */
    vx_map by_player;            /* those under way */
    VX_ARRAY(struct arrival {
        vx_public_key player;
        char world[VX_WORLD_NAME_SIZE];
    })
    arrivals; /* who is yet to go on to a world */
};

static vx_key key_of(const vx_public_key *player) {
    return vx_key_bytes(player->bytes, sizeof player->bytes);
}

static vx_transfer *transfer_of(const vx_transfers *self, const vx_public_key *player) {
    return vx_map_get(&self->by_player, key_of(player));
}

static void put_player(vx_writer *params, const vx_public_key *player) {
    vx_sql_put_bytes(params, (vx_bytes){player->bytes, sizeof player->bytes});
}

static vx_avatar *playing_avatar(const vx_transfer *transfer) {
    vx_avatar *avatar = vx_avatar_get(&transfer->owner->cluster->common->avatars, transfer->avatar);
    return avatar && avatar->state == VX_AVATAR_PLAYING ? avatar : NULL;
}

bool vx_is_transferring(const vx_cluster *cluster, const vx_public_key *player) {
    return cluster && transfer_of(cluster->transfers, player);
}

size_t vx_transfers_under_way(const vx_cluster *cluster) {
    return cluster->transfers->by_player.count;
}

vx_err vx_transfer_outcome(const vx_transfer *transfer) {
    if (!transfer->outcome)
        return VX_OK;
    return vx_fail(transfer->outcome, "%s",
                   transfer->message ? transfer->message : "it is under way");
}

const char *vx_transfer_target(const vx_transfer *transfer) {
    return transfer->stage >= OFFERED ? transfer->packet.name : "";
}

void vx_transfer_release(vx_transfer *transfer) {
    if (!transfer || --transfer->references)
        return;
    free(transfer->message);
    free(transfer);
}

/* ---- Ending ---- */

static void end(vx_transfer *transfer, vx_err outcome) {
    transfer->outcome = outcome;
    transfer->message = outcome ? vx_copy_string(vx_error_message()) : NULL;
    vx_cluster_cancel(transfer->owner->cluster, transfer->request);
    vx_map_remove(&transfer->owner->by_player, key_of(&transfer->player));
}

/* If the database is away, the row expires. */
static void report_failure(vx_cluster *cluster, int64_t id, const vx_public_key *player,
                           const char *reason) {
    vx_writer params = {0};
    vx_sql_put_int(&params, id);
    put_player(&params, player);
    vx_sql_put_text(&params, reason);
    (void)vx_cluster_ask(cluster, "SELECT voxeld.fail_transfer($1, $2, $3)", &params, NULL, NULL,
                         NULL);
}

void vx_transfer_explain(vx_sessions *sessions, const vx_avatar *avatar, const char *reason) {
    char text[VX_ERROR_MESSAGE_SIZE + 32];
    snprintf(text, sizeof text, "You cannot change server: %s", reason);
    vx_sessions_offer_lines(sessions, avatar, text);
}

static void fail(vx_transfer *transfer, vx_err err) {
    vx_transfers *self = transfer->owner;
    const vx_avatar *avatar = playing_avatar(transfer);
    end(transfer, err);
    if (transfer->id)
        report_failure(self->cluster, transfer->id, &transfer->player, transfer->message);
    /* Later the client knows the reason itself. */
    if (avatar && transfer->manner == VX_TRANSFER_EXPLAINED && transfer->stage < OFFERED)
        vx_transfer_explain(self->sessions, avatar, transfer->message);
}

/* ---- Beginning ---- */

static vx_err read_reservation(vx_transfer *transfer, vx_sql_rows *rows) {
    vx_transfer_packet *packet = &transfer->packet;
    char refusal[VX_MAX_STAY_REASON];
    vx_sql_next_row(rows);
    vx_sql_get_text(rows, refusal, sizeof refusal);
    VX_TRY(vx_sql_check(rows));
    if (*refusal)
        return vx_fail(VX_ERR_REFUSED, "%s", refusal);
    transfer->id = vx_sql_get_int(rows, 1, INT64_MAX);
    vx_sql_get_text(rows, packet->name, sizeof packet->name);
    vx_sql_get_text(rows, packet->address, sizeof packet->address);
    vx_sql_get_raw(rows, transfer->target_key, sizeof transfer->target_key);
    packet->key = (vx_bytes){transfer->target_key, sizeof transfer->target_key};
    return vx_sql_check(rows);
}

static void on_reserved(void *user, vx_err err, vx_sql_rows *rows) {
    vx_transfer *transfer = user;
    err = err ? err : read_reservation(transfer, rows);
    if (err)
        fail(transfer, err);
    else
        transfer->stage = RESERVED;
}

static void on_passed_on(void *user, vx_err err, vx_sql_rows *rows) {
    vx_transfer *transfer = user;
    if (!err && !vx_sql_next_row(rows))
        err = vx_fail(VX_ERR_NOT_FOUND, "the player is not online");
    if (!err) {
        transfer->id = vx_sql_get_int(rows, 1, INT64_MAX);
        err = vx_sql_check(rows);
    }
    if (err)
        end(transfer, err);
    else
        transfer->stage = ELSEWHERE;
}

vx_err vx_transfer_check(const vx_transfer_def *def) {
    char world[VX_WORLD_NAME_SIZE];
    if (!*def->to || strlen(def->to) > VX_MAX_SERVER_NAME || !vx_text_is_printable(def->to))
        return vx_fail(VX_ERR_INVALID, "a server or group has a name of 1 to %d letters",
                       VX_MAX_SERVER_NAME);
    return def->world && *def->world ? vx_world_name_fold(def->world, world) : VX_OK;
}

/* `asked_id` is the row of another member's request, or 0. */
static vx_err begin(vx_transfers *self, const vx_public_key *player, const vx_transfer_def *def,
                    int64_t asked_id, vx_transfer **begun) {
    const vx_avatar *avatar = vx_avatar_with_key(&self->cluster->common->avatars, player);
    VX_TRY(vx_transfer_check(def));
    if (transfer_of(self, player))
        return vx_fail(VX_ERR_BUSY, "the player is on the way to a server already");
    if (self->all.count == VX_MAX_TRANSFERS)
        return vx_fail(VX_ERR_BUSY, "%d transfers are under way", VX_MAX_TRANSFERS);
    if (avatar ? avatar->state != VX_AVATAR_PLAYING : asked_id != 0)
        return vx_fail(VX_ERR_BUSY, "the player is just joining or leaving");
    vx_transfer *transfer = VX_NEW(vx_transfer);
    *transfer =
        (vx_transfer){.references = 1,
                      .owner = self,
                      .manner = def->manner,
                      .player = *player,
                      .avatar = avatar ? avatar->id : (vx_avatar_id){0},
                      .deadline_ms = vx_common_ms(self->cluster->common) + VX_TRANSFER_ANSWER_MS +
                                     (avatar ? 0 : VX_TRANSFER_ARRIVAL_MS),
                      .id = asked_id,
                      .is_anothers = asked_id != 0,
                      .outcome = VX_ERR_NOT_LOADED};
    vx_writer params = {0};
    if (avatar)
        vx_sql_put_int(&params, asked_id);
    put_player(&params, player);
    vx_sql_put_text(&params, def->to);
    vx_sql_put_text(&params, def->world ? def->world : "");
    const vx_err err =
        vx_cluster_ask(self->cluster,
                       avatar ? "SELECT * FROM voxeld.reserve_place($1, $2, $3, $4)"
                              : "SELECT * FROM voxeld.ask_transfer($1, $2, $3)",
                       &params, avatar ? on_reserved : on_passed_on, transfer, &transfer->request);
    if (err) {
        free(transfer);
        return err;
    }
    vx_array_push(&self->all, transfer);
    vx_map_put(&self->by_player, key_of(player), transfer);
    if (begun) {
        transfer->references++;
        *begun = transfer;
    }
    return VX_OK;
}

vx_err vx_transfer_begin(vx_cluster *cluster, const vx_public_key *player,
                         const vx_transfer_def *def, vx_transfer **transfer) {
    VX_TRY(vx_cluster_check_up(cluster));
    return begin(cluster->transfers, player, def, 0, transfer);
}

/* ---- The step ---- */

static vx_err tell_in_words(vx_transfer *transfer, const vx_avatar *avatar) {
    const vx_transfer_packet *packet = &transfer->packet;
    const bool forced = transfer->manner == VX_TRANSFER_FORCED;
    char text[VX_MAX_NOTICE];
    snprintf(text, sizeof text, "%s %s, connect to %s",
             forced ? "the server is stopping; to play on at"
                    : "Your client cannot change server by itself. To go to",
             packet->name, packet->address);
    if (forced)
        vx_sessions_send_away(transfer->owner->sessions, avatar, text);
    else
        vx_sessions_offer_lines(transfer->owner->sessions, avatar, text);
    transfer->manner = VX_TRANSFER_QUIET;
    return vx_fail(VX_ERR_VERSION, "the client cannot follow, and was told to connect to %s at %s",
                   packet->name, packet->address);
}

static vx_err offer(vx_transfer *transfer, vx_avatar *avatar) {
    vx_sessions *sessions = transfer->owner->sessions;
    vx_actor *actor = vx_actor_deref(avatar->actor);
    if (!actor)
        return vx_fail(VX_ERR_CANCELLED, "the player has left");
    if (transfer->manner != VX_TRANSFER_FORCED)
        VX_TRY(vx_events_ask(
            avatar->game, &(vx_event){VX_ON_CHANGE_SERVER, actor, .text = transfer->packet.name}));
    if (!vx_sessions_can_transfer(sessions, avatar))
        return tell_in_words(transfer, avatar);
    vx_avatar_log(avatar->game, avatar, VX_LOG_VISITS, "%s is sent to %s", avatar->identity.name,
                  transfer->packet.name);
    vx_sessions_send_transfer(sessions, avatar, &transfer->packet);
    transfer->stage = OFFERED;
    return VX_OK;
}

static vx_err advance(vx_transfer *transfer) {
    const vx_transfers *self = transfer->owner;
    if (vx_common_ms(self->cluster->common) >= transfer->deadline_ms)
        return vx_fail(VX_ERR_TIMEOUT, transfer->stage == ELSEWHERE
                                           ? "no arrival was reported in time"
                                           : "the player did not set out in time");
    if (transfer->stage == RESERVING || transfer->stage == ELSEWHERE)
        return VX_OK;
    vx_avatar *avatar = playing_avatar(transfer);
    if (!avatar)
        return vx_fail(VX_ERR_CANCELLED, "the player has left");
    if (transfer->stage == RESERVED)
        return offer(transfer, avatar);
    const char *reason = vx_sessions_stay_reason(self->sessions, avatar);
    return reason ? vx_fail(VX_ERR_REFUSED, "the client could not join %s: %s",
                            transfer->packet.name, reason)
                  : VX_OK;
}

static void send_to_world(vx_transfers *self, const struct arrival *arrival) {
    vx_worlds *worlds = self->cluster->worlds;
    vx_avatar *avatar = vx_avatar_with_key(&worlds->common.avatars, &arrival->player);
    vx_world_entry *to;
    if (!avatar || avatar->state != VX_AVATAR_PLAYING)
        return;
    if (vx_worlds_find(worlds, arrival->world, &to) ||
        (to->game != avatar->game &&
         vx_travel_begin(worlds, avatar, to, &(vx_destination){0}, NULL)))
        vx_sessions_offer_lines(self->sessions, avatar, vx_error_message());
}

void vx_transfers_step(vx_cluster *cluster) {
    if (!cluster)
        return;
    vx_transfers *self = cluster->transfers;
    VX_EACH (arrival, &self->arrivals)
        send_to_world(self, arrival);
    self->arrivals.count = 0;
    size_t kept = 0;
    /* By index, since the mods that are asked may begin more. */
    for (size_t i = 0; i < self->all.count; i++) {
        vx_transfer *transfer = self->all.items[i];
        const vx_err err = transfer->outcome == VX_ERR_NOT_LOADED ? advance(transfer) : VX_OK;
        if (err && transfer->outcome == VX_ERR_NOT_LOADED)
            fail(transfer, err);
        if (transfer->outcome == VX_ERR_NOT_LOADED)
            self->all.items[kept++] = transfer;
        else
            vx_transfer_release(transfer);
    }
    self->all.count = kept;
}

/* ---- Joining and leaving ---- */

static void on_arrival_noted(void *user, vx_err err, vx_sql_rows *rows) {
    vx_transfers *self = user;
    struct arrival arrival;
    if (err || !vx_sql_next_row(rows))
        return;
    vx_sql_get_raw(rows, arrival.player.bytes, sizeof arrival.player.bytes);
    vx_sql_get_text(rows, arrival.world, sizeof arrival.world);
    if (!vx_sql_check(rows))
        vx_array_push(&self->arrivals, arrival);
}

static void on_join(vx_transfers *self, const vx_avatar *avatar) {
    vx_sessions_name_server(self->sessions, avatar, self->cluster->self.name);
    vx_writer params = {0};
    put_player(&params, &avatar->identity.key);
    (void)vx_cluster_ask(self->cluster, "SELECT * FROM voxeld.note_arrival($1)", &params,
                         on_arrival_noted, self, NULL);
}

static void on_leave(vx_transfers *self, const vx_avatar *avatar) {
    vx_transfer *transfer = transfer_of(self, &avatar->identity.key);
    if (!transfer || transfer->stage != OFFERED || !vx_sessions_has_let_go(self->sessions, avatar))
        return;
    transfer->stage = ELSEWHERE;
    transfer->deadline_ms = vx_common_ms(self->cluster->common) + VX_TRANSFER_ARRIVAL_MS;
    if (transfer->is_anothers)
        end(transfer, VX_OK);
}

static vx_err on_event(vx_subscriber *subscriber, vx_event *event) {
    if (event->kind != VX_ON_JOIN && event->kind != VX_ON_LEAVE)
        return VX_OK;
    const vx_avatar *avatar = vx_avatar_of_actor(event->game, event->actor);
    if (avatar)
        (event->kind == VX_ON_JOIN ? on_join : on_leave)((vx_transfers *)subscriber, avatar);
    return VX_OK;
}

/* ---- News from the database ---- */

static vx_err take_row(vx_transfers *self, vx_sql_rows *rows) {
    char state[16], server[VX_MAX_SERVER_NAME + 1], world[VX_WORLD_NAME_SIZE];
    char reason[VX_ERROR_MESSAGE_SIZE];
    vx_public_key player;
    vx_sql_get_text(rows, state, sizeof state);
    const int64_t id = vx_sql_get_int(rows, 1, INT64_MAX);
    vx_sql_get_raw(rows, player.bytes, sizeof player.bytes);
    vx_sql_get_text(rows, server, sizeof server);
    vx_sql_get_text(rows, world, sizeof world);
    vx_sql_get_text(rows, reason, sizeof reason);
    VX_TRY(vx_sql_check(rows));
    vx_transfer *transfer = transfer_of(self, &player);
    if (strcmp(state, "taken") == 0) {
        if (begin(self, &player, &(vx_transfer_def){server, world, VX_TRANSFER_QUIET}, id, NULL))
            report_failure(self->cluster, id, &player, vx_error_message());
    } else if (transfer && transfer->id == id) {
        transfer->stage = ELSEWHERE;
        vx_text_copy(transfer->packet.name, sizeof transfer->packet.name, server);
        end(transfer,
            strcmp(state, "arrived") == 0 ? VX_OK : vx_fail(VX_ERR_REFUSED, "%s", reason));
    }
    return VX_OK;
}

static bool take_news(void *part, vx_sql_rows *rows) {
    while (vx_sql_next_row(rows))
        if (take_row(part, rows))
            vx_log_warning("cannot read a transfer: %s", vx_error_message());
    return rows->count >= NEWS_AT_ONCE;
}

static void put_news_params(void *part, vx_writer *params) {
    (void)part;
    vx_sql_put_int(params, NEWS_AT_ONCE);
}

/* ---- The part ---- */

static bool is_busy(void *part) {
    const vx_transfers *self = part;
    return self->all.count || self->cluster->self.draining;
}

static void destroy(void *part) {
    vx_transfers *self = part;
    VX_EACH (transfer, &self->all) {
        if ((*transfer)->outcome == VX_ERR_NOT_LOADED)
            end(*transfer, vx_fail(VX_ERR_CANCELLED, "the server is stopping"));
        vx_transfer_release(*transfer);
    }
    vx_array_free(&self->all);
    vx_array_free(&self->arrivals);
    vx_map_free(&self->by_player);
    vx_array_remove_value(&self->cluster->common->subscribers, &self->subscriber);
    free(self);
}

void vx_transfers_create(vx_cluster *cluster, vx_sessions *sessions) {
    static const vx_cluster_reader reader = {
        "transfers", "SELECT * FROM voxeld.take_transfer_news($1)", put_news_params, take_news};
    static const vx_cluster_part part = {
        .readers = &reader, .reader_count = 1, .is_busy = is_busy, .destroy = destroy};
    vx_transfers *self = cluster->transfers = VX_NEW(vx_transfers);
    *self = (vx_transfers){{.on_event = on_event}, cluster, .sessions = sessions};
    vx_events_subscribe(cluster->common, &self->subscriber);
    vx_cluster_add_part(cluster, &part, self);
}
