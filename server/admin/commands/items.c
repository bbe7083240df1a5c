/* The commands of inventories and modes. They work on a player who is offline too. */
#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/command/job.h"
#include "server/command/people.h"
#include "server/game/modes.h"
#include "server/game/presence.h"
#include "server/game/saving.h"
#include "server/sessions/sessions.h"
#include "server/worlds/travel.h"

enum { MAX_COUNT = VX_MAIN_SLOTS * VX_MAX_STACK };

/* What one command works with. */
typedef struct request {
    vx_call *call;
    vx_person person;
    const char *word; /* its item or mode, if it has one */
    int64_t count;
} request;

/* Ends with the command's answer. */
typedef vx_err action(const request *asked, vx_belongings *belongings);

/* ---- Reaching the belongings ---- */

typedef struct stored_player {
    vx_store *store;
    vx_public_key key;
    vx_player record;
} stored_player;

static void clean_up(void *memory) {
    stored_player *job = memory;
    if (job->store)
        vx_store_release(job->store);
    vx_player_free(&job->record);
}

static vx_err read_record(void *memory, const vx_job_file *file) {
    (void)file;
    stored_player *job = memory;
    VX_TRY(vx_player_read(job->store, &job->key, &job->record));
    return vx_parked_read(job->store, job->record.number, &job->record.parked);
}

/* On a copy, and replaces `stored` if that changes it. */
static vx_err act_on_stored(const request *asked, const vx_world_record *world, vx_writer *stored,
                            action *act, bool *changed) {
    vx_common *common = asked->call->game->common;
    vx_belongings belongings;
    vx_err err = vx_belongings_read(&belongings, &common->definitions.items, false,
                                    vx_writer_bytes(stored), vx_usual_mode(common, world));
    if (!err)
        err = act(asked, &belongings);
    *changed = !err && belongings.unsaved;
    if (*changed) {
        stored->size = 0;
        vx_belongings_write(stored, &belongings);
    }
    vx_belongings_free(&belongings);
    return err;
}

/* Not the world where they left if that is gone, or what they are given would go with it. */
static const vx_world_record *world_meant(const vx_call *call, const vx_player *record) {
    return call->names_world ? call->game->record
                             : vx_travel_expected_world(call->commands->worlds, record);
}

static bool is_parked(const vx_player *record, const vx_world_record *world) {
    const vx_group group = vx_group_of(world);
    return !vx_group_equal(&group, &record->group);
}

static vx_err act_on_parked(const request *asked, const vx_world_record *world, vx_player *record,
                            action *act) {
    const vx_call *call = asked->call;
    const vx_group group = vx_group_of(world);
    const vx_parked_belongings *parked = vx_parked_belongings_in(&record->parked, &group);
    if (parked && parked->damaged)
        return vx_fail(VX_ERR_CORRUPT, "the stored inventory of the group %s is damaged",
                       group.name);
    vx_writer stored = {0};
    if (parked)
        vx_write_raw(&stored, parked->belongings.data, parked->belongings.size);
    bool changed;
    const vx_err err = act_on_stored(asked, world, &stored, act, &changed);
    if (!changed) {
        vx_writer_free(&stored);
        return err;
    }
    vx_store *store = call->accounts->store;
    vx_parked_belongings next =
        vx_parked_take_belongings(store, record->number, &record->parked, &group);
    vx_writer_free(&next.belongings);
    next.belongings = stored;
    vx_parked_put_belongings(store, record->number, &record->parked, next);
    return VX_OK;
}

static vx_err act_on_record(const request *asked, vx_player *record, action *act) {
    vx_call *call = asked->call;
    if (record->number != asked->person.number)
        return vx_fail(VX_ERR_BUSY, "%s has just been moved to another key", asked->person.name);
    const vx_world_record *world = world_meant(call, record);
    if (is_parked(record, world))
        return act_on_parked(asked, world, record, act);
    bool changed;
    VX_TRY(act_on_stored(asked, world, &record->belongings, act, &changed));
    if (changed)
        vx_player_put(call->accounts->store, &asked->person.key, record,
                      vx_accounts_scratch(call->accounts));
    return VX_OK;
}

/* With `sessions`, the player cannot log in between the reading of their record and its writing. */
static vx_err act_on(const request *asked, vx_sessions *sessions, action *act) {
    vx_call *call = asked->call;
    const vx_public_key keys[2] = {asked->person.key, asked->person.key};
    vx_avatar *online = asked->person.online;
    if (online) {
        const vx_world_record *world = world_meant(call, &online->record);
        return is_parked(&online->record, world) ? act_on_parked(asked, world, &online->record, act)
                                                 : act(asked, &online->belongings);
    }
    VX_TRY(vx_call_borrow(call, &asked->person));
    if (sessions && (!vx_sessions_hold_logins(sessions, call, keys) ||
                     vx_sessions_is_looking_up(sessions, &keys[0])))
        return vx_call_wait(call, "another use of a stored player");
    stored_player *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store)
        *job = (stored_player){vx_store_retain(vx_game_store(call->game)), .key = keys[0]};
    VX_TRY(vx_call_offload(call, read_record));
    if (sessions)
        vx_sessions_release_logins(sessions);
    return act_on_record(asked, &job->record, act);
}

static vx_err change(const request *asked, vx_sessions *sessions, action *act) {
    const vx_call *call = asked->call;
    if (call->caller.number != asked->person.number)
        VX_TRY(vx_call_check_outranks(call, asked->person.number, asked->person.name));
    VX_TRY(vx_saving_check_room(call->game));
    return act_on(asked, sessions, act);
}

/* PLAYER, and a word and a count if the usage has them. */
static vx_err read_request(vx_call *call, request *asked) {
    *asked = (request){.call = call};
    VX_TRY(vx_arg_person(call, &asked->person));
    asked->word = vx_arg_word(call);
    return vx_arg_int(call, 1, MAX_COUNT, &asked->count);
}

/* ---- Items ---- */

static void list_slots(vx_call *call, const vx_inventory *inventory, json_t *rows) {
    for (uint32_t slot = 0; slot < inventory->size; slot++) {
        const vx_stack *stack = &inventory->slots[slot];
        if (!stack->count)
            continue;
        char *wear = stack->wear ? vx_format("  wear %u", stack->wear) : vx_copy_string("");
        vx_call_say(call, "%-5s %2u  %4u %s%s%s%s%s", inventory->name, slot, stack->count,
                    stack->type->id.text, stack->type->missing ? " (its mod is missing)" : "", wear,
                    stack->data ? "  " : "", stack->data ? stack->data : "");
        free(wear);
        json_array_append_new(
            rows, json_pack("{ss si ss si si so?}", "inventory", inventory->name, "slot", (int)slot,
                            "item", stack->type->id.text, "count", (int)stack->count, "wear",
                            (int)stack->wear, "data",
                            stack->data ? json_loads(stack->data, JSON_DECODE_ANY, NULL) : NULL));
    }
}

static vx_err show(const request *asked, vx_belongings *belongings) {
    json_t *rows = json_array();
    list_slots(asked->call, belongings->main, rows);
    list_slots(asked->call, belongings->grid, rows);
    if (json_array_size(rows) == 0)
        vx_call_say(asked->call, "%s has nothing", asked->person.name);
    return vx_call_answer(asked->call, rows);
}

vx_err vx_command_inventory(vx_call *call) {
    request asked;
    VX_TRY(read_request(call, &asked));
    return act_on(&asked, NULL, show);
}

static vx_err answer_count(const request *asked, const char *item, uint32_t count) {
    return vx_call_answer_when_durable(
        asked->call,
        json_pack("{ss ss? si}", "player", asked->person.name, "item", item, "count", (int)count));
}

static vx_err give(const request *asked, vx_belongings *belongings) {
    vx_stack stack = {.count = asked->count ? (uint32_t)asked->count : 1};
    VX_TRY(vx_item_types_find(&vx_game_items(asked->call->game)->types, asked->word, &stack.type));
    if (!vx_inventory_add(belongings->main, &stack))
        return vx_fail(VX_ERR_REFUSED, "%s has room for only %u of %s", asked->person.name,
                       vx_inventory_room(belongings->main, &stack), stack.type->id.text);
    vx_call_say(asked->call, "gave %s %u of %s", asked->person.name, stack.count,
                stack.type->id.text);
    return answer_count(asked, stack.type->id.text, stack.count);
}

vx_err vx_command_give(vx_call *call, vx_sessions *sessions) {
    request asked;
    VX_TRY(read_request(call, &asked));
    return change(&asked, sessions, give);
}

static uint32_t count_carried(const vx_belongings *belongings, const vx_item_filter *filter) {
    return vx_inventory_count(belongings->main, filter) +
           vx_inventory_count(belongings->grid, filter);
}

static vx_err take(const request *asked, vx_belongings *belongings) {
    vx_item_filter filter;
    VX_TRY(vx_item_filter_parse(asked->word, "base", &filter));
    if (!filter.is_tag && !count_carried(belongings, &filter)) { /* it may be of a missing mod */
        const vx_item_type *type;
        VX_TRY(vx_item_types_find(&vx_game_items(asked->call->game)->types, asked->word, &type));
        filter.id = type->id;
    }
    char item[VX_ITEM_FILTER_SIZE];
    vx_item_filter_text(&filter, item);
    const uint32_t carried = count_carried(belongings, &filter);
    const uint32_t count = asked->count ? (uint32_t)asked->count : carried;
    if (count > carried)
        return vx_fail(VX_ERR_REFUSED, "%s has only %u of %s", asked->person.name, carried, item);
    const uint32_t from_main = VX_MIN(count, vx_inventory_count(belongings->main, &filter));
    vx_inventory_take(belongings->main, &filter, from_main);
    vx_inventory_take(belongings->grid, &filter, count - from_main);
    vx_call_say(asked->call, "took %u of %s from %s", count, item, asked->person.name);
    return answer_count(asked, item, count);
}

vx_err vx_command_take(vx_call *call, vx_sessions *sessions) {
    request asked;
    VX_TRY(read_request(call, &asked));
    return change(&asked, sessions, take);
}

static vx_err take_all(const request *asked, vx_belongings *belongings) {
    const uint32_t count = count_carried(belongings, NULL);
    vx_inventory_clear(belongings->main);
    vx_inventory_clear(belongings->grid);
    vx_call_say(asked->call, "took all %u items from %s", count, asked->person.name);
    return answer_count(asked, NULL, count);
}

vx_err vx_command_take_all(vx_call *call, vx_sessions *sessions) {
    request asked;
    VX_TRY(read_request(call, &asked));
    return change(&asked, sessions, take_all);
}

/* ---- Modes ---- */

static json_t *describe_mode(const request *asked, const vx_belongings *belongings) {
    const char *name = vx_mode_names[belongings->mode];
    vx_call_say(asked->call, "%s is in the mode %s", asked->person.name, name);
    return json_pack("{ss ss}", "player", asked->person.name, "mode", name);
}

static vx_err show_mode(const request *asked, vx_belongings *belongings) {
    return vx_call_answer(asked->call, describe_mode(asked, belongings));
}

static vx_err set_mode(const request *asked, vx_belongings *belongings) {
    int mode;
    if (vx_parse_word(asked->word, vx_mode_names, &mode))
        return vx_context(VX_ERR_USAGE, "MODE");
    vx_avatar *online = asked->person.online;
    if (online && belongings == &online->belongings)
        vx_avatar_set_mode(online->game, online, (vx_mode)mode);
    else
        vx_belongings_choose_mode(belongings, (vx_mode)mode);
    return vx_call_answer_when_durable(asked->call, describe_mode(asked, belongings));
}

vx_err vx_command_mode(vx_call *call, vx_sessions *sessions) {
    request asked;
    VX_TRY(read_request(call, &asked));
    return asked.word ? change(&asked, sessions, set_mode) : act_on(&asked, NULL, show_mode);
}
