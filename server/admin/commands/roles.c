/* Roles and permissions. A player can neither hand out what they lack, nor touch anyone who has
 * more than they do. */
#include <stdio.h>
#include <strings.h>

#include "core/text.h"
#include "server/admin/commands/shared_accounts.h"
#include "server/admin/commands/table.h"
#include "server/cluster/accounts/sharing.h"
#include "server/command/job.h"
#include "server/command/people.h"
#include "server/command/rows.h"
#include "server/sessions/moderation.h"

enum {
    EFFORT_OF_A_LOOK = 100,
    EFFORT_OF_A_MEMBER = 400,
    EFFORT_OF_A_NAME = 2000,
    EFFORT_OF_A_PERMISSION = 6000
};

static vx_err arg_role(vx_call *call, vx_role **role) {
    return vx_role_find(&call->accounts->roles, vx_arg_word(call), role);
}

/* `own` is NULL for the operator. */
static vx_err check_covers(const vx_call *call, const vx_role *own, const vx_role *role) {
    if (!own || vx_role_covers(&call->accounts->roles, own, role))
        return VX_OK;
    return vx_fail(VX_ERR_REFUSED, "the role %s has more than yours, which is %s", role->name,
                   own->name);
}

/* For a change to what the role is, which counts on every server. */
static vx_err check_within_reach(const vx_call *call, const vx_role *role) {
    const vx_role *own;
    VX_TRY(vx_caller_role_on(call, "", &own));
    return check_covers(call, own, role);
}

/* ---- Looking ---- */

/* Several mods may declare one name. */
static bool is_listed(const vx_roles *roles, const vx_permission *permission) {
    return vx_permission_find(roles, permission->name) == permission;
}

static json_t *permissions_of(const vx_roles *roles, const vx_role *role) {
    json_t *names = json_array();
    VX_EACH (each, &roles->permissions)
        if (is_listed(roles, *each) && vx_role_allows(roles, role, (*each)->name))
            json_array_append_new(names, json_string((*each)->name));
    return names;
}

static json_t *overrides_of(const vx_role *role, bool granted) {
    json_t *names = json_array();
    VX_EACH (override, &role->overrides)
        if (override->granted == granted)
            json_array_append_new(names, json_string(override->permission));
    return names;
}

enum { WRAP = 200 };

/* "LABEL: a, b", on as many lines as it takes. All zeroes is an empty one. */
typedef struct name_line {
    char text[WRAP + VX_PERMISSION_SIZE + 2];
    size_t used;
} name_line;

static void say_name(vx_call *call, const char *label, name_line *line, const char *name,
                     bool last) {
    line->used += (size_t)snprintf(line->text + line->used, sizeof line->text - line->used, "%s%s",
                                   line->used ? ", " : "", name);
    if (line->used < WRAP && !last)
        return;
    vx_call_say(call, "%s: %s", label, line->text);
    line->used = 0;
}

static void say_names(vx_call *call, const char *label, const json_t *names) {
    name_line line = {0};
    const size_t count = json_array_size(names);
    for (size_t i = 0; i < count; i++)
        say_name(call, label, &line, json_string_value(json_array_get(names, i)), i + 1 == count);
    if (!count)
        vx_call_say(call, "%s: none", label);
}

static json_t *describe(const vx_roles *roles, const vx_role *role) {
    return json_pack("{ss ss? sb so so so}", "role", role->name, "base",
                     *role->base ? role->base : NULL, "built_in", role->built_in, "permissions",
                     permissions_of(roles, role), "granted", overrides_of(role, true), "revoked",
                     overrides_of(role, false));
}

static vx_err gather_roles(vx_call *call) {
    const vx_roles *roles = &call->accounts->roles;
    VX_EACH (role, &roles->all)
        vx_call_add_row(call, (*role)->name);
    /* Each permission is looked for along the chain of bases. */
    vx_call_weigh_rows(call, roles->permissions.count * (2 * (size_t)EFFORT_OF_A_NAME +
                                                         roles->all.count * EFFORT_OF_A_LOOK));
    return VX_OK;
}

static json_t *describe_role(vx_call *call, const void *name) {
    vx_role *role;
    if (vx_role_find(&call->accounts->roles, name, &role))
        return NULL;
    json_t *json = describe(&call->accounts->roles, role);
    say_names(call, role->name, json_object_get(json, "permissions"));
    return json;
}

vx_err vx_command_role_list(vx_call *call) {
    static const vx_rows_def rows = {
        .gather = gather_roles, .row_size = VX_ROLE_NAME_SIZE, .describe = describe_role};
    return vx_call_answer_rows(call, &rows);
}

typedef struct member_search {
    VX_ARRAY(uint32_t) numbers; /* of the players who are still to be looked at */
    bool begun, found;
} member_search;

static void free_member_search(void *memory) {
    vx_array_free(&((member_search *)memory)->numbers);
}

static vx_err find_members(vx_call *call, const vx_role *role, member_search *search) {
    const vx_map *members = &call->accounts->roles.members;
    if (!search->begun) {
        VX_TRY(vx_call_spend(call, members->count * EFFORT_OF_A_LOOK));
        VX_MAP_EACH (entry, members)
            vx_array_push(&search->numbers, (uint32_t)entry->key.low);
        search->begun = true;
    }
    while (search->numbers.count) {
        VX_TRY(vx_call_spend(call, EFFORT_OF_A_MEMBER));
        const uint32_t number = search->numbers.items[--search->numbers.count];
        const vx_member *member = vx_map_get(members, vx_key_number(number));
        if (!member || strcmp(member->role, role->name) != 0)
            continue;
        vx_call_add_row(call, member->name);
        search->found = true;
    }
    return VX_OK;
}

static vx_err gather_members(vx_call *call) {
    static const char *const lists[] = {"permissions", "granted", "revoked"};
    const vx_roles *roles = &call->accounts->roles;
    vx_role *role;
    VX_TRY(arg_role(call, &role));
    member_search *search = vx_call_job_memory(call, sizeof *search, free_member_search);
    VX_TRY(find_members(call, role, search));
    json_t *answer = describe(roles, role);
    vx_call_say(call, "role: %s", role->name);
    vx_call_say(call, "base: %s", *role->base ? role->base : "none");
    if (role->damaged)
        vx_call_say(call, "its record is damaged, so it allows nothing until it is changed");
    for (size_t i = 0; i < VX_COUNT(lists); i++)
        say_names(call, lists[i], json_object_get(answer, lists[i]));
    if (!search->found)
        vx_call_say(call, "members: %s",
                    role == roles->all.items[VX_RANK_PLAYER] ? "everyone without another role"
                                                             : "none");
    vx_call_nest_rows(call, answer, "members");
    return VX_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcasecmp(a, b);
}

static json_t *describe_member(vx_call *call, const void *name) {
    say_name(call, "members", vx_call_memory(call, sizeof(name_line)), name,
             vx_call_is_at_last_row(call));
    return json_string(name);
}

vx_err vx_command_role_show(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_members,
                                     .row_size = VX_MAX_NAME + 1,
                                     .compare = compare_names,
                                     .describe = describe_member,
                                     .effort = EFFORT_OF_A_NAME};
    return vx_call_answer_rows(call, &rows);
}

/* NULL unless roles are shared. */
static json_t *describe_assignments(vx_call *call, uint32_t number) {
    const vx_cluster *cluster = call->commands->cluster;
    if (!vx_sharing_is_on(cluster))
        return NULL;
    const vx_assignment *all;
    const size_t count = vx_sharing_roles_of(cluster, number, &all);
    json_t *limited = json_object();
    for (size_t i = 1; i < count; i++) {
        vx_call_say(call, "on %s: %s", all[i].server, all[i].role);
        json_object_set_new(limited, all[i].server, json_string(all[i].role));
    }
    if (count > 1)
        vx_call_say(call, "on other servers: %s", all[0].role);
    return json_pack("{ss so}", "everywhere", count ? all[0].role : "player", "limited", limited);
}

static vx_err answer_about(vx_call *call, const char *name, uint32_t number) {
    const vx_role *role = vx_player_role(call->accounts, number);
    json_t *permissions = permissions_of(&call->accounts->roles, role);
    vx_call_say(call, "%s has the role %s", name, role->name);
    json_t *assignments = describe_assignments(call, number);
    say_names(call, "permissions", permissions);
    return vx_call_answer(call, json_pack("{ss ss so so*}", "player", name, "role", role->name,
                                          "permissions", permissions, "cluster", assignments));
}

vx_err vx_command_role_of(vx_call *call) {
    vx_person person = {0};
    VX_TRY(vx_arg_person(call, &person));
    return answer_about(call, person.name, person.number);
}

vx_err vx_command_whoami(vx_call *call) {
    const vx_roles *roles = &call->accounts->roles;
    if (vx_call_by_player(call))
        return answer_about(call, call->caller.name, call->caller.number);
    vx_call_say(call, "you are the operator, and may do anything");
    return vx_call_answer(call, json_pack("{sn sn so}", "player", "role", "permissions",
                                          permissions_of(roles, roles->all.items[VX_RANK_ADMIN])));
}

static vx_err gather_permissions(vx_call *call) {
    const vx_roles *roles = &call->accounts->roles;
    VX_EACH (each, &roles->permissions) {
        char name[VX_PERMISSION_SIZE];
        vx_text_copy(name, sizeof name, (*each)->name);
        if (is_listed(roles, *each))
            vx_call_add_row(call, name);
    }
    return VX_OK;
}

static json_t *describe_permission(vx_call *call, const void *name) {
    const vx_permission *permission = vx_permission_find(&call->accounts->roles, name);
    if (!permission)
        return NULL;
    const char *role = permission->role ? permission->role : "admin";
    vx_call_say(call, "%s (%s): %s", permission->name, role, permission->help);
    return json_pack("{ss ss ss}", "permission", permission->name, "default_role", role, "help",
                     permission->help);
}

vx_err vx_command_permissions(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_permissions,
                                     .row_size = VX_PERMISSION_SIZE,
                                     .describe = describe_permission,
                                     .effort = EFFORT_OF_A_PERMISSION};
    return vx_call_answer_rows(call, &rows);
}

/* ---- Changing ---- */

/* A definition is shared whole, so a change to an old copy would undo what others changed since. */
static vx_err check_may_define(vx_call *call) {
    VX_TRY(vx_await_shared_accounts(call));
    const vx_cluster *cluster = call->commands->cluster;
    return vx_sharing_is_on(cluster) ? vx_cluster_check_up(cluster) : VX_OK;
}

static void publish(vx_call *call, const char *name) {
    if (vx_sharing_is_on(call->commands->cluster))
        vx_sharing_publish_role(call->commands->cluster->accounts, name);
}

static vx_err answer_changed(vx_call *call, const vx_role *role) {
    publish(call, role->name);
    json_t *answer = describe(&call->accounts->roles, role);
    say_names(call, role->name, json_object_get(answer, "permissions"));
    return vx_call_answer_when_durable(call, answer);
}

/* The call owns its words, so they can be folded in place. */
static const char *arg_folded(vx_call *call) {
    vx_text_fold(call->words[call->next_word]);
    return vx_arg_word(call);
}

vx_err vx_command_role_create(vx_call *call) {
    const vx_roles *roles = &call->accounts->roles;
    VX_TRY(check_may_define(call));
    const char *name = arg_folded(call);
    vx_role *base = roles->all.items[VX_RANK_PLAYER];
    if (vx_arg_peek(call))
        VX_TRY(arg_role(call, &base));
    VX_TRY(check_within_reach(call, base));
    VX_TRY(vx_role_create(&call->accounts->roles, name, base));
    return answer_changed(call, roles->all.items[roles->all.count - 1]);
}

vx_err vx_command_role_delete(vx_call *call) {
    VX_TRY(check_may_define(call));
    vx_role *role;
    VX_TRY(arg_role(call, &role));
    VX_TRY(check_within_reach(call, role));
    char name[VX_ROLE_NAME_SIZE];
    vx_text_copy(name, sizeof name, role->name);
    if (vx_sharing_is_on(call->commands->cluster) && !role->built_in)
        VX_TRY(vx_sharing_check_unassigned(call->commands->cluster->accounts, role));
    VX_TRY(vx_role_delete(&call->accounts->roles, role));
    publish(call, name);
    vx_call_say(call, "deleted the role %s", name);
    return vx_call_answer_when_durable(call, json_pack("{ss}", "role", name));
}

static vx_err rule(vx_call *call, vx_override_kind kind) {
    VX_TRY(check_may_define(call));
    const vx_roles *roles = &call->accounts->roles;
    vx_role *role;
    VX_TRY(arg_role(call, &role));
    const char *permission = vx_permission_typed(roles, arg_folded(call));
    VX_TRY(check_within_reach(call, role));
    const vx_role *own;
    VX_TRY(vx_caller_role_on(call, "", &own));
    if (own && !vx_role_allows(roles, own, permission)) {
        VX_TRY(vx_permission_check_known(roles, permission));
        return vx_fail(VX_ERR_REFUSED, "you do not have the permission \"%s\" yourself",
                       permission);
    }
    /* The change reaches every role that is based on this one. */
    VX_EACH (other, &roles->all)
        if (vx_role_inherits(roles, *other, role, permission))
            VX_TRY(vx_context(check_within_reach(call, *other), "that would change another role"));
    VX_TRY(vx_role_set_override(&call->accounts->roles, role, permission, kind));
    return answer_changed(call, role);
}

vx_err vx_command_role_grant(vx_call *call) {
    return rule(call, VX_OVERRIDE_GRANT);
}

vx_err vx_command_role_revoke(vx_call *call) {
    return rule(call, VX_OVERRIDE_REVOKE);
}

vx_err vx_command_role_reset(vx_call *call) {
    return rule(call, VX_OVERRIDE_NONE);
}

/* Empty for all. */
static vx_err arg_server(vx_call *call, const char **server) {
    const vx_cluster *cluster = call->commands->cluster;
    *server = "";
    if (!vx_args_left(call))
        return VX_OK;
    if (!vx_sharing_is_on(cluster))
        return vx_fail(VX_ERR_USAGE, "SERVER: this server shares its roles with no other");
    const char *word = vx_arg_word(call);
    const vx_cluster_member *member = vx_cluster_find(cluster, word);
    if (!member)
        return vx_fail(VX_ERR_NOT_FOUND, "there is no server \"%.64s\"; see \"cluster list\"",
                       word);
    *server = member->name;
    return VX_OK;
}

/* The role that the assignment replaces. One for all servers also ends the limited ones. */
static vx_err check_replaced(vx_call *call, const vx_person *person, const char *server,
                             const vx_role *own, const vx_role **before) {
    const vx_assignment *all;
    const size_t count = vx_sharing_roles_of(call->commands->cluster, person->number, &all);
    *before = vx_role_on(call, person->number, server);
    VX_TRY(check_covers(call, own, *before));
    for (size_t i = 0; i < count && !*server; i++)
        VX_TRY(check_covers(call, own, vx_role_or_lost(&call->accounts->roles, all[i].role)));
    return VX_OK;
}

vx_err vx_command_role_assign(vx_call *call, vx_sessions *sessions) {
    vx_cluster *cluster = call->commands->cluster;
    vx_person person = {0};
    vx_role *role;
    const vx_role *own, *before;
    const char *server;
    VX_TRY(vx_await_shared_accounts(call));
    /* The caller may have been demoted elsewhere, and could undo that. */
    if (vx_sharing_is_on(cluster) && vx_call_by_player(call))
        VX_TRY(vx_cluster_check_up(cluster));
    VX_TRY(vx_arg_person(call, &person));
    VX_TRY(arg_role(call, &role));
    VX_TRY(arg_server(call, &server));
    VX_TRY(vx_caller_role_on(call, server, &own));
    VX_TRY(check_covers(call, own, role));
    VX_TRY(vx_context(check_replaced(call, &person, server, own, &before), "%s", person.name));
    const vx_role *was_here = vx_player_role(call->accounts, person.number);
    VX_TRY(vx_sharing_is_on(cluster)
               ? vx_sharing_assign(cluster->accounts, &person.key, server, role)
               : vx_role_assign(&call->accounts->roles, role, person.number, person.name));
    if (person.online && person.online != vx_call_avatar(call) && role != was_here &&
        (!*server || strcmp(server, cluster->self.name) == 0))
        vx_sessions_tell_role(sessions, person.online, role->name);
    vx_call_say(call, "%s now has the role %s%s%s", person.name, role->name, *server ? " on " : "",
                server);
    return vx_answer_account_change(call, json_pack("{ss ss ss ss*}", "player", person.name, "role",
                                                    role->name, "previous", before->name, "server",
                                                    *server ? server : NULL));
}
