#include "server/scripts/ui/form_reader.h"

#include "core/text.h"
#include "server/scripts/actors/objects.h"
#include "server/scripts/items/values.h"
#include "server/scripts/runtime/text.h"
#include "server/scripts/ui/options.h"

enum { DEFAULT_FIELD_CHARACTERS = 100, DEFAULT_COLUMNS = 9 };

typedef struct reading {
    vx_js_call *call;
    const vx_avatar *reader;
    JSValueConst object; /* that describes the element */
    vx_form_element *element;
    vx_form_element_packet *packet;
} reading;

static vx_err read_list(vx_js_call *call, JSValueConst object, const char *name, uint32_t min,
                        uint32_t max, JSValueConst *list, uint32_t *length) {
    VX_TRY(vx_js_option(call, object, name, list));
    if (JS_IsArray(call->js, *list) <= 0)
        return vx_fail(VX_ERR_INVALID, "%s must be an array", name);
    *length = 0;
    return vx_context(vx_js_count_option(call, *list, "length", min, max, length), "%s", name);
}

static vx_err read_entry(vx_js_call *call, JSValueConst list, uint32_t index, JSValueConst *entry) {
    *entry = JS_GetPropertyUint32(call->js, list, index);
    return vx_js_keep(call, *entry);
}

static vx_err read_name(const reading *work, bool required) {
    JSValueConst value;
    char *name = work->packet->name;
    VX_TRY(vx_js_option(work->call, work->object, "name", &value));
    if (!required && vx_js_absent(value))
        return VX_OK;
    VX_TRY(vx_js_string(work->call, value, "name", name, sizeof work->packet->name));
    if (!*name || !vx_text_is_printable(name))
        return vx_fail(VX_ERR_INVALID, "name is empty or has control characters");
    return VX_OK;
}

static vx_err read_label(const reading *work, const char *key, bool required) {
    JSValueConst value;
    VX_TRY(vx_js_option(work->call, work->object, key, &value));
    if (!required && vx_js_absent(value))
        return VX_OK;
    const bool lines = work->packet->kind == VX_FORM_TEXT;
    return vx_js_shown_text(work->call, value, key, work->reader, lines, work->packet->label,
                            lines ? sizeof work->packet->label : VX_MAX_LABEL + 1);
}

static vx_err read_stack(const reading *work, const char *key, bool required) {
    JSValueConst value;
    VX_TRY(vx_js_option(work->call, work->object, key, &value));
    if (!required && vx_js_absent(value))
        return VX_OK;
    vx_stack stack;
    VX_TRY(vx_js_stack(work->call, value, key, &stack));
    if (!stack.count)
        return VX_OK;
    vx_text_copy(work->packet->item, sizeof work->packet->item, stack.type->id.text);
    work->packet->value = stack.count;
    work->packet->wear = stack.wear;
    return VX_OK;
}

/* ---- Each kind ---- */

#define CHECK_KEYS(...) vx_js_check_options(work->call, work->object, "type", __VA_ARGS__)

static vx_err read_text(const reading *work) {
    VX_TRY(CHECK_KEYS("text", "name"));
    VX_TRY(read_name(work, false));
    return read_label(work, "text", true);
}

static vx_err read_button(const reading *work) {
    VX_TRY(CHECK_KEYS("name", "label", "item", "disabled"));
    VX_TRY(read_name(work, true));
    VX_TRY(read_label(work, "label", true));
    VX_TRY(read_stack(work, "item", false));
    return vx_js_flag_option(work->call, work->object, "disabled", &work->packet->disabled);
}

static vx_err read_field(const reading *work) {
    vx_form_element_packet *packet = work->packet;
    char text[4 * VX_MAX_FIELD_CHARACTERS + 1] = "";
    uint32_t lines = 1;
    JSValueConst value;
    VX_TRY(CHECK_KEYS("name", "label", "value", "max", "lines"));
    VX_TRY(read_name(work, true));
    VX_TRY(read_label(work, "label", false));
    packet->max = DEFAULT_FIELD_CHARACTERS;
    VX_TRY(vx_js_count_option(work->call, work->object, "max", 1, VX_MAX_FIELD_CHARACTERS,
                              &packet->max));
    VX_TRY(vx_js_count_option(work->call, work->object, "lines", 1, VX_MAX_FIELD_LINES, &lines));
    packet->size = (uint8_t)lines;
    VX_TRY(vx_js_option(work->call, work->object, "value", &value));
    if (!vx_js_absent(value))
        VX_TRY(vx_js_string(work->call, value, "value", text, sizeof text));
    packet->text = vx_text_bytes(vx_copy_string(text));
    return vx_context(vx_check_field_text(packet->text, packet->max, lines), "value");
}

static vx_err read_options(const reading *work, JSValueConst list, uint32_t count, vx_writer *all) {
    for (uint32_t i = 0; i < count; i++) {
        char text[VX_MAX_LABEL + 1];
        JSValueConst option;
        VX_TRY(read_entry(work->call, list, i, &option));
        VX_TRY(vx_js_shown_text(work->call, option, "an option", work->reader, false, text,
                                sizeof text));
        if (i)
            vx_write_u8(all, '\n');
        vx_write_raw(all, text, strlen(text));
    }
    if (all->size > VX_MAX_ELEMENT_TEXT)
        return vx_fail(VX_ERR_LIMIT, "the options have %zu bytes; the limit is %d", all->size,
                       VX_MAX_ELEMENT_TEXT);
    return VX_OK;
}

static vx_err read_choice(const reading *work) {
    JSValueConst list;
    uint32_t count;
    VX_TRY(CHECK_KEYS("name", "label", "options", "value"));
    VX_TRY(read_name(work, true));
    VX_TRY(read_label(work, "label", false));
    VX_TRY(read_list(work->call, work->object, "options", 1, VX_MAX_CHOICE_OPTIONS, &list, &count));
    VX_TRY(
        vx_js_count_option(work->call, work->object, "value", 0, count - 1, &work->packet->value));
    vx_writer options = {0};
    const vx_err err = read_options(work, list, count, &options);
    work->packet->text = vx_writer_bytes(&options);
    return err;
}

static vx_err read_toggle(const reading *work) {
    bool set = false;
    VX_TRY(CHECK_KEYS("name", "label", "value"));
    VX_TRY(read_name(work, true));
    VX_TRY(read_label(work, "label", true));
    VX_TRY(vx_js_flag_option(work->call, work->object, "value", &set));
    work->packet->value = set;
    return VX_OK;
}

static vx_err read_slots(const reading *work) {
    JSValueConst value;
    vx_inventory *inventory;
    uint32_t columns = 0;
    int access = VX_ACCESS_BOTH;
    VX_TRY(CHECK_KEYS("name", "inventory", "label", "columns", "access"));
    VX_TRY(read_name(work, true));
    VX_TRY(read_label(work, "label", false));
    VX_TRY(
        vx_js_count_option(work->call, work->object, "columns", 1, VX_MAX_SLOT_COLUMNS, &columns));
    VX_TRY(vx_js_word_option(work->call, work->object, "access", vx_access_names, &access));
    VX_TRY(vx_js_option(work->call, work->object, "inventory", &value));
    VX_TRY(vx_js_inventory(work->call, value, "inventory", &inventory));
    if (inventory->owner.kind != VX_OWNED_BY_PLAYER &&
        vx_js_inventory_game(work->call, inventory) != work->reader->game)
        return vx_fail(VX_ERR_REFUSED, "the inventory is in another world than the player");
    work->element->inventory = inventory->id;
    work->element->access = (vx_access)access;
    work->packet->size =
        (uint8_t)(columns ? columns : VX_CLAMP(inventory->size, 1, DEFAULT_COLUMNS));
    return VX_OK;
}

static vx_err read_bar(const reading *work) {
    JSValueConst value;
    VX_TRY(CHECK_KEYS("name", "label", "value", "colour"));
    VX_TRY(read_name(work, true));
    VX_TRY(read_label(work, "label", false));
    work->packet->colour = 0xffffff;
    VX_TRY(vx_js_colour_option(work->call, work->object, &work->packet->colour));
    VX_TRY(vx_js_option(work->call, work->object, "value", &value));
    return vx_js_fraction(work->call, value, &work->packet->fraction);
}

static vx_err read_item(const reading *work) {
    VX_TRY(CHECK_KEYS("stack"));
    return read_stack(work, "stack", true);
}

/* ---- The whole ---- */

/* In the order of vx_form_kind. */
static const char *const TYPES[] = {"text",  "button", "field", "choice", "toggle",
                                    "slots", "bar",    "item",  "row",    NULL};
static vx_err (*const READERS[VX_FORM_KINDS])(const reading *work) = {
    read_text, read_button, read_field, read_choice, read_toggle, read_slots, read_bar, read_item};
enum { ROW = VX_FORM_KINDS };

static vx_err read_type(vx_js_call *call, JSValueConst object, int *type) {
    *type = -1;
    if (JS_IsObject(object))
        VX_TRY(vx_js_word_option(call, object, "type", TYPES, type));
    return *type < 0 ? vx_fail(VX_ERR_INVALID, "an element must be an object with a type") : VX_OK;
}

static vx_err add_element(reading work, bool beside, int type, vx_form *form) {
    if (type == ROW)
        return vx_fail(VX_ERR_INVALID, "a row cannot hold another");
    if (form->elements.count == VX_MAX_FORM_ELEMENTS)
        return vx_fail(VX_ERR_LIMIT, "a form may have %d elements", VX_MAX_FORM_ELEMENTS);
    vx_array_push(&form->elements,
                  (vx_form_element){.packet = {.kind = (uint8_t)type, .beside = beside}});
    work.element = &form->elements.items[form->elements.count - 1];
    work.packet = &work.element->packet;
    return READERS[type](&work);
}

// NOLINTNEXTLINE(misc-no-recursion): a row holds no rows
static vx_err read_elements(reading work, bool in_row, vx_form *form) {
    JSValueConst list;
    uint32_t count;
    VX_TRY(read_list(work.call, work.object, "elements", 0, VX_MAX_FORM_ELEMENTS, &list, &count));
    for (uint32_t i = 0; i < count; i++) {
        int type;
        VX_TRY(read_entry(work.call, list, i, &work.object));
        vx_err err = read_type(work.call, work.object, &type);
        const bool is_row = type == ROW && !in_row;
        if (!err && is_row)
            err = vx_js_check_options(work.call, work.object, "type", "elements");
        if (!err)
            err = is_row ? read_elements(work, true, form)
                         : add_element(work, in_row && i > 0, type, form);
        VX_TRY(vx_context(err, "elements[%u]", i));
    }
    return VX_OK;
}

static vx_err read_place(vx_js_call *call, JSValueConst at, vx_form *form) {
    if (vx_js_is_actor(at)) {
        form->place = VX_FORM_AT_ACTOR;
        form->actor = vx_js_handle_of(at)->owner;
        if (vx_actor_deref(form->actor))
            return vx_js_check_here(call, form->actor.actor, "at");
    } else if (!vx_js_absent(at)) {
        form->place = VX_FORM_AT_BLOCK;
        return vx_js_block_pos(call, at, "at", &form->at);
    }
    return VX_OK;
}

vx_err vx_js_read_form(vx_js_call *call, JSValueConst value, const vx_avatar *reader,
                       vx_form *form) {
    JSValueConst title, at;
    if (!JS_IsObject(value))
        return vx_fail(VX_ERR_INVALID, "the form must be an object");
    VX_TRY(vx_js_check_options(call, value, "title", "elements", "at"));
    VX_TRY(vx_js_option(call, value, "title", &title));
    VX_TRY(vx_js_shown_text(call, title, "title", reader, false, form->title, sizeof form->title));
    VX_TRY(vx_js_option(call, value, "at", &at));
    VX_TRY(read_place(call, at, form));
    VX_TRY(read_elements((reading){call, reader, .object = value}, false, form));
    return vx_form_check(form);
}
