/* A recipe from the game's data. docs/modding/terrain.md describes the files. */
#include <ctype.h>
#include <stdio.h>

#include "world/blocks/voxels_file.h"
#include "world/terrain/environment.h"
#include "world/terrain/generator.h"
#include "world/terrain/recipe_files.h"

enum { FORMAT = 1, MAX_KEYS = 32, PATH_SIZE = VX_ID_SIZE + 32 };

#define NOISE_KEYS VX_NOISE_FIELD_KEYS, "caves"

/* The first level at or above `value`. One past the limit stands for all that lies beyond. */
static int level_from(float value, int field) {
    double scale = field == VX_SOLIDITY ? VX_LEVELS_PER_BLOCK : VX_LEVELS_PER_UNIT;
    return (int)ceil(VX_CLAMP(value * scale, -VX_LEVEL_LIMIT, VX_LEVEL_LIMIT + 1));
}

vx_levels vx_levels_of_ranges(const vx_range ranges[VX_NOISE_FIELDS]) {
    vx_levels levels;
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        levels.min[field] = (int16_t)level_from(ranges[field].min, field);
        levels.max[field] = (int16_t)(level_from(ranges[field].max, field) - 1);
    }
    return levels;
}

/* Reads the table's numbers from an object that may hold `other_keys` too. */
static vx_err read_numbers(const vx_json *node, const vx_terrain_number *table,
                           const char *const *other_keys, void *owner) {
    const char *keys[MAX_KEYS] = {0};
    size_t count = 0;
    for (const vx_terrain_number *number = table; number->key; number++)
        keys[count++] = number->key;
    while (*other_keys)
        keys[count++] = *other_keys++;
    VX_ASSERT(count < MAX_KEYS);
    VX_TRY(vx_json_check_keys(node, keys));
    for (const vx_terrain_number *number = table; number->key; number++) {
        float *value = vx_terrain_number_in(number, owner);
        *value = number->initial;
        VX_TRY(vx_json_float(node, number->key, number->min, number->max, value));
    }
    return VX_OK;
}

static vx_err read_wave(const vx_json *node, vx_wave *wave) {
    const vx_json *pair = NULL;
    int size = 0;
    VX_TRY(vx_json_array(node, NULL, 2, 2, &pair));
    if (pair->count == 2) {
        VX_TRY(vx_json_int(&pair->items[0], NULL, VX_CHUNK_SIDE, 1 << VX_MAX_WAVE_BITS, &size));
        VX_TRY(vx_json_float(&pair->items[1], NULL, 0, VX_MAX_AMPLITUDE, &wave->amplitude));
    }
    if (size == 0 || size & (size - 1))
        return vx_json_fail(node, "a wave is [size, amplitude], and its size a power of two");
    wave->size_bits = (uint8_t)__builtin_ctz((unsigned)size);
    return VX_OK;
}

static vx_err read_noises(const vx_json *root, vx_recipe *recipe) {
    static const char *const keys[VX_NOISES] = {NOISE_KEYS};
    for (int i = 0; i < VX_NOISES; i++) {
        vx_terrain_noise *noise = &recipe->noises[i];
        const vx_json *node = vx_json_get(root, keys[i]), *waves = NULL;
        VX_TRY(read_numbers(node, vx_noise_numbers, VX_JSON_KEYS("waves"), noise));
        VX_TRY(vx_json_array(node, "waves", 0, VX_MAX_WAVES, &waves));
        VX_EACH (wave, waves)
            VX_TRY(read_wave(wave, &noise->waves[noise->wave_count++]));
    }
    return VX_OK;
}

vx_err vx_draft_read_type(const vx_recipe_draft *file, const vx_json *node, const char *key,
                          uint16_t *type) {
    vx_id id = {""};
    if (key)
        VX_TRY(vx_json_require(node, key));
    VX_TRY(vx_json_id(node, key, file->mod, &id));
    VX_TRY(
        vx_json_context(vx_json_get(node, key), vx_block_types_find(file->types, id.text, type)));
    if (vx_block_flags(file->types, *type) & VX_BLOCK_MISSING)
        return vx_json_fail(vx_json_get(node, key), "no loaded mod defines %s", id.text);
    return VX_OK;
}

static vx_err read_sizes(vx_recipe_draft *file, const vx_json *root) {
    const vx_json *list = NULL;
    VX_TRY(vx_json_array(root, "sizes", 0, VX_MAX_PLANETOID_SIZES, &list));
    VX_EACH (node, list) {
        vx_planetoid_size size = {0};
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("radius", "core", "major")));
        VX_TRY(vx_json_require(node, "radius"));
        VX_TRY(vx_json_int(node, "radius", VX_MIN_PLANETOID_RADIUS, VX_MAX_PLANETOID_RADIUS,
                           &size.radius));
        VX_TRY(vx_draft_read_type(file, node, "core", &size.core));
        VX_TRY(vx_json_bool(node, "major", &size.major));
        vx_array_push(&file->recipe.sizes, size);
    }
    return VX_OK;
}

static vx_err read_fixtures(vx_recipe_draft *file, const vx_json *root) {
    const vx_json *list = NULL;
    VX_TRY(vx_json_array(root, "fixtures", 0, VX_MAX_FIXTURES, &list));
    VX_EACH (node, list) {
        vx_fixture fixture = {0};
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("block", "at", "spacing")));
        VX_TRY(vx_draft_read_type(file, node, "block", &fixture.type));
        VX_TRY(vx_json_require(node, "at"));
        VX_TRY(vx_json_ivec3(node, "at", -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1, &fixture.at));
        VX_TRY(vx_json_ivec3(node, "spacing", 0, VX_MAX_FIXTURE_SPACING, &fixture.spacing));
        vx_array_push(&file->recipe.fixtures, fixture);
    }
    return VX_OK;
}

static vx_err read_accepted(const vx_json *root, vx_recipe *recipe) {
    const vx_json *list = NULL;
    recipe->exclusive = vx_json_get(root, "accepts") != NULL;
    VX_TRY(vx_json_array(root, "accepts", 0, VX_MAX_ACCEPTED_MODS, &list));
    VX_EACH (node, list) {
        const char *name = "";
        vx_accepted_mod mod = {""};
        VX_TRY(vx_json_string(node, NULL, sizeof mod.name - 1, &name));
        for (size_t i = 0; name[i]; i++)
            mod.name[i] = (char)tolower((unsigned char)name[i]);
        VX_TRY(vx_json_context(node, vx_id_check_namespace(mod.name)));
        vx_array_push(&recipe->accepted, mod);
    }
    return VX_OK;
}

static vx_err read_terrain(vx_recipe_draft *file, const vx_json *root) {
    int layout = 0;
    VX_TRY(read_numbers(root, vx_terrain_numbers,
                        VX_JSON_KEYS("format", "layout", "sizes", "fixtures", "accepts",
                                     "structures", VX_ENVIRONMENT_KEYS, NOISE_KEYS),
                        &file->recipe));
    VX_TRY(vx_json_require(root, "layout"));
    VX_TRY(vx_json_word(root, "layout", VX_JSON_KEYS("plane", "bodies"), &layout));
    file->recipe.layout = (vx_layout)layout;
    VX_TRY(read_noises(root, &file->recipe));
    VX_TRY(read_sizes(file, root));
    VX_TRY(read_fixtures(file, root));
    VX_TRY(read_accepted(root, &file->recipe));
    VX_TRY(vx_environment_read(root, &(vx_environment){0})); /* only to check it */
    return vx_json_context(root, vx_recipe_check(&file->recipe));
}

static vx_err read_biomes(vx_recipe_draft *file, const vx_json *root) {
    const vx_json *biomes = NULL;
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "biomes")));
    VX_TRY(vx_json_object(root, "biomes", &biomes));
    VX_EACH (node, biomes) {
        vx_biome biome;
        vx_range ranges[VX_NOISE_FIELDS];
        char owner[VX_NAMESPACE_SIZE];
        VX_TRY(vx_json_context(node, vx_id_parse(node->key, file->mod, &biome.id)));
        vx_id_namespace(&biome.id, owner);
        if (strcmp(owner, file->mod) != 0)
            return vx_json_fail(node, "the mod %s may define only %s: biomes", file->mod,
                                file->mod);
        if (file->recipe.biomes.count == VX_MAX_BIOMES)
            return vx_json_fail(node, "a game has at most %d biomes", VX_MAX_BIOMES);
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS(VX_NOISE_FIELD_KEYS, "terrains")));
        VX_TRY(vx_ranges_read(node, ranges));
        biome.levels = vx_levels_of_ranges(ranges);
        vx_terrain_list terrains = {0};
        VX_TRY(vx_terrain_list_read(&terrains, file->vfs, file->mod, node));
        if (!vx_recipe_admits(&file->recipe, file->mod, &terrains))
            biome.levels.min[VX_SOLIDITY] = VX_LEVEL_LIMIT + 1;
        vx_array_push(&file->recipe.biomes, biome);
    }
    return VX_OK;
}

static vx_err read_structures(vx_recipe_draft *file, const vx_json *root) {
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "structures")));
    return vx_draft_read_structures(file, root, false);
}

/* A file that the mod need not have. */
static vx_err load(vx_recipe_draft *file, const char *mod, const char *name,
                   vx_err (*parse)(vx_recipe_draft *, const vx_json *)) {
    char path[PATH_SIZE];
    snprintf(file->mod, sizeof file->mod, "%s", mod);
    snprintf(path, sizeof path, "game/%s/%s", mod, name);
    if (!vx_vfs_exists(file->vfs, path))
        return VX_OK;
    vx_json *root = NULL;
    VX_TRY(vx_json_load(file->vfs, path, &root));
    vx_err err = vx_json_check_format(root, FORMAT);
    if (!err)
        err = parse(file, root);
    vx_json_free(root);
    return err;
}

/* Names the terrains that do exist. */
static vx_err no_such_terrain(const vx_vfs *vfs, const vx_id *terrain, const char *const *mods,
                              size_t mod_count) {
    vx_writer names = {0};
    for (size_t i = 0; i < mod_count; i++) {
        char path[PATH_SIZE];
        vx_vfs_listing listing = {0};
        snprintf(path, sizeof path, "game/%s/terrains", mods[i]);
        if (vx_vfs_list(vfs, path, &listing))
            continue;
        VX_EACH (entry, &listing) {
            const char *dot = strrchr(entry->name, '.');
            if (!dot || strcmp(dot, ".json") != 0)
                continue;
            char *name = vx_format("%s%s:%.*s", names.size ? ", " : "; use one of ", mods[i],
                                   (int)(dot - entry->name), entry->name);
            vx_write_raw(&names, name, strlen(name));
            free(name);
        }
        vx_vfs_listing_free(&listing);
    }
    vx_write_u8(&names, 0);
    vx_error_set("there is no terrain %s%s", terrain->text, (const char *)names.data);
    vx_writer_free(&names);
    return VX_ERR_NOT_FOUND;
}

/* By identifier, so that the blocks do not depend on the numbers that a world gave its types. */
static int compare_types(const void *a, const void *b, void *types) {
    return strcmp(vx_block_type_of(types, *(const uint16_t *)a)->id.text,
                  vx_block_type_of(types, *(const uint16_t *)b)->id.text);
}

static void add_rules(const vx_block_types *types, vx_recipe *recipe) {
    uint16_t *order = vx_alloc(types->all.count, sizeof *order);
    for (size_t i = 0; i < types->all.count; i++)
        order[i] = (uint16_t)i;
    qsort_r(order, types->all.count, sizeof *order, compare_types, (void *)types);
    for (size_t i = 0; i < types->all.count; i++) {
        const vx_block_type *type = vx_block_type_of(types, order[i]);
        char mod[VX_NAMESPACE_SIZE];
        vx_id_namespace(&type->id, mod);
        for (int n = 0; n < type->occurrence_count; n++)
            if (vx_recipe_admits(recipe, mod, &type->occurrences[n].terrains))
                vx_array_push(&recipe->rules,
                              (vx_rule){order[i], type->occurrences[n].weight,
                                        vx_levels_of_ranges(type->occurrences[n].ranges)});
    }
    free(order);
}

static vx_err gather(vx_recipe_draft *file, const vx_id *terrain, const char *const *mods,
                     size_t mod_count) {
    char path[PATH_SIZE];
    vx_id_namespace(terrain, file->mod);
    snprintf(path, sizeof path, "game/%s/terrains/%.*s.json", file->mod,
             VX_ID_SIZE - (int)strlen(file->mod), vx_id_path(terrain));
    if (!vx_vfs_exists(file->vfs, path))
        return no_such_terrain(file->vfs, terrain, mods, mod_count);
    vx_json *root = NULL;
    VX_TRY(vx_json_load(file->vfs, path, &root));
    vx_err err = vx_json_check_format(root, FORMAT);
    if (!err)
        err = read_terrain(file, root);
    /* The first biome that fits wins, so a later mod's go before those that it builds on. */
    for (size_t i = mod_count; !err && i-- > 0;)
        err = load(file, mods[i], "biomes.json", read_biomes);
    vx_id_namespace(terrain, file->mod);
    if (!err)
        err = vx_draft_read_structures(file, root, true);
    vx_json_free(root);
    VX_TRY(err);
    for (size_t i = 0; i < mod_count; i++)
        VX_TRY(load(file, mods[i], "structures.json", read_structures));
    add_rules(file->types, &file->recipe);
    return vx_recipe_check(&file->recipe);
}

vx_err vx_recipe_build(const vx_vfs *vfs, const vx_block_types *types, const vx_id *terrain,
                       const char *const *mods, size_t mod_count, uint64_t seed,
                       vx_writer *recipe) {
    vx_recipe_draft file = {
        .vfs = vfs, .types = types, .recipe = {.seed = seed, .terrain = *terrain}};
    vx_err err = gather(&file, terrain, mods, mod_count);
    if (!err)
        vx_recipe_write(&file.recipe, recipe);
    vx_recipe_free(&file.recipe);
    return err;
}
