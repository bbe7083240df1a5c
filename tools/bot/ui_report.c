#include "bot/ui_report.h"

#include "client/ui.h"
#include "proto/packets.h"

static json_t *colour_json(uint32_t colour) {
    return json_sprintf("#%06x", colour);
}

static json_t *state_json(const vx_client_element *element) {
    switch (element->kind) {
    case VX_ELEMENT_BUTTON:
        return json_pack("{sb}", "disabled", element->disabled);
    case VX_ELEMENT_FIELD:
        return json_pack("{ss}", "value", element->text);
    case VX_ELEMENT_CHOICE: {
        json_t *options = json_array();
        for (uint32_t i = 0; i < element->option_count; i++)
            json_array_append_new(options, json_string(element->options[i]));
        return json_pack("{so sI}", "options", options, "value", (json_int_t)element->value);
    }
    case VX_ELEMENT_TOGGLE:
        return json_pack("{sb}", "value", (int)element->value);
    case VX_ELEMENT_BAR:
        return json_pack("{sf}", "value", element->fraction);
    default:
        return json_object();
    }
}

static json_t *elements_json(const vx_client_form *form) {
    static const char *const types[] = {"text",   "button", "field", "choice",
                                        "toggle", "slots",  "bar",   "item"};
    json_t *all = json_array();
    int row = 0;
    for (size_t i = 0; i < form->count; i++) {
        const vx_client_element *each = &form->elements[i];
        row += i > 0 && !each->beside;
        if ((size_t)each->kind >= VX_COUNT(types))
            continue;
        json_t *entry = json_pack("{ss ss ss si}", "type", types[each->kind], "name", each->name,
                                  "label", each->label, "row", row);
        json_object_update_new(entry, state_json(each));
        if (*each->item)
            json_object_update_new(
                entry, json_pack("{ss sI}", "item", each->item, "count", (json_int_t)each->count));
        json_array_append_new(all, entry);
    }
    return all;
}

static json_t *graphic_json(const vx_client_graphic *graphic) {
    json_t *fields = graphic->kind == VX_GRAPHIC_IMAGE
                         ? json_pack("{sf}", "scale", graphic->scale)
                         : json_pack("{sf ss so}", "value", graphic->fraction, "label",
                                     graphic->label, "colour", colour_json(graphic->colour));
    json_object_update_new(fields,
                           json_pack("{ss ss}", "anchor", vx_hud_anchor_names[graphic->anchor],
                                     "texture", graphic->texture));
    return fields;
}

static json_t *particles_json(const vx_client_particles *particles) {
    return json_pack("{s[fff] sI so ss}", "position", particles->position[0],
                     particles->position[1], particles->position[2], "count",
                     (json_int_t)particles->count, "colour", colour_json(particles->colour),
                     "texture", particles->texture);
}

static json_t *actions_json(const vx_client *client) {
    json_t *all = json_array();
    vx_client_action action;
    for (size_t cursor = 0; vx_client_next_action(client, &cursor, &action);)
        json_array_append_new(all, json_pack("{ss ss ss}", "id", action.id, "label", action.label,
                                             "key", action.key));
    return all;
}

void vx_report_ui(json_t *line, const vx_client *client, const vx_client_event *event) {
    vx_client_form form;
    vx_client_graphic graphic;
    if (event->kind == VX_EVENT_FORM && vx_client_get_form(client, &form))
        json_object_set_new(line, "elements", elements_json(&form));
    if (event->kind == VX_EVENT_GRAPHIC && vx_client_find_graphic(client, event->name, &graphic))
        json_object_update_new(line, graphic_json(&graphic));
    if (event->kind == VX_EVENT_PARTICLES)
        json_object_update_new(line, particles_json(event->particles));
    if (event->kind == VX_EVENT_ACTIONS)
        json_object_set_new(line, "actions", actions_json(client));
}
