#include "world/blocks/voxels_file.h"

#include <float.h>
#include <stdio.h>

#include "world/blocks/shape_file.h"
#include "world/blocks/stand_in.h"

enum { FORMAT = 1, DEFAULT_WEIGHT = 100 };

/* The file's types wait here until all of them have passed. */
typedef struct draft {
    const vx_block_types *known;
    vx_resources *resources;
    const char *mod;
    VX_ARRAY(vx_block_type) types;
    vx_map nodes_by_id;
    size_t new_count;
} draft;

static vx_err read_flags(const vx_json *node, vx_block_type *type) {
    static const struct {
        const char *key;
        uint32_t flag;
    } rows[] = {
        {"solid", VX_BLOCK_SOLID},
        {"opaque", VX_BLOCK_OPAQUE},
        {"replaceable", VX_BLOCK_REPLACEABLE},
        {"placeable", VX_BLOCK_PLACEABLE},
        {"removable", VX_BLOCK_REMOVABLE},
        {"usable", VX_BLOCK_USABLE},
    };
    for (size_t i = 0; i < VX_COUNT(rows); i++) {
        bool set = type->flags & rows[i].flag;
        VX_TRY(vx_json_bool(node, rows[i].key, &set));
        type->flags = set ? type->flags | rows[i].flag : type->flags & ~rows[i].flag;
    }
    return VX_OK;
}

static vx_err read_shape(const draft *file, const vx_json *node, vx_shape *shape) {
    if (!node)
        return VX_OK;
    vx_id id;
    vx_resource *resource = NULL;
    VX_TRY(vx_json_id(node, NULL, file->mod, &id));
    VX_TRY(vx_json_context(node,
                           vx_resource_load(file->resources, &vx_shape_resource, &id, &resource)));
    *shape = *(const vx_shape *)vx_resource_instance(resource);
    vx_resource_release(resource);
    return VX_OK;
}

/* After the shape and the flags, which decide how much light it blocks by default. */
static vx_err read_light(const vx_json *node, vx_block_type *type) {
    const bool dark = type->flags & VX_BLOCK_OPAQUE && vx_shape_is_full(&type->shapes[0]);
    int emitted = 0, blocked = dark ? VX_MAX_LIGHT : 0;
    VX_TRY(vx_json_int(node, "light", 0, VX_MAX_LIGHT, &emitted));
    VX_TRY(vx_json_int(node, "blocks_light", 0, VX_MAX_LIGHT, &blocked));
    type->light_emitted = (uint8_t)emitted;
    type->light_blocked = (uint8_t)blocked;
    return VX_OK;
}

static vx_err read_textures(const char *mod, const vx_json *node, vx_id textures[VX_SIDE_COUNT]) {
    /* By side; the more particular key comes later and wins. */
    static const char *const keys[VX_SIDE_COUNT][3] = {
        {"all", "side", "+x"},   {"all", "side", "-x"}, {"all", "top", "+y"},
        {"all", "bottom", "-y"}, {"all", "side", "+z"}, {"all", "side", "-z"},
    };
    const bool by_side = node && json_is_object(node->value);
    if (by_side)
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("all", "side", "top", "bottom", "+x", "-x",
                                                     "+y", "-y", "+z", "-z")));
    for (int side = 0; side < VX_SIDE_COUNT; side++)
        for (size_t i = 0; i < (by_side ? VX_COUNT(keys[side]) : 1); i++)
            VX_TRY(vx_json_id(node, by_side ? keys[side][i] : NULL, mod, &textures[side]));
    return VX_OK;
}

static vx_err read_sounds(const char *mod, const vx_json *node, vx_id sounds[VX_BLOCK_SOUNDS]) {
    static const char *const keys[VX_BLOCK_SOUNDS + 1] = {"place", "remove", "step", NULL};
    VX_TRY(vx_json_check_keys(node, keys));
    for (int sound = 0; sound < VX_BLOCK_SOUNDS; sound++)
        VX_TRY(vx_json_id(node, keys[sound], mod, &sounds[sound]));
    return VX_OK;
}

static vx_err read_tags(const char *mod, const vx_json *node, vx_block_type *type) {
    const vx_json *tags = NULL;
    VX_TRY(vx_json_array(node, "tags", 0, VX_MAX_BLOCK_TAGS, &tags));
    VX_EACH (item, tags) {
        vx_id tag = {""};
        VX_TRY(vx_json_id(item, NULL, mod, &tag));
        if (!tag.text[0])
            return vx_json_fail(item, "a tag must be an identifier, not null");
        vx_array_push(&type->tags, tag);
    }
    return VX_OK;
}

static vx_err read_inventories(const vx_json *node, vx_block_type *type) {
    const vx_json *members = NULL;
    VX_TRY(vx_json_object(node, "inventories", &members));
    if (members->count > VX_MAX_BLOCK_INVENTORIES)
        return vx_json_fail(members, "a block has at most %d inventories",
                            VX_MAX_BLOCK_INVENTORIES);
    VX_EACH (member, members) {
        int size = 0;
        VX_TRY(vx_json_int(member, NULL, 1, VX_MAX_BLOCK_SLOTS, &size));
        if (!size || vx_id_check_namespace(member->key))
            return vx_json_fail(member, "give it a name of 1 to %d of a-z, 0-9 and _, and a size",
                                VX_NAMESPACE_SIZE - 1);
        vx_block_slots *slots = &type->inventories[type->inventory_count++];
        memcpy(slots->name, member->key, strlen(member->key) + 1);
        slots->size = (uint16_t)size;
    }
    return VX_OK;
}

static vx_err read_radial_field(const vx_json *node, vx_emission *field) {
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("kind", "strength", "full_reach", "reach")));
    VX_TRY(vx_json_require(node, "strength"));
    VX_TRY(vx_json_require(node, "reach"));
    VX_TRY(vx_json_float(node, "strength", -VX_MAX_FIELD_STRENGTH, VX_MAX_FIELD_STRENGTH,
                         &field->strength));
    VX_TRY(vx_json_int(node, "reach", 1, VX_MAX_FIELD_REACH, &field->reach));
    return vx_json_int(node, "full_reach", 0, field->reach, &field->full_reach);
}

static vx_err read_box_field(const vx_json *node, vx_emission *field) {
    static const char *const keys[] = {"kind", "acceleration", "min", "max", NULL};
    VX_TRY(vx_json_check_keys(node, keys));
    for (const char *const *key = keys; *key; key++)
        VX_TRY(vx_json_require(node, *key));
    VX_TRY(vx_json_vec3(node, "acceleration", -VX_MAX_FIELD_STRENGTH, VX_MAX_FIELD_STRENGTH,
                        &field->acceleration));
    VX_TRY(vx_json_ivec3(node, "min", -VX_MAX_FIELD_REACH, VX_MAX_FIELD_REACH, &field->min));
    return vx_json_ivec3(node, "max", -VX_MAX_FIELD_REACH, VX_MAX_FIELD_REACH, &field->max);
}

static vx_err read_field(const vx_json *block, vx_emission *field) {
    if (!vx_json_get(block, "field"))
        return VX_OK;
    const vx_json *node = NULL;
    int kind = 0;
    VX_TRY(vx_json_object(block, "field", &node));
    VX_TRY(vx_json_require(node, "kind"));
    VX_TRY(vx_json_word(node, "kind", VX_JSON_KEYS("radial", "box"), &kind));
    field->kind = kind == 0 ? VX_EMITS_RADIAL : VX_EMITS_BOX;
    return kind == 0 ? read_radial_field(node, field) : read_box_field(node, field);
}

vx_err vx_ranges_read(const vx_json *node, vx_range ranges[VX_NOISE_FIELDS]) {
    static const char *const keys[VX_NOISE_FIELDS] = {VX_NOISE_FIELD_KEYS};
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        const vx_json *ends = NULL;
        vx_range *range = &ranges[field];
        *range = (vx_range){-FLT_MAX, FLT_MAX};
        if (!vx_json_get(node, keys[field]))
            continue;
        VX_TRY(vx_json_array(node, keys[field], 2, 2, &ends));
        VX_TRY(vx_json_float(&ends->items[0], NULL, -FLT_MAX, FLT_MAX, &range->min));
        VX_TRY(vx_json_float(&ends->items[1], NULL, -FLT_MAX, FLT_MAX, &range->max));
        if (range->min >= range->max)
            return vx_json_fail(ends, "nothing is in this range; the first end must be the lower");
    }
    return VX_OK;
}

static vx_err read_occurrences(const draft *file, const vx_json *node, vx_block_type *type) {
    const vx_json *list = NULL;
    VX_TRY(vx_json_array(node, "generate", 0, VX_MAX_OCCURRENCES, &list));
    VX_EACH (item, list) {
        if (!json_is_object(item->value))
            return vx_json_fail(item, "each entry must be an object of ranges");
        vx_occurrence *occurrence = &type->occurrences[type->occurrence_count++];
        int weight = DEFAULT_WEIGHT;
        VX_TRY(vx_json_check_keys(item, VX_JSON_KEYS(VX_NOISE_FIELD_KEYS, "weight", "terrains")));
        VX_TRY(vx_terrain_list_read(&occurrence->terrains, vx_resources_vfs(file->resources),
                                    file->mod, item));
        VX_TRY(vx_ranges_read(item, occurrence->ranges));
        VX_TRY(vx_json_int(item, "weight", 1, UINT16_MAX, &weight));
        occurrence->weight = (uint16_t)weight;
    }
    return VX_OK;
}

/* dig_rules.c reads the keys about digging. */
static vx_err read_type(const draft *file, const vx_json *node, vx_block_type *type) {
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("shape", "texture", "sounds", "solid", "opaque",
                                                 "replaceable", "placeable", "removable", "tags",
                                                 "light", "blocks_light", "field", "generate",
                                                 "concealed_as", "usable", "public_use",
                                                 "inventories", "hardness", "level", "drops")));
    VX_TRY(read_flags(node, type));
    VX_TRY(read_shape(file, vx_json_get(node, "shape"), &type->shapes[0]));
    VX_TRY(read_light(node, type));
    VX_TRY(read_textures(file->mod, vx_json_get(node, "texture"), type->textures));
    VX_TRY(read_sounds(file->mod, vx_json_get(node, "sounds"), type->sounds));
    VX_TRY(read_tags(file->mod, node, type));
    VX_TRY(read_field(node, &type->emission));
    VX_TRY(read_occurrences(file, node, type));
    VX_TRY(vx_json_id(node, "concealed_as", file->mod, &type->concealed_as));
    VX_TRY(vx_json_bool(node, "public_use", &type->public_use));
    VX_TRY(read_inventories(node, type));
    return vx_json_context(node, vx_block_type_check(type));
}

/* Takes the identifier that the node's key gives, if it is this mod's to take. */
static vx_err claim_id(draft *file, vx_json *node, vx_id *id) {
    char owner[VX_NAMESPACE_SIZE];
    VX_TRY(vx_json_context(node, vx_id_parse(node->key, file->mod, id)));
    vx_id_namespace(id, owner);
    if (strcmp(owner, file->mod) != 0)
        return vx_json_fail(node, "the mod %s may define only %s: blocks", file->mod, file->mod);
    const vx_key key = vx_key_string(id->text);
    const vx_json *earlier = vx_map_put(&file->nodes_by_id, key, node);
    if (earlier)
        return vx_json_fail(node, "%s is defined on line %d already", id->text, earlier->line);
    file->new_count += !vx_map_get(&file->known->by_id, key);
    if (file->known->all.count + file->new_count > VX_MAX_BLOCK_TYPES)
        return vx_json_fail(node, "a world has at most %d block types", VX_MAX_BLOCK_TYPES);
    return VX_OK;
}

/* As it will be once the file has loaded. NULL if no mod defines it. */
static const vx_block_type *type_named(const draft *file, const vx_json *blocks, const vx_id *id) {
    if (!vx_map_get(&file->nodes_by_id, vx_key_string(id->text)))
        id = vx_block_types_present_id(file->known, id);
    const vx_json *node = vx_map_get(&file->nodes_by_id, vx_key_string(id->text));
    if (node)
        return &file->types.items[node - blocks->items];
    const vx_block_type *known = vx_map_get(&file->known->by_id, vx_key_string(id->text));
    return known && !(known->flags & VX_BLOCK_MISSING) ? known : NULL;
}

static vx_err check_stand_in(const draft *file, const vx_json *blocks, const vx_block_type *type) {
    const vx_block_type *stand_in = type_named(file, blocks, &type->concealed_as);
    if (!stand_in)
        return vx_fail(VX_ERR_NOT_FOUND,
                       "%s is concealed as %s, which neither this mod nor one before it defines",
                       type->id.text, type->concealed_as.text);
    return vx_stand_in_check(type, stand_in);
}

/* In a reload, other mods' types may already be concealed as this one's. */
static vx_err check_stand_ins(const draft *file, const vx_json *blocks) {
    for (size_t i = 0; i < file->types.count; i++)
        if (file->types.items[i].concealed_as.text[0])
            VX_TRY(vx_json_context(vx_json_get(&blocks->items[i], "concealed_as"),
                                   check_stand_in(file, blocks, &file->types.items[i])));
    VX_EACH (other, &file->known->all)
        if (!vx_id_belongs_to(&(*other)->id, file->mod) && !((*other)->flags & VX_BLOCK_MISSING) &&
            vx_id_belongs_to(vx_block_types_present_id(file->known, &(*other)->concealed_as),
                             file->mod))
            VX_TRY(vx_json_context(blocks, check_stand_in(file, blocks, *other)));
    return VX_OK;
}

static vx_err read_file(draft *file, const vx_json *root) {
    const vx_json *blocks = NULL;
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "blocks", "changes")));
    VX_TRY(vx_json_object(root, "blocks", &blocks));
    if (blocks->count > VX_MAX_TYPES_PER_MOD)
        return vx_json_fail(blocks, "a mod has at most %d block types", VX_MAX_TYPES_PER_MOD);
    const vx_block_type *air = vx_block_type_of(file->known, VX_AIR);
    VX_EACH (node, blocks) {
        vx_id id;
        VX_TRY(claim_id(file, node, &id));
        vx_block_type initial = vx_block_type_default(&id);
        if (strcmp(id.text, air->id.text) == 0)
            initial = (vx_block_type){.id = id, .flags = air->flags};
        vx_array_push(&file->types, initial);
        VX_TRY(read_type(file, node, &file->types.items[file->types.count - 1]));
    }
    return check_stand_ins(file, blocks);
}

vx_err vx_block_types_load(vx_block_types *types, vx_resources *resources, const char *mod) {
    VX_TRY(vx_id_check_namespace(mod));
    char path[sizeof "game//voxels.json" + VX_NAMESPACE_SIZE];
    snprintf(path, sizeof path, "game/%s/voxels.json", mod);
    vx_json *root = NULL;
    vx_err err = vx_json_load(vx_resources_vfs(resources), path, &root);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;

    draft file = {.known = types, .resources = resources, .mod = mod};
    err = read_file(&file, root);
    VX_EACH (type, &file.types) {
        if (!err)
            VX_ASSERT(vx_block_types_define(types, type, NULL) == VX_OK);
        vx_array_free(&type->tags);
    }
    vx_array_free(&file.types);
    vx_map_free(&file.nodes_by_id);
    vx_json_free(root);
    return err;
}
