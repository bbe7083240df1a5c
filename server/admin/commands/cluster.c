/* Commands about the cluster's members. */
#include "server/admin/commands/table.h"
#include "server/cluster/lifecycle.h"
#include "server/command/cluster_query.h"
#include "server/command/rows.h"
#include "server/settings/cluster_settings.h"

static vx_err gather_members(vx_call *call) {
    vx_sql_rows rows;
    VX_TRY(vx_call_query(call, VX_LIST_MEMBERS_SQL, NULL, &rows));
    const vx_cluster *cluster = call->commands->cluster;
    for (vx_cluster_member member; vx_sql_next_row(&rows);) {
        VX_TRY(vx_cluster_member_read(&rows, &member));
        if (strcmp(member.name, cluster->self.name) == 0)
            member.players = cluster->self.players;
        vx_call_add_row(call, &member);
    }
    return VX_OK;
}

static json_t *describe_member(vx_call *call, const void *row) {
    const vx_cluster_member *member = row;
    vx_public_key key;
    char key_text[VX_KEY_TEXT_SIZE];
    memcpy(&key, member->key, sizeof key);
    vx_call_say(call, "%-16s %-8s %4u of %u players, at %s, %s%s%sinventory group %s, voxeld %s",
                member->name,
                !member->up        ? "down"
                : member->draining ? "draining"
                                   : "up",
                member->players, member->places, member->address, member->group[0] ? "group " : "",
                member->group, member->group[0] ? ", " : "", member->inventory_group,
                member->version);
    return json_pack("{ss sb si si sb ss ss? ss ss ss}", "name", member->name, "up", member->up,
                     "players", (int)member->players, "places", (int)member->places, "draining",
                     member->up && member->draining, "address", member->address, "group",
                     member->group[0] ? member->group : NULL, "inventory_group",
                     member->inventory_group, "version", member->version, "key",
                     vx_public_key_text(&key, key_text));
}

vx_err vx_command_cluster_list(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_members,
                                     .row_size = sizeof(vx_cluster_member),
                                     .describe = describe_member,
                                     .effort = 14000};
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_cluster_forget(vx_call *call) {
    const char *name = vx_arg_word(call);
    VX_TRY(vx_cluster_name_check(name));
    vx_writer params = {0};
    vx_sql_put_text(&params, name);
    VX_TRY(vx_call_query(call, "SELECT voxeld.forget_member($1)", &params, &(vx_sql_rows){0}));
    vx_call_say(call, "the cluster has forgotten %s", name);
    return vx_call_answer(call, json_pack("{ss}", "name", name));
}

vx_err vx_command_cluster_accept(vx_call *call) {
    vx_cluster *cluster = call->commands->cluster;
    VX_TRY(vx_cluster_check_up(cluster));
    unsigned *restores = vx_call_memory(call, sizeof *restores);
    if (!*restores)
        *restores = cluster->restores;
    if (!*restores)
        return vx_fail(VX_ERR_NOT_FOUND, "this server has noticed no restore");
    if (*restores & VX_RESTORED_DATABASE)
        VX_TRY(vx_call_query(call, "SELECT voxeld.accept_restore()", NULL, &(vx_sql_rows){0}));
    if (cluster->restores & *restores)
        vx_cluster_accept(cluster, cluster->restores & *restores);
    vx_call_say(call, "accepted that %s; belongings are handed over again",
                vx_cluster_restore_text(*restores));
    return vx_call_answer_when_durable(
        call, json_pack("{sb sb}", "server", (*restores & VX_RESTORED_MEMBER) != 0, "database",
                        (*restores & VX_RESTORED_DATABASE) != 0));
}
