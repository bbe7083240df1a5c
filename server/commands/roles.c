/* Roles and permissions. A player can neither hand out what they lack, nor touch anyone who has
 * more than they do. */
#include <stdio.h>
#include <strings.h>

#include "core/text.h"
#include "server/clients/chat.h"
#include "server/commands/people.h"

static vx_err arg_role(vx_call *call, vx_role **role) {
    return vx_role_find(&call->server->roles, vx_arg_word(call), role);
}

static vx_err check_within_reach(const vx_call *call, const vx_role *role) {
    if (!call->caller)
        return VX_OK;
    const vx_role *own = vx_player_role(call->server, call->caller->player.number);
    if (vx_role_covers(&call->server->roles, own, role))
        return VX_OK;
    return vx_fail(VX_ERR_REFUSED, "the role %s has more than yours, which is %s", role->name,
                   own->name);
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

static json_t *rulings_of(const vx_role *role, bool granted) {
    json_t *names = json_array();
    VX_EACH (ruling, &role->rulings)
        if (ruling->granted == granted)
            json_array_append_new(names, json_string(ruling->permission));
    return names;
}

static int compare_names(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static json_t *members_of(const vx_roles *roles, const vx_role *role) {
    VX_ARRAY(const char *) found = {0};
    VX_MAP_EACH (entry, &roles->members) {
        const vx_member *member = entry->value;
        if (strcmp(member->role, role->name) == 0)
            vx_array_push(&found, member->name);
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_names);
    json_t *names = json_array();
    VX_EACH (name, &found)
        json_array_append_new(names, json_string(*name));
    vx_array_free(&found);
    return names;
}

/* "LABEL: a, b", on as many lines as it takes. */
static void say_names(vx_call *call, const char *label, const json_t *names) {
    enum { WRAP = 200 };
    char line[WRAP + VX_PERMISSION_SIZE + 2] = "none";
    size_t used = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (used >= WRAP) {
            vx_call_say(call, "%s: %s", label, line);
            used = 0;
        }
        used += (size_t)snprintf(line + used, sizeof line - used, "%s%s", used ? ", " : "",
                                 json_string_value(json_array_get(names, i)));
    }
    vx_call_say(call, "%s: %s", label, line);
}

static json_t *describe(const vx_roles *roles, const vx_role *role) {
    return json_pack("{ss ss? sb so so so}", "role", role->name, "base",
                     *role->base ? role->base : NULL, "built_in", role->built_in, "permissions",
                     permissions_of(roles, role), "granted", rulings_of(role, true), "revoked",
                     rulings_of(role, false));
}

vx_err vx_command_role_list(vx_call *call) {
    const vx_roles *roles = &call->server->roles;
    json_t *list = json_array();
    VX_EACH (role, &roles->all) {
        json_t *row = describe(roles, *role);
        say_names(call, (*role)->name, json_object_get(row, "permissions"));
        json_array_append_new(list, row);
    }
    return vx_call_answer(call, list);
}

vx_err vx_command_role_show(vx_call *call) {
    static const char *const lists[] = {"permissions", "granted", "revoked", "members"};
    const vx_roles *roles = &call->server->roles;
    vx_role *role;
    VX_TRY(arg_role(call, &role));
    json_t *answer = describe(roles, role);
    json_object_set_new(answer, "members", members_of(roles, role));
    vx_call_say(call, "role: %s", role->name);
    vx_call_say(call, "base: %s", *role->base ? role->base : "none");
    if (role->damaged)
        vx_call_say(call, "its record is damaged, so it allows nothing until it is changed");
    for (size_t i = 0; i < VX_COUNT(lists); i++)
        if (role == roles->all.items[VX_RANK_PLAYER] && strcmp(lists[i], "members") == 0)
            vx_call_say(call, "members: everyone without another role");
        else
            say_names(call, lists[i], json_object_get(answer, lists[i]));
    return vx_call_answer(call, answer);
}

static vx_err answer_about(vx_call *call, const char *name, const vx_role *role) {
    json_t *permissions = permissions_of(&call->server->roles, role);
    vx_call_say(call, "%s has the role %s", name, role->name);
    say_names(call, "permissions", permissions);
    return vx_call_answer(call, json_pack("{ss ss so}", "player", name, "role", role->name,
                                          "permissions", permissions));
}

vx_err vx_command_role_of(vx_call *call) {
    vx_person person = {0};
    VX_TRY(vx_arg_person(call, &person));
    return answer_about(call, person.name, vx_player_role(call->server, person.number));
}

vx_err vx_command_whoami(vx_call *call) {
    const vx_roles *roles = &call->server->roles;
    if (call->caller)
        return answer_about(call, call->caller->player.name,
                            vx_player_role(call->server, call->caller->player.number));
    vx_call_say(call, "you are the operator, and may do anything");
    return vx_call_answer(call, json_pack("{sn sn so}", "player", "role", "permissions",
                                          permissions_of(roles, roles->all.items[VX_RANK_ADMIN])));
}

vx_err vx_command_permissions(vx_call *call) {
    const vx_roles *roles = &call->server->roles;
    json_t *list = json_array();
    VX_EACH (each, &roles->permissions) {
        const vx_permission *permission = *each;
        if (!is_listed(roles, permission))
            continue;
        const char *role = permission->role ? permission->role : "admin";
        vx_call_say(call, "%s (%s): %s", permission->name, role, permission->help);
        json_array_append_new(list, json_pack("{ss ss ss}", "permission", permission->name,
                                              "default_role", role, "help", permission->help));
    }
    return vx_call_answer(call, list);
}

/* ---- Changing ---- */

static vx_err answer_changed(vx_call *call, const vx_role *role) {
    json_t *answer = describe(&call->server->roles, role);
    say_names(call, role->name, json_object_get(answer, "permissions"));
    return vx_call_answer_when_durable(call, answer);
}

/* The call owns its words, so they can be folded in place. */
static const char *arg_folded(vx_call *call) {
    vx_text_fold(call->words[call->next_word]);
    return vx_arg_word(call);
}

vx_err vx_command_role_create(vx_call *call) {
    const vx_roles *roles = &call->server->roles;
    const char *name = arg_folded(call);
    vx_role *base = roles->all.items[VX_RANK_PLAYER];
    if (vx_arg_peek(call))
        VX_TRY(arg_role(call, &base));
    VX_TRY(check_within_reach(call, base));
    VX_TRY(vx_role_create(call->server, name, base));
    return answer_changed(call, roles->all.items[roles->all.count - 1]);
}

vx_err vx_command_role_delete(vx_call *call) {
    vx_role *role;
    VX_TRY(arg_role(call, &role));
    VX_TRY(check_within_reach(call, role));
    char name[VX_ROLE_NAME_SIZE];
    vx_text_copy(name, sizeof name, role->name);
    VX_TRY(vx_role_delete(call->server, role));
    vx_call_say(call, "deleted the role %s", name);
    return vx_call_answer_when_durable(call, json_pack("{ss}", "role", name));
}

static vx_err rule(vx_call *call, vx_ruling_kind kind) {
    const vx_roles *roles = &call->server->roles;
    vx_role *role;
    VX_TRY(arg_role(call, &role));
    const char *permission = arg_folded(call);
    VX_TRY(check_within_reach(call, role));
    if (!vx_player_may(call->server, call->caller, permission)) {
        VX_TRY(vx_permission_check_known(roles, permission));
        return vx_fail(VX_ERR_REFUSED, "you do not have the permission \"%s\" yourself",
                       permission);
    }
    /* The change reaches every role that is based on this one. */
    VX_EACH (other, &roles->all)
        if (vx_role_inherits(roles, *other, role, permission))
            VX_TRY(vx_context(check_within_reach(call, *other), "that would change another role"));
    VX_TRY(vx_role_rule(call->server, role, permission, kind));
    return answer_changed(call, role);
}

vx_err vx_command_role_grant(vx_call *call) {
    return rule(call, VX_RULING_GRANT);
}

vx_err vx_command_role_revoke(vx_call *call) {
    return rule(call, VX_RULING_REVOKE);
}

vx_err vx_command_role_reset(vx_call *call) {
    return rule(call, VX_RULING_NONE);
}

vx_err vx_command_role_assign(vx_call *call) {
    vx_person person = {0};
    vx_role *role;
    VX_TRY(vx_arg_person(call, &person));
    VX_TRY(arg_role(call, &role));
    const vx_role *before = vx_player_role(call->server, person.number);
    VX_TRY(check_within_reach(call, role));
    VX_TRY(vx_context(check_within_reach(call, before), "%s", person.name));
    VX_TRY(vx_role_assign(call->server, role, person.number, person.name));
    if (person.online && person.online != call->caller && role != before &&
        person.online->state == VX_CONNECTION_PLAYING) {
        char notice[VX_MAX_CHAT];
        snprintf(notice, sizeof notice, "Your role is now %s; /help lists what you may do.",
                 role->name);
        vx_chat_tell(person.online, notice);
    }
    vx_call_say(call, "%s now has the role %s", person.name, role->name);
    return vx_call_answer_when_durable(call, json_pack("{ss ss ss}", "player", person.name, "role",
                                                       role->name, "previous", before->name));
}
