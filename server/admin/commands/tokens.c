/* Tokens, and logging in to the web console. */
#include <sodium.h>
#include <stdio.h>
#include <strings.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/authors.h"
#include "server/accounts/targets.h"
#include "server/accounts/tokens.h"
#include "server/admin/commands/table.h"
#include "server/command/people.h"
#include "server/command/rows.h"
#include "server/settings/web_address.h"

enum {
    TOKEN_DAYS = 90,
    LINK_MINUTES = 5,
    SESSION_HOURS = 12,
    ID_BYTES = 4,
    ID_SIZE = 2 * ID_BYTES + 1,
    EFFORT_OF_A_ROW = 6000,
};

static const char *const kind_names[] = {"token", "session", "link"};

static const char *id_of(const vx_token *token, char id[ID_SIZE]) {
    return sodium_bin2hex(id, ID_SIZE, token->hash.bytes, ID_BYTES);
}

static const char *name_of(const vx_token *token) {
    const char *colon = strchr(token->name, ':');
    return colon ? colon + 1 : token->name;
}

static const vx_role *role_of(const vx_call *call, const vx_token *token) {
    return vx_player_role(call->accounts, token->number);
}

static json_t *json_of(const vx_call *call, const vx_token *token) {
    char id[ID_SIZE], since[VX_DATE_TEXT_SIZE], until[VX_DATE_TEXT_SIZE];
    return json_pack("{ss ss ss ss ss ss ss}", "id", id_of(token, id), "name", name_of(token),
                     "kind", kind_names[token->kind], "role", role_of(call, token)->name, "by",
                     token->owner.name, "since", vx_date_text(token->since_ms, since), "until",
                     vx_date_text(token->until_ms, until));
}

static vx_err answer_with_secret(vx_call *call, const vx_token *token, const char *secret) {
    vx_call_say(call, "%s", secret);
    json_t *json = json_of(call, token);
    json_object_set_new(json, "token", json_string(secret));
    return vx_call_answer_when_durable(call, json);
}

static void set_span(const vx_call *call, vx_token *token, int64_t ms) {
    token->since_ms = vx_accounts_latest_date(call->accounts);
    token->until_ms = token->since_ms + ms;
}

/* Has it act as itself, and not as a player. */
static vx_err give_identity(vx_call *call, vx_token *token, const char *name, const vx_role *role) {
    snprintf(token->name, sizeof token->name, VX_TOKEN_AUTHOR_PREFIX "%.*s", VX_MAX_TOKEN_NAME,
             name);
    vx_text_fold(token->name);
    vx_text_copy(token->role, sizeof token->role, role->name);
    VX_TRY(vx_author_of_token(call->accounts->store, token->name, &token->number));
    /* Only after damage to the names. The number decides the role, so two must never share it. */
    const vx_token *other = vx_token_numbered(&call->accounts->tokens, token->number);
    return other && strcmp(other->name, token->name) != 0
               ? vx_fail(VX_ERR_CORRUPT, "the name of %s was lost; revoke it first", other->name)
               : VX_OK;
}

static vx_err check_covers(const vx_call *call, const vx_role *role) {
    if (!vx_call_by_player(call) ||
        vx_role_covers(&call->accounts->roles, vx_player_role(call->accounts, call->caller.number),
                       role))
        return VX_OK;
    return vx_fail(VX_ERR_REFUSED, "the role %s allows more than yours", role->name);
}

static vx_err check_name(const char *name) {
    if (!*name || strlen(name) > VX_MAX_TOKEN_NAME ||
        name[strspn(name, VX_NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ.")])
        return vx_fail(VX_ERR_USAGE, "NAME: give 1 to %d letters, digits, _, - and .",
                       VX_MAX_TOKEN_NAME);
    if (strcasecmp(name, VX_OPERATOR_TOKEN) == 0)
        return vx_fail(VX_ERR_USAGE, "NAME: \"%s\" is reserved", name);
    return VX_OK;
}

vx_err vx_command_token_create(vx_call *call) {
    vx_accounts *accounts = call->accounts;
    const char *name = vx_arg_word(call);
    vx_role *role;
    int64_t ms = TOKEN_DAYS * VX_MS_PER_DAY;
    VX_TRY(check_name(name));
    VX_TRY(vx_role_find(&accounts->roles, vx_arg_word(call), &role));
    VX_TRY(vx_arg_duration(call, &ms));
    VX_TRY(check_covers(call, role));

    vx_token token = {.kind = VX_TOKEN_API, .owner = call->caller};
    token.owner.address = (vx_address){0};
    set_span(call, &token, ms);
    const vx_token *maker = vx_call_token(call);
    if (maker)
        token.owner = maker->owner;
    if (maker && maker->kind == VX_TOKEN_API) {
        token.parent = maker->hash;
        token.until_ms = VX_MIN(token.until_ms, maker->until_ms);
    }
    vx_tokens_sweep(accounts);
    VX_TRY(give_identity(call, &token, name, role));
    if (vx_token_numbered(&accounts->tokens, token.number))
        return vx_fail(VX_ERR_EXISTS, "the token %s exists already; revoke it first", name);
    char secret[VX_SECRET_SIZE];
    VX_TRY(vx_token_add(accounts, &token, secret));
    return answer_with_secret(call, &token, secret);
}

static vx_err gather(vx_call *call) {
    VX_EACH (token, &call->accounts->tokens.all)
        vx_call_add_row(call, *token);
    return VX_OK;
}

static int compare(const void *left, const void *right) {
    const vx_token *one = left, *other = right;
    if (one->since_ms != other->since_ms)
        return one->since_ms < other->since_ms ? -1 : 1;
    return memcmp(&one->hash, &other->hash, sizeof one->hash);
}

static json_t *describe(vx_call *call, const void *row) {
    const vx_token *token = vx_token_find(call->accounts, &((const vx_token *)row)->hash);
    if (!token)
        return NULL;
    char id[ID_SIZE], until[VX_DATE_TEXT_SIZE];
    vx_call_say(call, "%s %s %s, role %s, by %s, until %s", id_of(token, id),
                kind_names[token->kind], name_of(token), role_of(call, token)->name,
                token->owner.name, vx_date_text(token->until_ms, until));
    return json_of(call, token);
}

vx_err vx_command_token_list(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather,
                                     .row_size = sizeof(vx_token),
                                     .compare = compare,
                                     .describe = describe,
                                     .effort = EFFORT_OF_A_ROW,
                                     .if_empty = "there are no tokens"};
    call->only_reads = true;
    return vx_call_answer_rows(call, &rows);
}

static bool is_called(const vx_token *token, const char *word) {
    char id[ID_SIZE];
    return strcasecmp(word, name_of(token)) == 0 || strcasecmp(word, token->name) == 0 ||
           strcasecmp(word, id_of(token, id)) == 0;
}

vx_err vx_command_token_revoke(vx_call *call) {
    const vx_tokens *tokens = &call->accounts->tokens;
    const char *word = vx_arg_word(call);
    VX_EACH (token, &tokens->all)
        if (is_called(*token, word))
            VX_TRY(check_covers(call, role_of(call, *token)));
    size_t count = 0;
    for (size_t i = 0; i < tokens->all.count;) {
        vx_token *token = tokens->all.items[i++];
        if (is_called(token, word)) {
            count += vx_token_revoke(call->accounts, token);
            i = 0;
        }
    }
    if (!count)
        return vx_fail(VX_ERR_NOT_FOUND,
                       "no token has the name or id \"%.32s\"; see \"token list\"", word);
    vx_call_say(call, "revoked %zu", count);
    return vx_call_answer_when_durable(call, json_pack("{sI}", "revoked", (json_int_t)count));
}

/* ---- Logging in ---- */

static vx_err take_visitor(vx_call *call, vx_token *link) {
    if (vx_call_by_web(call))
        return vx_fail(VX_ERR_REFUSED, "ask for a link in the game, or with voxelctl");
    if (vx_call_by_player(call) && vx_arg_peek(call))
        return vx_fail(VX_ERR_REFUSED, "you can log in only as yourself; give no name");
    link->owner = call->caller;
    link->owner.address = (vx_address){0};
    if (vx_arg_peek(call)) {
        vx_person person;
        VX_TRY(vx_arg_person(call, &person));
        link->owner = (vx_identity){.number = person.number, .has_key = true, .key = person.key};
        vx_text_copy(link->owner.name, sizeof link->owner.name, person.name);
    }
    if (!vx_is_player(&link->owner))
        return give_identity(call, link, VX_OPERATOR_TOKEN,
                             call->accounts->roles.all.items[VX_RANK_ADMIN]);
    link->number = link->owner.number;
    vx_text_copy(link->name, sizeof link->name, link->owner.name);
    return vx_list_match(call->accounts, VX_BANS, &link->owner)
               ? vx_fail(VX_ERR_REFUSED, "%s is banned", link->name)
               : VX_OK;
}

vx_err vx_command_login(vx_call *call) {
    const char *base = vx_config_string(call->game->settings->config, "web.url");
    base = *base ? base : call->commands->web_address;
    if (!*base)
        return vx_fail(VX_ERR_NOT_FOUND, "no voxel-web is running, and web.url is not set");
    vx_token link = {.kind = VX_TOKEN_LINK};
    char secret[VX_SECRET_SIZE], until[VX_DATE_TEXT_SIZE];
    VX_TRY(take_visitor(call, &link));
    set_span(call, &link, LINK_MINUTES * INT64_C(60000));
    VX_TRY(vx_token_add(call->accounts, &link, secret));
    call->acts_as_admin = !vx_call_by_player(call);
    /* A browser sends the fragment to nobody, so no proxy logs it. */
    char *url = vx_format("%s%slogin#%s", base, base[strlen(base) - 1] == '/' ? "" : "/", secret);
    vx_call_say(call, "%s", url);
    json_t *json = json_pack("{ss ss}", "url", url, "until", vx_date_text(link.until_ms, until));
    free(url);
    return vx_call_answer(call, json);
}

vx_err vx_command_login_redeem(vx_call *call) {
    vx_token *link = vx_call_token(call);
    if (!link || link->kind != VX_TOKEN_LINK)
        return vx_fail(VX_ERR_REFUSED, "this takes the secret of a login link as its token");
    vx_token session = *link;
    char secret[VX_SECRET_SIZE];
    vx_token_revoke(call->accounts, link);
    session.kind = VX_TOKEN_SESSION;
    set_span(call, &session, SESSION_HOURS * INT64_C(3600000));
    VX_TRY(vx_token_add(call->accounts, &session, secret));
    call->acts_as_admin = vx_call_may(call, "watch");
    return answer_with_secret(call, &session, secret);
}

vx_err vx_command_logout(vx_call *call) {
    vx_token *token = vx_call_token(call);
    if (!token)
        return vx_fail(VX_ERR_REFUSED, "this ends the token that it comes with, and none came");
    call->acts_as_admin = token->kind == VX_TOKEN_API;
    vx_token_revoke(call->accounts, token);
    return vx_call_answer_when_durable(call, json_object());
}

vx_err vx_command_web_announce(vx_call *call) {
    if (!vx_call_is_anonymous(call))
        return vx_fail(VX_ERR_REFUSED, "this is only for voxel-web; set web.url instead");
    const char *address = vx_arg_word(call);
    VX_TRY(vx_context(vx_web_address_check(address), "URL"));
    vx_text_copy(call->commands->web_address, sizeof call->commands->web_address, address);
    return vx_call_answer(call, json_object());
}
