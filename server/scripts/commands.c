/* registerCommand, registerPermission and Player.may. */
#include <stdio.h>

#include "core/text.h"
#include "server/assets/phrase.h"
#include "server/command/command.h"
#include "server/scripts/actors/actors.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/text.h"

enum {
    MAX_COMMANDS = 128, /* of one mod */
    MAX_PERMISSIONS = 128,
    NAME_SIZE = 33,
    TEXT_SIZE = 201,
    MAX_RESULT = 65536,
};

typedef struct mod_command {
    vx_command command;
    vx_script *script;
    JSValue run, options;
    char name[NAME_SIZE], permission[VX_PERMISSION_SIZE], usage[TEXT_SIZE], help[TEXT_SIZE];
} mod_command;

typedef struct mod_permission {
    vx_permission permission;
    char name[VX_PERMISSION_SIZE], help[TEXT_SIZE];
} mod_permission;

typedef struct registry {
    VX_ARRAY(mod_command *) commands;
    VX_ARRAY(mod_permission *) permissions;
} registry;

static registry *registry_of(const vx_script *script) {
    return script->parts[VX_PART_COMMANDS];
}

/* ---- Running ---- */

static JSValue visitor_may(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                           int magic, JSValue *number) {
    (void)self, (void)count, (void)magic;
    const char *text = JS_ToCString(js, arguments[0]);
    if (!text)
        return JS_EXCEPTION;
    char permission[VX_PERMISSION_SIZE];
    vx_text_copy(permission, sizeof permission, text);
    JS_FreeCString(js, text);
    vx_text_fold(permission);
    return JS_NewBool(js, vx_number_may(vx_script_game(vx_script_of(js))->accounts,
                                        (uint32_t)JS_VALUE_GET_INT(*number),
                                        vx_permission_stored_name(permission)));
}

/* Mods take null for the operator, so of the web callers only an admin may be that. */
static JSValue caller_of(vx_script *script, const vx_call *call) {
    const vx_accounts *accounts = call->accounts;
    if (vx_call_in_chat(call))
        return vx_js_actor(script, vx_actor_deref(vx_call_avatar(call)->actor));
    if (!vx_call_by_web(call) ||
        vx_player_role(accounts, call->caller.number) == accounts->roles.all.items[VX_RANK_ADMIN])
        return vx_js_actor(script, NULL);
    JSContext *js = script->js;
    JSValue visitor = JS_NewObject(js), number = JS_NewInt32(js, (int32_t)call->caller.number);
    if (JS_IsException(visitor))
        return visitor;
    JSValue members[] = {JS_NewString(js, call->caller.name), JS_TRUE,
                         JS_NewCFunctionData(js, visitor_may, 1, 0, 1, &number)};
    static const char *const names[] = {"name", "web", "may"};
    bool made = true;
    for (size_t i = 0; i < VX_COUNT(members); i++)
        made &=
            !JS_IsException(members[i]) &&
            JS_DefinePropertyValueStr(js, visitor, names[i], members[i], JS_PROP_ENUMERABLE) >= 0;
    if (made)
        return visitor;
    JS_FreeValue(js, visitor);
    return JS_EXCEPTION;
}

/* The outcome of the mod's function, which may be an exception. */
static JSValue invoke(const mod_command *command, vx_call *call) {
    JSContext *js = command->script->js;
    JSValue arguments[] = {caller_of(command->script, call), JS_NewArray(js)};
    bool ready = !JS_IsException(arguments[0]) && !JS_IsException(arguments[1]);
    for (uint32_t i = 0; ready && vx_arg_peek(call); i++)
        ready = vx_js_append(js, arguments[1], i, JS_NewString(js, vx_arg_word(call))) == VX_OK;
    JSValue outcome =
        ready ? JS_Call(js, command->run, command->options, 2, arguments) : JS_EXCEPTION;
    JS_FreeValue(js, arguments[0]);
    JS_FreeValue(js, arguments[1]);
    return outcome;
}

/* Takes over `value`, and gives a Translated as a string in the caller's language. */
static JSValue in_words(JSContext *js, const vx_call *call, JSValue value) {
    const vx_bytes phrase = vx_js_phrase_of(value);
    if (!phrase.size)
        return value;
    char text[VX_MAX_PHRASE_BYTES];
    vx_phrase_render(&vx_script_game(vx_script_of(js))->assets->locales, phrase,
                     vx_call_in_chat(call) ? vx_call_avatar(call)->language : "", text,
                     sizeof text);
    JS_FreeValue(js, value);
    return JS_NewString(js, text);
}

/* Says the lines of a result. Returns an exception, or undefined. */
static JSValue show(JSContext *js, vx_call *call, JSValueConst result) {
    if (JS_IsException(result))
        return JS_EXCEPTION;
    if (!JS_IsString(result) && !JS_IsNumber(result))
        return JS_UNDEFINED;
    size_t size;
    const char *text = JS_ToCStringLen(js, &size, result);
    if (!text)
        return JS_EXCEPTION;
    for (const char *line = text; size <= MAX_RESULT && *line;) {
        size_t length = strcspn(line, "\n");
        vx_call_say(call, "%.*s", (int)(length - (length && line[length - 1] == '\r')), line);
        line += length + (line[length] == '\n');
    }
    JS_FreeCString(js, text);
    return size <= MAX_RESULT ? JS_UNDEFINED
                              : JS_ThrowRangeError(js, "the result is over %d bytes", MAX_RESULT);
}

typedef struct mod_verdict {
    bool wants_usage, refused;
    char reason[VX_ERROR_MESSAGE_SIZE / 2];
} mod_verdict;

/* Reads a result of the form {error}. Returns an exception, or undefined. */
static JSValue read_refusal(JSContext *js, const vx_call *call, JSValueConst result,
                            mod_verdict *verdict) {
    JSValue error = in_words(js, call, JS_GetPropertyStr(js, result, "error"));
    if (JS_IsException(error) || JS_IsUndefined(error))
        return error;
    const char *reason = JS_ToCString(js, error);
    JS_FreeValue(js, error);
    if (!reason)
        return JS_EXCEPTION;
    verdict->refused = true;
    vx_text_copy(verdict->reason, sizeof verdict->reason, reason);
    JS_FreeCString(js, reason);
    return JS_UNDEFINED;
}

/* Whether the mod's function succeeded. An async one's result is shown if it has finished by
 * then. */
static bool perform(const mod_command *command, vx_call *call, mod_verdict *verdict) {
    vx_script *script = command->script;
    JSContext *js = script->js;
    char what[NAME_SIZE + 16];
    snprintf(what, sizeof what, "the command %s", command->name);
    JSValue result = invoke(command, call);
    bool succeeded = vx_script_leave(script, JS_DupValue(js, result), what);
    if (succeeded && JS_PromiseState(js, result) == JS_PROMISE_FULFILLED) {
        JSValue promise = result;
        result = JS_PromiseResult(js, promise);
        JS_FreeValue(js, promise);
    }
    verdict->wants_usage = JS_IsBool(result) && !JS_ToBool(js, result);
    succeeded = succeeded && vx_script_enter(script);
    if (succeeded) {
        result = in_words(js, call, result);
        JSValue shown =
            JS_IsObject(result) ? read_refusal(js, call, result, verdict) : show(js, call, result);
        succeeded = vx_script_leave(script, shown, what);
    }
    JS_FreeValue(js, result);
    return succeeded;
}

static vx_err answer(const mod_command *command, vx_call *call) {
    vx_script *script = command->script;
    if (!vx_script_enter(script))
        return vx_fail(VX_ERR_BUSY, "the mod %s has failed or is over its time budget",
                       script->mod);
    mod_verdict verdict = {0};
    if (!perform(command, call, &verdict))
        return vx_call_by_player(call)
                   ? vx_fail(VX_ERR_INVALID, "the mod %s failed; the server's log says why",
                             script->mod)
                   : vx_fail(VX_ERR_INVALID, "%s", script->last_failure);
    if (verdict.refused)
        return vx_fail(VX_ERR_REFUSED, "%s", verdict.reason);
    if (verdict.wants_usage)
        return vx_fail(VX_ERR_USAGE, "usage: %s%s%s", command->name, *command->usage ? " " : "",
                       command->usage);
    vx_bytes said = vx_writer_bytes(&call->result.text);
    return vx_call_answer(call, json_pack("{ss%}", "text", said.size ? (const char *)said.data : "",
                                          said.size - (said.size > 0)));
}

static vx_err run(vx_call *call) {
    const mod_command *command = VX_CONTAINER_OF(call->command, mod_command, command);
    /* Without its actor a player would look like the operator. */
    if (vx_call_in_chat(call) && !vx_actor_deref(vx_call_avatar(call)->actor))
        return vx_fail(VX_ERR_REFUSED, "you cannot act at present");
    const uint32_t player = vx_call_by_player(call) ? call->caller.number : 0;
    VX_TRY(vx_cause_check(command->script->scripts, player, VX_CAUSE_DIRECT));
    const vx_cause_scope cause = vx_cause_begin(command->script, player, VX_CAUSE_DIRECT);
    const vx_world_scope world = vx_world_scope_begin(command->script->scripts, call->game);
    const vx_err err = answer(command, call);
    vx_world_scope_end(&world);
    vx_cause_end(&cause);
    return err;
}

/* ---- Registering ---- */

static vx_err read_line(vx_js_call *call, JSValueConst options, const char *key, char *text,
                        size_t capacity) {
    JSValueConst value;
    VX_TRY(vx_js_option(call, options, key, &value));
    if (vx_js_absent(value))
        return VX_OK;
    VX_TRY(vx_js_string(call, value, key, text, capacity));
    if (!vx_text_is_printable(text))
        return vx_fail(VX_ERR_INVALID, "%s must be one line without control characters", key);
    return VX_OK;
}

static vx_err fold_permission(char *name) {
    vx_text_fold(name);
    const char *stored = vx_permission_stored_name(name);
    memmove(name, stored, strlen(stored) + 1);
    return vx_permission_check_name(name);
}

static vx_err read_permission(vx_js_call *call, char name[VX_PERMISSION_SIZE]) {
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the permission", name, VX_PERMISSION_SIZE));
    return fold_permission(name);
}

static vx_err find_or_add_permission(vx_script *script, const char *name, mod_permission **found) {
    registry *all = registry_of(script);
    VX_EACH (each, &all->permissions)
        if (strcmp((*each)->name, name) == 0) {
            *found = *each;
            return VX_OK;
        }
    if (all->permissions.count == MAX_PERMISSIONS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d permissions", MAX_PERMISSIONS);
    mod_permission *made = *found = VX_NEW(mod_permission);
    made->permission = (vx_permission){.name = made->name, .help = made->help};
    vx_text_copy(made->name, sizeof made->name, name);
    snprintf(made->help, sizeof made->help, "Added by the mod %s", script->mod);
    vx_array_push(&all->permissions, made);
    return VX_OK;
}

VX_JS_FUNCTION(register_permission) {
    static const char *const roles[] = {VX_BUILT_IN_ROLES, NULL};
    char name[VX_PERMISSION_SIZE], help[TEXT_SIZE] = "", role[VX_ROLE_NAME_SIZE] = "admin";
    int rank;
    VX_TRY(vx_js_loading(call));
    VX_TRY(read_permission(call, name));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), "help", "role"));
    VX_TRY(read_line(call, vx_js_arg(call, 1), "help", help, sizeof help));
    VX_TRY(read_line(call, vx_js_arg(call, 1), "role", role, sizeof role));
    VX_TRY(vx_context(vx_parse_word(role, roles, &rank), "role"));
    if (vx_permission_is_reserved(name))
        return vx_fail(VX_ERR_EXISTS, "the permission \"%s\" is the server's own", name);
    mod_permission *entry;
    VX_TRY(find_or_add_permission(call->script, name, &entry));
    if (entry->permission.role)
        return vx_fail(VX_ERR_EXISTS, "the permission \"%s\" is registered already", name);
    entry->permission.role = roles[rank];
    if (*help)
        vx_text_copy(entry->help, sizeof entry->help, help);
    return VX_OK;
}

static vx_err read_command(vx_js_call *call, mod_command *read) {
    JSValueConst options = read->options = vx_js_arg(call, 1);
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the name", read->name, sizeof read->name));
    vx_text_fold(read->name);
    if (*read->name < 'a' || read->name[strspn(read->name, VX_NAME_LETTERS)])
        return vx_fail(
            VX_ERR_INVALID,
            "a command's name is a letter and then a-z, 0-9, _ and -, without the slash");
    if (vx_command_is_reserved(read->name))
        return vx_fail(VX_ERR_EXISTS, "the command \"%s\" is the server's own", read->name);
    VX_TRY(vx_js_check_options(call, options, "usage", "help", "permission", "run"));
    VX_TRY(read_line(call, options, "usage", read->usage, sizeof read->usage));
    VX_TRY(read_line(call, options, "help", read->help, sizeof read->help));
    VX_TRY(read_line(call, options, "permission", read->permission, sizeof read->permission));
    VX_TRY(fold_permission(read->permission));
    VX_TRY(vx_js_option(call, options, "run", &read->run));
    return vx_js_function(call, read->run, "run");
}

VX_JS_FUNCTION(register_command) {
    registry *all = registry_of(call->script);
    mod_command read = {.script = call->script, .permission = VX_ANYONE};
    snprintf(read.help, sizeof read.help, "Added by the mod %s", call->script->mod);
    VX_TRY(vx_js_loading(call));
    VX_TRY(read_command(call, &read));
    VX_EACH (each, &all->commands)
        if (strcmp((*each)->name, read.name) == 0)
            return vx_fail(VX_ERR_EXISTS, "the command \"%s\" is registered already", read.name);
    if (all->commands.count == MAX_COMMANDS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d commands", MAX_COMMANDS);
    mod_permission *implied;
    if (!vx_permission_is_reserved(read.permission))
        VX_TRY(find_or_add_permission(call->script, read.permission, &implied));
    mod_command *made = VX_NEW(mod_command);
    *made = read;
    made->run = JS_DupValue(call->js, read.run);
    made->options = JS_DupValue(call->js, read.options);
    made->command = (vx_command){.run = run,
                                 .name = made->name,
                                 .permission = made->permission,
                                 .usage = made->usage,
                                 .help = made->help,
                                 .free_form = true};
    vx_array_push(&all->commands, made);
    return VX_OK;
}

VX_JS_FUNCTION(may) {
    char permission[VX_PERMISSION_SIZE];
    vx_avatar *avatar;
    VX_TRY(read_permission(call, permission));
    VX_TRY(vx_js_this_player(call, &avatar));
    return vx_js_return(
        call, JS_NewBool(call->js, vx_may(call->game->accounts, &avatar->identity, permission)));
}

/* ---- The part ---- */

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"registerCommand", .function = register_command},
                                           {"registerPermission", .function = register_permission}};
    vx_js_define(script->js, script->exports, members, VX_COUNT(members));
    vx_js_define_player(script, &(vx_js_member){"may", .function = may}, 1);
}

static vx_err check(vx_script *script, const vx_script *previous) {
    if (!script->scripts)
        return VX_OK;
    VX_EACH (own, &registry_of(script)->commands)
        VX_EACH (added, &script->scripts->commands->all) {
            if ((*added)->run != run || strcmp((*added)->name, (*own)->name) != 0)
                continue;
            const vx_script *owner = (VX_CONTAINER_OF(*added, mod_command, command))->script;
            if (owner != previous)
                return vx_fail(VX_ERR_EXISTS, "the command \"%s\" belongs to the mod %s",
                               (*own)->name, owner->mod);
        }
    return VX_OK;
}

static void start(vx_script *script, vx_script *previous) {
    (void)previous;
    VX_EACH (each, &registry_of(script)->commands)
        vx_command_add(script->scripts->commands, &(*each)->command);
    VX_EACH (each, &registry_of(script)->permissions)
        vx_permission_declare(&script->scripts->worlds->common.accounts->roles,
                              &(*each)->permission);
}

static void stop(vx_script *script, vx_script *next) {
    (void)next;
    VX_EACH (each, &registry_of(script)->commands)
        vx_command_remove(script->scripts->commands, &(*each)->command);
    VX_EACH (each, &registry_of(script)->permissions)
        vx_permission_withdraw(&script->scripts->worlds->common.accounts->roles,
                               &(*each)->permission);
}

static void release(vx_script *script) {
    registry *all = registry_of(script);
    VX_EACH (each, &all->commands) {
        JS_FreeValue(script->js, (*each)->run);
        JS_FreeValue(script->js, (*each)->options);
        free(*each);
    }
    VX_EACH (each, &all->permissions)
        free(*each);
    vx_array_free(&all->commands);
    vx_array_free(&all->permissions);
}

const vx_script_part vx_commands_part = {.state_size = sizeof(registry),
                                         .install = install,
                                         .check = check,
                                         .start = start,
                                         .stop = stop,
                                         .release = release};
