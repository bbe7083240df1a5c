/* What a mod has registered. Each class, script or component is a component type in the factory,
 * which holds its declared properties; a class is a class there as well. */
#pragma once

#include "server/scripts/runtime/script.h"
#include "world/level/factory.h"

typedef enum vx_js_base { VX_JS_ACTOR, VX_JS_SCRIPT, VX_JS_COMPONENT, VX_JS_BASES } vx_js_base;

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
    /* The calls of one pass that have run since the script was entered, while it still is. */
    unsigned series;
    vx_js_callback series_callback;
    struct vx_game *series_game;
    bool on_mover; /* the player who is between two worlds had it */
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
static inline vx_js_definition *vx_js_definition_named(const vx_script *script, const char *id) {
    VX_EACH (definition, vx_js_definitions_of(script))
        if (strcmp((*definition)->component.id.text, id) == 0)
            return *definition;
    return NULL;
}
