/* The loading half of level files. */
#include <inttypes.h>

#include "core/text.h"
#include "world/blocks/layers.h"
#include "world/level/builtin.h"
#include "world/level/component.h"
#include "world/level/describe.h"
#include "world/level/level_file.h"
#include "world/level/prototype.h"

/* A property may be nothing but brackets. */
enum { MAX_DEPTH = VX_JSON_MAX_DEPTH + VX_VALUE_JSON_SIZE / 2 };

static vx_err require_all(const vx_json *node, const char *const *keys) {
    for (; *keys; keys++)
        VX_TRY(vx_json_require(node, *keys));
    return VX_OK;
}

static vx_err parse_blocks(vx_level_plan *plan, const vx_json *node) {
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("size", "layers", "palette", "contents")));
    VX_TRY(require_all(node, VX_JSON_KEYS("size", "layers", "palette")));
    VX_TRY(vx_json_ivec3(node, "size", 1, VX_LEVEL_MAX_BLOCKS, &plan->box.size));
    VX_TRY(vx_json_context(vx_json_get(node, "size"), vx_level_box_check(plan->box)));
    return vx_layers_read(node, plan->box.size, VX_LEVEL_MAX_PALETTE, &plan->cells);
}

static vx_err parse_position(const vx_json *node, vx_ivec3 shift, vx_pos *position) {
    const vx_json *parts;
    double metres[3];
    VX_TRY(vx_json_array(node, "position", 3, 3, &parts));
    for (int axis = 0; axis < 3; axis++) {
        metres[axis] = NAN; /* which a null leaves */
        VX_TRY(vx_json_double(&parts->items[axis], NULL, -VX_WORLD_LIMIT, VX_WORLD_LIMIT,
                              &metres[axis]));
        metres[axis] += shift.v[axis];
    }
    return vx_pos_of_metres(metres, position) ? VX_OK
                                              : vx_json_fail(parts, "it is not inside the world");
}

static vx_err parse_transform(const vx_json *node, vx_ivec3 shift, vx_level_actor *actor) {
    const float fastest = VX_MAX_SPEED + 1; /* leaves room for rounding */
    vx_pos position;
    VX_TRY(parse_position(node, shift, &position));
    vx_spawn_def def = vx_spawn_def_at(position);
    int up = def.motion.up;
    VX_TRY(vx_json_word(node, "up", vx_side_words, &up));
    VX_TRY(vx_json_bool(node, "grounded", &def.motion.grounded));
    VX_TRY(vx_json_vec3(node, "velocity", -fastest, fastest, &def.motion.velocity));
    VX_TRY(vx_json_vec3(node, "look", -1000, 1000, &def.look));
    float length = vx_v3_length(def.look);
    if (length < 0.001f)
        return vx_json_fail(vx_json_get(node, "look"), "it has no direction");
    actor->look = fabsf(length - 1) < 0.001f ? def.look : vx_v3_unit(def.look);
    actor->motion = def.motion;
    actor->motion.up = (uint8_t)up;
    return VX_OK;
}

static vx_err parse_actor(const vx_json *node, vx_ivec3 shift, vx_level_actor *actor) {
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("id", "class", "name", "position", "up",
                                                 "grounded", "look", "velocity", "persistent",
                                                 "components", "without", "disabled")));
    VX_TRY(require_all(node, VX_JSON_KEYS("class", "position")));
    int64_t id = 0;
    bool persistent = true;
    const char *name = "";
    VX_TRY(vx_json_int64(node, "id", 1, INT64_MAX, &id));
    VX_TRY(vx_json_id(node, "class", "base", &actor->class_id));
    VX_TRY(vx_json_bool(node, "persistent", &persistent));
    VX_TRY(vx_json_string(node, "name", VX_ACTOR_NAME_SIZE - 1, &name));
    if (!vx_text_is_printable(name))
        return vx_json_fail(vx_json_get(node, "name"), "it holds a control character");
    if (strcmp(actor->class_id.text, VX_PLAYER_CLASS) == 0)
        return vx_json_fail(vx_json_get(node, "class"), "a level cannot hold players");
    actor->id = (vx_actor_id)id;
    actor->transient = !persistent;
    vx_text_copy(actor->name, sizeof actor->name, name);
    return parse_transform(node, shift, actor);
}

static vx_err parse_actors(vx_level_plan *plan, vx_ivec3 shift) {
    const vx_json *list;
    VX_TRY(vx_json_array(plan->root, "actors", 0, VX_LEVEL_MAX_ACTORS, &list));
    vx_array_reserve(&plan->actors, list->count); /* by_id points into it */
    VX_EACH (node, list) {
        vx_planned_actor *planned = &plan->actors.items[plan->actors.count++];
        *planned = (vx_planned_actor){.node = node};
        VX_TRY(parse_actor(node, shift, &planned->actor));
        vx_actor_id id = planned->actor.id;
        const vx_planned_actor *twin =
            id ? vx_map_put(&plan->by_id, vx_key_number(id), planned) : NULL;
        if (twin)
            return vx_json_fail(node, "the actor on line %d has the id %" PRIu64 " too",
                                twin->node->line, id);
    }
    return VX_OK;
}

vx_err vx_level_plan_parse(const char *name, vx_bytes text, const vx_ivec3 *origin,
                           vx_level_plan *plan) {
    *plan = (vx_level_plan){0};
    VX_TRY(vx_json_parse_deep(name, text, MAX_DEPTH, &plan->root));
    VX_TRY(vx_json_check_format(plan->root, VX_LEVEL_FORMAT));
    VX_TRY(vx_json_check_keys(plan->root, VX_JSON_KEYS("format", "origin", "actors", "blocks")));
    const vx_json *blocks = vx_json_get(plan->root, "blocks");
    if (!blocks)
        VX_TRY(vx_json_require(plan->root, "actors"));
    vx_ivec3 saved = {0};
    VX_TRY(vx_json_ivec3(plan->root, "origin", -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1, &saved));
    plan->box.low = origin ? *origin : saved;
    VX_TRY(parse_actors(plan, vx_i3_sub(plan->box.low, saved)));
    return blocks ? parse_blocks(plan, blocks) : VX_OK;
}

vx_err vx_level_plan_resolve_blocks(vx_level_plan *plan, const vx_block_types *types) {
    return vx_palette_read(vx_json_get(plan->root, "blocks"), types, &plan->palette);
}

static vx_err resolve_kinds(vx_planned_actor *planned, const vx_factory *factory, bool without) {
    const vx_json *list;
    VX_TRY(vx_json_array(planned->node, without ? "without" : "disabled", 0, VX_MAX_COMPONENT_TYPES,
                         &list));
    VX_EACH (item, list) {
        const char *name = "";
        const vx_component_type *type;
        VX_TRY(vx_json_string(item, NULL, VX_ID_SIZE - 1, &name));
        VX_TRY(vx_json_context(item, vx_factory_find_component(factory, name, &type)));
        vx_array_push(without ? &planned->without : &planned->disabled, type->kind);
    }
    return VX_OK;
}

vx_err vx_level_plan_resolve_actors(vx_level_plan *plan, vx_level *level, size_t count) {
    if (plan->resolved == 0)
        plan->redefinitions = level->factory->redefinitions;
    for (; count-- && plan->resolved < plan->actors.count; plan->resolved++) {
        vx_planned_actor *planned = &plan->actors.items[plan->resolved];
        vx_class *type;
        const vx_json *components;
        VX_TRY(vx_json_context(
            vx_json_get(planned->node, "class"),
            vx_factory_find_class(level->factory, planned->actor.class_id.text, &type)));
        VX_TRY(vx_json_object(planned->node, "components", &components));
        VX_TRY(vx_prototypes_read_json(&planned->components, level, type, components, "base"));
        VX_TRY(resolve_kinds(planned, level->factory, true));
        VX_TRY(resolve_kinds(planned, level->factory, false));
    }
    return VX_OK;
}

vx_err vx_level_plan_check_room(const vx_level_plan *plan, const vx_level *level) {
    size_t room = vx_level_room(level);
    if (plan->actors.count - plan->spawned <= room)
        return VX_OK;
    return vx_fail(VX_ERR_LIMIT, "%s has %zu actors, and there is room for %zu more",
                   plan->root->file, plan->actors.count, plan->spawned + room);
}

/* Raises `*end` past the actors that it refers to. */
static void remap_references(const vx_level_plan *plan, const vx_component_type *type, void *data,
                             size_t *end) {
    for (size_t i = 0; i < type->property_count; i++) {
        const vx_property *property = &type->properties[i];
        if (property->type != VX_VALUE_ACTOR)
            continue;
        vx_value value = vx_property_get(property, data);
        const vx_planned_actor *target = vx_map_get(&plan->by_id, vx_key_number(value.actor));
        const size_t index = target ? (size_t)(target - plan->actors.items) : 0;
        value.actor = target ? plan->first_id + index : 0;
        *end = VX_MAX(*end, index + 1);
        VX_ASSERT(vx_property_put(property, data, &value) == VX_OK);
    }
}

static vx_err spawn_one(const vx_level_plan *plan, size_t index, vx_level *level, size_t *end) {
    const vx_planned_actor *planned = &plan->actors.items[index];
    const vx_level_actor *wanted = &planned->actor;
    VX_EACH (own, &planned->components)
        remap_references(plan, level->factory->component_types.items[own->kind], own->data, end);
    vx_spawn_def def = {.motion = wanted->motion,
                        .look = wanted->look,
                        .id = plan->first_id + index,
                        .components = &planned->components,
                        .transient = wanted->transient};
    vx_actor_ref made;
    VX_TRY(
        vx_json_context(planned->node, vx_level_spawn(level, wanted->class_id.text, &def, &made)));
    vx_text_copy(made.actor->name, sizeof made.actor->name, wanted->name);
    VX_EACH (kind, &planned->without)
        vx_component_detach(level, made.actor, *kind);
    VX_EACH (kind, &planned->disabled)
        vx_component_enable(level, made.actor, *kind, false);
    return VX_OK;
}

vx_err vx_level_plan_spawn(vx_level_plan *plan, vx_level *level, size_t count) {
    VX_ASSERT(plan->resolved == plan->actors.count);
    if (plan->resolved && plan->redefinitions != level->factory->redefinitions)
        return vx_fail(VX_ERR_BUSY, "a mod was reloaded while %s was being read; try again",
                       plan->root->file);
    VX_TRY(vx_level_plan_check_room(plan, level));
    if (plan->spawned == 0) {
        plan->first_id = level->factory->next_id;
        level->factory->next_id += plan->actors.count;
    }
    size_t end = plan->spawned + VX_MIN(count, plan->actors.count - plan->spawned);
    vx_level_lock(level);
    vx_err err = VX_OK;
    for (size_t i = plan->spawned; i < end && !err; i++)
        err = spawn_one(plan, i, level, &end);
    for (size_t i = plan->spawned; i < end && err; i++) {
        vx_actor *made = vx_level_find(level, plan->first_id + i);
        if (made)
            vx_level_destroy_actor(level, made);
    }
    if (!err)
        plan->spawned = end;
    vx_level_unlock(level);
    return err;
}

void vx_level_plan_free(vx_level_plan *plan) {
    VX_EACH (planned, &plan->actors) {
        vx_prototypes_free(&planned->components);
        vx_array_free(&planned->without);
        vx_array_free(&planned->disabled);
    }
    vx_array_free(&plan->actors);
    vx_array_free(&plan->palette);
    vx_map_free(&plan->by_id);
    free(plan->cells);
    vx_json_free(plan->root);
}
