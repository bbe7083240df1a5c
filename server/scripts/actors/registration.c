/* registerClass, registerScript and registerComponent, and how they enter and leave the factory. */
#include "server/scripts/actors/classes.h"

#include "core/log.h"
#include "core/text.h"
#include "server/game/classes.h"
#include "server/scripts/actors/values.h"
#include "server/scripts/runtime/part.h"
#include "world/level/prototype.h"
#include "world/level/redefine.h"

static void free_definition(JSContext *js, vx_js_definition *definition) {
    VX_EACH (instance, &definition->by_slot)
        JS_FreeValue(js, instance->object);
    VX_EACH (settings, &definition->settings)
        JS_FreeValue(js, *settings);
    for (int i = 0; i < VX_JS_CALLBACKS; i++) {
        JS_FreeAtom(js, definition->callbacks[i]);
        free(definition->labels[i]);
    }
    JS_FreeValue(js, definition->type);
    vx_array_free(&definition->by_slot);
    vx_array_free(&definition->settings);
    free(definition);
}

static vx_err check_new_name(const vx_script *script, const vx_id *id) {
    size_t length = strlen(script->mod);
    if (strncmp(id->text, script->mod, length) != 0 || id->text[length] != ':')
        return vx_fail(VX_ERR_REFUSED, "a mod registers only under its own name");
    if (vx_js_definition_named(script, id->text))
        return vx_fail(VX_ERR_EXISTS, "it is registered already");
    if (vx_js_definitions_of(script)->count == VX_MAX_COMPONENT_TYPES)
        return vx_fail(VX_ERR_LIMIT, "there are %d types already", VX_MAX_COMPONENT_TYPES);
    return VX_OK;
}

VX_JS_FUNCTION(register_type) {
    vx_id id;
    VX_TRY(vx_js_loading(call));
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the name", &id));
    vx_js_definition *definition = VX_NEW(vx_js_definition);
    definition->script = call->script;
    definition->base = (vx_js_base)call->magic;
    definition->type = JS_DupValue(call->js, vx_js_arg(call, 1));
    definition->component = (vx_component_type){.id = id,
                                                .properties = definition->properties,
                                                .defaults = definition->defaults,
                                                .of_class = definition->base == VX_JS_ACTOR};
    vx_js_bind_life_cycle(definition);
    for (int i = 0; i < VX_JS_CALLBACKS; i++) {
        definition->callbacks[i] = JS_NewAtom(call->js, vx_js_callback_names[i]);
        definition->labels[i] = vx_format("%s of %s", vx_js_callback_names[i], id.text);
    }
    vx_err err = vx_js_declare(call, definition);
    definition->component.size = VX_MAX(definition->component.size, sizeof(double));
    if (!err)
        err = check_new_name(call->script, &id);
    if (err)
        free_definition(call->js, definition);
    else
        vx_array_push(vx_js_definitions_of(call->script), definition);
    return vx_context(err, "%s", id.text);
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"registerClass", .function = register_type, .magic = VX_JS_ACTOR},
        {"registerScript", .function = register_type, .magic = VX_JS_SCRIPT},
        {"registerComponent", .function = register_type, .magic = VX_JS_COMPONENT}};
    for (size_t i = 0; i < VX_COUNT(members); i++)
        vx_js_put(script->js, script->exports, members[i].name,
                  JS_NewCFunctionMagic(script->js, members[i].function, members[i].name, 2,
                                       JS_CFUNC_generic_magic, members[i].magic));
    vx_js_define_component_members(script);
}

/* Adds a class's `static components` to `list`, or with NULL only checks them. */
static vx_err read_settings(const vx_js_definition *definition, vx_prototypes *list) {
    vx_script *script = definition->script;
    if (!vx_script_enter(script))
        return vx_fail(VX_ERR_REFUSED, "%s", script->last_failure);
    vx_js_call call = {.script = script,
                       .js = script->js,
                       .scripts = script->scripts,
                       .game = vx_script_game(script)};
    call.world = vx_current_world(script->scripts);
    vx_err err = VX_OK;
    VX_EACH (settings, &definition->settings)
        if (!err)
            err = vx_js_read_components(&call, *settings, NULL, list);
    VX_EACH (value, &call.kept)
        JS_FreeValue(script->js, *value);
    vx_array_free(&call.kept);
    if (!vx_script_leave(script, JS_HasException(script->js) ? JS_EXCEPTION : JS_UNDEFINED,
                         "static components"))
        return vx_fail(VX_ERR_INVALID, "%s", script->last_failure);
    return vx_context(err, "the components of %s", definition->component.id.text);
}

static vx_class *class_named(const vx_factory *factory, const vx_id *id) {
    return vx_map_get(&factory->classes, vx_key_string(id->text));
}

static vx_err check_definition(const vx_js_definition *definition, const vx_script *previous) {
    const vx_factory *factory = &definition->script->scripts->worlds->common.definitions.factory;
    const vx_id *id = &definition->component.id;
    const vx_component_type *present = vx_factory_component(factory, id->text);
    const vx_class *same_name = class_named(factory, id);
    if (present && !present->dormant && !vx_js_definition_of(previous, present))
        return vx_fail(VX_ERR_EXISTS, "the component %s exists already", id->text);
    if (definition->base == VX_JS_ACTOR && same_name && !same_name->own_kind)
        return vx_fail(VX_ERR_EXISTS, "the class %s exists already", id->text);
    VX_EACH (other, vx_js_definitions_of(definition->script))
        if (*other != definition &&
            vx_component_hash((*other)->component.id.text) == vx_component_hash(id->text))
            return vx_fail(VX_ERR_EXISTS, "%s and %s have the same hash; rename one", id->text,
                           (*other)->component.id.text);
    VX_TRY(vx_factory_check_component(factory, &definition->component));
    return read_settings(definition, NULL);
}

static vx_err check(vx_script *script, const vx_script *previous) {
    if (!script->scripts)
        return VX_OK;
    const vx_factory *factory = &script->scripts->worlds->common.definitions.factory;
    size_t types = factory->component_types.count, classes = factory->classes.count;
    VX_EACH (definition, vx_js_definitions_of(script)) {
        const vx_id *id = &(*definition)->component.id;
        VX_TRY(check_definition(*definition, previous));
        types += !vx_factory_component(factory, id->text);
        classes += (*definition)->base == VX_JS_ACTOR && !class_named(factory, id);
    }
    if (types > VX_MAX_COMPONENT_TYPES || classes > VX_MAX_CLASSES)
        return vx_fail(VX_ERR_LIMIT, "there would be over %d component types or %d classes",
                       VX_MAX_COMPONENT_TYPES, VX_MAX_CLASSES);
    return VX_OK;
}

static vx_err put_class(vx_level *level, const vx_js_definition *definition) {
    vx_class type = {.id = definition->component.id,
                     .own_kind = definition->component.kind,
                     .transient = definition->transient};
    /* Its own comes first, so that the others' callbacks can use it. */
    vx_prototypes_open(&type.components, level->factory, NULL, type.own_kind);
    vx_err err = read_settings(definition, &type.components);
    if (!err)
        err = vx_level_put_class(level, &type);
    if (err)
        vx_prototypes_free(&type.components);
    return err;
}

static vx_err enter_factory(vx_script *script) {
    vx_level *level = vx_game_level(script->scripts->worlds->main);
    VX_EACH (definition, vx_js_definitions_of(script))
        VX_TRY(vx_level_put_component(level, &(*definition)->component,
                                      &(*definition)->component.kind));
    VX_EACH (definition, vx_js_definitions_of(script))
        if ((*definition)->base == VX_JS_ACTOR)
            VX_TRY(put_class(level, *definition));
    return VX_OK;
}

static void set_live(const vx_script *script, bool live) {
    VX_EACH (definition, vx_js_definitions_of(script))
        (*definition)->live = live;
}

/* Takes out what `owner` has in the factory, but for what `next` is about to replace. */
static void withdraw(const vx_script *owner, const vx_script *next) {
    vx_level *level = vx_game_level(owner->scripts->worlds->main);
    /* Classes first, so that their actors end play with all of their scripts. */
    for (int classes = 1; classes >= 0; classes--)
        VX_EACH (each, vx_js_definitions_of(owner)) {
            const vx_id *id = &(*each)->component.id;
            const vx_js_definition *heir = next ? vx_js_definition_named(next, id->text) : NULL;
            const vx_component_type *type = vx_factory_component(level->factory, id->text);
            const vx_class *own = class_named(level->factory, id);
            if ((heir && heir->base == (*each)->base) || !type || !vx_js_definition_of(owner, type))
                continue;
            if (!classes)
                vx_level_retire_component(level, type->kind);
            else if (own && own->own_kind == type->kind &&
                     vx_common_remove_class(&owner->scripts->worlds->common, id->text))
                vx_log_error("mod %s: %s", owner->mod, vx_error_message());
        }
}

static void start(vx_script *script, vx_script *previous) {
    if (enter_factory(script)) { /* only if something has changed since the check */
        vx_log_error("mod %s: %s", script->mod, vx_error_message());
        vx_text_copy(script->last_failure, sizeof script->last_failure, vx_error_message());
        script->state = VX_SCRIPT_FAILED;
        if (previous)
            withdraw(previous, NULL);
        return;
    }
    set_live(script, true);
    if (previous)
        vx_js_carry_over(script, previous);
    vx_common_wake_actors(&script->scripts->worlds->common);
    VX_EACH (avatar, &script->scripts->worlds->common.avatars.all) {
        vx_actor *actor = vx_actor_deref((*avatar)->actor);
        if (!actor)
            continue;
        vx_level *level = actor->level;
        vx_level_lock(level);
        vx_actor_apply_unknown_fields(level, actor, &(*avatar)->unknown_fields);
        vx_level_unlock(level);
    }
}

static void departure(vx_script *script, vx_avatar *avatar) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    VX_EACH (each, vx_js_definitions_of(script))
        (*each)->on_mover = actor && (*each)->live &&
                            vx_component_get(actor->level, actor, (*each)->component.kind);
}

/* A player's components are kept for each group, but a mod that attached a script at "join" counts
 * on it in all of them. */
static void arrival(vx_script *script, vx_avatar *avatar) {
    vx_actor *actor = vx_actor_deref(avatar->actor);
    VX_EACH (each, vx_js_definitions_of(script)) {
        const vx_component_kind kind = (*each)->component.kind;
        if (actor && (*each)->on_mover && !vx_component_get(actor->level, actor, kind) &&
            vx_component_attach(actor->level, actor, kind, NULL))
            vx_log_error("mod %s: %s", script->mod, vx_error_message());
    }
}

static void stop(vx_script *script, vx_script *next) {
    withdraw(script, next);
    set_live(script, false);
}

static void release(vx_script *script) {
    VX_EACH (definition, vx_js_definitions_of(script))
        free_definition(script->js, *definition);
    vx_array_free(vx_js_definitions_of(script));
}

const vx_script_part vx_classes_part = {.state_size = sizeof(vx_js_definitions),
                                        .install = install,
                                        .check = check,
                                        .start = start,
                                        .stop = stop,
                                        .release = release,
                                        .departure = departure,
                                        .arrival = arrival};
