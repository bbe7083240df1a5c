/* A recipe's structures from a terrain file or a mod's structures.json. */
#include "world/blocks/layers.h"
#include "world/blocks/voxels_file.h"
#include "world/terrain/recipe_files.h"

enum { LEVEL_FORMAT = 1, DEFAULT_WEIGHT = 100 };

/* What holds for all levels of one entry. */
typedef struct entry_rules {
    vx_number_list soft;
    bool air;
    int sink;
} entry_rules;

static vx_err read_types(const vx_recipe_draft *file, const vx_json *node, const char *key,
                         vx_number_list *types) {
    const vx_json *list = NULL;
    VX_TRY(vx_json_array(node, key, 0, VX_MAX_SCATTER_CONDITIONS, &list));
    VX_EACH (item, list) {
        uint16_t type = 0;
        if (!vx_json_get(item, NULL))
            return vx_json_fail(item, "a block type must be an identifier, not null");
        VX_TRY(vx_draft_read_type(file, item, NULL, &type));
        vx_array_push(types, type);
    }
    return VX_OK;
}

static vx_err read_biomes(const vx_recipe_draft *file, const vx_json *node,
                          vx_number_list *biomes) {
    const vx_json *list = NULL;
    VX_TRY(vx_json_array(node, "biomes", 0, VX_MAX_SCATTER_CONDITIONS, &list));
    VX_EACH (item, list) {
        vx_id id = {""};
        size_t place = 0;
        VX_TRY(vx_json_id(item, NULL, file->mod, &id));
        VX_TRY(vx_json_context(item, vx_recipe_find_biome(&file->recipe, &id, &place)));
        vx_array_push(biomes, (uint16_t)place);
    }
    return VX_OK;
}

static vx_structure_block entry_of(const vx_recipe_draft *file, const entry_rules *rules,
                                   vx_block block) {
    if (vx_block_type_number(block) == VX_AIR)
        return (vx_structure_block){VX_AIR, rules->air ? VX_CELL_REPLACES : VX_CELL_KEEPS, false};
    vx_structure_block entry = {block, VX_CELL_REPLACES,
                                vx_block_type_has_sides(vx_block_type_of(file->types, block))};
    VX_EACH (type, &rules->soft)
        if (*type == vx_block_type_number(block))
            entry.effect = VX_CELL_FILLS_AIR;
    return entry;
}

static vx_err check_room(const vx_recipe_draft *file, vx_ivec3 size) {
    size_t total = vx_structure_volume(size);
    VX_EACH (shape, &file->recipe.structures.shapes)
        total += vx_structure_volume(shape->size);
    if (total > VX_MAX_STRUCTURE_BLOCKS)
        return vx_fail(VX_ERR_LIMIT,
                       "with it, the terrain's structures have %zu blocks; the limit is %d", total,
                       VX_MAX_STRUCTURE_BLOCKS);
    return VX_OK;
}

static vx_err take_palette(const vx_recipe_draft *file, const vx_json *blocks,
                           const vx_palette *palette, const entry_rules *rules,
                           vx_structure_shape *shape) {
    VX_EACH (block, palette) {
        if (vx_block_flags(file->types, *block) & VX_BLOCK_MISSING)
            return vx_json_fail(vx_json_get(blocks, "palette"), "no loaded mod defines %s",
                                vx_block_type_of(file->types, *block)->id.text);
        vx_array_push(&shape->palette, entry_of(file, rules, *block));
    }
    return VX_OK;
}

static vx_err read_shape(vx_recipe_draft *file, const vx_json *root, const entry_rules *rules) {
    const vx_json *blocks = NULL;
    vx_ivec3 size = {0};
    VX_TRY(vx_json_check_format(root, LEVEL_FORMAT));
    VX_TRY(vx_json_require(root, "blocks"));
    VX_TRY(vx_json_object(root, "blocks", &blocks));
    VX_TRY(vx_json_require(blocks, "size"));
    VX_TRY(vx_json_require(blocks, "layers"));
    VX_TRY(vx_json_require(blocks, "palette"));
    VX_TRY(vx_json_ivec3(blocks, "size", 1, VX_MAX_STRUCTURE_SIDE, &size));
    VX_TRY(check_room(file, size));
    vx_structures *structures = &file->recipe.structures;
    vx_array_push(&structures->shapes, (vx_structure_shape){.size = size});
    vx_structure_shape *shape = &structures->shapes.items[structures->shapes.count - 1];
    VX_TRY(vx_layers_read(blocks, size, VX_MAX_STRUCTURE_PALETTE, &shape->cells));
    vx_palette palette = {0};
    vx_err err = vx_palette_read(blocks, file->types, &palette);
    if (!err)
        err = take_palette(file, blocks, &palette, rules, shape);
    vx_array_free(&palette);
    return err;
}

static vx_err load_shape(vx_recipe_draft *file, const vx_id *level, const entry_rules *rules) {
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(level, mod);
    char *path = vx_format("game/%s/levels/%s.json", mod, vx_id_path(level));
    vx_json *root = NULL;
    vx_err err = vx_json_load(file->vfs, path, &root);
    free(path);
    VX_TRY(err);
    err = read_shape(file, root, rules);
    vx_json_free(root);
    return err;
}

static vx_err read_level(vx_recipe_draft *file, const vx_json *node, const entry_rules *rules) {
    vx_id level = {""};
    VX_TRY(vx_json_id(node, NULL, file->mod, &level));
    if (!level.text[0])
        return vx_json_fail(node, "a level must be an identifier, not null");
    return vx_json_context(node, load_shape(file, &level, rules));
}

static vx_err read_single_block(vx_recipe_draft *file, const vx_json *node,
                                const entry_rules *rules) {
    uint16_t type = 0;
    vx_structure_shape shape = {.size = vx_i3(1, 1, 1)};
    VX_TRY(vx_draft_read_type(file, node, "block", &type));
    VX_TRY(vx_json_context(node, check_room(file, shape.size)));
    shape.cells = vx_alloc(1, sizeof *shape.cells);
    vx_array_push(&shape.palette, entry_of(file, rules, type));
    vx_array_push(&file->recipe.structures.shapes, shape);
    return VX_OK;
}

/* A level's identifier, or an object. */
static vx_err read_variant(vx_recipe_draft *file, const vx_json *node, const entry_rules *rules,
                           vx_scatter *scatter) {
    int weight = DEFAULT_WEIGHT, sink = rules->sink;
    if (json_is_object(node->value)) {
        const vx_json *level = vx_json_get(node, "level");
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("level", "block", "weight", "sink")));
        VX_TRY(vx_json_int(node, "weight", 1, UINT16_MAX, &weight));
        VX_TRY(vx_json_int(node, "sink", -VX_MAX_SINK, VX_MAX_SINK, &sink));
        if (!level == !vx_json_get(node, "block"))
            return vx_json_fail(node, "give it either a level or a block");
        VX_TRY(level ? read_level(file, level, rules) : read_single_block(file, node, rules));
    } else {
        VX_TRY(read_level(file, node, rules));
    }
    const size_t shape = file->recipe.structures.shapes.count - 1;
    const vx_ivec3 size = file->recipe.structures.shapes.items[shape].size;
    vx_scatter_add_variant(
        scatter, (vx_variant){(uint16_t)weight, (uint16_t)shape, sink, vx_extent_of(size, sink)});
    return VX_OK;
}

static vx_err read_variants(vx_recipe_draft *file, const vx_json *node, entry_rules *rules,
                            vx_scatter *scatter) {
    const vx_json *levels = NULL;
    VX_TRY(read_types(file, node, "soft", &rules->soft));
    VX_TRY(vx_json_bool(node, "air", &rules->air));
    VX_TRY(vx_json_int(node, "sink", -VX_MAX_SINK, VX_MAX_SINK, &rules->sink));
    VX_TRY(vx_json_require(node, "levels"));
    VX_TRY(vx_json_array(node, "levels", 1, VX_MAX_VARIANTS, &levels));
    VX_EACH (item, levels)
        VX_TRY(read_variant(file, item, rules, scatter));
    return VX_OK;
}

static vx_err read_near_spawn(const vx_json *node, vx_scatter *scatter) {
    const vx_json *list = NULL, *pair = NULL;
    VX_TRY(vx_json_array(node, "near_spawn", 0, VX_MAX_SPAWN_OFFSETS, &list));
    VX_EACH (item, list) {
        vx_spawn_offset offset = {0};
        VX_TRY(vx_json_array(item, NULL, 2, 2, &pair));
        if (pair->count != 2)
            return vx_json_fail(item, "a place is [x, z], counted from the spawn");
        VX_TRY(vx_json_int(&pair->items[0], NULL, -VX_MAX_SCATTER_SPACING, VX_MAX_SCATTER_SPACING,
                           &offset.x));
        VX_TRY(vx_json_int(&pair->items[1], NULL, -VX_MAX_SCATTER_SPACING, VX_MAX_SCATTER_SPACING,
                           &offset.z));
        vx_array_push(&scatter->near_spawn, offset);
    }
    return VX_OK;
}

/* After the variants, whose width decides what spacing will do. */
static vx_err read_grid(const vx_json *node, vx_scatter *scatter) {
    VX_TRY(read_near_spawn(node, scatter));
    if (!scatter->near_spawn.count)
        VX_TRY(vx_json_require(node, "spacing"));
    scatter->spacing = VX_MAX_SCATTER_SPACING;
    VX_TRY(vx_json_int(node, "spacing", 1, VX_MAX_SCATTER_SPACING, &scatter->spacing));
    if (scatter->spacing < vx_least_spacing(scatter->extent))
        return vx_json_fail(vx_json_get(node, "spacing"),
                            "use at least %d, half the width of its widest level",
                            vx_least_spacing(scatter->extent));
    scatter->apart = vx_default_apart(scatter);
    VX_TRY(vx_json_int(node, "apart", 1, scatter->spacing, &scatter->apart));
    float chance = 1;
    VX_TRY(vx_json_float(node, "chance", 0, 1, &chance));
    scatter->chance = vx_json_get(node, "spacing") ? (int32_t)(chance * VX_CERTAIN) : 0;
    VX_TRY(vx_json_int(node, "clearing", 0, VX_MAX_SCATTER_SPACING, &scatter->clearing));
    return vx_json_bool(node, "turn", &scatter->turns);
}

static vx_err read_conditions(const vx_recipe_draft *file, const vx_json *node,
                              vx_scatter *scatter) {
    vx_range ranges[VX_NOISE_FIELDS];
    int place = 0;
    VX_TRY(vx_ranges_read(node, ranges));
    scatter->levels = vx_levels_of_ranges(ranges);
    VX_TRY(vx_json_word(node, "place", VX_JSON_KEYS("surface", "caves"), &place));
    scatter->in_caves = place == 1;
    VX_TRY(vx_json_int(node, "slope", 0, VX_MAX_SLOPE, &scatter->slope));
    if (scatter->in_caves && scatter->slope != VX_ANY_SLOPE)
        return vx_json_fail(vx_json_get(node, "slope"), "it is only for the surface");
    VX_TRY(read_types(file, node, "ground", &scatter->ground));
    return read_biomes(file, node, &scatter->biomes);
}

static vx_err read_entry(vx_recipe_draft *file, const vx_json *node, bool own) {
    vx_id id;
    vx_terrain_list terrains = {0};
    VX_TRY(vx_json_context(node, vx_id_parse(node->key, file->mod, &id)));
    if (!vx_id_belongs_to(&id, file->mod))
        return vx_json_fail(node, "the mod %s may define only %s: structures", file->mod,
                            file->mod);
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("levels", "spacing", "chance", "apart",
                                                 "near_spawn", "clearing", "place", "ground",
                                                 "biomes", "slope", "sink", "turn", "air", "soft",
                                                 VX_NOISE_FIELD_KEYS, own ? NULL : "terrains")));
    VX_TRY(vx_terrain_list_read(&terrains, file->vfs, file->mod, node));
    if (!own && !vx_recipe_admits(&file->recipe, file->mod, &terrains))
        return VX_OK;
    vx_structures *structures = &file->recipe.structures;
    if (structures->scatters.count == VX_MAX_SCATTERS)
        return vx_json_fail(node, "a terrain has at most %d kinds of structure", VX_MAX_SCATTERS);
    /* By its name, so that it stays where it is when other entries come and go. */
    vx_array_push(&structures->scatters, (vx_scatter){.salt = vx_key_string(id.text).low + own,
                                                      .clearing = VX_DEFAULT_CLEARING,
                                                      .slope = VX_ANY_SLOPE,
                                                      .turns = true});
    vx_scatter *scatter = &structures->scatters.items[structures->scatters.count - 1];
    entry_rules rules = {0};
    const vx_err err = read_variants(file, node, &rules, scatter);
    vx_array_free(&rules.soft);
    VX_TRY(err);
    VX_TRY(read_grid(node, scatter));
    return read_conditions(file, node, scatter);
}

vx_err vx_draft_read_structures(vx_recipe_draft *file, const vx_json *root, bool own) {
    const vx_json *entries = NULL;
    VX_TRY(vx_json_object(root, "structures", &entries));
    VX_EACH (node, entries)
        VX_TRY(read_entry(file, node, own));
    return VX_OK;
}
