#include "server/admin/commands/shared_accounts.h"

#include "core/text.h"
#include "server/cluster/accounts/sharing.h"
#include "server/cluster/outbox.h"

vx_err vx_await_shared_accounts(vx_call *call) {
    return vx_sharing_is_settling(call->commands->cluster)
               ? vx_call_wait(call, "the cluster's accounts")
               : VX_OK;
}

vx_err vx_answer_account_change(vx_call *call, json_t *json) {
    const vx_cluster *cluster = call->commands->cluster;
    if (cluster && !json_object_get(json, "code") && /* an invite prints its code alone */
        !(vx_cluster_is_up(cluster) &&
          (vx_sharing_is_on(cluster) || vx_sharing_is_settling(cluster))))
        vx_call_say(call, "this holds here now, and on the other servers once this one %s",
                    vx_sharing_is_on(cluster) ? "reaches the database" : "has joined them");
    return vx_call_answer_when_durable(call, json);
}

const vx_role *vx_role_on(const vx_call *call, uint32_t player_number, const char *server) {
    const vx_cluster *cluster = call->commands->cluster;
    if (!vx_sharing_is_on(cluster) || strcmp(server, cluster->self.name) == 0)
        return vx_player_role(call->accounts, player_number);
    const vx_assignment *all;
    for (size_t i = vx_sharing_roles_of(cluster, player_number, &all); i-- > 0;)
        if (strcmp(all[i].server, server) == 0)
            return vx_role_or_lost(&call->accounts->roles, all[i].role);
    return vx_sharing_role_everywhere(cluster, player_number);
}

vx_err vx_caller_role_on(const vx_call *call, const char *server, const vx_role **role) {
    *role = vx_call_by_player(call) ? vx_role_on(call, call->caller.number, server) : NULL;
    const vx_token *token = vx_call_token(call);
    if (token && token->role[0]) { /* it reaches as far as its owner does */
        const vx_roles *roles = &call->accounts->roles;
        const vx_role *own = vx_role_or_lost(roles, token->role);
        if (!vx_is_player(&token->owner) ||
            vx_role_covers(roles, vx_role_on(call, token->owner.number, server), own))
            *role = own;
    }
    if (!*role || vx_role_allows(&call->accounts->roles, *role, "roles"))
        return VX_OK;
    return vx_fail(VX_ERR_REFUSED, "that reaches %s, where your role is %s",
                   *server ? server : "every server", (*role)->name);
}

/* ---- Rekey ---- */

enum { RETRY_STEPS = 8, MOST_TRIES = 40 };

typedef struct rekeying {
    vx_call_attachment attachment;
    vx_cluster *cluster;
    uint64_t request, next_tick;
    unsigned tries;
    char verdict[16], problem[VX_ERROR_MESSAGE_SIZE];
    int64_t change;
} rekeying;

static void end_rekeying(vx_call_attachment *attachment) {
    rekeying *job = VX_CONTAINER_OF(attachment, rekeying, attachment);
    vx_cluster_cancel(job->cluster, job->request);
    free(job);
}

static void on_verdict(void *user, vx_err err, vx_sql_rows *rows) {
    rekeying *job = user;
    job->request = 0;
    job->next_tick = job->cluster->common->tick + RETRY_STEPS;
    vx_text_copy(job->problem, sizeof job->problem, err ? vx_error_message() : "a bad answer");
    vx_sql_next_row(rows);
    vx_sql_get_text(rows, job->verdict, sizeof job->verdict);
    job->change = vx_sql_get_int(rows, 0, INT64_MAX);
    if (err || vx_sql_check(rows))
        strcpy(job->verdict, "failed");
}

vx_err vx_rekey_in_cluster(vx_call *call, const vx_public_key keys[2], const char *name,
                           const char *kick_reason) {
    vx_cluster *cluster = call->commands->cluster;
    if (!call->attachment) {
        VX_TRY(vx_caller_role_on(call, "", &(const vx_role *){0}));
        rekeying *made = VX_NEW(rekeying);
        *made = (rekeying){.attachment.end = end_rekeying, .cluster = cluster};
        call->attachment = &made->attachment;
    }
    rekeying *job = VX_CONTAINER_OF(call->attachment, rekeying, attachment);
    if (strcmp(job->verdict, "moved") == 0)
        return vx_sharing_has_read(cluster->accounts, job->change)
                   ? VX_OK
                   : vx_call_wait(call, "this server to follow; the key has been changed");
    if (strcmp(job->verdict, "failed") == 0)
        return vx_fail(VX_ERR_IO,
                       "see whether %s can join with the new key before you repeat this: %s", name,
                       job->problem);
    if (strcmp(job->verdict, "not_owner") == 0)
        return vx_fail(VX_ERR_BUSY, "the name %s is not that key's in the cluster", name);
    if (!job->request && cluster->common->tick >= job->next_tick) {
        if (job->tries++ == MOST_TRIES)
            return vx_fail(VX_ERR_BUSY, "a server still holds the belongings of one of the keys; "
                                        "try again, or see \"cluster release\"");
        vx_writer params = {0};
        for (int i = 0; i < 2; i++)
            vx_sql_put_bytes(&params, (vx_bytes){keys[i].bytes, VX_KEY_SIZE});
        vx_sql_put_text(&params, name);
        vx_sql_put_text(&params, kick_reason);
        VX_TRY(vx_cluster_ask(cluster, "SELECT * FROM voxeld.rekey($1, $2, $3, $4)", &params,
                              on_verdict, job, &job->request));
        vx_outbox_mark(cluster);
    }
    return vx_call_wait(call, "the database");
}
