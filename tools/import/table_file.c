#include "core/colour.h"
#include "core/text.h"
#include "import/table.h"

enum { FORMAT = 1 };

typedef struct table_file {
    vx_import_table *table;
    const char *mod;
} table_file;

static vx_err read_type(const table_file *file, const vx_json *node, uint16_t *type) {
    vx_id id = {""};
    VX_TRY(vx_json_id(node, NULL, file->mod, &id));
    return vx_json_context(node, vx_block_types_find(file->table->types, id.text, type));
}

static vx_err count_entry(const table_file *file, const vx_json *node) {
    return ++file->table->size <= VX_IMPORT_MAX_RULES
               ? VX_OK
               : vx_json_fail(node,
                              "the tables have more patterns and colours than the limit of %d",
                              VX_IMPORT_MAX_RULES);
}

/* One value is a list of one. */
static vx_err read_list(const vx_json *node, size_t most, vx_json *list) {
    *list = (vx_json){.items = (vx_json *)node, .count = 1};
    if (!json_is_array(node->value))
        return VX_OK;
    VX_TRY(vx_json_array(node, NULL, 1, most, &node));
    *list = *node;
    return VX_OK;
}

static bool properties_are_valid(const char *text) {
    for (; *text; text += strspn(text, ",")) {
        const size_t key_size = strcspn(text, "=,");
        if (key_size == 0 || text[key_size] != '=')
            return false;
        text += strcspn(text, ",");
    }
    return true;
}

static vx_err read_pattern(const vx_json *node, vx_import_patterns *patterns) {
    const char *text = "";
    VX_TRY(vx_json_string(node, NULL, VX_IMPORT_MAX_NAME, &text));
    const vx_import_state pattern = vx_import_state_parse(text);
    vx_array_push(patterns, pattern);
    const char *open = strchr(text, '['), *close = strchr(text, ']');
    const bool bracketed = open ? close && !close[1] && open == strrchr(text, '[') : !close;
    if (!pattern.name[0] || !bracketed || strchr(text, ' ') ||
        !properties_are_valid(pattern.properties))
        return vx_json_fail(node, "a pattern is NAME or NAME[KEY=VALUE,...], without spaces");
    return VX_OK;
}

static vx_err begin_rule(const table_file *file, const vx_json *node, vx_import_rules *rules,
                         vx_import_rule **added) {
    vx_array_push(rules, (vx_import_rule){0});
    vx_import_rule *rule = *added = &rules->items[rules->count - 1];
    vx_json list;
    VX_TRY(vx_json_require(node, "match"));
    VX_TRY(read_list(vx_json_get(node, "match"), VX_IMPORT_MAX_RULES, &list));
    VX_EACH (pattern, &list) {
        VX_TRY(count_entry(file, pattern));
        VX_TRY(read_pattern(pattern, &rule->patterns));
    }
    return vx_json_bool(node, "guess", &rule->guess);
}

static vx_key form_key(const char *name) {
    char *folded = vx_copy_string(name);
    vx_text_fold(folded);
    const vx_key key = vx_key_string(folded);
    free(folded);
    return key;
}

static vx_err read_name_rule(const table_file *file, const vx_json *node) {
    VX_TRY(vx_json_check_keys(
        node, VX_JSON_KEYS("match", "block", "form", "turn", "orientation", "guess")));
    vx_import_rule *rule;
    int turn = VX_TURN_NONE;
    VX_TRY(begin_rule(file, node, &file->table->names, &rule));
    VX_TRY(vx_json_word(node, "turn", VX_JSON_KEYS(VX_IMPORT_TURN_WORDS), &turn));
    VX_TRY(vx_json_int(node, "orientation", 0, VX_ORIENTATIONS - 1, &rule->orientation));
    rule->turn = (vx_import_turn)turn;
    const vx_json *block = vx_json_get(node, "block"), *form = vx_json_get(node, "form");
    if (!block == !form)
        return vx_json_fail(node, "a rule has either \"block\" or \"form\"");
    if (block)
        return read_type(file, block, &rule->type);
    vx_json list;
    VX_TRY(read_list(form, VX_IMPORT_MAX_FORMS, &list));
    VX_EACH (item, &list) {
        const char *name = "";
        VX_TRY(vx_json_string(item, NULL, VX_IMPORT_MAX_NAME, &name));
        vx_array_push(&rule->forms, (vx_import_form){.name = form_key(name)});
    }
    return VX_OK;
}

static vx_err read_material(const table_file *file, const vx_json *node) {
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("match", "forms", "guess")));
    vx_import_rule *rule;
    const vx_json *forms;
    VX_TRY(begin_rule(file, node, &file->table->materials, &rule));
    VX_TRY(vx_json_require(node, "forms"));
    VX_TRY(vx_json_object(node, "forms", &forms));
    if (forms->count > VX_IMPORT_MAX_FORMS)
        return vx_json_fail(forms, "a material has at most %d forms", VX_IMPORT_MAX_FORMS);
    VX_EACH (member, forms) {
        vx_import_form form = {.name = form_key(member->key)};
        VX_TRY(read_type(file, member, &form.type));
        vx_array_push(&rule->forms, form);
    }
    return VX_OK;
}

static vx_err read_colour(const table_file *file, const vx_json *node) {
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("colour", "block", "finish")));
    VX_TRY(vx_json_require(node, "colour"));
    VX_TRY(vx_json_require(node, "block"));
    VX_TRY(count_entry(file, node));
    vx_import_colour entry = {0};
    const char *text = "";
    int finish = VX_FINISH_PLAIN;
    VX_TRY(vx_json_string(node, "colour", VX_IMPORT_MAX_NAME, &text));
    VX_TRY(vx_json_context(vx_json_get(node, "colour"), vx_parse_colour(text, &entry.colour)));
    VX_TRY(vx_json_word(node, "finish", VX_JSON_KEYS(VX_IMPORT_FINISH_WORDS), &finish));
    VX_TRY(read_type(file, vx_json_get(node, "block"), &entry.type));
    entry.finish = (vx_import_finish)finish;
    vx_array_push(&file->table->colours, entry);
    return VX_OK;
}

static vx_err read_each(const table_file *file, const vx_json *root, const char *key,
                        vx_err (*read)(const table_file *file, const vx_json *node)) {
    const vx_json *list;
    VX_TRY(vx_json_array(root, key, 0, VX_IMPORT_MAX_RULES, &list));
    VX_EACH (node, list)
        VX_TRY(read(file, node));
    return VX_OK;
}

vx_err vx_import_table_add(vx_import_table *table, const vx_json *root, const char *mod) {
    const table_file file = {table, mod};
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root,
                              VX_JSON_KEYS("format", "names", "materials", "colours", "fallback")));
    VX_TRY(read_each(&file, root, "names", read_name_rule));
    VX_TRY(read_each(&file, root, "materials", read_material));
    VX_TRY(read_each(&file, root, "colours", read_colour));
    const vx_json *fallback = vx_json_get(root, "fallback");
    uint16_t type = VX_AIR;
    if (fallback)
        VX_TRY(read_type(&file, fallback, &type));
    if (fallback && !table->has_fallback) {
        table->fallback = type;
        table->has_fallback = true;
    }
    return VX_OK;
}

static void free_rules(vx_import_rules *rules) {
    VX_EACH (rule, rules) {
        VX_EACH (pattern, &rule->patterns)
            free(pattern->name);
        vx_array_free(&rule->patterns);
        vx_array_free(&rule->forms);
    }
    vx_array_free(rules);
}

void vx_import_table_free(vx_import_table *table) {
    free_rules(&table->names);
    free_rules(&table->materials);
    vx_array_free(&table->colours);
}
