#include "server/cluster/holding.h"

#include "core/log.h"
#include "core/text.h"
#include "server/cluster/holding_record.h"

/* After a recall, a loan lasts only while it is used in every step, and for a short time. */
enum { IDLE_STEPS = 2 };

static vx_key key_of(const vx_public_key *key) {
    return vx_key_bytes(key, sizeof *key);
}

vx_holding *vx_holding_find(const vx_custody *custody, const vx_public_key *key) {
    return vx_map_get(&custody->by_key, key_of(key));
}

vx_holding *vx_holding_activate(vx_custody *custody, const vx_public_key *key) {
    vx_holding *holding = vx_holding_find(custody, key);
    if (!holding) {
        holding = VX_NEW(vx_holding);
        holding->key = *key;
        vx_map_put(&custody->by_key, key_of(key), holding);
    }
    if (!holding->active)
        vx_array_push(&custody->active, holding);
    holding->active = true;
    return holding;
}

void vx_holding_destroy(vx_custody *custody, vx_holding *holding) {
    if (holding->reading)
        vx_pool_cancel(custody->common->pool, holding->reading);
    vx_writer_free(&holding->bundle);
    free(holding);
}

void vx_holding_forget(vx_custody *custody, vx_holding *holding) {
    vx_map_remove(&custody->by_key, key_of(&holding->key));
    vx_holding_destroy(custody, holding);
}

static vx_err load_one(void *user, const vx_record *stored) {
    vx_custody *custody = user;
    vx_holding_record record = {0};
    VX_TRY(vx_holding_record_key(stored->key, &record.key));
    vx_holding *holding = vx_holding_activate(custody, &record.key);
    holding->stage = VX_HOLDING_HELD;
    holding->loan = ++custody->loans;
    if (stored->damage || vx_holding_record_read(stored, &record)) {
        char key[VX_KEY_TEXT_SIZE];
        vx_log_error("cluster: the custody record of %s is damaged, so what this server has of "
                     "theirs is set aside: %s",
                     vx_public_key_text(&record.key, key), vx_error_message());
        vx_text_copy(holding->group, sizeof holding->group, custody->cluster->self.inventory_group);
        holding->lost = true;
        return VX_OK;
    }
    vx_text_copy(holding->name, sizeof holding->name, record.name);
    vx_text_copy(holding->group, sizeof holding->group, record.group);
    holding->epoch = record.epoch;
    holding->brought = record.brought;
    vx_write_raw(&holding->bundle, record.rest.data, record.rest.size);
    return VX_OK;
}

vx_err vx_holdings_load(vx_custody *custody) {
    const uint8_t prefix = VX_CLUSTER_KEY_CUSTODY;
    return vx_context(vx_store_scan(vx_common_store(custody->common), VX_TABLE_CLUSTER,
                                    (vx_bytes){&prefix, 1}, 1, load_one, custody),
                      "the belongings that this server holds");
}

bool vx_holding_wants_presence(const vx_custody *custody, const vx_holding *holding) {
    return custody->common->tick < holding->login_until || vx_holding_avatar(custody, holding);
}

bool vx_holding_wants_belongings(const vx_custody *custody, const vx_holding *holding) {
    const uint64_t tick = custody->common->tick;
    const bool yields =
        holding->recalled_at && (tick > holding->loan_used + IDLE_STEPS ||
                                 tick > holding->recalled_at + VX_HOLDING_LAPSE_STEPS);
    return vx_custody_is_shared(custody) &&
           ((tick < holding->loan_until && !yields) || vx_holding_wants_presence(custody, holding));
}

bool vx_holding_is_usable(const vx_custody *custody, const vx_holding *holding) {
    if (!holding || holding->stage != VX_HOLDING_HELD)
        return !vx_custody_is_shared(custody);
    /* A server that is refused may be a second copy of the holder. */
    return !holding->lost && custody->cluster->state != VX_CLUSTER_REFUSED &&
           strcmp(holding->group, custody->cluster->self.inventory_group) == 0;
}
