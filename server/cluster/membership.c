/* Joining, the heartbeat, the list of members, and noticing restores. */
#include "core/log.h"
#include "core/text.h"
#include "server/cluster/core.h"
#include "server/cluster/lifecycle.h"
#include "server/cluster/outbox.h"
#include "server/game/saving.h"

enum {
    BEAT_MS = 2000,    /* voxeld.is_fresh() allows for three to be late */
    MIN_BEAT_MS = 200, /* after a change in the number of players */
    MARK_EVERY_MS = 10000,
};

static const uint8_t record_key = VX_CLUSTER_KEY_STATE;

void vx_cluster_save_record(vx_cluster *cluster) {
    vx_writer *value = &cluster->core->outbox.record;
    value->size = 0;
    cluster->core->record.restores = cluster->restores;
    vx_cluster_record_write(value, &cluster->core->record);
    vx_store_put(vx_common_store(cluster->common), VX_TABLE_CLUSTER, (vx_bytes){&record_key, 1},
                 vx_writer_bytes(value));
}

static vx_err load(void *part) {
    vx_cluster *cluster = part;
    vx_writer value = {0};
    vx_err err = vx_store_get(vx_common_store(cluster->common), VX_TABLE_CLUSTER,
                              (vx_bytes){&record_key, 1}, &value);
    if (!err)
        err = vx_cluster_record_read(vx_writer_bytes(&value), &cluster->core->record);
    vx_writer_free(&value);
    cluster->restores = cluster->core->record.restores;
    vx_array_push(&cluster->members, cluster->self);
    if (err && err != VX_ERR_NOT_FOUND)
        return vx_fail(err, "the cluster's state: %s; " VX_REPAIR_ADVICE, vx_error_message());
    return VX_OK;
}

/* ---- Members ---- */

static int compare_name(const void *name, const void *member) {
    return strcmp(name, ((const vx_cluster_member *)member)->name);
}

const vx_cluster_member *vx_cluster_find(const vx_cluster *cluster, const char *name) {
    return bsearch(name, cluster->members.items, cluster->members.count,
                   sizeof *cluster->members.items, compare_name);
}

vx_err vx_cluster_member_read(vx_sql_rows *rows, vx_cluster_member *member) {
    memset(member, 0, sizeof *member);
    char *const texts[] = {member->name, member->group, member->inventory_group, member->address,
                           member->version};
    const size_t sizes[] = {sizeof member->name, sizeof member->group,
                            sizeof member->inventory_group, sizeof member->address,
                            sizeof member->version};
    for (size_t i = 0; i < VX_COUNT(texts); i++)
        vx_sql_get_text(rows, texts[i], sizes[i]);
    vx_sql_get_raw(rows, member->key, sizeof member->key);
    member->players = (uint32_t)vx_sql_get_int(rows, 0, INT32_MAX);
    member->places = (uint32_t)vx_sql_get_int(rows, 0, INT32_MAX);
    member->up = vx_sql_get_bool(rows);
    member->draining = vx_sql_get_bool(rows);
    VX_TRY(vx_sql_check(rows));
    for (size_t i = 0; i < VX_COUNT(texts); i++)
        if (!vx_text_is_printable(texts[i]))
            return vx_fail(VX_ERR_INVALID, "a member's row holds a control character");
    if (!member->up)
        member->players = 0;
    return VX_OK;
}

static bool take_members(void *part, vx_sql_rows *rows) {
    vx_cluster *cluster = part;
    __auto_type incoming = &cluster->core->membership.incoming;
    vx_array_reserve(incoming, VX_MIN(rows->count, VX_CLUSTER_MAX_MEMBERS));
    size_t count = 0;
    while (count < VX_MIN(rows->count, VX_CLUSTER_MAX_MEMBERS) && vx_sql_next_row(rows))
        count += vx_cluster_member_read(rows, &incoming->items[count]) == VX_OK;
    const size_t size = count * sizeof *incoming->items;
    if (!count || (count == cluster->members.count &&
                   memcmp(incoming->items, cluster->members.items, size) == 0))
        return false;
    vx_array_reserve(&cluster->members, count);
    memcpy(cluster->members.items, incoming->items, size);
    cluster->members.count = count;
    VX_TELL_PARTS(cluster, on_members);
    return false;
}

/* ---- Restores ---- */

const char *vx_cluster_restore_text(unsigned restores) {
    static const char *const texts[] = {
        [0] = "nothing has been restored",
        [VX_RESTORED_MEMBER] = "this server is older than the cluster remembers it",
        [VX_RESTORED_DATABASE] = "the database is older than this server remembers it",
        [VX_RESTORED_MEMBER | VX_RESTORED_DATABASE] =
            "this server and the database are both older than they were",
    };
    return texts[restores];
}

static void warn_of_restores(const vx_cluster *cluster) {
    vx_log_error("cluster: %s, as after being restored from a backup. Items may be doubled or "
                 "lost, so no belongings are handed over until you run `cluster accept`",
                 vx_cluster_restore_text(cluster->restores));
}

void vx_cluster_accept(vx_cluster *cluster, unsigned restores) {
    vx_log_info("cluster: it is accepted that %s", vx_cluster_restore_text(restores));
    cluster->restores &= ~restores;
    vx_cluster_save_record(cluster);
    vx_saving_hurry(cluster->common);
    vx_readers_want_all(cluster);
}

typedef struct welcome {
    uint64_t applied, applied_run, generation, accepts;
    char address[VX_CLUSTER_ADDRESS_SIZE];
} welcome;

static unsigned find_restores(const vx_cluster *cluster, const welcome *found) {
    const vx_cluster_record *record = &cluster->core->record;
    unsigned restores = cluster->core->outbox.has_gaps ? VX_RESTORED_MEMBER : 0;
    if (record->generation && found->generation != record->generation)
        restores |= VX_RESTORED_DATABASE;
    if (record->generation && record->key_start != cluster->core->membership.key_start)
        restores |= VX_RESTORED_MEMBER; /* its key was replaced */
    else if (found->applied < record->applied)
        restores |= VX_RESTORED_DATABASE;
    else if (!vx_outbox_knows(cluster, found->applied, found->applied_run))
        restores |= VX_RESTORED_MEMBER;
    return restores;
}

/* Telling the database ends the evidence, so the note must be durable first. */
static void note_restores(vx_cluster *cluster, const welcome *found, unsigned restores) {
    vx_cluster_record *record = &cluster->core->record;
    vx_membership *self = &cluster->core->membership;
    const unsigned fresh = restores & ~record->unsettled;
    record->unsettled |= restores;
    cluster->restores |= fresh;
    cluster->core->outbox.has_gaps = false;
    if (fresh & VX_RESTORED_DATABASE)
        record->accepts = found->accepts;
    const bool is_first =
        restores & VX_RESTORED_DATABASE && found->generation == record->generation;
    self->lost_generation = is_first ? found->generation : 0;
    self->stage = VX_MEMBERSHIP_NOTING;
    if (fresh)
        warn_of_restores(cluster);
    if (fresh & VX_RESTORED_MEMBER)
        VX_TELL_PARTS(cluster, on_restore, VX_RESTORED_MEMBER);
    if (fresh & VX_RESTORED_DATABASE)
        VX_TELL_PARTS(cluster, on_restore, VX_RESTORED_DATABASE);
}

static void settle(vx_cluster *cluster, uint64_t generation) {
    cluster->core->record.generation = generation;
    cluster->core->record.key_start = cluster->core->membership.key_start;
    cluster->core->record.unsettled = 0;
    cluster->core->membership.stage = VX_MEMBERSHIP_SETTLED;
    vx_cluster_save_record(cluster);
}

/* Ends the connection over an answer that makes no sense. */
static void hang_up(vx_cluster *cluster) {
    vx_database_job job = {.sql = "SELECT voxeld.refuse($1)", .vital = true};
    vx_sql_put_text(&job.params, vx_error_message());
    vx_requests_submit(cluster, &job, NULL, NULL);
}

static void take_resumption(void *user, vx_err err, vx_sql_rows *rows) {
    if (err)
        return;
    vx_sql_next_row(rows);
    const int64_t generation = vx_sql_get_int(rows, 1, INT64_MAX);
    if (vx_sql_check(rows))
        hang_up(user);
    else
        settle(user, (uint64_t)generation);
}

static void resume(vx_cluster *cluster) {
    vx_cluster_core *core = cluster->core;
    vx_database_job job = {.sql = "SELECT voxeld.resume_outbox($1, $2, $3)", .vital = true};
    vx_sql_put_int(&job.params, (int64_t)core->record.applied);
    vx_sql_put_int(&job.params, (int64_t)core->record.applied_run);
    vx_sql_put_int(&job.params, (int64_t)core->membership.lost_generation);
    core->membership.stage = VX_MEMBERSHIP_RESUMING;
    vx_requests_submit(cluster, &job, take_resumption, cluster);
}

/* ---- Joining ---- */

static void take_welcome(void *user, vx_err err, vx_sql_rows *rows) {
    vx_cluster *cluster = user;
    vx_membership *self = &cluster->core->membership;
    if (err)
        return;
    welcome found;
    vx_sql_next_row(rows);
    found.applied = (uint64_t)vx_sql_get_int(rows, 0, INT64_MAX);
    found.applied_run = (uint64_t)vx_sql_get_int(rows, 0, INT64_MAX);
    found.generation = (uint64_t)vx_sql_get_int(rows, 1, INT64_MAX);
    found.accepts = (uint64_t)vx_sql_get_int(rows, 0, INT64_MAX);
    vx_sql_get_text(rows, found.address, sizeof found.address);
    vx_reader key = vx_reader_of(vx_sql_get_bytes(rows, VX_KEY_SIZE));
    self->key_start = vx_read_u64(&key); /* a replay has another key of its own */
    if (vx_sql_check(rows)) {
        hang_up(cluster);
        return;
    }
    vx_text_copy(cluster->self.address, sizeof cluster->self.address, found.address);
    vx_log_info("cluster: joined as %s, at %s", cluster->self.name, cluster->self.address);
    cluster->state = VX_CLUSTER_UP;
    cluster->self.up = true;
    cluster->problem[0] = '\0';
    if (cluster->restores && !self->has_joined)
        warn_of_restores(cluster);
    self->refused_ms = 0;
    self->has_joined = self->beat_wanted = true;
    const unsigned restores = find_restores(cluster, &found);
    if (restores) {
        note_restores(cluster, &found, restores);
    } else {
        vx_outbox_note_applied(cluster, found.applied);
        settle(cluster, found.generation);
    }
    /* Also so that a backup from before this connection is noticed, on either side. */
    self->note = vx_outbox_mark(cluster);
    self->marked_ms = vx_common_ms(cluster->common);
    vx_readers_want_all(cluster);
    VX_TELL_PARTS(cluster, on_up);
}

static void count_players(vx_cluster *cluster) {
    cluster->self.players = (uint32_t)cluster->common->avatars.present;
    cluster->self.places = (uint32_t)*cluster->common->settings->max_players;
}

static void put_load(vx_cluster *cluster, vx_writer *params) {
    count_players(cluster);
    vx_sql_put_int(params, cluster->self.players);
    vx_sql_put_int(params, cluster->self.places);
    vx_sql_put_bool(params, cluster->self.draining);
    cluster->core->membership.told = cluster->self;
    cluster->core->membership.beat_ms = vx_common_ms(cluster->common);
}

void vx_membership_join(vx_cluster *cluster) {
    const vx_cluster_member *self = &cluster->self;
    vx_database_job job = {
        .sql =
            "SELECT * FROM voxeld.join_cluster($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
        .vital = true};
    vx_sql_put_text(&job.params, self->name);
    vx_sql_put_bytes(&job.params, (vx_bytes){self->key, sizeof self->key});
    vx_sql_put_int(&job.params, (int64_t)cluster->core->run);
    vx_sql_put_text(&job.params, self->group);
    vx_sql_put_text(&job.params, self->inventory_group);
    vx_sql_put_text(&job.params, cluster->core->membership.wanted_address);
    vx_sql_put_text(&job.params, self->version);
    put_load(cluster, &job.params);
    vx_sql_put_int(&job.params, VX_CLUSTER_MAX_MEMBERS);
    const uint64_t refused_ms = cluster->core->membership.refused_ms;
    if (refused_ms)
        vx_sql_put_int(&job.params, (int64_t)(vx_common_ms(cluster->common) - refused_ms));
    else
        vx_sql_put_null(&job.params);
    vx_requests_submit(cluster, &job, take_welcome, cluster);
}

void vx_membership_sign_off(vx_cluster *cluster) {
    vx_requests_submit(cluster, &(vx_database_job){.sql = "SELECT voxeld.sign_off()"}, NULL, NULL);
}

/* ---- The heartbeat ---- */

static void take_beat(void *user, vx_err err, vx_sql_rows *rows) {
    vx_cluster *cluster = user;
    vx_membership *self = &cluster->core->membership;
    self->beating = false;
    vx_sql_next_row(rows);
    const uint64_t accepts = (uint64_t)vx_sql_get_int(rows, 0, INT64_MAX);
    const int64_t changes = vx_sql_get_int(rows, 0, INT64_MAX);
    if (err || vx_sql_check(rows))
        return;
    if (cluster->restores & VX_RESTORED_DATABASE && accepts > cluster->core->record.accepts)
        vx_cluster_accept(cluster, VX_RESTORED_DATABASE);
    /* So that a server that only reads notices a restore too. */
    const uint64_t now_ms = vx_common_ms(cluster->common);
    if (changes != self->marked_changes && now_ms - self->marked_ms >= MARK_EVERY_MS) {
        self->marked_changes = changes;
        self->marked_ms = now_ms;
        vx_outbox_mark(cluster);
    }
}

static bool is_beat_due(const vx_cluster *cluster) {
    const vx_membership *self = &cluster->core->membership;
    const uint64_t since_ms = vx_common_ms(cluster->common) - self->beat_ms;
    const bool load_changed =
        self->told.players != cluster->self.players || self->told.places != cluster->self.places;
    return self->beat_wanted || self->told.draining != cluster->self.draining ||
           since_ms >= (load_changed ? MIN_BEAT_MS : BEAT_MS);
}

static void beat(vx_cluster *cluster) {
    vx_cluster_core *core = cluster->core;
    vx_database_job job = {.sql = "SELECT * FROM voxeld.heartbeat($1, $2, $3, $4, $5, $6)",
                           .vital = true};
    vx_sql_put_int(&job.params, (int64_t)core->run);
    vx_sql_put_int(&job.params, (int64_t)core->record.applied);
    if (core->membership.stage == VX_MEMBERSHIP_SETTLED)
        vx_sql_put_int(&job.params, (int64_t)core->record.generation);
    else
        vx_sql_put_null(&job.params);
    put_load(cluster, &job.params);
    core->membership.beating = true;
    core->membership.beat_wanted = false;
    vx_requests_submit(cluster, &job, take_beat, cluster);
}

void vx_membership_step(vx_cluster *cluster) {
    const vx_membership *self = &cluster->core->membership;
    count_players(cluster);
    if (!vx_cluster_is_up(cluster))
        return;
    if (self->stage == VX_MEMBERSHIP_NOTING && cluster->core->outbox.durable >= self->note)
        resume(cluster);
    if (!self->beating && is_beat_due(cluster))
        beat(cluster);
}

static void destroy(void *part) {
    vx_array_free(&((vx_cluster *)part)->core->membership.incoming);
}

static const vx_cluster_reader members_reader = {
    .topic = "members", .sql = VX_LIST_MEMBERS_SQL, .take = take_members};

const vx_cluster_part vx_membership_part = {
    .readers = &members_reader, .reader_count = 1, .load = load, .destroy = destroy};
