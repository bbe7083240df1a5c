/* The look-up tables for the authors of mods. */
#include "core/number.h"
#include "regions.h"
#include "server/assets/manifest.h"
#include "server/game/events.h"
#include "world/engine.h"
#include "world/level/builtin.h"
#include "world/level/level.h"
#include "world/terrain/recipe.h"

static void write_default(vx_writer *out, const vx_value *value) {
    switch (value->type) {
    case VX_VALUE_BOOL:
        vx_doc_print(out, "%s", value->flag ? "true" : "false");
        break;
    case VX_VALUE_INT:
        vx_doc_print(out, "%d", value->integer);
        break;
    case VX_VALUE_FLOAT:
        vx_doc_print(out, "%s", VX_NUMBER(value->number));
        break;
    case VX_VALUE_ACTOR:
        vx_doc_print(out, "none");
        break;
    case VX_VALUE_VEC3:
        vx_doc_print(out, "[%s, %s, %s]", VX_NUMBER(value->vector.x), VX_NUMBER(value->vector.y),
                     VX_NUMBER(value->vector.z));
        break;
    default:
        VX_ASSERT(value->type == VX_VALUE_ID || value->type == VX_VALUE_TEXT ||
                  value->type == VX_VALUE_JSON);
        vx_doc_cell(out, value->text[0] ? value->text : "empty");
    }
}

static void write_property(vx_writer *out, const vx_property *property, const void *defaults) {
    static const char *const kinds[VX_VALUE_TYPES] = {[VX_VALUE_BOOL] = "true or false",
                                                      [VX_VALUE_ID] = "an identifier",
                                                      [VX_VALUE_TEXT] = "text",
                                                      [VX_VALUE_JSON] = "JSON",
                                                      [VX_VALUE_ACTOR] = "an actor's id"};
    vx_doc_print(out, "| `%s` | ", property->name);
    const vx_value initial = vx_property_get(property, defaults);
    if (property->flags & VX_READ_ONLY)
        vx_doc_print(out, "read-only");
    else
        write_default(out, &initial);
    if (kinds[property->type])
        vx_doc_print(out, " | %s", kinds[property->type]);
    else
        vx_doc_print(out, " | %s to %s", VX_NUMBER(property->min), VX_NUMBER(property->max));
    vx_doc_print(out, " | %s | ", property->flags & VX_REPLICATED ? "yes" : "no");
    vx_doc_cell(out, property->help);
    vx_doc_print(out, ". |\n");
}

void vx_doc_components(vx_writer *out) {
    for (size_t kind = 0; kind < VX_BUILTIN_COMPONENTS; kind++) {
        const vx_component_type *type = vx_builtin_types[kind];
        void *defaults = vx_alloc(1, type->size);
        vx_component_defaults(type, defaults);
        const vx_err err = type->configure ? type->configure(&(vx_level){0}, defaults) : VX_OK;
        VX_ASSERT(!err);
        vx_doc_print(out,
                     "%s## `%s`\n\n| Property | Default | Values | Replicated | Meaning |\n"
                     "| --- | --- | --- | --- | --- |\n",
                     kind ? "\n" : "", vx_id_path(&type->id));
        for (size_t i = 0; i < type->property_count; i++)
            write_property(out, &type->properties[i], defaults);
        free(defaults);
    }
}

void vx_doc_events(vx_writer *out) {
    vx_doc_print(out, "| Event | Members | Can be vetoed | Guarded | Never lost |\n"
                      "| --- | --- | --- | --- | --- |\n");
    for (size_t kind = 0; kind < VX_EVENT_KINDS; kind++) {
        const vx_event_form *form = &vx_event_forms[kind];
        vx_doc_print(out, "| `%s` | ", form->name);
        for (const vx_event_member *each = form->members; each->name; each++)
            vx_doc_print(out, "%s`%s%s`", each == form->members ? "" : ", ", each->name,
                         each->optional ? "?" : "");
        if (!form->worldless)
            vx_doc_print(out, "%s`world`", form->members->name ? ", " : "");
        vx_doc_print(out, " | %s | %s | %s |\n", form->vetoable ? "yes" : "",
                     form->guard ? "yes" : "", form->report ? "yes" : "");
    }
}

void vx_doc_manifest(vx_writer *out) {
    vx_doc_print(out, "| Key | Default | Meaning |\n| --- | --- | --- |\n");
    for (size_t i = 0; i < vx_manifest_key_count; i++) {
        const vx_setting *key = &vx_manifest_keys[i];
        vx_doc_print(out, "| `%s` | %s | ", key->key, key->initial[0] ? key->initial : "empty");
        vx_doc_cell(out, key->help);
        vx_doc_print(out, ". |\n");
    }
}

static void write_numbers(vx_writer *out, const vx_terrain_number *number) {
    vx_doc_print(out, "| Key | Default | Values | Meaning |\n| --- | --- | --- | --- |\n");
    for (; number->key; number++) {
        vx_doc_print(out, "| `%s` | %s | %s to %s | ", number->key, VX_NUMBER(number->initial),
                     VX_NUMBER(number->min), VX_NUMBER(number->max));
        vx_doc_cell(out, number->help);
        vx_doc_print(out, ". |\n");
    }
}

void vx_doc_terrain_numbers(vx_writer *out) {
    write_numbers(out, vx_terrain_numbers);
}

void vx_doc_noise_numbers(vx_writer *out) {
    write_numbers(out, vx_noise_numbers);
}
