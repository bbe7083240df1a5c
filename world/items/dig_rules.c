#include "world/items/dig_rules.h"

#include "world/blocks/voxels_file.h"
#include "world/items/item_sources.h"

enum { DEFAULT_HARDNESS = 1 };

typedef struct loading {
    vx_dig_rules *rules;
    const vx_item_types *items;
    const vx_item_sources *sources;
    const char *mod;
} loading;

/* What names another mod passes, so that a dependency can be optional. */
static bool is_of_loaded_mod(const loading *load, const vx_id *id) {
    for (size_t i = 0; i < load->sources->mod_count; i++)
        if (vx_id_belongs_to(id, load->sources->mods[i]))
            return true;
    return false;
}

static vx_err read_count(const vx_json *node, vx_block_drop *drop) {
    if (!node || !json_is_array(node->value)) {
        VX_TRY(vx_json_int(node, NULL, 1, VX_MAX_DROP_COUNT, &drop->min));
        drop->max = drop->min;
        return VX_OK;
    }
    const vx_json *ends;
    VX_TRY(vx_json_array(node, NULL, 2, 2, &ends));
    VX_EACH (end, ends)
        if (!vx_json_get(end, NULL))
            return vx_json_fail(end, "write [least, most], with two numbers");
    VX_TRY(vx_json_int(&ends->items[0], NULL, 0, VX_MAX_DROP_COUNT, &drop->min));
    return vx_json_int(&ends->items[1], NULL, drop->min, VX_MAX_DROP_COUNT, &drop->max);
}

static vx_err read_drop(const loading *load, const vx_json *node, vx_block_drop *drop) {
    *drop = (vx_block_drop){.min = 1, .max = 1, .chance = 1};
    const bool bare = json_is_string(node->value);
    if (!bare) {
        if (!json_is_object(node->value))
            return vx_json_fail(node, "a drop is an item's identifier, or an object with \"item\"");
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("item", "count", "chance")));
        VX_TRY(vx_json_require(node, "item"));
        VX_TRY(read_count(vx_json_get(node, "count"), drop));
        VX_TRY(vx_json_float(node, "chance", 0, 1, &drop->chance));
    }
    VX_TRY(vx_json_id(node, bare ? NULL : "item", load->mod, &drop->item));
    drop->item = *vx_renamed(load->items->renames, &drop->item);
    const vx_item_type *type;
    return is_of_loaded_mod(load, &drop->item)
               ? vx_json_context(node, vx_item_types_find(load->items, drop->item.text, &type))
               : VX_OK;
}

static vx_err read_keys(const loading *load, const vx_json *node, vx_dig_rule *rule) {
    const vx_json *drops;
    VX_TRY(vx_json_float(node, "hardness", 0, VX_MAX_DIG_SECONDS, &rule->hardness));
    VX_TRY(vx_json_int(node, "level", 0, VX_MAX_DIG_LEVEL, &rule->level));
    VX_TRY(vx_json_array(node, "drops", 0, VX_MAX_BLOCK_DROPS, &drops));
    if (vx_json_get(node, "drops"))
        rule->drops.count = 0;
    VX_EACH (each, drops) {
        vx_block_drop drop;
        VX_TRY(read_drop(load, each, &drop));
        vx_array_push(&rule->drops, drop);
    }
    return VX_OK;
}

static vx_err read_block(const loading *load, const vx_json *node, bool is_change) {
    const vx_block_types *blocks = load->sources->blocks;
    vx_id id;
    uint16_t number;
    VX_TRY(vx_json_context(node, vx_id_parse(node->key, load->mod, &id)));
    id = *vx_block_types_present_id(blocks, &id);
    if (is_change)
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("hardness", "level", "drops")));
    /* A block that is new in the file of a mod that has not been reloaded is not known either. */
    if (!(is_change && is_of_loaded_mod(load, &id)) && !vx_block_types_look_up(blocks, &id, NULL)) {
        vx_dig_rule unused = {0};
        const vx_err err = is_change ? read_keys(load, node, &unused) : VX_OK;
        vx_array_free(&unused.drops);
        return err;
    }
    VX_TRY(vx_json_context(node, vx_block_types_find(blocks, id.text, &number)));
    return read_keys(load, node, &load->rules->items[number]);
}

static vx_err read_section(const loading *load, const vx_json *root, bool changes) {
    const vx_json *section;
    VX_TRY(vx_json_object(root, changes ? "changes" : "blocks", &section));
    if (section->count > VX_MAX_TYPES_PER_MOD)
        return vx_json_fail(section, "a mod lists at most %d block types here",
                            VX_MAX_TYPES_PER_MOD);
    VX_EACH (node, section)
        VX_TRY(read_block(load, node, changes));
    return VX_OK;
}

/* `roots` has a place for each mod. Changes come last, since they may name a later mod's block. */
static vx_err read_files(loading *load, vx_json **roots) {
    const vx_item_sources *sources = load->sources;
    for (size_t i = 0; i < sources->mod_count; i++) {
        char *path = vx_format("game/%s/voxels.json", sources->mods[i]);
        const vx_err err = vx_json_load(sources->vfs, path, &roots[i]);
        free(path);
        if (err && err != VX_ERR_NOT_FOUND)
            return err;
    }
    for (int changes = 0; changes < 2; changes++)
        for (size_t i = 0; i < sources->mod_count; i++) {
            load->mod = sources->mods[i];
            if (roots[i])
                VX_TRY(vx_context(read_section(load, roots[i], changes), "mod %s", load->mod));
        }
    return VX_OK;
}

vx_err vx_dig_rules_load(vx_dig_rules *rules, const vx_item_types *items,
                         const vx_item_sources *sources) {
    VX_EACH (type, &sources->blocks->all) {
        vx_dig_rule rule = {.hardness = DEFAULT_HARDNESS};
        vx_array_push(&rule.drops, (vx_block_drop){(*type)->id, 1, 1, 1});
        vx_array_push(rules, rule);
    }
    vx_json **roots = vx_alloc(sources->mod_count + 1, sizeof(vx_json *));
    const vx_err err = read_files(&(loading){rules, items, sources, NULL}, roots);
    for (size_t i = 0; i < sources->mod_count; i++)
        vx_json_free(roots[i]);
    free((void *)roots);
    return err;
}

void vx_dig_rules_free(vx_dig_rules *rules) {
    VX_EACH (rule, rules)
        vx_array_free(&rule->drops);
    vx_array_free(rules);
}
