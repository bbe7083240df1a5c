#include "client/properties.h"

#include "client/state.h"
#include "world/level/property.h"

typedef struct seen_property {
    char *name; /* COMPONENT.PROPERTY */
    char *json;
} seen_property;

typedef VX_ARRAY(seen_property) property_list;

static void empty_list(property_list *list) {
    VX_EACH (property, list) {
        free(property->name);
        free(property->json);
    }
    vx_array_free(list);
}

static void free_list(property_list *list) {
    if (list)
        empty_list(list);
    free(list);
}

void vx_properties_watch(vx_map *actors, uint64_t actor) {
    free_list(vx_map_put(actors, vx_key_number(actor), VX_NEW(property_list)));
}

void vx_properties_forget(vx_map *actors, uint64_t actor) {
    free_list(vx_map_remove(actors, vx_key_number(actor)));
}

void vx_properties_free(vx_map *actors) {
    VX_MAP_EACH (entry, actors)
        free_list(entry->value);
    vx_map_free(actors);
}

static seen_property *find(const property_list *list, const char *name) {
    VX_EACH (property, list)
        if (strcmp(property->name, name) == 0)
            return property;
    return NULL;
}

static vx_err read_json(vx_bytes bytes, char **text) {
    vx_reader reader = vx_reader_of(bytes);
    vx_value value;
    vx_read_value(&reader, &value);
    VX_TRY(vx_reader_check(&reader));
    json_t *json = vx_value_json(&value);
    *text = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(json);
    return *text ? VX_OK : vx_fail(VX_ERR_INVALID, "the value cannot be shown");
}

vx_err vx_client_on_property(vx_client *client, const vx_packet *packet) {
    const vx_property_packet *sent = &packet->property;
    property_list *list = vx_map_get(&client->properties, vx_key_number(sent->actor));
    if (!list)
        return vx_fail(VX_ERR_INVALID, "its actor is not in view");
    if (!sent->component[0]) {
        empty_list(list);
        return VX_OK;
    }
    if (list->count == VX_CLIENT_MAX_PROPERTIES)
        return vx_fail(VX_ERR_LIMIT, "its actor has %d already", VX_CLIENT_MAX_PROPERTIES);
    char *json;
    VX_TRY(read_json(sent->value, &json));
    seen_property fresh = {vx_format("%s.%s", sent->component, sent->name), json};
    seen_property *old = find(list, fresh.name);
    if (old) {
        free(old->name);
        free(old->json);
        *old = fresh;
    } else {
        vx_array_push(list, fresh);
    }
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_PROPERTY,
                                             .actor = sent->actor,
                                             .name = fresh.name,
                                             .text = fresh.json});
    return VX_OK;
}

const char *vx_client_property(const vx_client *client, uint64_t actor, const char *name) {
    const property_list *list = vx_map_get(&client->properties, vx_key_number(actor));
    const seen_property *property = list ? find(list, name) : NULL;
    return property ? property->json : NULL;
}
