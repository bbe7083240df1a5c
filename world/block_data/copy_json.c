#include "world/block_data/copy_json.h"

#include "core/colour.h"
#include "core/number.h"
#include "core/text.h"
#include "world/block_data/inventories.h"

/* A script's stored text has this first if any of its strings does. */
enum { MARK = '~', WHITE = 0xffffff };

/* ---- Writing ---- */

static void add_member(json_t *object, const char *group, const char *name, json_t *value) {
    if (!json_object_get(object, group))
        json_object_set_new(object, group, json_object());
    json_object_set_new(json_object_get(object, group), name, value);
}

/* NULL for JSON that a level file cannot hold, such as half a character or a very deep list. */
static json_t *parse_value(vx_bytes text) {
    char *list = vx_format("[%.*s]", (int)text.size, (const char *)text.data);
    vx_json *root = NULL;
    json_t *value = NULL;
    if (!vx_json_parse("", vx_text_bytes(list), &root) && root->count == 1)
        value = json_incref(root->items[0].value);
    vx_json_free(root);
    free(list);
    return value;
}

static void add_value(json_t *object, const vx_copied_datum *datum) {
    const vx_bytes text = vx_datum_stored_text(datum->value);
    const size_t marked = text.data[0] == MARK;
    json_t *value = parse_value((vx_bytes){text.data + marked, text.size - marked});
    add_member(object, value ? "data" : "raw_data", datum->name,
               value ? value : json_stringn((const char *)text.data, text.size));
}

static json_t *text_json(vx_bytes value) {
    const vx_face_text text = vx_datum_face_text(value);
    return json_pack("{ss so}", "text", text.text, "colour", json_sprintf("#%06x", text.colour));
}

static json_t *stack_json(uint32_t slot, const vx_stack *stack) {
    json_t *entry = json_pack("{si ss si}", "slot", (int)slot, "item", stack->type->id.text,
                              "count", (int)stack->count);
    if (stack->wear)
        json_object_set_new(entry, "wear", json_integer(stack->wear));
    if (stack->data)
        json_object_set_new(entry, "data", json_loads(stack->data, JSON_DECODE_ANY, NULL));
    return entry;
}

static json_t *inventory_json(vx_bytes value, const vx_rename_table *renames) {
    vx_item_types types = {.renames = renames};
    vx_inventory *inventory = NULL;
    json_t *list = json_array();
    if (vx_inventory_decode(value, &types, &inventory) == VX_OK)
        for (uint32_t slot = 0; slot < inventory->size; slot++)
            if (inventory->slots[slot].count)
                json_array_append_new(list, stack_json(slot, &inventory->slots[slot]));
    vx_inventory_destroy(inventory);
    vx_item_types_free(&types);
    return list;
}

void vx_copy_to_json(vx_bytes copy, const vx_rename_table *item_renames, json_t *object) {
    vx_copied_datum datum;
    for (vx_reader reader = vx_reader_of(copy); vx_copy_next(&reader, &datum);) {
        if (datum.kind == VX_DATUM_VALUE)
            add_value(object, &datum);
        else if (datum.kind == VX_DATUM_TEXT)
            add_member(object, "texts", datum.name, text_json(datum.value));
        else if (datum.kind == VX_DATUM_TIMER)
            add_member(object, "timers", datum.name,
                       json_real((double)vx_datum_due(datum.value) * VX_STEP_MS / 1000));
        else
            add_member(object, "inventories", datum.name,
                       inventory_json(datum.value, item_renames));
    }
}

/* ---- Reading ---- */

typedef struct reading {
    vx_writer value;
    char name[VX_DATUM_NAME_SIZE];
    vx_item_types types;
    vx_item_nodes *items;
} reading;

static vx_err read_name(reading *read, const vx_json *node) {
    VX_TRY(vx_json_context(node, vx_id_check_namespace(node->key)));
    vx_text_copy(read->name, sizeof read->name, node->key);
    return VX_OK;
}

static vx_err read_value(reading *read, const vx_json *node) {
    VX_TRY(read_name(read, node));
    char *json = vx_json_format(node->value, VX_JSON_COMPACT);
    char *text = vx_format("%s%s", strstr(json, "\"~") ? "~" : "", json);
    const size_t size = strlen(text);
    vx_write_string(&read->value, text);
    free(text);
    free(json);
    return size > VX_MAX_BLOCK_VALUE ? vx_json_fail(node, "it has %zu bytes, and the limit is %d",
                                                    size, VX_MAX_BLOCK_VALUE)
                                     : VX_OK;
}

static vx_err read_raw_value(reading *read, const vx_json *node) {
    const char *text = "";
    VX_TRY(read_name(read, node));
    VX_TRY(vx_json_string(node, NULL, VX_MAX_BLOCK_VALUE, &text));
    vx_write_string(&read->value, text);
    return text[0] ? VX_OK : vx_json_fail(node, "it is empty");
}

static bool are_printable_lines(const char *text) {
    char flat[VX_MAX_FACE_TEXT + 1];
    bool printable = true;
    vx_text_copy(flat, sizeof flat, text);
    for (char *rest = flat; rest;)
        printable &= vx_text_is_printable(strsep(&rest, "\n"));
    return printable;
}

static vx_err read_text(reading *read, const vx_json *node) {
    int side = 0;
    const char *text = "", *colour = NULL;
    vx_face_text face = {.colour = WHITE};
    VX_TRY(vx_json_context(node, vx_parse_word(node->key, vx_face_names, &side)));
    vx_text_copy(read->name, sizeof read->name, vx_face_names[side]);
    const bool is_object = json_is_object(node->value);
    if (is_object) {
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("text", "colour")));
        VX_TRY(vx_json_string(node, "colour", VX_ID_SIZE, &colour));
    }
    if (colour)
        VX_TRY(vx_json_context(node, vx_parse_colour(colour, &face.colour)));
    VX_TRY(vx_json_string(node, is_object ? "text" : NULL, VX_MAX_FACE_TEXT, &text));
    if (!text[0] || !are_printable_lines(text))
        return vx_json_fail(node, "the text is empty, or holds a control character");
    vx_text_copy(face.text, sizeof face.text, text);
    vx_write_face_text(&read->value, &face);
    return VX_OK;
}

static vx_err read_timer(reading *read, const vx_json *node) {
    double seconds = 0;
    VX_TRY(read_name(read, node));
    VX_TRY(vx_json_double(node, NULL, 0, VX_MAX_TIMER_SECONDS, &seconds));
    vx_write_varint(&read->value, vx_timer_steps(seconds));
    return VX_OK;
}

/* Without a slot, it goes into the one after the last. */
static vx_err read_stack(reading *read, const vx_json *node, vx_inventory *inventory, int *slot) {
    vx_id id;
    int count = 1, wear = 0;
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("slot", "item", "count", "wear", "data")));
    VX_TRY(vx_json_require(node, "item"));
    VX_TRY(vx_json_id(node, "item", "base", &id));
    VX_TRY(vx_json_int(node, "slot", 0, VX_MAX_SLOTS - 1, slot));
    VX_TRY(vx_json_int(node, "count", 1, VX_MAX_STACK, &count));
    VX_TRY(vx_json_int(node, "wear", 0, VX_MAX_ITEM_USES, &wear));
    if (*slot >= VX_MAX_SLOTS || inventory->slots[*slot].count)
        return vx_json_fail(node, "slot %d is taken, or past the last", *slot);
    vx_stack stack = {vx_item_types_reserve(&read->types, &id), (uint32_t)count,
                      .wear = (uint32_t)wear};
    if (!stack.type)
        return vx_json_fail(node, "there are too many types of item");
    const vx_json *data = vx_json_get(node, "data");
    char *json = data ? vx_json_format(data->value, VX_JSON_COMPACT) : NULL;
    const vx_err err = json ? vx_json_context(data, vx_stack_set_data(&stack, json)) : VX_OK;
    free(json);
    vx_inventory_set(inventory, (uint32_t)(*slot)++, &stack);
    vx_stack_free(&stack);
    vx_array_push(read->items, vx_json_get(node, "item"));
    return err;
}

static vx_err read_inventory(reading *read, const vx_json *node) {
    const vx_json *list;
    VX_TRY(read_name(read, node));
    VX_TRY(vx_json_array(node, NULL, 0, VX_MAX_SLOTS, &list));
    vx_inventory *inventory = vx_inventory_create(NULL, "", VX_MAX_SLOTS, (vx_inventory_owner){0});
    vx_err err = VX_OK;
    int slot = 0;
    for (size_t i = 0; i < list->count && !err; i++)
        err = read_stack(read, &list->items[i], inventory, &slot);
    if (list->count)
        vx_write_inventory(&read->value, inventory);
    vx_inventory_destroy(inventory);
    return err;
}

static vx_err read_groups(reading *read, const vx_json *object, vx_writer *copy) {
    static const struct {
        const char *key;
        vx_datum_kind kind;
        vx_err (*read)(reading *read, const vx_json *node);
    } groups[] = {{"data", VX_DATUM_VALUE, read_value},
                  {"raw_data", VX_DATUM_VALUE, read_raw_value},
                  {"texts", VX_DATUM_TEXT, read_text},
                  {"timers", VX_DATUM_TIMER, read_timer},
                  {"inventories", VX_DATUM_INVENTORY, read_inventory}};
    VX_TRY(vx_json_check_keys(
        object, VX_JSON_KEYS("at", "data", "raw_data", "texts", "timers", "inventories")));
    for (size_t i = 0; i < VX_COUNT(groups); i++) {
        const vx_json *members;
        VX_TRY(vx_json_object(object, groups[i].key, &members));
        if (members->count > VX_MAX_COPIED_NAMES)
            return vx_json_fail(members, "it has more than %d members", VX_MAX_COPIED_NAMES);
        VX_EACH (member, members) {
            read->value.size = 0;
            VX_TRY(groups[i].read(read, member));
            if (read->value.size)
                vx_copy_add(copy, groups[i].kind, read->name, vx_writer_bytes(&read->value));
        }
    }
    return VX_OK;
}

vx_err vx_copy_from_json(const vx_json *object, vx_writer *copy, vx_item_nodes *items) {
    reading read = {.items = items};
    const vx_err err = read_groups(&read, object, copy);
    vx_writer_free(&read.value);
    vx_item_types_free(&read.types);
    return err;
}
