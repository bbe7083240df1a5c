/* Kicks, bans, mutes, the allow list and invites. */
#include <ctype.h>
#include <strings.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/admission.h"
#include "server/accounts/targets.h"
#include "server/admin/commands/player_records.h"
#include "server/admin/commands/shared_accounts.h"
#include "server/admin/commands/table.h"
#include "server/cluster/accounts/sharing.h"
#include "server/command/cluster_query.h"
#include "server/command/people.h"
#include "server/command/rows.h"
#include "server/sessions/moderation.h"

enum { EFFORT_OF_A_LOOK = 100, EFFORT_OF_A_ROW = 12000 };
enum { DEFAULT_INVITE_DAYS = 7 };

static const char *const participles[] = {
    [VX_BANS] = "banned", [VX_MUTES] = "muted", [VX_ALLOWED] = "allowed"};

static const char *label_of(const vx_listing *listing) {
    return listing->name[0] ? listing->name : listing->target;
}

/* A known player's name stands for their key, so that another name is no way round. */
static vx_err arg_target(vx_call *call, vx_list list, vx_listing *listing) {
    if (strpbrk(vx_arg_peek(call), ".:/"))
        return vx_target_of_range(vx_arg_word(call), listing->target)
                   ? vx_context(VX_ERR_USAGE, "TARGET")
                   : VX_OK;
    vx_person person = {0};
    VX_TRY(vx_arg_anyone(call, &person));
    vx_text_copy(listing->name, sizeof listing->name, person.name);
    if (person.has_key)
        vx_public_key_text(&person.key, listing->target);
    else
        vx_target_of_name(person.name, listing->target);
    return list == VX_ALLOWED ? VX_OK
                              : vx_call_check_outranks(call, person.number, label_of(listing));
}

/* How many of the words from `first` on make a duration, as 7d or 7 days do; or 0. */
static size_t duration_at(const vx_call *call, size_t first, int64_t *ms) {
    if (first >= call->word_count)
        return 0;
    if (!vx_parse_duration(call->words[first], ms))
        return 1;
    if (first + 1 == call->word_count || !*call->words[first + 1])
        return 0;
    char *both = vx_format("%s %s", call->words[first], call->words[first + 1]);
    const vx_err err = vx_parse_duration(both, ms);
    free(both);
    return err ? 0 : 2;
}

static vx_err arg_length(vx_call *call, int64_t *ms) {
    const size_t words = duration_at(call, call->next_word, ms);
    if (!words)
        return vx_context(vx_parse_duration(vx_arg_peek(call), ms) ? VX_ERR_USAGE : VX_OK,
                          "DURATION");
    call->next_word += words;
    if (!*ms)
        return vx_fail(VX_ERR_USAGE, "DURATION: it is zero; for no end, say \"forever\"");
    const size_t joined = vx_args_left(call) && strcasecmp(vx_arg_peek(call), "and") == 0;
    if (duration_at(call, call->next_word + joined, &(int64_t){0}))
        return vx_fail(VX_ERR_USAGE, "DURATION: write it as one word, such as 1d12h, or put the "
                                     "reason in double quotes");
    return VX_OK;
}

/* [[for] DURATION] [REASON...], where a duration is told by its first digit. */
static vx_err arg_terms(vx_call *call, int64_t duration_ms, vx_listing *listing) {
    if (vx_args_left(call) > 1 && strcasecmp(vx_arg_peek(call), "for") == 0 &&
        isdigit((uint8_t)*call->words[call->next_word + 1]))
        vx_arg_word(call);
    const char *word = vx_arg_peek(call);
    const bool endless = word && strcasecmp(word, "forever") == 0;
    const bool timed = word && isdigit((uint8_t)*word);
    if (endless) {
        vx_arg_word(call);
        duration_ms = 0;
    } else if (timed) {
        VX_TRY(arg_length(call, &duration_ms));
    } else {
        call->arguments_left_out = 1;
    }
    listing->since_ms = vx_accounts_latest_date(call->accounts);
    listing->until_ms = duration_ms ? listing->since_ms + duration_ms : 0;
    vx_text_copy(listing->by, sizeof listing->by, call->caller.name);
    VX_TRY(vx_arg_text(call, listing->reason, sizeof listing->reason));
    const char *stray = endless || timed ? NULL : vx_find_duration(listing->reason);
    if (stray)
        return vx_fail(VX_ERR_USAGE,
                       "DURATION: the reason has \"%.64s\"; put a duration such as 7d, or "
                       "\"forever\", before the reason",
                       stray);
    return VX_OK;
}

static json_t *send_away(vx_call *call, vx_sessions *sessions, const vx_listing *listing,
                         const char *cause) {
    json_t *names = vx_sessions_kick_listed(sessions, listing, cause);
    for (size_t i = 0; i < json_array_size(names); i++)
        vx_call_say(call, "disconnected %s", json_string_value(json_array_get(names, i)));
    return names;
}

static vx_err kick_elsewhere(vx_call *call, const vx_listing *listing, const vx_public_key *key) {
    char terms[VX_TERMS_SIZE], server[VX_CLUSTER_NAME_SIZE];
    char *reason = vx_format("you are kicked%s", vx_listing_terms(listing, terms));
    vx_writer params = {0};
    vx_sql_put_bytes(&params, (vx_bytes){key->bytes, sizeof key->bytes});
    vx_sql_put_text(&params, reason);
    free(reason);
    vx_sql_rows rows;
    VX_TRY(vx_call_query(call, "SELECT voxeld.kick($1, $2)", &params, &rows));
    if (!vx_sql_next_row(&rows) || vx_sql_get_null(&rows))
        return vx_fail(VX_ERR_NOT_FOUND, "%s is not connected", label_of(listing));
    vx_sql_get_text(&rows, server, sizeof server);
    VX_TRY(vx_sql_check(&rows));
    vx_call_say(call, "disconnected %s from %s", label_of(listing), server);
    return vx_call_answer(
        call, json_pack("{s[s] ss}", "disconnected", label_of(listing), "server", server));
}

vx_err vx_command_kick(vx_call *call, vx_sessions *sessions) {
    vx_listing listing = {0};
    VX_TRY(arg_target(call, VX_BANS, &listing));
    VX_TRY(vx_arg_text(call, listing.reason, sizeof listing.reason));
    json_t *names = send_away(call, sessions, &listing, "kicked");
    if (json_array_size(names))
        return vx_call_answer(call, json_pack("{so}", "disconnected", names));
    json_decref(names);
    vx_public_key key;
    if (vx_sharing_is_on(call->commands->cluster) && !vx_public_key_parse(listing.target, &key))
        return kick_elsewhere(call, &listing, &key);
    return vx_fail(VX_ERR_NOT_FOUND, "%s is not connected", label_of(&listing));
}

static vx_err enter(vx_call *call, vx_sessions *sessions, vx_list list) {
    vx_listing listing = {0};
    char terms[VX_TERMS_SIZE];
    VX_TRY(arg_target(call, list, &listing));
    const bool unclaimed = listing.name[0] && strcasecmp(listing.name, listing.target) == 0;
    const bool has_terms = vx_args_left(call);
    VX_TRY(arg_terms(call, 0, &listing));
    if (unclaimed && has_terms && call->arguments_left_out &&
        !vx_parse_duration(listing.name, &(int64_t){0}))
        return vx_fail(VX_ERR_USAGE, "TARGET: %s is a duration, which goes after the target",
                       listing.name);
    VX_TRY(vx_list_put(&call->accounts->lists, list, &listing));
    vx_call_say(call, "%s %s%s", participles[list], label_of(&listing),
                vx_listing_terms(&listing, terms));
    if (!listing.until_ms)
        vx_call_say(call, "it lasts for ever");
    if (unclaimed)
        vx_call_say(call, "nobody of that name has joined yet, so this is for whoever uses it");
    json_t *answer = vx_listing_json(list, &listing);
    if (list == VX_BANS)
        json_object_set_new(answer, "disconnected", send_away(call, sessions, &listing, "banned"));
    else if (list == VX_MUTES)
        vx_sessions_tell_muted(sessions, &listing);
    return vx_answer_account_change(call, answer);
}

static bool is_range(const char *target) {
    return strpbrk(target, ".:/") != NULL;
}

/* The bans of addresses that `ban-all` made carry the player's name. */
static bool lift_addresses(vx_call *call, const char *name) {
    vx_lists *lists = &call->accounts->lists;
    VX_ARRAY(const vx_listing *) found = {0};
    VX_MAP_EACH (entry, &lists->by_target[VX_BANS]) {
        const vx_listing *ban = entry->value;
        if (*name && is_range(ban->target) && strcasecmp(ban->name, name) == 0)
            vx_array_push(&found, ban);
    }
    bool lifted = false;
    VX_EACH (ban, &found)
        lifted |= vx_list_remove(lists, VX_BANS, (*ban)->target);
    vx_array_free(&found);
    if (lifted)
        vx_call_say(call, "the address of %s is no longer banned", name);
    return lifted;
}

static vx_err lift(vx_call *call, vx_list list) {
    vx_listing listing = {0};
    char name[VX_TARGET_SIZE];
    VX_TRY(arg_target(call, list, &listing));
    vx_target_of_name(listing.name, name);
    /* The name may have been listed before anyone owned it. */
    bool lifted = name[0] && vx_list_remove(&call->accounts->lists, list, name);
    lifted |= vx_list_remove(&call->accounts->lists, list, listing.target);
    lifted |= list == VX_BANS && lift_addresses(call, listing.name);
    const vx_listing *wider = vx_list_find_wider(call->accounts, list, listing.target);
    if (!lifted && wider)
        return vx_fail(VX_ERR_NOT_FOUND, "%s is %s as part of %s; name that range instead",
                       listing.target, participles[list], wider->target);
    if (!lifted)
        return vx_fail(VX_ERR_NOT_FOUND, "%s is not %s", label_of(&listing), participles[list]);
    if (wider)
        vx_call_say(call, "removed %s, but it is still %s as part of %s", listing.target,
                    participles[list], wider->target);
    else
        vx_call_say(call, "%s is no longer %s", label_of(&listing), participles[list]);
    return vx_answer_account_change(call, json_pack("{ss}", "target", listing.target));
}

typedef struct listing_row {
    int64_t since_ms;
    char target[VX_TARGET_SIZE];
} listing_row;

static vx_list *list_shown(vx_call *call) {
    return vx_call_memory(call, sizeof(vx_list));
}

static vx_err gather_listings(vx_call *call) {
    const vx_map *all = &call->accounts->lists.by_target[*list_shown(call)];
    VX_TRY(vx_call_spend(call, all->count * EFFORT_OF_A_LOOK));
    VX_MAP_EACH (entry, all) {
        const vx_listing *listing = entry->value;
        listing_row row = {.since_ms = listing->since_ms};
        memcpy(row.target, listing->target, sizeof row.target);
        vx_call_add_row(call, &row);
    }
    return VX_OK;
}

static int oldest_first(const void *left, const void *right) {
    const listing_row *a = left, *b = right;
    return a->since_ms != b->since_ms ? (a->since_ms > b->since_ms) - (a->since_ms < b->since_ms)
                                      : strcmp(a->target, b->target);
}

static json_t *describe_row(vx_call *call, const void *row) {
    const vx_list list = *list_shown(call);
    const char *target = ((const listing_row *)row)->target;
    const vx_listing *listing = vx_list_find(&call->accounts->lists, list, target);
    if (!listing) {
        vx_list_prune_target(&call->accounts->lists, list, target);
        return NULL;
    }
    char terms[VX_TERMS_SIZE], date[VX_DATE_TEXT_SIZE];
    const bool has_both = listing->name[0] && is_range(listing->target);
    vx_call_say(call, "%s%s%s, by %s since %s%s", has_both ? listing->target : "",
                has_both ? " of " : "", label_of(listing), listing->by,
                vx_date_text(listing->since_ms, date), vx_listing_terms(listing, terms));
    return vx_listing_json(list, listing);
}

static vx_err show(vx_call *call, vx_list list) {
    static const vx_rows_def rows = {.gather = gather_listings,
                                     .row_size = sizeof(listing_row),
                                     .compare = oldest_first,
                                     .describe = describe_row,
                                     .effort = EFFORT_OF_A_ROW,
                                     .if_empty = "none"};
    *list_shown(call) = list;
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_ban(vx_call *call, vx_sessions *sessions) {
    return enter(call, sessions, VX_BANS);
}

/* A ban of the address that lasts longer is left as it is. */
static vx_err ban_address(vx_call *call, vx_listing *ban, vx_address address) {
    char host[VX_TARGET_SIZE];
    VX_TRY(vx_target_of_range(vx_host_text(address, host), ban->target));
    const vx_listing *old = vx_list_find(&call->accounts->lists, VX_BANS, ban->target);
    if (old && (!old->until_ms || (ban->until_ms && old->until_ms >= ban->until_ms))) {
        vx_call_say(call, "their address, %s, was banned already", ban->target);
        return VX_OK;
    }
    VX_TRY(vx_list_put(&call->accounts->lists, VX_BANS, ban));
    vx_call_say(call, "banned their address, %s", ban->target);
    return VX_OK;
}

vx_err vx_command_ban_all(vx_call *call, vx_sessions *sessions) {
    vx_person person;
    vx_listing ban = {0};
    const vx_player_records *records;
    char terms[VX_TERMS_SIZE];
    VX_TRY(vx_call_check_permission(call, "server.addresses"));
    VX_TRY(vx_arg_person(call, &person));
    VX_TRY(vx_call_check_outranks(call, person.number, person.name));
    VX_TRY(arg_terms(call, 0, &ban));
    VX_TRY(vx_call_read_player_records(call, &person, &records));
    vx_text_copy(ban.name, sizeof ban.name, person.name);
    vx_public_key_text(&person.key, ban.target);
    VX_TRY(vx_list_put(&call->accounts->lists, VX_BANS, &ban));
    vx_call_say(call, "banned %s%s", ban.name, vx_listing_terms(&ban, terms));
    if (!ban.until_ms)
        vx_call_say(call, "it lasts for ever");
    json_t *answer = vx_listing_json(VX_BANS, &ban);

    const vx_address address =
        person.online ? person.online->identity.address : records->visits.addresses[0].address;
    const bool is_known = person.online || records->visits.address_count;
    vx_listing of_address = ban;
    const bool address_banned = is_known && !ban_address(call, &of_address, address);
    if (!address_banned)
        vx_call_say(call, "their address is not banned: %s",
                    is_known ? vx_error_message() : "this server has none on record");
    json_t *names = send_away(call, sessions, &ban, "banned");
    if (address_banned) {
        json_t *others = send_away(call, sessions, &of_address, "banned");
        json_array_extend(names, others);
        json_decref(others);
    }
    json_object_set_new(answer, "disconnected", names);
    json_object_set_new(answer, "address_banned", json_boolean(address_banned));
    return vx_answer_account_change(call, answer);
}

vx_err vx_command_unban(vx_call *call) {
    return lift(call, VX_BANS);
}

vx_err vx_command_bans(vx_call *call) {
    return show(call, VX_BANS);
}

vx_err vx_command_mute(vx_call *call, vx_sessions *sessions) {
    return enter(call, sessions, VX_MUTES);
}

vx_err vx_command_unmute(vx_call *call) {
    return lift(call, VX_MUTES);
}

vx_err vx_command_mutes(vx_call *call) {
    return show(call, VX_MUTES);
}

vx_err vx_command_allow(vx_call *call, vx_sessions *sessions) {
    return enter(call, sessions, VX_ALLOWED);
}

vx_err vx_command_disallow(vx_call *call) {
    return lift(call, VX_ALLOWED);
}

vx_err vx_command_allowed(vx_call *call) {
    return show(call, VX_ALLOWED);
}

vx_err vx_command_invites(vx_call *call) {
    return show(call, VX_INVITES);
}

vx_err vx_command_invite(vx_call *call) {
    vx_listing listing = {0};
    char code[VX_INVITE_CODE_SIZE];
    VX_TRY(arg_terms(call, DEFAULT_INVITE_DAYS * VX_MS_PER_DAY, &listing));
    vx_invite_make(call->accounts, &listing, code);
    VX_TRY(vx_list_put(&call->accounts->lists, VX_INVITES, &listing));
    vx_call_say(call, "%s", code);
    char date[VX_DATE_TEXT_SIZE];
    if (vx_call_in_chat(call)) /* a shell script takes all that voxelctl prints for the code */
        vx_call_say(call, "it lasts %s%s", listing.until_ms ? "until " : "for ever",
                    listing.until_ms ? vx_date_text(listing.until_ms, date) : "");
    json_t *answer = vx_listing_json(VX_INVITES, &listing);
    json_object_set_new(answer, "code", json_string(code));
    return vx_answer_account_change(call, answer);
}

vx_err vx_command_uninvite(vx_call *call) {
    const char *id = vx_arg_word(call);
    VX_MAP_EACH (entry, &call->accounts->lists.by_target[VX_INVITES]) {
        const vx_listing invite = *(const vx_listing *)entry->value;
        if (strcasecmp(invite.name, id) != 0)
            continue;
        vx_list_remove(&call->accounts->lists, VX_INVITES, invite.target);
        vx_call_say(call, "the invite %s is void", invite.name);
        return vx_answer_account_change(call, json_pack("{ss}", "id", invite.name));
    }
    return vx_fail(VX_ERR_NOT_FOUND, "no invite has the id \"%.64s\"; \"invites\" lists them", id);
}
