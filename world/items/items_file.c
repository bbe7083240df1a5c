#include "world/items/items_file.h"

#include "core/json.h"
#include "core/number.h"
#include "core/text.h"

enum { FORMAT = 1, MAX_LEVEL = 1000, MAX_SPEED = 1000, MAX_DAMAGE = 1000000, MAX_SECONDS = 86400 };

typedef struct reading {
    vx_items *items;
    const vx_item_sources *sources;
    const char *mod;
    vx_map nodes_by_id; /* of this file */
} reading;

/* What names an item of a mod that is not loaded is left out, so that the other mod is optional. */
static bool is_of_absent_mod(const reading *file, const vx_id *id) {
    for (size_t i = 0; i < file->sources->mod_count; i++)
        if (vx_id_belongs_to(id, file->sources->mods[i]))
            return false;
    return true;
}

static vx_err claim_id(reading *file, vx_json *node, vx_id *id) {
    VX_TRY(vx_json_context(node, vx_id_parse(node->key, file->mod, id)));
    const vx_json *earlier = vx_map_put(&file->nodes_by_id, vx_key_string(id->text), node);
    if (earlier)
        return vx_json_fail(node, "%s is defined on line %d already", id->text, earlier->line);
    return json_is_object(node->value) ? VX_OK : vx_json_fail(node, "it must be an object");
}

/* ---- Items ---- */

static void define_block_items(vx_item_types *types, const vx_block_types *blocks) {
    for (size_t number = VX_AIR + 1; number < blocks->all.count; number++) {
        const vx_block_type *block = blocks->all.items[number];
        if (block->flags & VX_BLOCK_MISSING)
            continue;
        vx_item_type *type = vx_item_types_reserve(types, &block->id);
        vx_item_type_reset(type);
        type->places = (uint16_t)number;
        VX_EACH (tag, &block->tags)
            vx_array_push(&type->tags, *tag);
    }
}

static vx_err read_text(const vx_json *node, const char *key, size_t max_size, char **text) {
    const char *value = NULL;
    VX_TRY(vx_json_string(node, key, max_size, &value));
    if (!value)
        return VX_OK;
    if (!vx_text_is_printable(value))
        return vx_json_fail(vx_json_get(node, key), "it holds a control character");
    free(*text);
    *text = vx_copy_string(value);
    return VX_OK;
}

static vx_err read_tag(const reading *file, const vx_json *node, const char *text, vx_id *tag) {
    vx_item_filter filter;
    VX_TRY(vx_json_context(node, vx_item_filter_parse(text, file->mod, &filter)));
    *tag = filter.id;
    return VX_OK;
}

static vx_err read_tags(const reading *file, const vx_json *node, vx_item_type *type) {
    const vx_json *tags = NULL;
    VX_TRY(vx_json_array(node, "tags", 0, VX_MAX_ITEM_TAGS, &tags));
    VX_EACH (item, tags) {
        const char *text = "";
        vx_id tag;
        VX_TRY(vx_json_string(item, NULL, VX_ID_SIZE, &text));
        VX_TRY(read_tag(file, item, text, &tag));
        if (!vx_item_has_tag(type, &tag))
            vx_array_push(&type->tags, tag);
    }
    if (type->tags.count > VX_MAX_ITEM_TAGS)
        return vx_json_fail(tags, "an item has at most %d tags", VX_MAX_ITEM_TAGS);
    return VX_OK;
}

static vx_err read_tool(const reading *file, const vx_json *item, vx_item_type *type) {
    const vx_json *tool = NULL, *speeds = NULL;
    if (!vx_json_get(item, "tool"))
        return VX_OK;
    VX_TRY(vx_json_object(item, "tool", &tool));
    VX_TRY(vx_json_check_keys(tool, VX_JSON_KEYS("speeds", "level", "damage")));
    type->is_tool = true;
    VX_TRY(vx_json_int(tool, "level", 0, MAX_LEVEL, &type->level));
    VX_TRY(vx_json_float(tool, "damage", 0, MAX_DAMAGE, &type->damage));
    VX_TRY(vx_json_object(tool, "speeds", &speeds));
    if (speeds->count > VX_MAX_TOOL_SPEEDS)
        return vx_json_fail(speeds, "a tool has at most %d speeds", VX_MAX_TOOL_SPEEDS);
    if (vx_json_get(tool, "speeds"))
        type->speeds.count = 0;
    VX_EACH (member, speeds) {
        vx_tool_speed entry = {.speed = 1};
        VX_TRY(read_tag(file, member, member->key, &entry.tag));
        VX_TRY(vx_json_float(member, NULL, 1, MAX_SPEED, &entry.speed));
        vx_array_push(&type->speeds, entry);
    }
    return VX_OK;
}

static vx_err read_places(const reading *file, const vx_json *node, vx_item_type *type) {
    const vx_block_types *blocks = file->sources->blocks;
    vx_id id;
    if (!node)
        return VX_OK;
    VX_TRY(vx_json_id(node, NULL, file->mod, &id));
    VX_TRY(vx_json_context(node, vx_block_types_find(blocks, id.text, &type->places)));
    if (vx_block_flags(blocks, type->places) & VX_BLOCK_MISSING)
        return vx_json_fail(node, "no loaded mod defines the block %s", id.text);
    return VX_OK;
}

/* Members are added to those that an earlier mod gave. */
static vx_err read_properties(const vx_json *item, vx_item_type *type) {
    const vx_json *node = NULL;
    VX_TRY(vx_json_object(item, "properties", &node));
    if (!node->count)
        return VX_OK;
    json_t *all = type->properties ? json_loads(type->properties, 0, NULL) : NULL;
    all = all ? all : json_object();
    json_object_update(all, node->value);
    free(type->properties);
    type->properties = vx_json_format(all, VX_JSON_COMPACT);
    json_decref(all);
    if (strlen(type->properties) > VX_MAX_ITEM_PROPERTIES)
        return vx_json_fail(node, "they are over %d bytes", VX_MAX_ITEM_PROPERTIES);
    return VX_OK;
}

static vx_err read_counts(const vx_json *node, vx_item_type *type) {
    int uses = (int)type->uses;
    VX_TRY(vx_json_int(node, "uses", 0, VX_MAX_ITEM_USES, &uses));
    int stack = uses ? 1 : (int)type->stack_size;
    VX_TRY(vx_json_int(node, "stack", 1, VX_MAX_STACK, &stack));
    if (uses && stack > 1)
        return vx_json_fail(node, "an item with \"uses\" wears, so its \"stack\" must be 1");
    type->uses = (uint32_t)uses;
    type->stack_size = (uint32_t)stack;
    return VX_OK;
}

static vx_err read_item(reading *file, vx_json *node) {
    vx_item_types *types = &file->items->types;
    vx_id id;
    VX_TRY(claim_id(file, node, &id));
    const vx_id *present = vx_renamed(types->renames, &id);
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("name", "description", "icon", "stack", "places",
                                                 "tags", "uses", "tool", "properties")));
    if (is_of_absent_mod(file, present))
        return VX_OK;
    if (!vx_id_belongs_to(present, file->mod) && !vx_item_type_named(types, id.text))
        return vx_json_fail(node,
                            "%s is no block, nor an item of a mod that loads before %s; a mod "
                            "may add only %s: items",
                            present->text, file->mod, file->mod);
    vx_item_type *type = vx_item_types_reserve(types, &id);
    if (!type)
        return vx_json_fail(node, "a game has at most %d types of item", VX_MAX_ITEM_TYPES);
    if (type->missing)
        vx_item_type_reset(type);
    VX_TRY(read_text(node, "name", VX_MAX_ITEM_NAME, &type->name));
    VX_TRY(read_text(node, "description", VX_MAX_ITEM_DESCRIPTION, &type->description));
    if (vx_json_get(node, "name") || vx_json_get(node, "description"))
        vx_text_copy(type->text_mod, sizeof type->text_mod, file->mod);
    if (!type->name[0])
        return vx_json_fail(node, "its name is empty");
    VX_TRY(vx_json_id(node, "icon", file->mod, &type->icon));
    VX_TRY(read_counts(node, type));
    VX_TRY(read_places(file, vx_json_get(node, "places"), type));
    VX_TRY(read_tags(file, node, type));
    VX_TRY(read_tool(file, node, type));
    return read_properties(node, type);
}

/* ---- Recipes ---- */

typedef struct recipe_draft {
    vx_item_recipe recipe;
    bool left_out;
} recipe_draft;

/* It replaces an old name, which clients would not know. */
static vx_err check_item(const reading *file, const vx_json *node, vx_id *id, recipe_draft *draft) {
    const vx_item_type *type;
    *id = *vx_renamed(file->items->types.renames, id);
    if (!is_of_absent_mod(file, id))
        return vx_json_context(node, vx_item_types_find(&file->items->types, id->text, &type));
    draft->left_out = true;
    return VX_OK;
}

static vx_err read_need(const reading *file, const vx_json *node, recipe_draft *draft,
                        vx_item_filter *need) {
    const char *text = "";
    VX_TRY(vx_json_string(node, NULL, VX_ID_SIZE, &text));
    VX_TRY(vx_json_context(node, vx_item_filter_parse(text, file->mod, need)));
    return need->is_tag ? VX_OK : check_item(file, node, &need->id, draft);
}

static vx_err read_needs(const reading *file, const vx_json *node, recipe_draft *draft) {
    const vx_json *needs = NULL;
    VX_TRY(vx_json_array(node, "needs", 1, VX_GRID_SLOTS, &needs));
    VX_EACH (item, needs)
        VX_TRY(read_need(file, item, draft, &draft->recipe.needs[draft->recipe.need_count++]));
    return VX_OK;
}

/* By the exact character, whereas other keys match in any letter case. */
static const vx_json *key_entry(const vx_json *key, char symbol) {
    VX_EACH (member, key)
        if (member->key[0] == symbol && !member->key[1])
            return member;
    return NULL;
}

/* Drops the rows and columns that are empty all along an edge. */
static void trim_shape(const vx_item_filter grid[VX_GRID_SLOTS], vx_item_recipe *recipe) {
    int left = VX_GRID_SIDE, top = VX_GRID_SIDE, right = -1, bottom = -1;
    for (int slot = 0; slot < VX_GRID_SLOTS; slot++)
        if (grid[slot].id.text[0]) {
            left = VX_MIN(left, slot % VX_GRID_SIDE);
            right = VX_MAX(right, slot % VX_GRID_SIDE);
            top = VX_MIN(top, slot / VX_GRID_SIDE);
            bottom = slot / VX_GRID_SIDE;
        }
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++)
            recipe->needs[recipe->need_count++] = grid[y * VX_GRID_SIDE + x];
    recipe->width = (uint8_t)(right - left + 1);
    recipe->height = (uint8_t)(bottom - top + 1);
}

static vx_err read_shape(const reading *file, const vx_json *node, recipe_draft *draft) {
    const vx_json *rows = NULL, *key = NULL;
    vx_item_filter grid[VX_GRID_SLOTS] = {0};
    VX_TRY(vx_json_array(node, "shape", 1, VX_GRID_SIDE, &rows));
    VX_TRY(vx_json_require(node, "key"));
    key = vx_json_get(node, "key");
    if (!json_is_object(key->value))
        return vx_json_fail(key, "it must be an object from characters to items");
    for (size_t y = 0; y < rows->count; y++) {
        const char *row = "";
        VX_TRY(vx_json_string(&rows->items[y], NULL, VX_ID_SIZE, &row));
        if (strlen(row) > VX_GRID_SIDE)
            return vx_json_fail(&rows->items[y], "a row has at most %d ASCII characters",
                                VX_GRID_SIDE);
        for (size_t x = 0; row[x]; x++) {
            if (row[x] == ' ')
                continue;
            const vx_json *entry = key_entry(key, row[x]);
            if (!entry)
                return vx_json_fail(&rows->items[y],
                                    "character %zu is not in \"key\"; a space is a gap", x + 1);
            VX_TRY(read_need(file, entry, draft, &grid[y * VX_GRID_SIDE + x]));
        }
    }
    trim_shape(grid, &draft->recipe);
    return draft->recipe.need_count ? VX_OK : vx_json_fail(rows, "the shape is empty");
}

static vx_err read_recipe(reading *file, vx_json *node) {
    recipe_draft draft = {0};
    vx_item_recipe *recipe = &draft.recipe;
    int count = 1;
    VX_TRY(claim_id(file, node, &recipe->id));
    if (!vx_id_belongs_to(&recipe->id, file->mod))
        return vx_json_fail(node, "the mod %s may define only %s: recipes", file->mod, file->mod);
    VX_TRY(vx_json_check_keys(
        node, VX_JSON_KEYS("kind", "shape", "key", "needs", "makes", "count", "seconds")));
    const bool shaped = vx_json_get(node, "shape");
    if (shaped == (vx_json_get(node, "needs") != NULL) || (!shaped && vx_json_get(node, "key")))
        return vx_json_fail(node, "give either \"needs\", or \"shape\" and \"key\"");
    VX_TRY(vx_json_id(node, "kind", file->mod, &recipe->kind));
    VX_TRY(shaped ? read_shape(file, node, &draft) : read_needs(file, node, &draft));
    VX_TRY(vx_json_require(node, "makes"));
    VX_TRY(vx_json_id(node, "makes", file->mod, &recipe->makes));
    VX_TRY(check_item(file, vx_json_get(node, "makes"), &recipe->makes, &draft));
    VX_TRY(vx_json_int(node, "count", 1, VX_MAX_STACK, &count));
    VX_TRY(vx_json_float(node, "seconds", 0, MAX_SECONDS, &recipe->seconds));
    recipe->count = (uint32_t)count;
    if (file->items->recipes.count == VX_MAX_ITEM_RECIPES)
        return vx_json_fail(node, "a game has at most %d recipes", VX_MAX_ITEM_RECIPES);
    if (!draft.left_out)
        vx_array_push(&file->items->recipes, *recipe);
    return VX_OK;
}

/* ---- Files ---- */

typedef vx_err entry_reader(reading *file, vx_json *node);

static vx_err read_entries(reading *file, const vx_json *root, const char *name,
                           entry_reader *read_entry) {
    const vx_json *entries = NULL;
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", name)));
    VX_TRY(vx_json_object(root, name, &entries));
    if (entries->count > VX_MAX_ITEMS_PER_MOD)
        return vx_json_fail(entries, "a mod has at most %d %s", VX_MAX_ITEMS_PER_MOD, name);
    VX_EACH (node, entries)
        VX_TRY(read_entry(file, node));
    return VX_OK;
}

/* Each mod's NAME.json, if it has one. */
static vx_err read_files(vx_items *items, const vx_item_sources *sources, const char *name,
                         entry_reader *read_entry) {
    for (size_t i = 0; i < sources->mod_count; i++) {
        reading file = {items, sources, .mod = sources->mods[i]};
        char *path = vx_format("game/%s/%s.json", file.mod, name);
        vx_json *root = NULL;
        vx_err err = vx_json_load(sources->vfs, path, &root);
        free(path);
        if (err == VX_ERR_NOT_FOUND)
            continue;
        if (!err) {
            err = read_entries(&file, root, name, read_entry);
            vx_json_free(root);
        }
        vx_map_free(&file.nodes_by_id);
        VX_TRY(vx_context(err, "mod %s", file.mod));
    }
    return VX_OK;
}

vx_err vx_items_load(vx_items *items, const vx_item_sources *sources) {
    items->types.renames = &sources->blocks->renames.items;
    define_block_items(&items->types, sources->blocks);
    VX_TRY(read_files(items, sources, "items", read_item));
    VX_TRY(vx_dig_rules_load(&items->dig_rules, &items->types, sources));
    return read_files(items, sources, "recipes", read_recipe);
}
