/* `cluster join` and `cluster leave`. */
#include "server/admin/commands/table.h"
#include "server/cluster/accounts/sharing.h"
#include "server/cluster/outbox.h"
#include "server/command/cluster_query.h"

static vx_err arg_mode(vx_call *call, vx_join_mode *mode) {
    const char *word = vx_arg_word(call);
    if (word && strcmp(word, "dry-run") != 0 && strcmp(word, "force") != 0)
        return vx_fail(VX_ERR_USAGE, "\"%.64s\" is neither dry-run nor force", word);
    *mode = !word                        ? VX_JOIN_UNLESS_CLASH
            : strcmp(word, "force") == 0 ? VX_JOIN_FORCE
                                         : VX_JOIN_DRY_RUN;
    return VX_OK;
}

static json_t *describe_clash(vx_call *call, const vx_clash *clash) {
    if (clash->is_role) {
        vx_call_say(call, "role %s: it is defined otherwise in the cluster", clash->name);
        return json_pack("{ss}", "role", clash->name);
    }
    char ours[VX_KEY_TEXT_SIZE], theirs[VX_KEY_TEXT_SIZE];
    vx_call_say(call, "name %s: %s here, %s in the cluster", clash->name,
                vx_public_key_text(&clash->ours, ours), vx_public_key_text(&clash->theirs, theirs));
    return json_pack("{ss ss ss}", "name", clash->name, "key", ours, "cluster_key", theirs);
}

static vx_err answer_report(vx_call *call, const vx_join_report *report, bool joined) {
    json_t *clashes = json_array();
    VX_EACH (clash, &report->clashes)
        json_array_append_new(clashes, describe_clash(call, clash));
    if (report->clash_count > report->clashes.count)
        vx_call_say(call, "and %zu more names", report->clash_count - report->clashes.count);
    if (report->clash_count)
        vx_call_say(call,
                    "%s the cluster keeps its names and roles. Players here keep all but the name, "
                    "and choose another; a role here is kept as ROLE-SERVER",
                    joined ? "so" : "with \"cluster join force\"");
    else
        vx_call_say(call, "nothing clashes");
    vx_call_say(call, "%s; the roles of this server's players count %s",
                joined ? "the accounts are shared" : "nothing was changed",
                report->roles_everywhere ? "on every server" : "on this server only");
    return vx_call_answer_when_durable(
        call, json_pack("{sb sI so}", "joined", joined, "clash_count",
                        (json_int_t)report->clash_count, "clashes", clashes));
}

vx_err vx_command_cluster_join(vx_call *call) {
    vx_cluster *cluster = call->commands->cluster;
    vx_join_mode mode;
    VX_TRY(arg_mode(call, &mode));
    if (!vx_sharing_is_settling(cluster))
        VX_TRY(vx_cluster_check_up(cluster));
    bool *asked = vx_call_memory(call, sizeof *asked);
    if (!*asked && !vx_sharing_is_settling(cluster) && !vx_sharing_is_on(cluster)) {
        vx_sharing_join(cluster->accounts, mode);
        *asked = true;
    }
    if (vx_sharing_is_settling(cluster))
        return vx_cluster_is_up(cluster) ? vx_call_wait_a_step(call)
                                         : vx_call_wait(call, "the database");
    const vx_join_report *report = vx_sharing_report(cluster->accounts);
    if (!*asked) {
        vx_call_say(call, "this server's accounts are shared already");
        return vx_call_answer(
            call, json_pack("{sb si s[]}", "joined", true, "clash_count", 0, "clashes"));
    }
    if (vx_sharing_is_on(cluster) || mode == VX_JOIN_DRY_RUN)
        return answer_report(call, report, vx_sharing_is_on(cluster));
    return vx_fail(VX_ERR_REFUSED,
                   mode == VX_JOIN_FORCE
                       ? "a role cannot be kept under another name, as the log says; %zu clash"
                       : "%zu names and roles clash with the cluster's; \"cluster join dry-run\" "
                         "lists them",
                   report->clash_count);
}

vx_err vx_command_cluster_leave(vx_call *call) {
    vx_cluster *cluster = call->commands->cluster;
    VX_TRY(vx_cluster_check_up(cluster));
    if (cluster->common->avatars.all.count)
        return vx_fail(VX_ERR_BUSY, "players are on this server; \"cluster drain\" moves them");
    if (vx_sharing_is_settling(cluster) || vx_outbox_applied(cluster) < vx_outbox_posted(cluster))
        return vx_call_wait(call, "the database to take this server's changes");
    vx_sql_rows rows;
    VX_TRY(vx_call_query(call,
                         "SELECT last_change FROM voxeld.account_state, voxeld.check_may_leave()",
                         NULL, &rows));
    vx_sql_next_row(&rows);
    const int64_t latest = vx_sql_get_int(&rows, 0, INT64_MAX);
    VX_TRY(vx_sql_check(&rows));
    if (vx_sharing_is_on(cluster) && !vx_sharing_has_read(cluster->accounts, latest))
        return vx_call_wait(call, "the cluster's latest accounts");
    vx_sharing_leave(cluster->accounts);
    vx_call_say(call, "this server has its own copy of the accounts, and takes no logins until it "
                      "is restarted without cluster.database");
    vx_call_say(call, "then run \"cluster forget %s\" on another member", cluster->self.name);
    return vx_call_answer_when_durable(call, json_pack("{ss}", "server", cluster->self.name));
}
