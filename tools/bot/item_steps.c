#include "bot/item_steps.h"

#include <strings.h>

#include "client/digging.h"
#include "client/items.h"
#include "core/text.h"
#include "proto/packets.h"
#include "world/items/inventory.h"

typedef struct arguments {
    char line[VX_MAX_CHAT + 1];
    char *words[5];
    size_t count;
} arguments;

static vx_err split(const vx_step *step, size_t least, size_t most, arguments *given) {
    vx_text_copy(given->line, sizeof given->line, step->text);
    char *comment = strstr(given->line, " # ");
    if (comment)
        *comment = '\0';
    if (vx_text_split(given->line, given->words, most, &given->count) || given->count < least)
        return vx_fail(VX_ERR_USAGE, "write %s", step->rule->usage);
    return VX_OK;
}

static bool is_number(const char *word) {
    return !word[strspn(word, "0123456789")];
}

static bool has_arrived(const vx_scripted_bot *bot) {
    return vx_client_items_listed(bot->client) &&
           vx_client_get_inventory(bot->client, VX_CLIENT_MAIN, &(vx_client_inventory){0});
}

static vx_err await_arrival(const vx_scripted_bot *bot, bool *done) {
    return vx_step_await(bot, false, "the server sent no inventory", done);
}

/* A tag stays as it is. */
static vx_err resolve(const vx_scripted_bot *bot, const char *word, const char **need) {
    vx_client_item item = {.id = word};
    if (*word != '#')
        VX_TRY(vx_client_find_item(bot->client, word, &item));
    *need = item.id;
    return VX_OK;
}

/* 0 unless it is open. */
static uint32_t handle_named(const vx_scripted_bot *bot, const char *name) {
    vx_client_inventory inventory;
    for (size_t cursor = 0; vx_client_next_inventory(bot->client, &cursor, &inventory);)
        if (strcasecmp(inventory.name, name) == 0)
            return inventory.handle;
    return 0;
}

/* The first that holds it, or -1. */
static int slot_with(const vx_scripted_bot *bot, uint32_t handle, const char *need) {
    vx_client_stack stack;
    for (int slot = 0; slot < VX_MAX_SLOTS; slot++)
        if (vx_client_slot(bot->client, handle, (uint32_t)slot, &stack) &&
            vx_client_item_is(bot->client, stack.item.id, need))
            return slot;
    return -1;
}

/* Keeps under the server's limit. */
static bool may_ask(vx_scripted_bot *bot) {
    if (bot->now_ms < bot->next_item_request_ms)
        return false;
    bot->next_item_request_ms = bot->now_ms + 1000 / VX_ITEM_REQUESTS_PER_SECOND;
    return true;
}

/* For a step that makes several requests: sets `ready` once the last has been accepted. */
static vx_err finish_request(vx_scripted_bot *bot, bool *ready) {
    *ready = true;
    if (bot->task.request)
        VX_TRY(vx_step_await_verdict(bot, ready));
    if (*ready)
        bot->task.request = 0;
    return VX_OK;
}

/* An empty one if there is one. */
static int free_hotbar_slot(const vx_scripted_bot *bot) {
    for (int slot = 0; slot < VX_CLIENT_HOTBAR; slot++)
        if (!vx_client_slot(bot->client, VX_CLIENT_MAIN, (uint32_t)slot, &(vx_client_stack){0}))
            return slot;
    return (int)vx_client_held_slot(bot->client);
}

vx_err vx_poll_hold(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    arguments given;
    const char *need;
    int64_t slot;
    bool ready;
    VX_TRY(split(step, 1, 1, &given));
    VX_TRY(finish_request(bot, &ready));
    if (!ready || !has_arrived(bot))
        return await_arrival(bot, done);
    if (is_number(given.words[0])) {
        VX_TRY(vx_parse_int(given.words[0], 0, VX_CLIENT_HOTBAR - 1, &slot));
    } else {
        VX_TRY(resolve(bot, given.words[0], &need));
        slot = slot_with(bot, VX_CLIENT_MAIN, need);
    }
    if (slot < 0)
        return vx_step_await(bot, false, "the bot did not get that item", done);
    if (slot >= VX_CLIENT_HOTBAR)
        return may_ask(bot) ? vx_client_move_item(bot->client, VX_CLIENT_MAIN, (uint32_t)slot,
                                                  VX_CLIENT_MAIN, free_hotbar_slot(bot), 0,
                                                  &bot->task.request)
                            : VX_OK;
    *done = true;
    return vx_client_hold(bot->client, (uint32_t)slot);
}

/* Asks for up to `wanted` by the first recipe that is possible. */
static vx_err ask_to_craft(vx_scripted_bot *bot, const char *item, uint32_t wanted) {
    bool known = false;
    vx_client_recipe recipe;
    for (int from_grid = 1; from_grid >= 0; from_grid--)
        for (size_t cursor = 0; vx_client_next_recipe(bot->client, &cursor, &recipe);) {
            if (*recipe.kind || !vx_client_item_is(bot->client, recipe.makes, item))
                continue;
            known = true;
            const uint32_t times = vx_client_can_craft(bot->client, recipe.id, from_grid, wanted);
            bot->task.steps += times;
            if (times)
                return vx_client_craft(bot->client, recipe.id, from_grid, times,
                                       &bot->task.request);
        }
    if (!known)
        return vx_fail(VX_ERR_NOT_FOUND, "no recipe for crafting makes %s", item);
    return vx_fail(VX_ERR_REFUSED, "the bot lacks the ingredients or the room for %u more", wanted);
}

vx_err vx_poll_craft(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    arguments given;
    const char *item;
    int64_t times = 1;
    bool ready;
    VX_TRY(split(step, 1, 2, &given));
    if (given.count == 2)
        VX_TRY(vx_parse_int(given.words[1], 1, VX_MAX_STACK, &times));
    VX_TRY(finish_request(bot, &ready));
    if (!ready || !has_arrived(bot))
        return await_arrival(bot, done);
    *done = bot->task.steps == times;
    if (*done || !may_ask(bot))
        return VX_OK;
    VX_TRY(resolve(bot, given.words[0], &item));
    return ask_to_craft(bot, item, (uint32_t)(times - bot->task.steps));
}

vx_err vx_poll_move_item(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    arguments given;
    const char *need;
    int64_t from_slot, to_slot = VX_CLIENT_ANY_SLOT, count = 0;
    if (bot->task.request)
        return vx_step_await_verdict(bot, done);
    VX_TRY(split(step, 3, 5, &given));
    if (given.count > 3 && strcasecmp(given.words[3], "any") != 0)
        VX_TRY(vx_parse_int(given.words[3], 0, VX_MAX_SLOTS - 1, &to_slot));
    if (given.count > 4)
        VX_TRY(vx_parse_int(given.words[4], 1, VX_MAX_STACK, &count));
    const uint32_t from = handle_named(bot, given.words[0]), to = handle_named(bot, given.words[2]);
    if (!has_arrived(bot) || !from || !to)
        return vx_context(vx_step_await(bot, false, "that inventory did not open", done), "%s",
                          given.words[from ? 2 : 0]);
    if (is_number(given.words[1])) {
        VX_TRY(vx_parse_int(given.words[1], 0, VX_MAX_SLOTS - 1, &from_slot));
    } else {
        VX_TRY(resolve(bot, given.words[1], &need));
        from_slot = slot_with(bot, from, need);
    }
    if (from_slot < 0)
        return vx_fail(VX_ERR_NOT_FOUND, "%s holds no %s", given.words[0], given.words[1]);
    return may_ask(bot) ? vx_client_move_item(bot->client, from, (uint32_t)from_slot, to,
                                              (int)to_slot, (uint32_t)count, &bot->task.request)
                        : VX_OK;
}

vx_err vx_poll_drop_item(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    arguments given;
    const char *need;
    int64_t count = 1;
    bool ready;
    VX_TRY(split(step, 1, 2, &given));
    if (given.count == 2)
        VX_TRY(vx_parse_int(given.words[1], 1, INT32_MAX, &count));
    VX_TRY(finish_request(bot, &ready));
    if (!ready || !has_arrived(bot))
        return await_arrival(bot, done);
    *done = bot->task.steps == count;
    if (*done || !may_ask(bot))
        return VX_OK;
    VX_TRY(resolve(bot, given.words[0], &need));
    vx_client_stack stack;
    const int slot = slot_with(bot, VX_CLIENT_MAIN, need);
    if (slot < 0 || !vx_client_slot(bot->client, VX_CLIENT_MAIN, (uint32_t)slot, &stack))
        return vx_step_await(bot, false, "the bot did not get enough of that item", done);
    const uint32_t part = VX_MIN(stack.count, (uint32_t)(count - bot->task.steps));
    bot->task.steps += part;
    return vx_client_drop_item(bot->client, (unsigned)slot, part, &bot->task.request);
}

static vx_err read_aim(const vx_step *step, int32_t at[3], int *side) {
    static const char *const sides[] = {"+x", "-x", "+y", "-y", "+z", "-z", NULL};
    arguments given;
    int64_t number;
    VX_TRY(split(step, 4, 4, &given));
    for (int axis = 0; axis < 3; axis++) {
        VX_TRY(vx_parse_int(given.words[axis], -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1, &number));
        at[axis] = (int32_t)number;
    }
    if (!is_number(given.words[3]))
        return vx_parse_word(given.words[3], sides, side);
    VX_TRY(vx_parse_int(given.words[3], 0, VX_SIDE_COUNT - 1, &number));
    *side = (int)number;
    return VX_OK;
}

vx_err vx_poll_use_item(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    int32_t at[3];
    int side = 0;
    const bool aimed = step->text && *step->text != '#';
    if (bot->task.request)
        return vx_step_await_verdict(bot, done);
    if (aimed)
        VX_TRY(read_aim(step, at, &side));
    if (bot->now_ms < bot->next_touch_ms)
        return VX_OK;
    bot->next_touch_ms = bot->now_ms + 1000 / VX_TOUCHES_PER_SECOND;
    return vx_client_use_item(bot->client, aimed ? at : NULL, (unsigned)side, &bot->task.request);
}

vx_err vx_poll_item(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    arguments given;
    const char *need;
    int64_t wanted;
    VX_TRY(split(step, 2, 3, &given));
    VX_TRY(vx_parse_int(given.words[1], 0, INT32_MAX, &wanted));
    const char *name = given.count == 3 ? given.words[2] : "main";
    const uint32_t handle = handle_named(bot, name);
    if (!has_arrived(bot) || !handle)
        return vx_context(vx_step_await(bot, false, "that inventory did not open", done), "%s",
                          name);
    VX_TRY(resolve(bot, given.words[0], &need));
    const uint32_t count = vx_client_count_items(bot->client, handle, need);
    return vx_context(vx_step_await(bot, count == wanted, "it did not change", done),
                      "%s holds %u of %s", name, count, need);
}

vx_err vx_poll_mode(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    arguments given;
    int wanted;
    VX_TRY(split(step, 1, 1, &given));
    VX_TRY(vx_parse_word(given.words[0], vx_mode_names, &wanted));
    const int mode = (int)vx_client_mode_of(bot->client);
    return vx_context(
        vx_step_await(bot, has_arrived(bot) && mode == wanted, "it did not change", done),
        "the mode is %s", vx_mode_names[mode]);
}

json_t *vx_report_inventory(const vx_client *client, uint32_t handle) {
    vx_client_inventory inventory = {0};
    vx_client_stack stack;
    json_t *slots = json_array();
    vx_client_get_inventory(client, handle, &inventory);
    for (uint32_t slot = 0; slot < inventory.size; slot++)
        if (vx_client_slot(client, handle, slot, &stack))
            json_array_append_new(slots, json_pack("{si ss ss si si}", "slot", (int)slot, "item",
                                                   stack.item.id, "name", stack.item.name, "count",
                                                   (int)stack.count, "wear", (int)stack.wear));
    return json_pack("{si so}", "size", (int)inventory.size, "slots", slots);
}
