/* Those who need a player's belongings: logins, and commands and scripts while they are offline. */
#include "core/text.h"
#include "server/cluster/custody.h"
#include "server/cluster/holding.h"

/* NONE once it is out of date. */
static vx_obstacle obstacle_of(const vx_custody *custody, const vx_holding *holding) {
    return custody->common->tick < holding->obstacle_until ? holding->obstacle : VX_OBSTACLE_NONE;
}

/* The refusal stands until a script has heard of its look-up. Those who ask later get a new claim.
 */
static void end_attempt(const vx_custody *custody, vx_holding *holding) {
    holding->obstacle_until = VX_MIN(holding->obstacle_until, custody->common->tick + 2);
    holding->loan_until = holding->first_asked = 0;
}

/* Whether a claim can be made, now or soon. */
static vx_err check_claims(const vx_custody *custody, bool of_belongings) {
    const vx_cluster *cluster = custody->cluster;
    if (cluster->state != VX_CLUSTER_CONNECTING)
        VX_TRY(vx_cluster_check_up(cluster));
    if (of_belongings && cluster->restores)
        return vx_fail(VX_ERR_BUSY, "belongings are not handed over until an admin has accepted "
                                    "the restore of a backup");
    return vx_outbox_check_room(cluster);
}

/* ---- Logins ---- */

static vx_err explain_wait(vx_custody *custody, vx_holding *holding, vx_login *login) {
    const vx_obstacle obstacle = obstacle_of(custody, holding);
    if (obstacle == VX_OBSTACLE_RECALLED)
        return vx_fail(VX_ERR_NOT_LOADED, "waiting for the server %s to hand %s over",
                       holding->other, vx_custody_is_shared(custody) ? "your belongings" : "you");
    if (obstacle == VX_OBSTACLE_DOWN && holding->other_was_up)
        return vx_fail(VX_ERR_NOT_LOADED,
                       "waiting for the server %s, which holds your belongings and has stopped "
                       "answering",
                       holding->other);
    if (obstacle != VX_OBSTACLE_DOWN && obstacle != VX_OBSTACLE_FAULT)
        return vx_fail(VX_ERR_NOT_LOADED, "waiting for the cluster's database");
    end_attempt(custody, holding);
    login->cause = obstacle == VX_OBSTACLE_DOWN ? "held" : "damaged";
    if (obstacle == VX_OBSTACLE_FAULT)
        return vx_fail(VX_ERR_REFUSED, "your belongings cannot be loaded; tell the server's admin");
    return vx_fail(VX_ERR_REFUSED,
                   "the server %s holds your belongings, and is down. Until it is back or an admin "
                   "releases them, you can join only servers with other inventories",
                   holding->other);
}

static vx_err check_login(vx_login_gate *gate, vx_login *login) {
    vx_custody *custody = VX_CONTAINER_OF(gate, vx_custody, gate);
    const vx_cluster_state state = custody->cluster->state;
    vx_holding *holding = vx_holding_activate(custody, &login->who.key);
    vx_text_copy(holding->name, sizeof holding->name, login->who.name);
    const bool is_new = custody->common->tick >= holding->login_until;
    holding->login_until = custody->common->tick + VX_HOLDING_LAPSE_STEPS;
    if (holding->stage == VX_HOLDING_GRANTED && !holding->lost) {
        vx_handover_accept(custody, holding);
        login->rewritten = true;
    }
    /* Without the database nobody else can take what is here. Presence is claimed on its return. */
    const bool usable = vx_holding_is_usable(custody, holding);
    if (usable && (state == VX_CLUSTER_UP ? holding->present && vx_custody_is_ready(custody)
                                          : state != VX_CLUSTER_CONNECTING))
        return VX_OK;
    VX_TRY(check_claims(custody, !usable));
    if (is_new)
        vx_claims_ask(custody);
    return explain_wait(custody, holding, login);
}

static void end_login(vx_login_gate *gate, uint64_t id, const vx_public_key *key) {
    (void)id;
    vx_custody *custody = VX_CONTAINER_OF(gate, vx_custody, gate);
    if (!vx_holding_find(custody, key))
        return;
    vx_holding *holding = vx_holding_activate(custody, key);
    holding->login_until = holding->first_asked = holding->next_release = 0;
    holding->other_was_up = false;
    if (holding->obstacle == VX_OBSTACLE_DOWN) /* it may be back by the next login */
        holding->obstacle_until = VX_MIN(holding->obstacle_until, custody->common->tick + 2);
    holding->read_until = custody->common->tick + VX_HOLDING_LAPSE_STEPS;
}

/* ---- Offline players ---- */

static vx_err explain_loan(vx_custody *custody, vx_holding *holding) {
    const vx_obstacle obstacle = obstacle_of(custody, holding);
    if (obstacle == VX_OBSTACLE_NONE || obstacle == VX_OBSTACLE_RECALLED)
        return vx_fail(VX_ERR_NOT_LOADED, "the player's belongings are being fetched");
    end_attempt(custody, holding);
    if (obstacle == VX_OBSTACLE_PLAYING)
        return vx_fail(VX_ERR_BUSY, "%s is playing on the server %s, which has their belongings",
                       holding->name, holding->other);
    if (obstacle == VX_OBSTACLE_DOWN)
        return vx_fail(VX_ERR_BUSY, "the server %s holds the belongings of %s, and is down",
                       holding->other, holding->name);
    return vx_fail(VX_ERR_CORRUPT, "the player's belongings cannot be loaded; see the log");
}

static vx_err borrow(vx_lender *lender, const vx_public_key *key, unsigned steps, uint64_t *loan) {
    vx_custody *custody = VX_CONTAINER_OF(lender, vx_custody, lender);
    const uint64_t tick = custody->common->tick;
    vx_holding *holding = vx_holding_find(custody, key);
    const bool usable = vx_holding_is_usable(custody, holding);
    if (usable && !vx_custody_is_shared(custody))
        return VX_OK;
    if (loan && *loan && (!usable || *loan != holding->loan))
        return vx_fail(VX_ERR_BUSY, "the player's belongings have just gone to another server");
    if (!usable)
        VX_TRY(check_claims(custody, true));
    holding = vx_holding_activate(custody, key);
    holding->loan_until = VX_MAX(holding->loan_until, tick + steps);
    holding->loan_used = tick;
    if (!usable)
        return explain_loan(custody, holding);
    if (loan)
        *loan = holding->loan;
    return VX_OK;
}

vx_err vx_custody_collect(vx_cluster *cluster, const vx_public_key *key) {
    vx_custody *custody = cluster->custody;
    VX_ASSERT(vx_custody_is_shared(custody));
    VX_TRY(check_claims(custody, true));
    VX_TRY(borrow(&custody->lender, key, VX_HOLDING_LAPSE_STEPS, NULL));
    vx_holding *holding = vx_holding_find(custody, key);
    if (vx_holding_wants_presence(custody, holding))
        return vx_fail(VX_ERR_BUSY, "%s is playing here", holding->name);
    if (holding->asking || !vx_custody_is_ready(custody))
        return VX_ERR_NOT_LOADED;
    vx_handover_collect(custody, holding);
    return VX_OK;
}

void vx_custody_guard_uses(vx_custody *custody) {
    custody->gate = (vx_login_gate){check_login, end_login};
    custody->lender = (vx_lender){borrow};
    custody->common->login_gates[VX_GATE_CUSTODY] = &custody->gate;
    custody->common->offline.lender = &custody->lender;
}
