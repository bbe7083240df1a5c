#include "client/properties.h"

#include "client/state.h"
#include "core/number.h"
#include "world/level/property.h"

enum { SHORT_VALUE_BYTES = 15, SHORT_JSON_BYTES = 64 };

/* Every actor that comes into view brings some numbers, and most are never asked for. */
typedef struct seen_property {
    char *name;     /* COMPONENT.PROPERTY */
    char *json;     /* of a short value, NULL until it is wanted */
    uint32_t bytes; /* that it counts for */
    uint8_t short_size, short_value[SHORT_VALUE_BYTES]; /* as it was sent */
} seen_property;

typedef VX_ARRAY(seen_property) property_list;

static void discard(vx_seen_properties *all, seen_property *property) {
    all->bytes -= property->bytes;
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

static vx_err read_value(vx_bytes bytes, vx_value *value) {
    vx_reader reader = vx_reader_of(bytes);
    vx_read_value(&reader, value);
    return vx_reader_check(&reader);
}

/* NULL if it cannot be shown. */
static char *json_of(const vx_value *value) {
    json_t *json = vx_value_json(value);
    char *text = json ? vx_json_format(json, VX_JSON_COMPACT) : NULL;
    json_decref(json);
    return text;
}

static const char *shown(seen_property *property) {
    vx_value value;
    if (!property->json &&
        !read_value((vx_bytes){property->short_value, property->short_size}, &value))
        property->json = json_of(&value);
    return property->json;
}

static vx_err make_property(const vx_property_packet *sent, seen_property *made) {
    vx_value value;
    VX_TRY(read_value(sent->value, &value));
    *made = (seen_property){0};
    if (value.type <= VX_VALUE_VEC3 && sent->value.size <= SHORT_VALUE_BYTES) {
        made->short_size = (uint8_t)sent->value.size;
        memcpy(made->short_value, sent->value.data, sent->value.size);
    } else {
        made->json = json_of(&value);
        if (!made->json)
            return vx_fail(VX_ERR_INVALID, "the value cannot be shown");
    }
    const size_t dot = strlen(sent->component), size = dot + strlen(sent->name) + 2;
    made->name = vx_realloc(NULL, size, 1);
    memcpy(made->name, sent->component, dot);
    made->name[dot] = '.';
    memcpy(made->name + dot + 1, sent->name, size - dot - 1);
    made->bytes =
        (uint32_t)(sizeof *made + size + (made->json ? strlen(made->json) : SHORT_JSON_BYTES));
    return VX_OK;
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
    seen_property fresh;
    VX_TRY(make_property(sent, &fresh));
    seen_property *place = find(list, fresh.name);
    all->bytes += fresh.bytes;
    if (place) {
        discard(all, place);
        *place = fresh;
    } else if (list->count == VX_CLIENT_MAX_PROPERTIES) {
        discard(all, &fresh);
        return vx_fail(VX_ERR_LIMIT, "its actor has %d already", VX_CLIENT_MAX_PROPERTIES);
    } else {
        vx_array_push(list, fresh);
        place = &list->items[list->count - 1];
    }
    if (client->def.on_event)
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_PROPERTY,
                                                 .actor = sent->actor,
                                                 .name = place->name,
                                                 .text = shown(place)});
    return VX_OK;
}

const char *vx_client_property(const vx_client *client, uint64_t actor, const char *name) {
    const property_list *list = vx_map_get(&client->properties.by_actor, vx_key_number(actor));
    seen_property *property = list ? find(list, name) : NULL;
    return property ? shown(property) : NULL;
}
