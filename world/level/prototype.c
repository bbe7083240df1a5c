#include "world/level/prototype.h"

#include "world/level/level.h"

void *vx_prototypes_find(const vx_prototypes *list, vx_component_kind kind) {
    VX_EACH (prototype, list)
        if (prototype->kind == kind)
            return prototype->data;
    return NULL;
}

void *vx_prototypes_open(vx_prototypes *list, const vx_factory *factory, const vx_class *base,
                         vx_component_kind kind) {
    void *data = vx_prototypes_find(list, kind);
    if (data)
        return data;
    const vx_component_type *type = factory->component_types.items[kind];
    const void *inherited = base ? vx_prototypes_find(&base->components, kind) : NULL;
    data = inherited ? vx_copy(inherited, type->size) : vx_alloc(1, type->size);
    if (!inherited)
        vx_component_defaults(type, data);
    vx_array_push(list, (vx_prototype){kind, data});
    return data;
}

vx_err vx_prototypes_configure(vx_prototypes *list, vx_level *level) {
    VX_EACH (prototype, list) {
        const vx_component_type *type = level->factory->component_types.items[prototype->kind];
        if (type->configure)
            VX_TRY(vx_context(type->configure(level, prototype->data), "%s", type->id.text));
    }
    return VX_OK;
}

static vx_err read_properties(const vx_component_type *type, void *data, const vx_json *node,
                              const char *mod) {
    const vx_json *members;
    VX_TRY(vx_json_object(node, NULL, &members));
    VX_EACH (member, members) {
        const vx_property *property;
        vx_value value;
        VX_TRY(vx_json_context(member, vx_component_find_property(type, member->key, &property)));
        if (property->flags & VX_READ_ONLY)
            return vx_json_fail(member, "it is read-only");
        if (!vx_json_get(member, NULL) && property->type != VX_VALUE_JSON)
            continue;
        VX_TRY(vx_property_read_json(property, member, mod, &value));
        VX_TRY(vx_json_context(member, vx_property_put(property, data, &value)));
    }
    return VX_OK;
}

vx_err vx_prototypes_read_json(vx_prototypes *list, vx_level *level, const vx_class *base,
                               const vx_json *components, const char *mod) {
    VX_EACH (member, components) {
        const vx_component_type *type;
        VX_TRY(
            vx_json_context(member, vx_factory_find_component(level->factory, member->key, &type)));
        void *data = vx_prototypes_open(list, level->factory, base, type->kind);
        VX_TRY(read_properties(type, data, member, mod));
        if (type->configure)
            VX_TRY(vx_json_context(member, type->configure(level, data)));
    }
    return VX_OK;
}
