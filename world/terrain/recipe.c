/* A recipe as bytes. */
#include "world/terrain/recipe.h"

#include "core/number.h"
#include "core/text.h"
#include "world/terrain/recipe_fields.h"

const vx_terrain_number vx_terrain_numbers[] = {
    {"relief", offsetof(vx_recipe, relief), 0, 0, VX_MAX_AMPLITUDE,
     "The greatest height and depth of the hills, in blocks"},
    {"cave_width", offsetof(vx_recipe, cave_width), 0, 0, 1,
     "The `caves` noise is drawn twice. A block is hollow where the two magnitudes add up to less "
     "than this"},
    {"cave_swell", offsetof(vx_recipe, cave_swell), 0, 0, 1,
     "This times the richness, where that is positive, is added to `cave_width`"},
    {"cave_roof", offsetof(vx_recipe, cave_roof), 5, -VX_SKY_HEIGHT, 100,
     "Blocks left over the caves"},
    {"open_share", offsetof(vx_recipe, open_share), 0, 0, 1,
     "For `bodies`: the share of major bodies whose caves have no roof"},
    {"spacing", offsetof(vx_recipe, spacing), 208, 64, 1024,
     "For `bodies`: the grid's step. It is a multiple of 16, and at least 2 × (largest radius + "
     "`jitter`) + `gap`"},
    {"jitter", offsetof(vx_recipe, jitter), 8, 0, 256,
     "For `bodies`: how far a major body may lie from its node on each axis"},
    {"gap", offsetof(vx_recipe, gap), 9, 0, 64,
     "For `bodies`: blocks between a linking body and its two majors. A link takes the smallest "
     "size that spans them, and is left out if none fits"},
    {"link_share", offsetof(vx_recipe, link_share), 0.5f, 0, 1,
     "For `bodies`: the chance of a link along each axis, besides the one that every node tries"},
    {0},
};

const vx_terrain_number vx_noise_numbers[] = {
    {"base", offsetof(vx_terrain_noise, base), 0, -1, 1, "A constant"},
    {"grain", offsetof(vx_terrain_noise, grain), 0, 0, VX_MAX_AMPLITUDE,
     "The amplitude of a random number that is drawn every 4 blocks"},
    {"spread", offsetof(vx_terrain_noise, spread), 0, 0, 1,
     "Each body adds its own constant, up to this far from 0. For solidity it scales the body's "
     "hills by up to this share instead"},
    {0},
};

static vx_err check_planetoids(const vx_recipe *recipe) {
    int32_t radius = 0;
    bool any_major = false;
    VX_EACH (size, &recipe->sizes) {
        if (size->radius <= radius)
            return vx_fail(VX_ERR_INVALID, "sizes: radius %d follows %d; list them smallest first",
                           size->radius, radius);
        radius = size->radius;
        any_major |= size->major;
    }
    if (!any_major)
        return vx_fail(VX_ERR_INVALID, "sizes: at least one must be major");
    if (floorf(recipe->spacing / VX_CHUNK_SIDE) * VX_CHUNK_SIDE != recipe->spacing)
        return vx_fail(VX_ERR_INVALID, "spacing is %s; use a multiple of %d",
                       VX_NUMBER(recipe->spacing), VX_CHUNK_SIDE);
    float needed = 2 * ((float)radius + recipe->jitter) + recipe->gap;
    if (recipe->spacing < needed)
        return vx_fail(VX_ERR_INVALID, "spacing is %s; bodies of radius %d need at least %s",
                       VX_NUMBER(recipe->spacing), radius, VX_NUMBER(needed));
    return VX_OK;
}

static vx_err check_rules(const vx_recipe *recipe) {
    if (recipe->rules.count > VX_MAX_RULES)
        return vx_fail(VX_ERR_LIMIT, "block types have %zu generation ranges; the limit is %d",
                       recipe->rules.count, VX_MAX_RULES);
    size_t types = 0;
    for (size_t i = 0; i < recipe->rules.count; i++)
        types += i == 0 || recipe->rules.items[i].type != recipe->rules.items[i - 1].type;
    if (types > VX_MAX_RULE_TYPES)
        return vx_fail(VX_ERR_LIMIT, "%zu block types have generation ranges; the limit is %d",
                       types, VX_MAX_RULE_TYPES);
    return VX_OK;
}

vx_err vx_recipe_check(const vx_recipe *recipe) {
    VX_TRY(check_rules(recipe));
    return recipe->layout == VX_LAYOUT_BODIES ? check_planetoids(recipe) : VX_OK;
}

vx_err vx_recipe_find_biome(const vx_recipe *recipe, const vx_id *id, size_t *place) {
    vx_nearest nearest = {.word = id->text};
    for (*place = 0; *place < recipe->biomes.count; ++*place) {
        if (strcmp(recipe->biomes.items[*place].id.text, id->text) == 0)
            return VX_OK;
        vx_nearest_offer(&nearest, recipe->biomes.items[*place].id.text);
    }
    return vx_fail(VX_ERR_NOT_FOUND, "there is no biome \"%s\"; the nearest is %s", id->text,
                   nearest.best ? nearest.best : "none");
}

bool vx_recipe_admits(const vx_recipe *recipe, const char *mod, const vx_terrain_list *terrains) {
    if (terrains->count)
        return vx_terrain_list_has(terrains, &recipe->terrain);
    VX_EACH (accepted, &recipe->accepted)
        if (strcmp(accepted->name, mod) == 0)
            return true;
    return !recipe->exclusive;
}

static void write_numbers(vx_writer *writer, const vx_terrain_number *number, const void *owner) {
    for (; number->key; number++)
        vx_write_f32(writer, *vx_terrain_number_in(number, owner));
}

static void write_noise(vx_writer *writer, const vx_terrain_noise *noise) {
    write_numbers(writer, vx_noise_numbers, noise);
    vx_write_varint(writer, noise->wave_count);
    for (int i = 0; i < noise->wave_count; i++) {
        vx_write_svarint(writer, noise->waves[i].size_bits);
        vx_write_f32(writer, noise->waves[i].amplitude);
    }
}

void vx_recipe_write(const vx_recipe *recipe, vx_writer *writer) {
    vx_write_varint(writer, VX_RECIPE_VERSION);
    vx_write_u64(writer, recipe->seed);
    vx_write_varint(writer, recipe->layout);
    write_numbers(writer, vx_terrain_numbers, recipe);
    for (int i = 0; i < VX_NOISES; i++)
        write_noise(writer, &recipe->noises[i]);
    vx_write_varint(writer, recipe->sizes.count);
    VX_EACH (size, &recipe->sizes) {
        vx_write_svarint(writer, size->radius);
        vx_write_u16(writer, size->core);
        vx_write_bool(writer, size->major);
    }
    vx_write_varint(writer, recipe->fixtures.count);
    VX_EACH (fixture, &recipe->fixtures) {
        vx_write_u16(writer, fixture->type);
        vx_write_ivec3(writer, fixture->at);
        vx_write_ivec3(writer, fixture->spacing);
    }
    vx_write_varint(writer, recipe->rules.count);
    VX_EACH (rule, &recipe->rules) {
        vx_write_u16(writer, rule->type);
        vx_write_u16(writer, rule->weight);
        vx_recipe_write_levels(writer, &rule->levels);
    }
    vx_write_varint(writer, recipe->biomes.count);
    VX_EACH (biome, &recipe->biomes) {
        vx_write_string(writer, biome->id.text);
        vx_recipe_write_levels(writer, &biome->levels);
    }
    vx_write_string(writer, recipe->terrain.text);
    vx_write_bool(writer, recipe->exclusive);
    vx_write_varint(writer, recipe->accepted.count);
    VX_EACH (mod, &recipe->accepted)
        vx_write_string(writer, mod->name);
    vx_structures_write(&recipe->structures, writer);
}

static float read_float(vx_reader *reader, float min, float max) {
    float value = vx_read_f32(reader);
    vx_recipe_require(reader, value >= min && value <= max);
    return value;
}

static void read_numbers(vx_reader *reader, const vx_terrain_number *number, void *owner) {
    for (; number->key; number++)
        *vx_terrain_number_in(number, owner) = read_float(reader, number->min, number->max);
}

static void read_noise(vx_reader *reader, vx_terrain_noise *noise) {
    read_numbers(reader, vx_noise_numbers, noise);
    noise->wave_count = (uint8_t)vx_recipe_read_count(reader, VX_MAX_WAVES);
    for (int i = 0; i < noise->wave_count; i++) {
        noise->waves[i].size_bits =
            (uint8_t)vx_recipe_read_int(reader, VX_CHUNK_BITS, VX_MAX_WAVE_BITS);
        noise->waves[i].amplitude = read_float(reader, 0, VX_MAX_AMPLITUDE);
    }
}

static vx_planetoid_size read_size(vx_reader *reader) {
    vx_planetoid_size size = {
        .radius = vx_recipe_read_int(reader, VX_MIN_PLANETOID_RADIUS, VX_MAX_PLANETOID_RADIUS)};
    size.core = vx_read_u16(reader);
    size.major = vx_read_bool(reader);
    return size;
}

static vx_fixture read_fixture(vx_reader *reader) {
    vx_fixture fixture = {.type = vx_read_u16(reader)};
    fixture.at = vx_read_ivec3(reader);
    fixture.spacing = vx_read_ivec3(reader);
    vx_recipe_require(reader,
                      vx_block_in_world(fixture.at) &&
                          vx_coordinates_within(fixture.spacing, 0, VX_MAX_FIXTURE_SPACING + 1));
    return fixture;
}

static vx_rule read_rule(vx_reader *reader) {
    vx_rule rule = {.type = vx_read_u16(reader)};
    rule.weight = vx_read_u16(reader);
    rule.levels = vx_recipe_read_levels(reader);
    return rule;
}

static vx_biome read_biome(vx_reader *reader) {
    vx_biome biome = {0};
    vx_id written = {{0}};
    vx_read_string(reader, written.text, sizeof written.text);
    if (!reader->failure && vx_id_parse(written.text, NULL, &biome.id))
        vx_reader_reject(reader, "a biome's name is not an identifier");
    biome.levels = vx_recipe_read_levels(reader);
    return biome;
}

static void read_version_2(vx_reader *reader, vx_recipe *recipe) {
    vx_read_string(reader, recipe->terrain.text, sizeof recipe->terrain.text);
    recipe->exclusive = vx_read_bool(reader);
    for (size_t left = vx_recipe_read_count(reader, VX_MAX_ACCEPTED_MODS); left; left--) {
        vx_accepted_mod mod = {""};
        vx_read_string(reader, mod.name, sizeof mod.name);
        vx_array_push(&recipe->accepted, mod);
    }
    vx_structures_read(reader, recipe->biomes.count, &recipe->structures);
}

vx_err vx_recipe_read(vx_bytes bytes, vx_recipe *recipe) {
    vx_reader reader = vx_reader_of(bytes);
    uint64_t version = vx_read_varint(&reader, UINT32_MAX);
    if (!reader.failure && (version == 0 || version > VX_RECIPE_VERSION))
        return vx_fail(VX_ERR_VERSION, "it is for generator version %u, and this release has %d",
                       (unsigned)version, VX_RECIPE_VERSION);
    recipe->seed = vx_read_u64(&reader);
    recipe->layout = (vx_layout)vx_recipe_read_count(&reader, VX_LAYOUTS - 1);
    read_numbers(&reader, vx_terrain_numbers, recipe);
    for (int i = 0; i < VX_NOISES; i++)
        read_noise(&reader, &recipe->noises[i]);
    for (size_t left = vx_recipe_read_count(&reader, VX_MAX_PLANETOID_SIZES); left; left--)
        vx_array_push(&recipe->sizes, read_size(&reader));
    for (size_t left = vx_recipe_read_count(&reader, VX_MAX_FIXTURES); left; left--)
        vx_array_push(&recipe->fixtures, read_fixture(&reader));
    for (size_t left = vx_recipe_read_count(&reader, VX_MAX_RULES); left; left--)
        vx_array_push(&recipe->rules, read_rule(&reader));
    for (size_t left = vx_recipe_read_count(&reader, VX_MAX_BIOMES); left; left--)
        vx_array_push(&recipe->biomes, read_biome(&reader));
    if (version >= 2)
        read_version_2(&reader, recipe);
    if (vx_reader_left(&reader))
        vx_reader_reject(&reader, "bytes follow the end");
    VX_TRY(vx_reader_check(&reader));
    return vx_recipe_check(recipe);
}

void vx_recipe_free(vx_recipe *recipe) {
    vx_array_free(&recipe->sizes);
    vx_array_free(&recipe->fixtures);
    vx_array_free(&recipe->rules);
    vx_array_free(&recipe->biomes);
    vx_array_free(&recipe->accepted);
    vx_structures_free(&recipe->structures);
}
