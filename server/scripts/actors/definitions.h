/* What a mod has registered. Each class, script or component is a component type in the factory,
 * which holds its declared properties; a class is a class there as well. */
#pragma once

#include "server/scripts/actors/objects.h"

/* clang-format off */
#define VX_JS_CALLBACK_TABLE(X) \
    X(ON_ATTACH, onAttach)      \
    X(BEGIN_PLAY, beginPlay)    \
    X(UPDATE, update)           \
    X(TICK, tick)               \
    X(END_PLAY, endPlay)        \
    X(ON_DESTROY, onDestroy)    \
    X(ON_USE, onUse)            \
    X(ON_RELOAD, onReload)
/* clang-format on */
#define VX_JS_CALLBACK_NUMBER(NAME, name) VX_JS_##NAME,
typedef enum vx_js_callback {
    VX_JS_CALLBACK_TABLE(VX_JS_CALLBACK_NUMBER) VX_JS_CALLBACKS
} vx_js_callback;
extern const char *const vx_js_callback_names[VX_JS_CALLBACKS];

/* The JavaScript side of one component. */
typedef struct vx_js_instance {
    JSValue object; /* undefined until it is first needed */
    bool made;      /* its constructor has been called */
    bool broken;    /* its constructor threw, so nothing more is called */
    bool attached, begun;
    uint32_t player; /* the player who caused its creation, or 0 */
} vx_js_instance;

typedef struct vx_js_definition {
    vx_script *script;
    vx_js_base base;
    JSValue type;
    VX_ARRAY(JSValue) settings; /* `static components`, from the furthest ancestor on */
    bool transient;
    bool live;                   /* all of the mod's definitions are in the factory */
    vx_component_type component; /* its kind is set once it is there */
    VX_ARRAY(vx_js_instance) by_slot;
    JSAtom callbacks[VX_JS_CALLBACKS];
    char *labels[VX_JS_CALLBACKS];             /* for the log */
    vx_property properties[VX_MAX_PROPERTIES]; /* an ancestor's come first, in its order */
    char names[VX_MAX_PROPERTIES][VX_PROPERTY_NAME_SIZE];
    _Alignas(max_align_t) uint8_t defaults[VX_MAX_COMPONENT_SIZE];
} vx_js_definition;

typedef VX_ARRAY(vx_js_definition *) vx_js_definitions;

static inline vx_js_definitions *vx_js_definitions_of(const vx_script *script) {
    return script->parts[VX_PART_CLASSES];
}

/* NULL unless this script registered it. */
vx_js_definition *vx_js_definition_named(const vx_script *script, const char *id);

/* declarations.c: reads the static members of definition->type, and gives its prototype an
 * accessor for each declared property. */
vx_err vx_js_declare(vx_js_call *call, vx_js_definition *definition);

/* instances.c: fills in the callbacks of definition->component. */
void vx_js_bind_life_cycle(vx_js_definition *definition);
/* NULL unless the type is one that this script registered. */
vx_js_definition *vx_js_definition_of(const vx_script *script, const vx_component_type *type);
/* Good until the mod's code next runs. */
vx_js_instance *vx_js_instance_at(vx_js_definition *definition, const vx_actor *actor);
/* Constructs it if need be. Undefined if that is not possible. Not a new reference. */
JSValueConst vx_js_instance_object(vx_js_definition *definition, vx_actor *actor);
/* Does nothing if the object has no such method. `argument` is a number, or undefined for none. */
void vx_js_instance_call(vx_js_definition *definition, vx_actor *actor, vx_js_callback callback,
                         JSValue argument);

/* carry.c: after a reload, gives the new objects what the old ones held. */
void vx_js_carry_over(vx_script *script, vx_script *previous);

/* components.c: adds `attach`, `detach` and the related methods to Actor. */
void vx_js_define_component_members(vx_script *script);
