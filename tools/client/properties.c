#include "client/properties.h"

#include "client/state.h"
#include "core/number.h"
#include "world/level/property.h"

typedef struct seen_property {
    char *name; /* COMPONENT.PROPERTY */
    char *json;
} seen_property;

typedef VX_ARRAY(seen_property) property_list;

static size_t bytes_of(const seen_property *property) {
    return sizeof *property + strlen(property->name) + strlen(property->json);
}

static void discard(vx_seen_properties *all, seen_property *property) {
    all->bytes -= bytes_of(property);
    free(property->name);
    free(property->json);
}

static void empty_list(vx_seen_properties *all, property_list *list) {
    VX_EACH (property, list)
        discard(all, property);
    vx_array_free(list);
}

static void free_list(vx_seen_properties *all, property_list *list) {
    if (list)
        empty_list(all, list);
    free(list);
}

void vx_properties_watch(vx_seen_properties *all, uint64_t actor) {
    free_list(all, vx_map_put(&all->by_actor, vx_key_number(actor), VX_NEW(property_list)));
}

void vx_properties_forget(vx_seen_properties *all, uint64_t actor) {
    free_list(all, vx_map_remove(&all->by_actor, vx_key_number(actor)));
}

void vx_properties_free(vx_seen_properties *all) {
    VX_MAP_EACH (entry, &all->by_actor)
        free_list(all, entry->value);
    vx_map_free(&all->by_actor);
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
    *text = json ? vx_json_format(json, VX_JSON_COMPACT) : NULL;
    json_decref(json);
    return *text ? VX_OK : vx_fail(VX_ERR_INVALID, "the value cannot be shown");
}

vx_err vx_client_on_property(vx_client *client, const vx_packet *packet) {
    const vx_property_packet *sent = &packet->property;
    vx_seen_properties *all = &client->properties;
    property_list *list = vx_map_get(&all->by_actor, vx_key_number(sent->actor));
    if (!list)
        return vx_fail(VX_ERR_INVALID, "its actor is not in view");
    if (!sent->component[0]) {
        empty_list(all, list);
        return VX_OK;
    }
    if (all->bytes >= VX_CLIENT_MAX_PROPERTY_BYTES)
        return vx_fail(VX_ERR_LIMIT, "properties already take %d MiB",
                       VX_CLIENT_MAX_PROPERTY_BYTES >> 20);
    char *json;
    VX_TRY(read_json(sent->value, &json));
    seen_property fresh = {vx_format("%s.%s", sent->component, sent->name), json};
    seen_property *old = find(list, fresh.name);
    all->bytes += bytes_of(&fresh);
    if (old) {
        discard(all, old);
        *old = fresh;
    } else if (list->count == VX_CLIENT_MAX_PROPERTIES) {
        discard(all, &fresh);
        return vx_fail(VX_ERR_LIMIT, "its actor has %d already", VX_CLIENT_MAX_PROPERTIES);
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
    const property_list *list = vx_map_get(&client->properties.by_actor, vx_key_number(actor));
    const seen_property *property = list ? find(list, name) : NULL;
    return property ? property->json : NULL;
}
