/* Custody's step, which brings each holding to what its users want. */
#include "server/cluster/custody.h"
#include "server/cluster/holding.h"

enum {
    HANDOVERS_PER_STEP = 32,
    RELEASE_PAUSE_STEPS = 60000 / VX_STEP_MS, /* after a failure */
    STEPS_PER_MODE_CHECK = 16,
};

static bool may_hand_over(const vx_custody *custody) {
    return vx_custody_is_ready(custody) && !custody->cluster->restores;
}

static void follow_mode(vx_custody *custody, const vx_avatar *avatar) {
    vx_holding *holding =
        avatar->state == VX_AVATAR_LEFT ? NULL : vx_holding_find(custody, &avatar->identity.key);
    const bool hidden = avatar->belongings.mode == VX_SPECTATOR;
    if (!holding || !holding->present || holding->hidden == hidden)
        return;
    vx_writer params = {0};
    vx_sql_put_bytes(&params, (vx_bytes){holding->key.bytes, VX_KEY_SIZE});
    vx_sql_put_bool(&params, hidden);
    if (!vx_cluster_ask(
            custody->cluster,
            "UPDATE voxeld.presence SET hidden = $2 WHERE key = $1 AND member = voxeld.me()",
            &params, NULL, NULL, NULL))
        holding->hidden = hidden;
}

/* True if it has read and written the player's records. */
static bool move_belongings(vx_custody *custody, vx_holding *holding) {
    const uint64_t tick = custody->common->tick;
    const bool wanted = vx_holding_wants_belongings(custody, holding) && !holding->lost;
    if (holding->stage == VX_HOLDING_GRANTED) {
        if (!wanted)
            return !vx_handover_release(custody, holding);
        /* A login does it itself, when it has just read the records. */
        if (tick < holding->login_until || !vx_handover_prepare(custody, holding))
            return false;
        vx_handover_accept(custody, holding);
        return true;
    }
    if (holding->stage == VX_HOLDING_NONE || (wanted && vx_holding_is_usable(custody, holding)) ||
        !may_hand_over(custody) || tick < holding->next_release ||
        !vx_handover_prepare(custody, holding))
        return false;
    if (vx_handover_release(custody, holding))
        holding->next_release = tick + RELEASE_PAUSE_STEPS;
    return true;
}

/* False once it has nothing left to do. */
static bool tend(vx_custody *custody, vx_holding *holding, unsigned *handovers) {
    if (holding->asking)
        return true;
    const vx_avatar *avatar = vx_holding_avatar(custody, holding);
    if (avatar && !holding->lost) {
        follow_mode(custody, avatar);
        return !holding->present;
    }
    if (*handovers == HANDOVERS_PER_STEP)
        return true;
    if (avatar)
        custody->let_go(custody->user, avatar, NULL);
    *handovers += move_belongings(custody, holding);
    const bool wanted_here = vx_holding_wants_presence(custody, holding);
    if (holding->present && !wanted_here)
        vx_handover_depart(custody, holding);
    return wanted_here || holding->stage != VX_HOLDING_NONE ||
           custody->common->tick < VX_MAX(holding->loan_until, holding->obstacle_until) ||
           holding->operation > vx_outbox_applied(custody->cluster);
}

static void tend_all(vx_custody *custody) {
    unsigned handovers = 0;
    size_t kept = 0;
    /* Mods that hear of a player's leaving may add to the list. */
    for (size_t i = 0; i < custody->active.count; i++) {
        vx_holding *holding = custody->active.items[i];
        if (tend(custody, holding, &handovers))
            custody->active.items[kept++] = holding;
        else if (holding->present)
            holding->active = false;
        else
            vx_holding_forget(custody, holding);
    }
    custody->active.count = kept;
}

static void step(void *part) {
    vx_custody *custody = part;
    vx_cluster *cluster = custody->cluster;
    custody->must_resume |= custody->restores != cluster->restores;
    custody->restores = cluster->restores;
    vx_claims_resume(custody);
    tend_all(custody);
    vx_claims_ask(custody);
    if (custody->needs_mark)
        vx_outbox_mark(cluster); /* so that a restore of either side to before it is noticed */
    custody->needs_mark = false;
    const vx_avatar_list *avatars = &custody->common->avatars.all;
    if (vx_cluster_is_up(cluster))
        for (size_t i = custody->common->tick % STEPS_PER_MODE_CHECK; i < avatars->count;
             i += STEPS_PER_MODE_CHECK)
            follow_mode(custody, avatars->items[i]);
}

static void on_up(void *part) {
    vx_custody *custody = part;
    custody->must_resume = true;
    custody->resume_after = vx_outbox_posted(custody->cluster);
}

static bool is_busy(void *part) {
    const vx_custody *custody = part;
    return vx_cluster_is_up(custody->cluster) &&
           (!vx_custody_is_ready(custody) || (custody->active.count && may_hand_over(custody)));
}

static vx_err load(void *part) {
    return vx_holdings_load(part);
}

static void destroy(void *part) {
    vx_custody *custody = part;
    custody->common->login_gates[VX_GATE_CUSTODY] = NULL;
    custody->common->offline.lender = NULL;
    VX_MAP_EACH (entry, &custody->by_key)
        vx_holding_destroy(custody, entry->value);
    vx_map_free(&custody->by_key);
    vx_array_free(&custody->active);
    vx_array_free(&custody->asked);
    free(custody);
}

void vx_custody_create(vx_cluster *cluster, vx_custody_let_go *let_go, void *user) {
    static const vx_cluster_reader recalls = {
        "recalls",
        "SELECT key, for_login, wanted_by FROM voxeld.recalls "
        "WHERE member = voxeld.me() AND until > now() ORDER BY until LIMIT 10000",
        .take = vx_claims_take_recalls};
    static const vx_cluster_part def = {.operations = vx_custody_operations,
                                        .operation_count = VX_CUSTODY_OPERATIONS,
                                        .readers = &recalls,
                                        .reader_count = 1,
                                        .load = load,
                                        .step = step,
                                        .on_up = on_up,
                                        .is_busy = is_busy,
                                        .destroy = destroy};
    vx_custody *custody = cluster->custody = VX_NEW(vx_custody);
    *custody = (vx_custody){cluster, cluster->common, let_go, user, .must_resume = true};
    vx_custody_guard_uses(custody);
    vx_cluster_add_part(cluster, &def, custody);
}

bool vx_custody_stop(vx_cluster *cluster) {
    if (!vx_cluster_is_up(cluster) || cluster->restores)
        return false;
    const uint64_t before = vx_outbox_posted(cluster);
    VX_MAP_EACH (entry, &cluster->custody->by_key)
        (void)vx_handover_release(cluster->custody, entry->value);
    return vx_outbox_posted(cluster) > before;
}

vx_err vx_custody_release(vx_cluster *cluster, const vx_public_key *key) {
    vx_holding *holding = vx_holding_find(cluster->custody, key);
    if (!holding || holding->stage != VX_HOLDING_HELD)
        return VX_OK;
    VX_ASSERT(!vx_holding_avatar(cluster->custody, holding));
    return vx_handover_release(cluster->custody, holding);
}
