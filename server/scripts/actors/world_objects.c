/* The class World, and what `worlds` tells of them. */
#include "server/scripts/actors/world_objects.h"

#include "core/text.h"
#include "server/game/modes.h"
#include "server/scripts/actors/objects.h"
#include "server/scripts/runtime/part.h"

enum { FIRST_SWEEP = 64 };

/* A World and its members `level` and `game` are one class, with a prototype each. */
enum { WORLD, LEVEL, GAME, FACETS };
static const char *const FACET_NAMES[FACETS] = {"world", "level", "game"};

typedef struct world_objects {
    JSValue prototypes[FACETS];
    VX_ARRAY(vx_js_member) members; /* those that work in a world */
    vx_map by_name;                 /* to the pointers of counted references */
    size_t sweep_at;
} world_objects;

static JSClassID world_class;

static world_objects *objects_of(const vx_script *script) {
    return script->parts[VX_PART_WORLDS];
}

/* ---- The objects ---- */

const char *vx_js_world_name(JSValueConst value) {
    return JS_GetOpaque(value, world_class);
}

/* Lets go of those whose world is gone, unless the mod still has them. */
static void sweep(vx_script *script, world_objects *all) {
    vx_map old = all->by_name;
    all->by_name = (vx_map){0};
    VX_MAP_EACH (entry, &old)
        if (vx_map_get(&script->scripts->worlds->by_name, entry->key) ||
            ((const JSRefCountHeader *)entry->value)->ref_count > 1)
            vx_map_put(&all->by_name, entry->key, entry->value);
        else
            JS_FreeValue(script->js, JS_MKPTR(JS_TAG_OBJECT, entry->value));
    vx_map_free(&old);
    all->sweep_at = 2 * all->by_name.count;
}

static JSValue new_facet(vx_script *script, int facet, const char *name) {
    JSContext *js = script->js;
    JSValue object = JS_NewObjectProtoClass(js, objects_of(script)->prototypes[facet], world_class);
    char *copy = JS_IsException(object) ? NULL : js_malloc(js, VX_WORLD_NAME_SIZE);
    if (!copy) {
        JS_FreeValue(js, object);
        return JS_EXCEPTION;
    }
    vx_text_copy(copy, VX_WORLD_NAME_SIZE, name);
    JS_SetOpaque(object, copy);
    return object;
}

/* Takes over `value`. */
static bool put_hidden(JSContext *js, JSValueConst object, const char *name, JSValue value) {
    return !JS_IsException(value) &&
           JS_DefinePropertyValueStr(js, object, name, value,
                                     JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE) >= 0;
}

JSValue vx_js_world(vx_script *script, const char *name) {
    world_objects *all = objects_of(script);
    const vx_key key = vx_key_string(name);
    void *known = vx_map_get(&all->by_name, key);
    if (script->sandbox.halted)
        return JS_EXCEPTION;
    if (known)
        return JS_DupValue(script->js, JS_MKPTR(JS_TAG_OBJECT, known));
    if (script->scripts && all->by_name.count >= all->sweep_at + FIRST_SWEEP)
        sweep(script, all);
    JSValue object = new_facet(script, WORLD, name);
    if (!JS_IsException(object))
        vx_map_put(&all->by_name, key, JS_VALUE_GET_PTR(JS_DupValue(script->js, object)));
    return object;
}

bool vx_js_put_world(vx_script *script, JSValueConst event, const char *name) {
    return !JS_IsException(event) &&
           put_hidden(script->js, event, "world", vx_js_world(script, name));
}

vx_err vx_js_to_world(vx_js_call *call, JSValueConst value, const char *what,
                      vx_world_entry **entry) {
    char typed[VX_ID_SIZE];
    const char *name = vx_js_world_name(value);
    VX_TRY(vx_js_running(call));
    if (!name && !JS_IsString(value))
        return vx_fail(VX_ERR_INVALID, "%s must be a World, such as worlds.current, or a name",
                       what);
    if (!name)
        VX_TRY(vx_js_string(call, value, what, typed, sizeof typed));
    return vx_worlds_find(call->scripts->worlds, name ? name : typed, entry);
}

static vx_err this_name(const vx_js_call *call, const char **name) {
    *name = vx_js_world_name(call->self);
    return *name ? VX_OK : vx_fail(VX_ERR_INVALID, "this must be a World; call it as its method");
}

static vx_err this_world(const vx_js_call *call, vx_script_world *world) {
    const char *name;
    VX_TRY(this_name(call, &name));
    VX_TRY(vx_js_running(call));
    *world = vx_script_world_named(call->scripts, name);
    return VX_OK;
}

/* ---- Members that work in a world. Their magic is twice their index, plus 1 on a World. ---- */

static JSCFunctionMagic *function_of(const vx_js_member *member) {
    return member->function ? member->function : member->get;
}

static vx_err answer_unloaded(vx_js_call *call, vx_js_unloaded answer, const char *name) {
    if (answer != VX_JS_THROWS)
        return vx_js_return(call, answer == VX_JS_EMPTY  ? JS_NewArray(call->js)
                                  : answer == VX_JS_ZERO ? JS_NewInt32(call->js, 0)
                                                         : JS_UNDEFINED);
    return vx_worlds_named(call->scripts->worlds, name)
               ? vx_fail(VX_ERR_NOT_LOADED, "the world %s is not loaded; await its hold first",
                         name)
               : vx_fail(VX_ERR_NOT_FOUND, "the world %s is gone; check `alive` first", name);
}

VX_JS_FUNCTION(call_elsewhere) {
    const vx_js_member *member = &objects_of(call->script)->members.items[call->magic / 2];
    vx_script_world world = call->world;
    if (call->magic % 2)
        VX_TRY(this_world(call, &world));
    if (!world.game && member->unloaded != VX_JS_WORKS)
        return answer_unloaded(call, member->unloaded, world.name);
    call->script->bound_world = &world;
    JSValue result =
        function_of(member)(call->js, call->self, call->count, call->arguments, member->magic);
    call->script->bound_world = NULL;
    return vx_js_return(call, result);
}

static JSValue call_in_current(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                               int magic) {
    const vx_script *script = vx_script_of(js);
    if (script->scripts && !vx_current_world(script->scripts).game)
        return call_elsewhere(js, self, count, arguments, magic);
    const vx_js_member *member = &objects_of(script)->members.items[magic / 2];
    return function_of(member)(js, self, count, arguments, member->magic);
}

static vx_js_member through(const vx_js_member *member, JSCFunctionMagic *function, int magic) {
    return (vx_js_member){member->name, member->function ? function : NULL,
                          member->get ? function : NULL, .magic = magic};
}

void vx_js_define_in_world(vx_script *script, const char *name, const vx_js_member *members,
                           size_t count) {
    world_objects *all = objects_of(script);
    for (const vx_js_member *member = members; member < members + count; member++) {
        VX_ASSERT(!member->set);
        const int magic = 2 * (int)all->members.count;
        const vx_js_member current = through(member, call_in_current, magic);
        const vx_js_member own = through(member, call_elsewhere, magic + 1);
        vx_array_push(&all->members, *member);
        vx_js_define_exported(script, name, &current, 1);
        for (int facet = 0; facet < FACETS; facet++)
            if (strcmp(name, FACET_NAMES[facet]) == 0)
                vx_js_define(script->js, all->prototypes[facet], &own, 1);
    }
}

/* ---- A World's own members ---- */

enum { ALIVE, TERRAIN, GROUP, MODE, TEMPORARY };

VX_JS_FUNCTION(get_name) {
    const char *name;
    VX_TRY(this_name(call, &name));
    return vx_js_return(call, JS_NewString(call->js, name));
}

/* Made when it is first asked for, and then the object's own. */
VX_JS_FUNCTION(get_facet) {
    const char *name;
    VX_TRY(this_name(call, &name));
    VX_TRY(vx_js_return(call, new_facet(call->script, call->magic, name)));
    return put_hidden(call->js, call->self, FACET_NAMES[call->magic],
                      JS_DupValue(call->js, call->result))
               ? VX_OK
               : vx_js_thrown();
}

static JSValue read_record(JSContext *js, const vx_world_record *record, int member) {
    switch (member) {
    case TERRAIN:
        return JS_NewString(js, record->terrain.text);
    case GROUP:
        return JS_NewString(js, record->group);
    case MODE:
        return record->mode ? JS_NewString(js, vx_mode_names[record->mode - 1]) : JS_UNDEFINED;
    default:
        return JS_NewBool(js, record->temporary);
    }
}

VX_JS_FUNCTION(get_setting) {
    vx_script_world world;
    VX_TRY(this_world(call, &world));
    const vx_world_entry *entry = vx_worlds_named(call->scripts->worlds, world.name);
    if (call->magic == ALIVE)
        return vx_js_return(call, JS_NewBool(call->js, entry != NULL));
    return entry ? vx_js_return(call, read_record(call->js, &entry->record, call->magic)) : VX_OK;
}

VX_JS_FUNCTION(get_loaded) {
    vx_script_world world;
    VX_TRY(this_world(call, &world));
    return vx_js_return(call, JS_NewBool(call->js, world.game != NULL));
}

VX_JS_FUNCTION(list_players) {
    vx_script_world world;
    VX_TRY(this_world(call, &world));
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    if (!world.game)
        return VX_OK;
    uint32_t count = 0;
    VX_EACH (avatar, &world.game->players) {
        vx_actor *actor = (*avatar)->announced ? vx_actor_deref((*avatar)->actor) : NULL;
        if (actor)
            VX_TRY(vx_js_append(call->js, call->result, count++, vx_js_actor(call->script, actor)));
    }
    return VX_OK;
}

VX_JS_FUNCTION(run) {
    vx_script_world world;
    VX_TRY(this_world(call, &world));
    VX_TRY(vx_js_function(call, vx_js_arg(call, 0), "the callback"));
    if (world.game)
        vx_js_work_in(call, world.game);
    const vx_world_scope scope = vx_world_scope_resume(call->scripts, world);
    JSValue result = JS_Call(call->js, vx_js_arg(call, 0), JS_UNDEFINED, 0, NULL);
    vx_world_scope_end(&scope);
    return vx_js_return(call, result);
}

/* ---- `worlds`, and an actor's ---- */

VX_JS_FUNCTION(get_main) {
    return vx_js_return(call, vx_js_world(call->script, VX_MAIN_WORLD));
}

VX_JS_FUNCTION(get_current) {
    return vx_js_return(
        call, vx_js_world(call->script, call->scripts ? call->world.name : VX_MAIN_WORLD));
}

VX_JS_FUNCTION(find) {
    char name[VX_MAX_NOTICE + 1]; /* whatever a player can type, so that a typo does not throw */
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the name", name, sizeof name));
    vx_text_fold(name);
    return vx_worlds_named(call->scripts->worlds, name)
               ? vx_js_return(call, vx_js_world(call->script, name))
               : VX_OK;
}

VX_JS_FUNCTION(list) {
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    uint32_t count = 0;
    VX_EACH (entry, &call->scripts->worlds->all)
        if ((*entry)->record.stage == VX_WORLD_READY)
            VX_TRY(vx_js_append(call->js, call->result, count++,
                                vx_js_world(call->script, (*entry)->record.name)));
    return VX_OK;
}

VX_JS_FUNCTION(get_actors_world) {
    vx_actor *actor;
    VX_TRY(vx_js_this_actor(call, &actor));
    return vx_js_return(call, vx_js_world(call->script, call->world.name));
}

/* A mod may have a field of its own by this name. */
VX_JS_FUNCTION(hide_actors_world) {
    vx_js_put(call->js, call->self, "world", JS_DupValue(call->js, vx_js_arg(call, 0)));
    return VX_OK;
}

/* ---- The part ---- */

VX_JS_FUNCTION(construct) {
    (void)call;
    return vx_fail(VX_ERR_REFUSED, "use worlds.get() or worlds.create()");
}

static void finalize(JSRuntime *runtime, JSValue object) {
    js_free_rt(runtime, JS_GetOpaque(object, world_class));
}

void vx_js_define_world(vx_script *script, const vx_js_member *members, size_t count) {
    vx_js_define(script->js, objects_of(script)->prototypes[WORLD], members, count);
}

static void install(vx_script *script) {
    static const vx_js_member world[] = {{"name", .get = get_name},
                                         {"alive", .get = get_setting, .magic = ALIVE},
                                         {"terrain", .get = get_setting, .magic = TERRAIN},
                                         {"group", .get = get_setting, .magic = GROUP},
                                         {"mode", .get = get_setting, .magic = MODE},
                                         {"temporary", .get = get_setting, .magic = TEMPORARY},
                                         {"loaded", .get = get_loaded},
                                         {"level", .get = get_facet, .magic = LEVEL},
                                         {"game", .get = get_facet, .magic = GAME},
                                         {"players", .function = list_players},
                                         {"run", .function = run},
                                         {"toString", .function = get_name},
                                         {"toJSON", .function = get_name}};
    static const vx_js_member worlds[] = {{"main", .get = get_main},
                                          {"current", .get = get_current},
                                          {"get", .function = find},
                                          {"list", .function = list}};
    JSContext *js = script->js;
    JS_NewClass(script->runtime, JS_NewClassID(&world_class),
                &(JSClassDef){"World", .finalizer = finalize});
    for (int facet = 0; facet < FACETS; facet++)
        objects_of(script)->prototypes[facet] = JS_NewObject(js);
    JSValue type = JS_NewCFunctionMagic(js, construct, "World", 0, JS_CFUNC_constructor_magic, 0);
    JS_SetConstructor(js, type, objects_of(script)->prototypes[WORLD]);
    vx_js_put(js, script->exports, "World", type);
    vx_js_define_world(script, world, VX_COUNT(world));
    vx_js_define_exported(script, "worlds", worlds, VX_COUNT(worlds));
    vx_js_define(js, vx_js_base_prototype(script, VX_JS_ACTOR),
                 &(vx_js_member){"world", .get = get_actors_world, .set = hide_actors_world}, 1);
}

static void release(vx_script *script) {
    vx_array_free(&objects_of(script)->members);
    vx_map_free(&objects_of(script)->by_name);
}

const vx_script_part vx_worlds_part = {
    .state_size = sizeof(world_objects), .install = install, .release = release};
