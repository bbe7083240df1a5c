/* Moves belongings between a player's records and the cluster. */
#include "core/log.h"
#include "core/text.h"
#include "server/cluster/bundle.h"
#include "server/cluster/holding.h"
#include "server/cluster/holding_record.h"
#include "server/game/offline.h"

/* ---- Operations ---- */

static void on_released(void *part, uint64_t number, vx_sql_rows *rows) {
    (void)part, (void)number;
    char name[VX_MAX_NAME + 1];
    if (!vx_sql_next_row(rows) || vx_sql_get_null(rows))
        return;
    vx_sql_get_text(rows, name, sizeof name);
    vx_log_warning("cluster: the belongings of %s on this server were outdated, and are set aside; "
                   "see `cluster aside`",
                   vx_sql_check(rows) || vx_player_check_name(name) ? "a player" : name);
}

const vx_cluster_operation vx_custody_operations[] = {
    [VX_CUSTODY_DEPART] = {"depart", "SELECT voxeld.depart($1)", .may_be_skipped = true},
    [VX_CUSTODY_RELEASE] = {"release", "SELECT voxeld.release_player($1, $2, $3, $4, $5)",
                            on_released, false},
    [VX_CUSTODY_SET_ASIDE] = {"set_aside", "SELECT voxeld.put_aside($1, $2, $3, $4)", NULL, false}};

static vx_writer params_for(const vx_holding *holding) {
    vx_writer params = {0};
    vx_sql_put_bytes(&params, (vx_bytes){holding->key.bytes, VX_KEY_SIZE});
    return params;
}

static void post(vx_custody *custody, vx_holding *holding, int kind, vx_writer *params) {
    holding->operation = vx_outbox_post(custody->cluster, &vx_custody_operations[kind], params);
}

void vx_handover_depart(vx_custody *custody, vx_holding *holding) {
    vx_writer params = params_for(holding);
    post(custody, holding, VX_CUSTODY_DEPART, &params);
    holding->present = false;
}

static void set_aside(vx_custody *custody, vx_holding *holding, const char *reason,
                      const vx_writer *bundle) {
    if (!bundle->size)
        return;
    vx_log_warning("cluster: some belongings of %s are set aside (%s); see `cluster aside`",
                   holding->name, reason);
    vx_writer params = params_for(holding);
    vx_sql_put_text(&params, holding->group);
    vx_sql_put_text(&params, reason);
    vx_sql_put_bytes(&params, vx_writer_bytes(bundle));
    post(custody, holding, VX_CUSTODY_SET_ASIDE, &params);
}

/* What becomes of the belongings that this server had before it joined. */
typedef enum own_belongings { OWN_UNCHANGED, OWN_BROUGHT, OWN_COLLECTED } own_belongings;

/* With no bundle, the one that was granted stays. */
static void publish(vx_custody *custody, vx_holding *holding, const vx_writer *bundle,
                    own_belongings own) {
    vx_writer params = params_for(holding);
    vx_sql_put_text(&params, holding->group);
    vx_sql_put_int(&params, holding->epoch);
    if (bundle)
        vx_sql_put_bytes(&params, vx_writer_bytes(bundle));
    else
        vx_sql_put_null(&params);
    if (own == OWN_UNCHANGED)
        vx_sql_put_null(&params);
    else
        vx_sql_put_bool(&params, own == OWN_BROUGHT);
    post(custody, holding, VX_CUSTODY_RELEASE, &params);
    if (holding->stage == VX_HOLDING_HELD)
        vx_holding_record_delete(vx_common_store(custody->common), &holding->key);
    vx_writer_free(&holding->bundle);
    holding->stage = VX_HOLDING_NONE;
    holding->present = holding->lost = false;
    holding->loan_until = holding->recalled_at = 0;
    holding->epoch = 0;
}

/* ---- The player's records ---- */

/* A player without a record has the number 0. Free both after a failure too. */
static vx_err read_own(vx_store *store, const vx_public_key *key, vx_player *player,
                       vx_writer *bundle) {
    const vx_err err = vx_player_read(store, key, player);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    VX_TRY(vx_parked_read(store, player->number, &player->parked));
    return vx_bundle_copy(store, player, bundle);
}

static void write_own(vx_custody *custody, const vx_holding *holding, const vx_player *player) {
    vx_accounts *accounts = custody->common->accounts;
    vx_player_put(accounts->store, &holding->key, player, vx_accounts_scratch(accounts));
    vx_identity who = {.number = player->number, .has_key = true, .key = holding->key};
    vx_text_copy(who.name, sizeof who.name, player->name);
    vx_offline_reload(custody->common, &who);
}

/* The worker only brings the pages into memory. The step reads them again, so that it misses no
 * change that was made meanwhile. */
typedef struct reading {
    vx_task task;
    vx_store *store;
    vx_public_key key;
    /* For the main thread. */
    const vx_common *common;
    vx_holding *holding;
} reading;

static void run_reading(vx_task *task) {
    reading *self = VX_CONTAINER_OF(task, reading, task);
    vx_player player = {0};
    vx_writer bundle = {0};
    (void)read_own(self->store, &self->key, &player, &bundle);
    vx_player_free(&player);
    vx_writer_free(&bundle);
}

static void finish_reading(vx_task *task) {
    reading *self = VX_CONTAINER_OF(task, reading, task);
    self->holding->reading = NULL;
    self->holding->read_until = self->common->tick + VX_HOLDING_LAPSE_STEPS;
}

static void release_reading(vx_task *task) {
    reading *self = VX_CONTAINER_OF(task, reading, task);
    vx_store_release(self->store);
    free(self);
}

bool vx_handover_prepare(vx_custody *custody, vx_holding *holding) {
    if (custody->common->tick < holding->read_until)
        return true;
    if (holding->reading)
        return false;
    reading *self = VX_NEW(reading);
    *self = (reading){{.run = run_reading, .finish = finish_reading, .release = release_reading},
                      vx_store_retain(vx_common_store(custody->common)),
                      holding->key,
                      custody->common,
                      holding};
    if (vx_pool_submit(custody->common->pool, &self->task))
        release_reading(&self->task); /* the next step tries again */
    else
        holding->reading = &self->task;
    return false;
}

/* ---- Both halves ---- */

/* `own` is what the player had here before this server joined the cluster. */
static void unpack(vx_custody *custody, vx_holding *holding, vx_player *player,
                   const vx_writer *own) {
    vx_common *common = custody->common;
    vx_store *store = vx_common_store(common);
    if (!player->number) {
        *player = (vx_player){.world = UINT32_MAX, .home = UINT32_MAX, .unplaced = true};
        vx_player_register(common->accounts, &holding->key, player, holding->name, false);
    }
    vx_bundle_remove(store, player, vx_writer_bytes(own));
    if (holding->brought)
        set_aside(custody, holding, "outdated", own);
    else
        vx_write_raw(&holding->bundle, own->data, own->size);
    holding->brought = !holding->brought && own->size;
    vx_bundle_leftovers leftovers = {0};
    vx_bundle_unpack(store, &common->definitions.items, player, vx_writer_bytes(&holding->bundle),
                     &leftovers);
    set_aside(custody, holding, "overruled", &leftovers.overruled);
    vx_writer_free(&leftovers.overruled);
    vx_writer_free(&holding->bundle);
    holding->bundle = leftovers.rest;
    write_own(custody, holding, player);
}

void vx_handover_accept(vx_custody *custody, vx_holding *holding) {
    vx_store *store = vx_common_store(custody->common);
    vx_player player = {0};
    vx_writer own = {0};
    vx_err err = vx_bundle_check(vx_writer_bytes(&holding->bundle));
    if (!err)
        err = read_own(store, &holding->key, &player, &own);
    if (!err)
        err = vx_bundle_check(vx_writer_bytes(&own));
    if (err) {
        vx_log_error("cluster: cannot take over the belongings of %s: %s", holding->name,
                     vx_error_message());
        publish(custody, holding, NULL, OWN_UNCHANGED);
        holding->obstacle = VX_OBSTACLE_FAULT;
        holding->next_ask = holding->obstacle_until =
            custody->common->tick + VX_HOLDING_LAPSE_STEPS;
    } else {
        if (holding->bundle.size || own.size)
            unpack(custody, holding, &player, &own);
        else
            holding->brought = false;
        holding->stage = VX_HOLDING_HELD;
        holding->loan = ++custody->loans;
        vx_holding_record record = {holding->key, .epoch = holding->epoch,
                                    .brought = holding->brought,
                                    .rest = vx_writer_bytes(&holding->bundle)};
        vx_text_copy(record.name, sizeof record.name, holding->name);
        vx_text_copy(record.group, sizeof record.group, holding->group);
        vx_holding_record_put(store, &record);
        custody->needs_mark = true;
    }
    vx_player_free(&player);
    vx_writer_free(&own);
}

vx_err vx_handover_release(vx_custody *custody, vx_holding *holding) {
    if (holding->stage != VX_HOLDING_HELD) {
        publish(custody, holding, NULL, OWN_UNCHANGED);
        return VX_OK;
    }
    vx_store *store = vx_common_store(custody->common);
    vx_player player = {0};
    vx_writer bundle = {0};
    vx_err err = read_own(store, &holding->key, &player, &bundle);
    const size_t in_use = bundle.size;
    vx_write_raw(&bundle, holding->bundle.data, holding->bundle.size);
    if (!err)
        err = vx_bundle_check(vx_writer_bytes(&bundle));
    if (err) {
        vx_log_error("cluster: cannot hand over the belongings of %s, which stay here: %s",
                     holding->name, vx_error_message());
    } else {
        vx_bundle_remove(store, &player, (vx_bytes){bundle.data, in_use});
        if (in_use)
            write_own(custody, holding, &player);
        publish(custody, holding, &bundle, holding->brought ? OWN_BROUGHT : OWN_UNCHANGED);
    }
    vx_player_free(&player);
    vx_writer_free(&bundle);
    return err;
}

void vx_handover_collect(vx_custody *custody, vx_holding *holding) {
    set_aside(custody, holding, "no room", &holding->bundle);
    publish(custody, holding, &(vx_writer){0}, OWN_COLLECTED);
}
