#include "world/level/describe.h"

#include "world/level/component.h"

const char *const vx_side_words[] = {"+x", "-x", "+y", "-y", "+z", "-z", NULL};

json_t *vx_pos_json(vx_pos position) {
    return json_pack("[fff]", vx_pos_metres(position, 0), vx_pos_metres(position, 1),
                     vx_pos_metres(position, 2));
}

json_t *vx_vec3_json(vx_vec3 vector) {
    return vx_value_json(&(vx_value){.type = VX_VALUE_VEC3, .vector = vector});
}

json_t *vx_components_json(const vx_level *level, const vx_actor *actor, unsigned with,
                           unsigned without) {
    json_t *components = json_object();
    VX_EACH (type, &level->factory->component_types) {
        const void *data = vx_component_get(level, actor, (*type)->kind);
        if (!data)
            continue;
        json_t *properties = json_object();
        for (size_t i = 0; i < (*type)->property_count; i++) {
            const vx_property *property = &(*type)->properties[i];
            if ((property->flags & (with | without)) != with)
                continue;
            vx_value value = vx_property_get(property, data);
            json_object_set_new(properties, property->name, vx_value_json(&value));
        }
        json_object_set_new(components, (*type)->id.text, properties);
    }
    return components;
}

json_t *vx_disabled_json(const vx_level *level, const vx_actor *actor) {
    json_t *list = json_array();
    VX_EACH (type, &level->factory->component_types) {
        const vx_component_store *store = &level->stores[(*type)->kind];
        uint32_t place = vx_component_place(store, actor);
        if (place && store->entries.items[place - 1].flags & VX_COMPONENT_DISABLED)
            json_array_append_new(list, json_string((*type)->id.text));
    }
    return list;
}
