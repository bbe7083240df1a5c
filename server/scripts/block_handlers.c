/* registerBlock: a mod's handlers for types of block, and the timers, notices and random ticks that
 * call them. */
#include <inttypes.h>

#include "core/log.h"
#include "core/text.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/handlers.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"

enum {
    MAX_REGISTRATIONS = 1024,
    MAX_RANDOM_REGISTRATIONS = 64,
    MAX_LISTED_TYPES = 4096,
    /* In one step, in all worlds together. The first is for timers and for notices, and the second
       for each `random`. */
    MAX_CALLS = 1024,
    MAX_RANDOM_CALLS = 256,
    DEFAULT_RANDOM_SECONDS = 60,
    MISSING_RETRY_STEPS = 4000 / VX_STEP_MS, /* for the timer of a block whose mod is missing */
    WARNING_STEPS = 60000 / VX_STEP_MS,
};

typedef enum hook { TIMER, NEIGHBOUR, RANDOM, USE, PLACED, REMOVED, HOOKS } hook;

static const char *const HOOK_NAMES[HOOKS] = {"timer", "neighbour", "random",
                                              "use",   "placed",    "removed"};

typedef struct registration {
    VX_ARRAY(vx_item_filter) types;
    JSValue functions[HOOKS]; /* undefined where it has none */
    double random_seconds;
    unsigned random_calls; /* in this step */
} registration;

typedef struct random_ticks {
    registration *entry;
    vx_ticker *ticker;
} random_ticks;

/* What the handlers have in one world. */
typedef struct world_blocks {
    vx_game *game; /* NULL in a slot that is not in use */
    vx_timer_heap *timers;
    vx_neighbours *neighbours; /* NULL without such a handler */
    VX_ARRAY(random_ticks) random;
} world_blocks;

typedef struct block_handlers {
    VX_ARRAY(registration) all;
    size_t random_count;
    /* By type: 1 + the index of its registration, or 0. They follow the table of that revision. */
    VX_ARRAY(uint16_t) by_type;
    uint32_t revision;
    VX_ARRAY(world_blocks) worlds;      /* by their slots */
    unsigned timer_calls, notice_calls; /* in this step */
    uint64_t warned_at;                 /* a tick, or 0 */
} block_handlers;

static block_handlers *handlers_of(const vx_script *script) {
    return script->parts[VX_PART_BLOCK_HANDLERS];
}

static bool has(const registration *entry, hook which) {
    return entry && !JS_IsUndefined(entry->functions[which]);
}

/* ---- Which types have which handlers ---- */

static bool has_tag(const vx_block_type *type, const vx_id *tag) {
    VX_EACH (own, &type->tags)
        if (strcmp(own->text, tag->text) == 0)
            return true;
    return false;
}

/* An identifier wins over a tag, and an earlier tag over a later one. */
static void assign(block_handlers *handlers, const vx_block_types *types,
                   const vx_item_filter *filter, uint16_t entry) {
    uint16_t *by_type = handlers->by_type.items, number;
    if (!filter->is_tag && vx_block_types_look_up(types, &filter->id, &number) &&
        number != VX_AIR && !(vx_block_flags(types, number) & VX_BLOCK_MISSING))
        by_type[number] = entry;
    for (size_t type = 1; filter->is_tag && type < types->all.count; type++)
        if (!by_type[type] && has_tag(types->all.items[type], &filter->id))
            by_type[type] = entry;
}

static void drop_ticker(vx_game *game, random_ticks *ticks) {
    vx_array_remove_value(&game->active_blocks.tickers, ticks->ticker);
    vx_ticker_destroy(ticks->ticker);
    ticks->ticker = NULL;
}

static void renew_ticker(const vx_script *script, vx_game *game, random_ticks *ticks) {
    const block_handlers *handlers = handlers_of(script);
    const size_t index = (size_t)(ticks->entry - handlers->all.items);
    vx_type_set types = {0};
    for (size_t type = 0; type < handlers->by_type.count; type++)
        if (handlers->by_type.items[type] == index + 1)
            vx_type_set_add(&types, type);
    if (ticks->ticker && memcmp(&ticks->ticker->types, &types, sizeof types) == 0)
        return;
    drop_ticker(game, ticks);
    const uint64_t seed = vx_mix64(vx_game_level(game)->random.state + vx_game_tick(game)) ^
                          vx_mix64(vx_key_string(script->mod).low + index);
    ticks->ticker = vx_ticker_create(game->world, &types, ticks->entry->random_seconds, seed);
    vx_array_push(&game->active_blocks.tickers, ticks->ticker);
}

static void apply_types(const vx_script *script, world_blocks *world) {
    const block_handlers *handlers = handlers_of(script);
    VX_EACH (ticks, &world->random)
        renew_ticker(script, world->game, ticks);
    if (!world->neighbours)
        return;
    world->neighbours->types = (vx_type_set){0};
    for (size_t type = 0; type < handlers->by_type.count; type++)
        if (handlers->by_type.items[type] &&
            has(&handlers->all.items[handlers->by_type.items[type] - 1], NEIGHBOUR))
            vx_type_set_add(&world->neighbours->types, type);
}

/* Any mod's reload can change the types. */
static void follow_types(const vx_script *script) {
    block_handlers *handlers = handlers_of(script);
    const vx_block_types *types = script->scripts->worlds->common.types;
    if (handlers->by_type.count && handlers->revision == types->revision)
        return;
    handlers->revision = types->revision;
    vx_array_reserve(&handlers->by_type, types->all.count);
    handlers->by_type.count = types->all.count;
    memset(handlers->by_type.items, 0, types->all.count * sizeof(uint16_t));
    for (size_t i = 0; i < handlers->all.count; i++)
        VX_EACH (filter, &handlers->all.items[i].types)
            assign(handlers, types, filter, (uint16_t)(i + 1));
    VX_EACH (world, &handlers->worlds)
        apply_types(script, world);
}

/* NULL if the mod has none for it. */
static const registration *registration_of(const vx_script *script, vx_block block) {
    const block_handlers *handlers = handlers_of(script);
    const size_t type = vx_block_type_number(block);
    const size_t entry = type < handlers->by_type.count ? handlers->by_type.items[type] : 0;
    return entry ? &handlers->all.items[entry - 1] : NULL;
}

/* ---- What players do ---- */

static bool accepts(const vx_script *script, const vx_delivery *delivery, int index) {
    const vx_event *event = delivery->event;
    const vx_game *game = vx_current_world(script->scripts).game;
    uint16_t type;
    vx_block present = VX_AIR;
    follow_types(script);
    vx_id id;
    vx_text_copy(id.text, sizeof id.text, event->text);
    if (!vx_block_types_look_up(script->scripts->worlds->common.types, &id, &type) ||
        registration_of(script, type) != &handlers_of(script)->all.items[index])
        return false;
    /* An earlier handler may have taken the block away. */
    return event->kind != VX_ON_USE_BLOCK ||
           (game && vx_world_block(game->world, event->at, &present) &&
            vx_block_type_number(present) == type);
}

/* ---- Registering ---- */

static vx_err check_unregistered(const block_handlers *handlers, const vx_item_filter *wanted) {
    VX_EACH (entry, &handlers->all)
        VX_EACH (filter, &entry->types)
            if (filter->is_tag == wanted->is_tag && strcmp(filter->id.text, wanted->id.text) == 0)
                return vx_fail(VX_ERR_EXISTS, "the mod has handlers for %s%s already",
                               wanted->is_tag ? "#" : "", wanted->id.text);
    return VX_OK;
}

static vx_err read_type(vx_js_call *call, JSValueConst value, registration *entry) {
    char text[VX_ID_SIZE + 1];
    vx_item_filter filter;
    VX_TRY(vx_js_string(call, value, "the block type", text, sizeof text));
    VX_TRY(vx_context(vx_item_filter_parse(text, call->script->mod, &filter), "the block type"));
    VX_TRY(check_unregistered(handlers_of(call->script), &filter));
    vx_array_push(&entry->types, filter);
    return vx_script_overdue(call->script) ? vx_js_thrown() : VX_OK;
}

static vx_err read_types(vx_js_call *call, JSValueConst value, registration *entry) {
    if (JS_IsArray(call->js, value) <= 0)
        return read_type(call, value, entry);
    JSValueConst length;
    int64_t count;
    VX_TRY(vx_js_option(call, value, "length", &length));
    VX_TRY(vx_js_integer(call, length, "the number of types", 1, MAX_LISTED_TYPES, &count));
    for (uint32_t i = 0; i < count; i++) {
        JSValue item = JS_GetPropertyUint32(call->js, value, i);
        VX_TRY(vx_js_keep(call, item));
        VX_TRY(read_type(call, item, entry));
    }
    return VX_OK;
}

/* The functions last until the call ends. */
static vx_err read_functions(vx_js_call *call, JSValueConst object, registration *entry) {
    JSValueConst seconds;
    if (!JS_IsObject(object))
        return vx_fail(VX_ERR_INVALID, "the handlers must be an object");
    VX_TRY(vx_js_check_options(call, object, "use", "timer", "random", "randomSeconds", "neighbour",
                               "placed", "removed"));
    for (hook which = 0; which < HOOKS; which++) {
        VX_TRY(vx_js_option(call, object, HOOK_NAMES[which], &entry->functions[which]));
        if (has(entry, which))
            VX_TRY(vx_js_function(call, entry->functions[which], HOOK_NAMES[which]));
    }
    VX_TRY(vx_js_option(call, object, "randomSeconds", &seconds));
    if (vx_js_absent(seconds))
        return VX_OK;
    if (!has(entry, RANDOM))
        return vx_fail(VX_ERR_INVALID, "randomSeconds needs a handler called random");
    return vx_js_number(call, seconds, "randomSeconds", VX_STEP_MS / 1000.0, 1e6,
                        &entry->random_seconds);
}

static vx_err read_registration(vx_js_call *call, registration *entry) {
    const block_handlers *handlers = handlers_of(call->script);
    VX_TRY(read_functions(call, vx_js_arg(call, 1), entry));
    VX_TRY(read_types(call, vx_js_arg(call, 0), entry));
    if (handlers->all.count == MAX_REGISTRATIONS)
        return vx_fail(VX_ERR_LIMIT, "a mod may call registerBlock %d times", MAX_REGISTRATIONS);
    if (has(entry, RANDOM) && handlers->random_count == MAX_RANDOM_REGISTRATIONS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d random handlers; give one several types",
                       MAX_RANDOM_REGISTRATIONS);
    return VX_OK;
}

VX_JS_FUNCTION(register_block) {
    static const vx_event_kind events[HOOKS] = {
        [USE] = VX_ON_USE_BLOCK, [PLACED] = VX_ON_PLACED, [REMOVED] = VX_ON_REMOVED};
    block_handlers *handlers = handlers_of(call->script);
    registration entry = {.random_seconds = DEFAULT_RANDOM_SECONDS};
    VX_TRY(vx_js_loading(call));
    const vx_err err = read_registration(call, &entry);
    if (err) {
        vx_array_free(&entry.types);
        return err;
    }
    for (hook which = 0; which < HOOKS; which++) {
        entry.functions[which] = JS_DupValue(call->js, entry.functions[which]);
        if (which >= USE && has(&entry, which))
            vx_handlers_add(call, events[which], entry.functions[which], accepts,
                            (int)handlers->all.count);
    }
    handlers->random_count += has(&entry, RANDOM);
    vx_array_push(&handlers->all, entry);
    return VX_OK;
}

/* ---- What time and other blocks do ---- */

typedef struct block_call {
    hook which;
    vx_ivec3 at;
    vx_datum *timer;
    vx_side side; /* of a notice */
} block_call;

static JSValue new_event(vx_script *script, const block_call *call, vx_block block) {
    JSContext *js = script->js;
    const vx_game *game = vx_script_game(script);
    JSValue event = JS_NewObject(js);
    vx_js_put(js, event, "at", vx_js_new_block_pos(js, call->at));
    vx_js_put(js, event, "id", JS_NewString(js, vx_block_type_of(game->types, block)->id.text));
    if (call->timer) {
        const uint64_t late = vx_game_tick(game) - vx_datum_due(call->timer->value);
        vx_js_put(js, event, "late", JS_NewFloat64(js, (double)late * VX_STEP_MS / 1000));
    }
    if (call->which == NEIGHBOUR)
        vx_js_put(js, event, "changed",
                  vx_js_new_block_pos(js, vx_i3_add(call->at, vx_side_normal(call->side))));
    if (vx_js_put_world(script, event, game->record->name))
        return event;
    JS_FreeValue(js, event);
    return JS_EXCEPTION;
}

/* Each call has a whole budget, so that a busy step cuts none short. False if this step has no time
 * left for it. Otherwise the timer is gone. */
static bool run(vx_script *script, block_call call) {
    static const char *const what[] = {"a block's timer", "a block's neighbour handler",
                                       "a block's random tick"};
    vx_game *game = vx_script_game(script);
    vx_block block = VX_AIR;
    vx_world_block(game->world, call.at, &block);
    const registration *entry = registration_of(script, block);
    if (!has(entry, call.which)) {
        vx_block_data_remove(&game->active_blocks.data, call.timer);
        return true;
    }
    vx_cause_scope scope;
    const bool entered = vx_cause_begin_report(script, false, &scope) && vx_script_enter(script);
    if (entered) {
        JSValue event = new_event(script, &call, block), outcome = JS_EXCEPTION;
        if (!JS_IsException(event)) {
            vx_block_data_remove(&game->active_blocks.data, call.timer);
            outcome = JS_Call(script->js, entry->functions[call.which], JS_UNDEFINED, 1, &event);
        }
        JS_FreeValue(script->js, event);
        vx_script_leave(script, outcome, what[call.which]);
    }
    vx_cause_end(&scope);
    return entered;
}

static bool run_timers(vx_script *script, vx_timer_heap *timers) {
    const vx_game *game = vx_script_game(script);
    const uint64_t now = vx_game_tick(game);
    vx_datum *timer;
    for (unsigned *calls = &handlers_of(script)->timer_calls;
         *calls < MAX_CALLS && (timer = vx_timer_heap_due(timers, now)); ++*calls) {
        vx_block block = VX_AIR;
        vx_world_block(game->world, timer->at, &block);
        if (vx_block_flags(game->types, block) & VX_BLOCK_MISSING)
            vx_timer_heap_move(timers, timer, now + MISSING_RETRY_STEPS);
        else if (!run(script, (block_call){TIMER, timer->at, .timer = timer}))
            return false;
    }
    return true;
}

static bool run_notices(vx_script *script, vx_neighbours *neighbours) {
    block_handlers *handlers = handlers_of(script);
    const uint64_t now = script->scripts->worlds->common.tick;
    if (neighbours->dropped &&
        (!handlers->warned_at || now > handlers->warned_at + WARNING_STEPS)) {
        vx_log_warning("mod %s has missed %" PRIu64 " changes of neighbours, as %d were waiting",
                       script->mod, neighbours->dropped, VX_MAX_WAITING_NOTICES);
        neighbours->dropped = 0;
        handlers->warned_at = now;
    }
    const vx_notice *notice;
    for (unsigned *calls = &handlers->notice_calls;
         *calls < MAX_CALLS && (notice = vx_neighbours_peek(neighbours)); ++*calls) {
        if (!run(script, (block_call){NEIGHBOUR, notice->at, .side = notice->side}))
            return false;
        vx_neighbours_pop(neighbours);
    }
    return true;
}

/* Those that do not fit are skipped. A different handler is first in each step. */
static bool run_random(vx_script *script, const world_blocks *world) {
    const size_t count = world->random.count;
    for (size_t i = 0; i < count; i++) {
        const random_ticks *own = &world->random.items[(vx_game_tick(world->game) + i) % count];
        unsigned *calls = &own->entry->random_calls;
        for (uint64_t left = vx_ticker_roll(own->ticker); left && *calls < MAX_RANDOM_CALLS;
             left--, ++*calls)
            if (!run(script, (block_call){RANDOM, .at = vx_ticker_pick(own->ticker)}))
                return false;
    }
    return true;
}

/* False if this step has no time left. */
static bool step_world(vx_script *script, const world_blocks *world) {
    if (!world->game || world->game->closing || world->game->engine->state != VX_GAME_PLAYING)
        return true;
    const vx_world_scope scope =
        vx_world_scope_resume(script->scripts, vx_script_world_of(script->scripts, world->game));
    const bool reached = run_timers(script, world->timers) &&
                         (!world->neighbours || run_notices(script, world->neighbours)) &&
                         run_random(script, world);
    vx_world_scope_end(&scope);
    return reached;
}

static void step(vx_script *script) {
    block_handlers *handlers = handlers_of(script);
    const vx_common *common = &script->scripts->worlds->common;
    if (!handlers->all.count)
        return;
    follow_types(script);
    /* With a full disk a handler could only fail, and its timer would be lost. */
    if (script->share.rest || common->saving.status.full ||
        vx_handlers_start_state(script) == VX_START_PENDING)
        return;
    handlers->timer_calls = handlers->notice_calls = 0;
    VX_EACH (ticks, &handlers->worlds.items[script->scripts->worlds->main->slot].random)
        ticks->entry->random_calls = 0;
    /* A different world is first in each step. */
    for (size_t i = 0; i < common->games.count; i++) {
        const vx_game *game = common->games.items[(common->tick + i) % common->games.count];
        if (!step_world(script, &handlers->worlds.items[game->slot]))
            return;
    }
}

/* ---- The part ---- */

static void install(vx_script *script) {
    vx_js_define(script->js, script->exports,
                 &(vx_js_member){"registerBlock", .function = register_block}, 1);
}

/* The blocks of a mod that is not there may be meant, but others are mistakes. */
static void warn_of_mistakes(const vx_script *script, const registration *entry) {
    const vx_game *game = script->scripts->worlds->main;
    VX_EACH (filter, &entry->types) {
        char owner[VX_NAMESPACE_SIZE];
        uint16_t type;
        vx_id_namespace(&filter->id, owner);
        if (filter->is_tag || !vx_mods_find(&game->assets->mods, owner))
            continue;
        if (vx_block_types_find(game->types, filter->id.text, &type))
            vx_log_warning("mod %s: registerBlock: %s", script->mod, vx_error_message());
        else if (has(entry, USE) && !(vx_block_flags(game->types, type) & VX_BLOCK_USABLE))
            vx_log_warning("mod %s: registerBlock: clients will not use %s, since its entry in "
                           "voxels.json lacks \"usable\": true",
                           script->mod, filter->id.text);
    }
}

static world_blocks *blocks_in(const vx_script *script, const vx_game *game) {
    block_handlers *handlers = handlers_of(script);
    while (handlers->worlds.count <= game->slot)
        vx_array_push(&handlers->worlds, (world_blocks){0});
    return &handlers->worlds.items[game->slot];
}

static bool hears_neighbours(const block_handlers *handlers) {
    VX_EACH (entry, &handlers->all)
        if (has(entry, NEIGHBOUR))
            return true;
    return false;
}

static void world_open(vx_script *script, vx_game *game) {
    block_handlers *handlers = handlers_of(script);
    if (!handlers->all.count || blocks_in(script, game)->game)
        return;
    follow_types(script);
    world_blocks *world = blocks_in(script, game);
    world->game = game;
    world->timers = vx_block_data_timers(&game->active_blocks.data, script->mod);
    VX_EACH (entry, &handlers->all)
        if (has(entry, RANDOM))
            vx_array_push(&world->random, (random_ticks){.entry = entry});
    if (hears_neighbours(handlers) && !world->neighbours)
        world->neighbours = VX_NEW(vx_neighbours);
    if (world->neighbours)
        vx_array_push(&game->active_blocks.neighbours, world->neighbours);
    apply_types(script, world);
}

/* The waiting notices stay, for the mod's next version. */
static void leave_world(world_blocks *world) {
    if (!world->game)
        return;
    vx_array_remove_value(&world->game->active_blocks.neighbours, world->neighbours);
    VX_EACH (ticks, &world->random)
        drop_ticker(world->game, ticks);
    vx_array_free(&world->random);
    *world = (world_blocks){.neighbours = world->neighbours};
}

static void drop_notices(world_blocks *world) {
    if (world->neighbours)
        vx_neighbours_free(world->neighbours);
    free(world->neighbours);
    world->neighbours = NULL;
}

static void world_close(vx_script *script, vx_game *game) {
    leave_world(blocks_in(script, game));
    drop_notices(blocks_in(script, game));
}

static void start(vx_script *script, vx_script *previous) {
    VX_EACH (entry, &handlers_of(script)->all)
        warn_of_mistakes(script, entry);
    VX_EACH (game, &script->scripts->worlds->common.games) {
        if (previous && hears_neighbours(handlers_of(script))) {
            blocks_in(script, *game)->neighbours = blocks_in(previous, *game)->neighbours;
            blocks_in(previous, *game)->neighbours = NULL;
        }
        world_open(script, *game);
    }
}

static void stop(vx_script *script, vx_script *next) {
    (void)next;
    VX_EACH (world, &handlers_of(script)->worlds)
        leave_world(world);
}

static void release(vx_script *script) {
    block_handlers *handlers = handlers_of(script);
    VX_EACH (entry, &handlers->all) {
        vx_array_free(&entry->types);
        for (hook which = 0; which < HOOKS; which++)
            JS_FreeValue(script->js, entry->functions[which]);
    }
    VX_EACH (world, &handlers->worlds)
        drop_notices(world);
    vx_array_free(&handlers->worlds);
    vx_array_free(&handlers->all);
    vx_array_free(&handlers->by_type);
}

const vx_script_part vx_block_handlers_part = {.state_size = sizeof(block_handlers),
                                               .install = install,
                                               .start = start,
                                               .step = step,
                                               .stop = stop,
                                               .release = release,
                                               .world_open = world_open,
                                               .world_close = world_close};
