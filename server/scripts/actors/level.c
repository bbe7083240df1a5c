/* `level`, which makes and finds actors, and `game`. */
#include "core/text.h"
#include "server/game/saving.h"
#include "server/scripts/actors/values.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "world/components/projectile.h"
#include "world/level/builtin.h"
#include "world/level/prototype.h"

typedef struct spawning {
    vx_class *type;
    vx_prototypes components;
    vx_vec3 look, velocity; /* a look of zero was not given */
    char name[VX_ACTOR_NAME_SIZE];
    bool persistent;
} spawning;

static vx_err read_class(vx_js_call *call, JSValueConst value, vx_class **type) {
    vx_id id;
    VX_TRY(vx_js_id(call, value, "the class", &id));
    return vx_factory_find_class(vx_js_level(call)->factory, id.text, type);
}

static vx_err read_class_to_spawn(vx_js_call *call, vx_class **type) {
    VX_TRY(read_class(call, vx_js_arg(call, 0), type));
    return strcmp((*type)->id.text, VX_PLAYER_CLASS) == 0
               ? vx_fail(VX_ERR_REFUSED, "a %s appears only when somebody joins", VX_PLAYER_CLASS)
               : VX_OK;
}

static vx_err read_own_properties(vx_js_call *call, JSValueConst value, spawning *work) {
    const vx_factory *factory = vx_js_level(call)->factory;
    vx_component_kind kind = work->type->own_kind;
    if (!kind)
        return vx_fail(VX_ERR_INVALID, "%s has no properties of its own; use `components`",
                       work->type->id.text);
    return vx_js_read_properties(call, value, factory->component_types.items[kind],
                                 vx_prototypes_open(&work->components, factory, work->type, kind));
}

static vx_err read_option(vx_js_call *call, const char *key, JSValueConst value, void *user) {
    spawning *work = user;
    if (JS_IsUndefined(value))
        return VX_OK;
    if (strcmp(key, "look") == 0)
        return vx_js_look(call, value, &work->look);
    if (strcmp(key, "velocity") == 0)
        return vx_js_velocity(call, value, &work->velocity);
    if (strcmp(key, "name") == 0)
        return vx_js_actor_name(call, value, work->name);
    if (strcmp(key, "persistent") == 0)
        return vx_js_bool(call, value, key, &work->persistent);
    if (strcmp(key, "properties") == 0)
        return read_own_properties(call, value, work);
    if (strcmp(key, "components") == 0)
        return vx_js_read_components(call, value, work->type, &work->components);
    return vx_fail(VX_ERR_INVALID,
                   "\"%s\" is not look, velocity, name, persistent, properties or components", key);
}

static vx_err spawn_with(vx_js_call *call, spawning *work) {
    vx_level *level = vx_js_level(call);
    vx_pos at;
    VX_TRY(read_class_to_spawn(call, &work->type));
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 1), "the position", &at));
    work->persistent = !work->type->transient;
    VX_TRY(vx_js_each_member(call, vx_js_arg(call, 2), "the options", read_option, work));
    if (work->persistent)
        VX_TRY(vx_saving_check_room(call->game));

    const void *body = vx_prototypes_find(&work->components, VX_BODY);
    vx_spawn_def def = vx_spawn_def_at(at);
    def.components = &work->components;
    def.transient = !work->persistent;
    vx_js_find_room(level, body ? body : vx_prototypes_find(&work->type->components, VX_BODY), at,
                    &def.motion);
    def.motion.velocity = work->velocity;
    if (vx_v3_dot(work->look, work->look) > 0)
        def.look = work->look;
    else if (def.motion.up / 2 == VX_SIDE_POS_Z / 2)
        def.look = vx_v3(1, 0, 0); /* along the ground */
    vx_actor_ref made;
    VX_TRY(vx_level_spawn(level, work->type->id.text, &def, &made));
    if (work->name[0])
        vx_text_copy(made.actor->name, sizeof made.actor->name, work->name);
    made.actor->blame.spawner = call->game->common->causing_player;
    made.actor->persistent = work->persistent;
    vx_actor_changed(level, made.actor);
    return vx_js_return(call, vx_js_actor(call->script, made.actor));
}

static vx_err shoot_with(vx_js_call *call, spawning *work) {
    vx_level *level = vx_js_level(call);
    vx_pos from;
    vx_actor *owner = NULL;
    VX_TRY(read_class_to_spawn(call, &work->type));
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 1), "the position", &from));
    vx_spawn_def def = vx_spawn_def_at(from);
    VX_TRY(vx_js_velocity(call, vx_js_arg(call, 2), &def.motion.velocity));
    if (!vx_js_absent(vx_js_arg(call, 3)))
        VX_TRY(vx_js_to_actor(call, vx_js_arg(call, 3), "the owner", &owner));
    VX_TRY(vx_js_check_here(call, owner, "the owner"));
    vx_projectile *projectile =
        vx_prototypes_open(&work->components, level->factory, work->type, VX_PROJECTILE);
    projectile->owner = owner ? owner->id : 0;
    def.components = &work->components;
    def.transient = true;
    if (owner)
        def.motion.up = owner->motion.up;
    if (vx_v3_length(def.motion.velocity) > 1e-3f)
        def.look = vx_v3_unit(def.motion.velocity);
    vx_actor_ref made;
    VX_TRY(vx_level_spawn(level, work->type->id.text, &def, &made));
    made.actor->blame.spawner = call->game->common->causing_player;
    return vx_js_return(call, vx_js_actor(call->script, made.actor));
}

enum { SPAWN, SHOOT };

VX_JS_FUNCTION(spawn) {
    VX_TRY(vx_js_running(call));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    spawning work = {0};
    vx_level_lock(vx_js_level(call));
    vx_err err = call->magic == SHOOT ? shoot_with(call, &work) : spawn_with(call, &work);
    vx_level_unlock(vx_js_level(call));
    vx_prototypes_free(&work.components);
    return err;
}

VX_JS_FUNCTION(find) {
    int64_t id;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_integer(call, vx_js_arg(call, 0), "the id", 0, INT64_MAX, &id));
    vx_actor *actor = vx_level_find(vx_js_level(call), (vx_actor_id)id);
    return vx_js_return(
        call, vx_js_actor(call->script, actor && actor->state != VX_ACTOR_DOOMED ? actor : NULL));
}

/* Reads an optional class. Also checks the time budget, since these functions' work grows with the
 * level. */
static vx_err read_filter(vx_js_call *call, int argument, vx_class **only) {
    *only = NULL;
    VX_TRY(vx_js_running(call));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    return vx_js_absent(vx_js_arg(call, argument))
               ? VX_OK
               : read_class(call, vx_js_arg(call, argument), only);
}

static bool matches(const vx_actor *actor, const vx_class *only) {
    return actor->state == VX_ACTOR_ALIVE && (!only || actor->type == only);
}

static vx_err return_list(vx_js_call *call, const vx_actor_list *actors, const vx_class *only) {
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    vx_err err = VX_OK;
    uint32_t count = 0;
    vx_level_lock(vx_js_level(call)); /* constructors may run */
    for (size_t i = 0; i < actors->count && !err; i++)
        if (matches(actors->items[i], only))
            err = vx_js_append(call->js, call->result, count++,
                               vx_js_actor(call->script, actors->items[i]));
    vx_level_unlock(vx_js_level(call));
    return err;
}

VX_JS_FUNCTION(list_actors) {
    vx_class *only;
    VX_TRY(read_filter(call, 0, &only));
    return return_list(call, &vx_js_level(call)->actors, only);
}

VX_JS_FUNCTION(count_actors) {
    vx_class *only;
    VX_TRY(read_filter(call, 0, &only));
    int64_t count = 0;
    VX_EACH (actor, &vx_js_level(call)->actors)
        count += matches(*actor, only);
    return vx_js_return(call, JS_NewInt64(call->js, count));
}

VX_JS_FUNCTION(within) {
    vx_pos centre;
    double radius;
    vx_class *only;
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "the centre", &centre));
    VX_TRY(vx_js_number(call, vx_js_arg(call, 1), "the radius", 0, VX_MAX_SEARCH_RADIUS, &radius));
    VX_TRY(read_filter(call, 2, &only));
    vx_actor_list found = {0};
    vx_level_search(vx_js_level(call), centre, (float)radius, &found);
    vx_err err = return_list(call, &found, only);
    vx_array_free(&found);
    return err;
}

VX_JS_FUNCTION(get_tick) {
    VX_TRY(vx_js_running(call));
    return vx_js_return(call, JS_NewInt64(call->js, (int64_t)vx_game_tick(call->game)));
}

VX_JS_FUNCTION(get_state) {
    VX_TRY(vx_js_running(call));
    return vx_js_return(call,
                        JS_NewString(call->js, vx_game_state_name(call->game->engine->state)));
}

static void install(vx_script *script) {
    static const vx_js_member level[] = {
        {"spawn", .function = spawn, .magic = SPAWN},
        {"shoot", .function = spawn, .magic = SHOOT},
        {"find", .function = find, .unloaded = VX_JS_UNDEFINED},
        {"actors", .function = list_actors, .unloaded = VX_JS_EMPTY},
        {"count", .function = count_actors, .unloaded = VX_JS_ZERO},
        {"within", .function = within, .unloaded = VX_JS_EMPTY}};
    static const vx_js_member game[] = {{"tick", .get = get_tick, .unloaded = VX_JS_WORKS},
                                        {"state", .get = get_state, .unloaded = VX_JS_UNDEFINED}};
    vx_js_define_in_world(script, "level", level, VX_COUNT(level));
    vx_js_define_in_world(script, "game", game, VX_COUNT(game));
}

const vx_script_part vx_level_part = {.install = install};
