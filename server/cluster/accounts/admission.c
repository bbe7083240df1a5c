/* What the database decides at a login: who gets a new name, and who an invite. The login goes on
 * once the outcome has arrived in the local copy, where the ordinary checks find it. */
#include "server/accounts/admission.h"

#include <stdio.h>

#include "core/text.h"
#include "server/accounts/players.h"
#include "server/cluster/accounts/state.h"
#include "server/cluster/outbox.h"

enum { KEPT_STEPS = 128, VERDICT_SIZE = 20 };

typedef struct claim {
    vx_shared_accounts *self;
    vx_key id;
    char name[VX_MAX_NAME + 1], invite_id[VX_MAX_NAME + 1];
    uint64_t after_operation; /* a new invite must reach the database first */
    uint64_t request, wanted_tick;
    char verdict[VERDICT_SIZE]; /* empty until it is answered */
    int64_t change;
} claim;

static void drop(vx_shared_accounts *self, claim *asked) {
    vx_cluster_cancel(self->cluster, asked->request);
    free(vx_map_remove(&self->claims, asked->id));
}

void vx_claims_expire(vx_shared_accounts *self, bool all) {
    const uint64_t tick = self->cluster->common->tick;
    if (!self->claims.count || (!all && tick % KEPT_STEPS))
        return;
    VX_ARRAY(claim *) old = {0};
    VX_MAP_EACH (entry, &self->claims)
        if (all || ((claim *)entry->value)->wanted_tick + KEPT_STEPS < tick)
            vx_array_push(&old, entry->value);
    VX_EACH (each, &old)
        drop(self, *each);
    vx_array_free(&old);
}

static void on_verdict(void *user, vx_err err, vx_sql_rows *rows) {
    claim *asked = user;
    asked->request = 0;
    vx_sql_next_row(rows);
    vx_sql_get_text(rows, asked->verdict, sizeof asked->verdict);
    asked->change = vx_sql_get_int(rows, 0, INT64_MAX);
    if (err || vx_sql_check(rows))
        vx_text_copy(asked->verdict, sizeof asked->verdict, "failed");
    if (strcmp(asked->verdict, "invited") == 0)
        vx_admission_note_invited(asked->self->accounts, asked->name, asked->invite_id);
}

static vx_err ask(claim *asked, const vx_identity *who, const vx_listing *invite) {
    vx_shared_accounts *self = asked->self;
    vx_writer params = {0}, pass = {0};
    vx_sql_put_bytes(&params, (vx_bytes){who->key.bytes, VX_KEY_SIZE});
    vx_sql_put_text(&params, who->name);
    if (self->state.phase != VX_SHARING_JOINED)
        return vx_cluster_ask(self->cluster, "SELECT * FROM voxeld.screen($1, $2)", &params,
                              on_verdict, asked, &asked->request);
    if (invite) {
        const vx_listing entry = vx_admission_pass(self->accounts, who, invite);
        vx_listing_encode(&pass, &entry);
        vx_text_copy(asked->invite_id, sizeof asked->invite_id, invite->name);
    }
    vx_sql_put_int(&params, VX_MAX_NAMES_OF_A_KEY);
    vx_sql_put_text(&params, invite ? invite->target : "");
    vx_sql_put_bytes(&params, invite ? vx_writer_bytes(&pass) : vx_text_bytes(""));
    vx_writer_free(&pass);
    return vx_cluster_ask(self->cluster, "SELECT * FROM voxeld.admit($1, $2, $3, $4, $5)", &params,
                          on_verdict, asked, &asked->request);
}

static claim *claim_of(vx_shared_accounts *self, const vx_identity *who, const vx_listing *invite) {
    char key[VX_KEY_TEXT_SIZE], text[4 * VX_KEY_TEXT_SIZE];
    snprintf(text, sizeof text, "%s %s %s %d", vx_public_key_text(&who->key, key), who->name,
             invite ? invite->target : "", self->state.phase == VX_SHARING_JOINED);
    const vx_key id = vx_key_string(text);
    claim *asked = vx_map_get(&self->claims, id);
    if (!asked) {
        asked = VX_NEW(claim);
        *asked = (claim){.self = self,
                         .id = id,
                         .after_operation = invite ? vx_outbox_posted(self->cluster) : 0};
        vx_text_copy(asked->name, sizeof asked->name, who->name);
        vx_map_put(&self->claims, id, asked);
    }
    asked->wanted_tick = self->cluster->common->tick;
    return asked;
}

static vx_err refusal(const char *verdict, const char **cause) {
    static const struct {
        const char *verdict, *cause, *words;
    } refusals[] = {
        {"too_many_names", "bad_name", "your key has too many names already; use one of them"},
        {"invite_used", "not_allowed", "that invite is mistyped, used up or out of date"},
        {"banned", "banned", "you are banned on the servers that this one is joining"},
        {"name_clashes", "name_taken",
         "another player has your name on the servers that this one is joining; tell its admin"},
        {"failed", "busy", "the servers' shared database did not answer; try again"}};
    for (size_t i = 0; i < VX_COUNT(refusals); i++)
        if (strcmp(refusals[i].verdict, verdict) == 0) {
            *cause = refusals[i].cause;
            return vx_fail(VX_ERR_REFUSED, "%s", refusals[i].words);
        }
    return VX_OK;
}

static vx_err wait_for(const char *what) {
    return vx_fail(VX_ERR_NOT_LOADED, "%s", what);
}

static vx_err ask_database(vx_shared_accounts *self, const vx_identity *who,
                           const vx_listing *invite, const char **cause) {
    claim *asked = claim_of(self, who, invite);
    if (!asked->verdict[0]) {
        if (!asked->request && vx_outbox_applied(self->cluster) >= asked->after_operation)
            VX_TRY(ask(asked, who, invite));
        return wait_for("checking your name with the other servers");
    }
    const vx_err refused = refusal(asked->verdict, cause);
    if (!refused && self->state.phase != VX_SHARING_JOINED)
        return VX_OK;
    if (refused || vx_sharing_has_read(self, asked->change))
        drop(self, asked);
    return refused ? refused : wait_for("checking your name with the other servers");
}

vx_err vx_sharing_check_login(vx_login_gate *gate, vx_login *login) {
    vx_shared_accounts *self = VX_CONTAINER_OF(gate, vx_shared_accounts, gate);
    const vx_identity *who = &login->who;
    const bool joined = self->state.phase == VX_SHARING_JOINED;
    const bool is_known = login->name_is_owned && who->number;
    const vx_listing *invite =
        joined ? vx_admission_needed_invite(self->accounts, who, login->invite) : NULL;
    if (self->state.phase == VX_SHARING_LEFT)
        return vx_fail(VX_ERR_REFUSED, "this server is leaving its cluster; try again later");
    /* A ban or a demotion may be among what it has not read yet. */
    if (vx_sharing_is_settling(self->cluster) &&
        (joined || !is_known || !vx_cluster_is_up(self->cluster)))
        return wait_for("this server is fetching the accounts that it shares with others");
    if (is_known && !invite && (joined || !vx_cluster_is_up(self->cluster)))
        return VX_OK;
    VX_TRY(vx_context(vx_cluster_check_up(self->cluster), "%s",
                      invite ? "no invite can be used now" : "no new name can be taken now"));
    if (!joined && !is_known)
        return vx_fail(VX_ERR_REFUSED, "this server takes no new names until its admin has joined "
                                       "its accounts with the other servers'");
    if (joined && self->state.must_offer)
        return wait_for("the servers' shared database is being brought up to date");
    return ask_database(self, who, invite, &login->cause);
}
