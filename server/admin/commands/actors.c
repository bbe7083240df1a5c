/* Commands that make, change, move and remove actors. */
#include <inttypes.h>
#include <stdio.h>

#include "core/number.h"
#include "core/text.h"
#include "server/admin/commands/actor_arguments.h"
#include "server/admin/commands/editing.h"
#include "server/game/events.h"
#include "server/game/player_saving.h"
#include "server/game/presence.h"
#include "server/game/saving.h"
#include "world/components/body.h"
#include "world/components/damage.h"
#include "world/components/health.h"
#include "world/level/describe.h"
#include "world/level/prototype.h"

enum {
    MAX_LIFT = 32,   /* m that a body is raised to get it out of the ground */
    LIFT_CHUNKS = 3, /* around its start: they hold the lift and the largest body */
};

/* The actor, and its chunk held: so it cannot unload while the command waits. */
static vx_err take_actor(vx_call *call, vx_actor **actor) {
    VX_TRY(vx_saving_check_room(call->game));
    VX_TRY(vx_arg_actor_to_change(call, actor));
    vx_call_hold_chunk(call, (*actor)->motion.position.chunk);
    return VX_OK;
}

/* Has the actor written, and answers once it is. Adds its id to `json`. */
static vx_err answer_changed(vx_call *call, vx_actor *actor, json_t *json) {
    vx_avatar *player = vx_avatar_of_actor(call->game, actor);
    vx_actor_changed(vx_game_level(call->game), actor);
    if (player)
        vx_avatar_save(call->game, player);
    json_object_set_new(json, "id", json_integer((json_int_t)actor->id));
    return vx_call_answer_when_durable(call, json);
}

/* Keeps a change for undoing if `err` says that it was made. Returns `err`. */
static vx_err note_if_made(vx_call *call, vx_actor_change change, vx_err err) {
    if (err)
        vx_writer_free(&change.other);
    else
        vx_call_note_actor(call, change);
    return err;
}

/* Holds a cube of chunks, and tells whether all of it is there. */
static bool hold_around(vx_call *call, vx_ivec3 centre, int reach) {
    const int side = 2 * reach + 1;
    bool loaded = true;
    for (int i = 0; i < side * side * side; i++) {
        vx_ivec3 chunk = vx_i3_add(
            centre, vx_i3(i % side - reach, i / side % side - reach, i / side / side - reach));
        vx_call_hold_chunk(call, chunk);
        loaded &= vx_loader_check(call->game->loader, chunk) != VX_ERR_NOT_LOADED;
    }
    return loaded;
}

/* At rest at `wanted`; or, for a body that would be inside blocks, at the first free place against
 * the field. `body` may be NULL. */
static vx_err find_room(vx_call *call, const vx_body *body, vx_pos wanted, vx_motion *motion) {
    *motion = vx_spawn_def_at(wanted).motion;
    if (body && !hold_around(call, wanted.chunk, 1))
        return vx_call_wait(call, "chunks to load");
    VX_TRY(vx_call_need_chunk(call, wanted.chunk));
    if (!body)
        return VX_OK;
    vx_physique hovering = body->physique;
    hovering.floats = true; /* so that it is not also set down */
    vx_err err = vx_physics_find_footing(call->game->world, &hovering, wanted, 0, motion);
    if (err == VX_ERR_NOT_FOUND)
        err = hold_around(call, wanted.chunk, LIFT_CHUNKS)
                  ? vx_physics_find_footing(call->game->world, &hovering, wanted, MAX_LIFT, motion)
                  : VX_ERR_NOT_LOADED;
    return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "chunks to load") : err;
}

/* Takes "COMPONENT.PROPERTY" apart, in place. With `*type` set, the name is the property's alone.
 */
static vx_err find_property(const vx_factory *factory, char *name, const vx_component_type **type,
                            const vx_property **property) {
    if (!*type) {
        char *dot = strchr(name, '.');
        if (!dot)
            return vx_fail(VX_ERR_USAGE, "\"%.64s\" is not COMPONENT.PROPERTY", name);
        *dot = 0;
        VX_TRY(vx_factory_find_component(factory, name, type));
        name = dot + 1;
    }
    VX_TRY(vx_component_find_property(*type, name, property));
    if ((*property)->flags & VX_READ_ONLY)
        return vx_fail(VX_ERR_REFUSED, "%s is read-only", (*property)->name);
    return VX_OK;
}

static vx_err assign(const vx_factory *factory, char *word, const vx_class *base,
                     const vx_component_type *type, vx_prototypes *list) {
    char *equals = strchr(word, '=');
    if (!equals)
        return vx_fail(VX_ERR_USAGE, "\"%.64s\" has no =VALUE", word);
    *equals = 0;
    const vx_property *property;
    vx_value value;
    VX_TRY(find_property(factory, word, &type, &property));
    VX_TRY(vx_context(vx_property_parse(property, equals + 1, &value), "%s", property->name));
    return vx_property_put(property, vx_prototypes_open(list, factory, base, type->kind), &value);
}

/* Reads the remaining arguments, for an actor of class `base` or for one component of `type`. */
static vx_err read_assignments(vx_call *call, const vx_class *base, const vx_component_type *type,
                               vx_prototypes *list) {
    vx_level *level = vx_game_level(call->game);
    for (const char *word = vx_arg_word(call); word; word = vx_arg_word(call)) {
        char *copy = vx_copy_string(word);
        vx_err err = assign(level->factory, copy, base, type, list);
        free(copy);
        VX_TRY(err);
    }
    return vx_prototypes_configure(list, level);
}

static vx_err spawn(vx_call *call, vx_prototypes *own) {
    vx_level *level = vx_game_level(call->game);
    vx_class *type;
    vx_pos at = {0};
    VX_TRY(vx_factory_find_class(level->factory, vx_arg_word(call), &type));
    if (strcmp(type->id.text, VX_PLAYER_CLASS) == 0)
        return vx_fail(VX_ERR_REFUSED, "a %s appears only when somebody joins", VX_PLAYER_CLASS);
    VX_TRY(vx_arg_pos(call, &at));
    VX_TRY(read_assignments(call, type, NULL, own));
    VX_TRY(vx_saving_check_room(call->game));

    const vx_body *body = vx_prototypes_find(own, VX_BODY);
    vx_spawn_def def = vx_spawn_def_at(at);
    def.components = own;
    VX_TRY(find_room(call, body ? body : vx_prototypes_find(&type->components, VX_BODY), at,
                     &def.motion));
    if (def.motion.up / 2 == VX_SIDE_POS_Z / 2)
        def.look = vx_v3(1, 0, 0); /* along the ground */
    vx_actor_ref made;
    vx_level_lock(level); /* so that its first callbacks know the spawner */
    const vx_err err = vx_level_spawn(level, type->id.text, &def, &made);
    if (!err)
        made.actor->blame.spawner = vx_call_author(call);
    vx_level_unlock(level);
    VX_TRY(err);
    vx_call_note_spawn(call, made.id);
    vx_call_selection(call)->picked = made.id;
    vx_call_say(call, "%" PRIu64, made.id);
    return vx_call_answer_when_durable(call, json_pack("{sI ss so}", "id", (json_int_t)made.id,
                                                       "class", type->id.text, "position",
                                                       vx_pos_json(def.motion.position)));
}

vx_err vx_command_spawn(vx_call *call) {
    vx_prototypes own = {0};
    vx_err err = spawn(call, &own);
    vx_prototypes_free(&own);
    return err;
}

static vx_err answer_destroyed(vx_call *call, vx_actor_id id) {
    vx_call_say(call, "destroyed %" PRIu64, id);
    return vx_call_answer_when_durable(call, json_pack("{sI}", "id", (json_int_t)id));
}

vx_err vx_command_destroy(vx_call *call) {
    vx_actor *actor;
    VX_TRY(vx_saving_check_room(call->game));
    int64_t number;
    if (vx_parse_int(vx_arg_peek(call), 1, INT64_MAX, &number) == VX_OK &&
        vx_actor_store_discard(call->game->actor_store, (vx_actor_id)number) == VX_OK)
        return answer_destroyed(call, (vx_actor_id)number); /* it was dormant */
    VX_TRY(take_actor(call, &actor));
    if (vx_avatar_of_actor(call->game, actor))
        return vx_fail(VX_ERR_REFUSED, "%s is a player, whose actor stays until they leave",
                       actor->name);
    vx_actor_id id = actor->id;
    vx_level *level = vx_game_level(call->game);
    vx_call_note_actor(call, vx_actor_change_begin_removal(level, call->game->actor_store, actor));
    vx_level_destroy_actor(level, actor);
    return answer_destroyed(call, id);
}

static vx_err put_at(vx_call *call, vx_actor *actor, vx_pos to) {
    vx_level *level = vx_game_level(call->game);
    vx_motion motion;
    VX_TRY(find_room(call, vx_body_of(level, actor), to, &motion));
    if (!actor->possessed) /* where a player stands is no part of the level */
        vx_call_note_actor(call, vx_actor_change_begin(level, actor, VX_ASPECT_PLACE, NULL, NULL));
    vx_level_warp(level, actor, &motion);
    vx_call_say(call, "moved %" PRIu64 " to %.2f %.2f %.2f", actor->id,
                vx_pos_metres(motion.position, 0), vx_pos_metres(motion.position, 1),
                vx_pos_metres(motion.position, 2));
    return answer_changed(call, actor, json_pack("{so}", "position", vx_pos_json(motion.position)));
}

vx_err vx_command_teleport(vx_call *call) {
    vx_actor *actor;
    vx_pos to = {0};
    VX_TRY(take_actor(call, &actor));
    VX_TRY(vx_arg_pos(call, &to));
    return put_at(call, actor, to);
}

vx_err vx_command_move(vx_call *call) {
    vx_actor *actor;
    double metres[3] = {0};
    VX_TRY(take_actor(call, &actor));
    for (int axis = 0; axis < 3; axis++) {
        VX_TRY(vx_arg_float(call, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &metres[axis]));
        metres[axis] += vx_pos_metres(actor->motion.position, axis);
    }
    vx_pos to;
    if (!vx_pos_of_metres(metres, &to))
        return vx_fail(VX_ERR_USAGE, "that would be outside the world");
    return put_at(call, actor, to);
}

static vx_err hurt(vx_call *call, vx_actor *actor, float damage) {
    vx_level *level = vx_game_level(call->game);
    char number[sizeof "actor 18446744073709551615"];
    snprintf(number, sizeof number, "actor %" PRIu64, actor->id);
    const char *name = actor->possessed ? actor->name : number;
    if (!vx_health_can_hurt(level, actor))
        return vx_fail(VX_ERR_REFUSED, "%s has no health to lose", name);
    const vx_avatar *caller = vx_call_avatar(call);
    VX_TRY(vx_damage_deal(level, (vx_blow){actor, caller ? vx_actor_deref(caller->actor) : NULL,
                                           "command", .damage = damage}));
    const float left = vx_health_of(level, actor)->health;
    vx_call_say(call, "%s has %s health", name, VX_NUMBER(left));
    return answer_changed(call, actor, json_pack("{sf}", "health", (double)left));
}

vx_err vx_command_hurt(vx_call *call) {
    vx_actor *actor;
    double damage;
    VX_TRY(take_actor(call, &actor));
    VX_TRY(vx_arg_float(call, 0, VX_MAX_DAMAGE, &damage));
    vx_level_lock(vx_game_level(call->game)); /* a mod may destroy the actor */
    return vx_events_unlock(call->game, hurt(call, actor, (float)damage));
}

vx_err vx_command_set(vx_call *call) {
    vx_level *level = vx_game_level(call->game);
    vx_actor *actor;
    VX_TRY(take_actor(call, &actor));
    const vx_component_type *type = NULL;
    const vx_property *property = NULL;
    char *name = vx_copy_string(vx_arg_word(call));
    vx_err err = find_property(level->factory, name, &type, &property);
    free(name);
    VX_TRY(err);
    vx_value value;
    const char *text = vx_arg_word(call);
    VX_TRY(vx_context(vx_property_parse(property, text, &value), "%s", property->name));
    vx_actor_change change =
        vx_actor_change_begin(level, actor, VX_ASPECT_PROPERTY, type, property);
    VX_TRY(
        note_if_made(call, change, vx_component_set(level, actor, type->kind, property, &value)));
    vx_call_say(call, "set %s.%s of %" PRIu64 " to %s", type->id.text, property->name, actor->id,
                text);
    return answer_changed(call, actor,
                          json_pack("{ss ss so}", "component", type->id.text, "property",
                                    property->name, "value", vx_value_json(&value)));
}

/* The callbacks that ran may have destroyed the actor. */
static vx_err answer_component(vx_call *call, vx_actor_ref ref, const vx_component_type *type,
                               const char *done) {
    vx_actor *actor = vx_actor_deref(ref);
    json_t *json = json_pack("{ss}", "component", type->id.text);
    vx_call_say(call, "%s %s", done, type->id.text);
    return actor ? answer_changed(call, actor, json) : vx_call_answer_when_durable(call, json);
}

vx_err vx_command_attach(vx_call *call) {
    vx_level *level = vx_game_level(call->game);
    vx_actor *actor;
    const vx_component_type *type;
    VX_TRY(take_actor(call, &actor));
    VX_TRY(vx_factory_find_component(level->factory, vx_arg_word(call), &type));
    vx_actor_ref ref = vx_actor_ref_of(actor);
    vx_prototypes own = {0};
    const void *data = vx_prototypes_open(&own, level->factory, actor->type, type->kind);
    vx_err err = read_assignments(call, actor->type, type, &own);
    vx_actor_change change = vx_actor_change_begin(level, actor, VX_ASPECT_COMPONENT, type, NULL);
    if (!err)
        err = vx_component_attach(level, actor, type->kind, data);
    vx_prototypes_free(&own);
    return note_if_made(call, change, err) ? err : answer_component(call, ref, type, "attached");
}

/* Takes a component that the actor has and that is optional. */
static vx_err take_component(vx_call *call, vx_actor_ref *ref, const vx_component_type **type) {
    const vx_level *level = vx_game_level(call->game);
    vx_actor *actor;
    VX_TRY(take_actor(call, &actor));
    VX_TRY(vx_factory_find_component(level->factory, vx_arg_word(call), type));
    vx_component_kind kind = (*type)->kind;
    if (!vx_component_get(level, actor, kind))
        return vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " has no %s", actor->id,
                       (*type)->id.text);
    if (vx_component_is_vital(actor, kind))
        return vx_fail(VX_ERR_REFUSED, "this actor's %s is always there and enabled",
                       (*type)->id.text);
    *ref = vx_actor_ref_of(actor);
    return VX_OK;
}

vx_err vx_command_detach(vx_call *call) {
    vx_actor_ref ref;
    const vx_component_type *type;
    VX_TRY(take_component(call, &ref, &type));
    vx_level *level = vx_game_level(call->game);
    vx_call_note_actor(call,
                       vx_actor_change_begin(level, ref.actor, VX_ASPECT_COMPONENT, type, NULL));
    vx_component_detach(level, ref.actor, type->kind);
    return answer_component(call, ref, type, "detached");
}

static vx_err switch_component(vx_call *call, bool enabled) {
    vx_actor_ref ref;
    const vx_component_type *type;
    VX_TRY(take_component(call, &ref, &type));
    vx_level *level = vx_game_level(call->game);
    vx_call_note_actor(call,
                       vx_actor_change_begin(level, ref.actor, VX_ASPECT_ENABLED, type, NULL));
    vx_component_enable(level, ref.actor, type->kind, enabled);
    return answer_component(call, ref, type, enabled ? "enabled" : "disabled");
}

vx_err vx_command_enable(vx_call *call) {
    return switch_component(call, true);
}

vx_err vx_command_disable(vx_call *call) {
    return switch_component(call, false);
}
