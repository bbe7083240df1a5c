/* Sponge schematics. Their axes and their order of blocks are the same as a level's. */
#include <stdio.h>

#include "core/map.h"
#include "import/nbt.h"
#include "import/readers.h"

enum { NEWEST = 3 };

static bool has(const vx_nbt *compound, const char *name) {
    return vx_nbt_member(compound, name).type != VX_NBT_END;
}

static vx_err check_kind(const vx_nbt *root) {
    const vx_nbt_type blocks = vx_nbt_member(root, "Blocks").type;
    const char *what = NULL;
    if (blocks == VX_NBT_BYTES)
        what = "a legacy MCEdit .schematic";
    else if (has(root, "Regions"))
        what = "a Litematica .litematic";
    else if (has(root, "Width") || has(root, "Version"))
        return VX_OK;
    else if (has(root, "size") && has(root, "blocks"))
        what = "a structure block's .nbt";
    else if (has(root, "Data"))
        what = "a Minecraft world's level.dat";
    return vx_fail(VX_ERR_INVALID,
                   "at byte %zu: it seems to be %s, and not a Sponge schematic; WorldEdit can save "
                   "a build as .schem",
                   root->payload.at, what ? what : "NBT of an unknown kind");
}

static vx_err lacks(const vx_nbt *compound, const char *kind, const char *name) {
    return vx_fail(VX_ERR_INVALID, "at byte %zu: the schematic lacks the %s %s",
                   compound->payload.at, kind, name);
}

static vx_err read_size(const vx_nbt *root, vx_ivec3 *size) {
    static const char *const names[] = {"Width", "Height", "Length"};
    vx_nbt tag = {0};
    for (int axis = 0; axis < 3; axis++) {
        uint32_t side;
        tag = vx_nbt_member(root, names[axis]);
        if (!vx_nbt_unsigned(&tag, &side))
            return lacks(root, "number", names[axis]);
        size->v[axis] = (int32_t)side;
    }
    return vx_context(vx_import_check_size(*size), "at byte %zu", tag.payload.at);
}

/* `cells` maps the file's indices, which may have gaps, to cell values. */
static vx_err add_entry(const vx_nbt *entry, vx_import_model *model, vx_map *cells) {
    uint32_t index;
    if (!vx_nbt_unsigned(entry, &index))
        return vx_fail(VX_ERR_INVALID, "an entry of the palette is not a number");
    VX_TRY(vx_import_check_name(entry->name));
    char name[VX_IMPORT_MAX_NAME + 1], text[sizeof name + sizeof "minecraft:"];
    snprintf(name, sizeof name, "%.*s", (int)entry->name.size, (const char *)entry->name.data);
    snprintf(text, sizeof text, "%s%s", name[strcspn(name, ":[")] == ':' ? "" : "minecraft:", name);
    uint16_t cell;
    VX_TRY(vx_import_add_state(model, text, &cell));
    if (vx_map_get(cells, vx_key_number(index)))
        return vx_fail(VX_ERR_INVALID, "the palette has the index %u twice", index);
    vx_map_put(cells, vx_key_number(index), vx_copy(&cell, sizeof cell));
    return VX_OK;
}

static vx_err read_cells(const vx_nbt *data, const vx_map *cells, vx_import_model *model) {
    vx_reader reader = data->payload;
    const size_t bytes = vx_read_big_u32(&reader), volume = vx_import_volume(model->size);
    reader.size = reader.at + bytes;
    for (size_t i = 0; i < volume; i++) {
        const size_t at = reader.at;
        const uint32_t index = (uint32_t)vx_read_varint(&reader, UINT32_MAX);
        if (reader.failure)
            return vx_context(vx_reader_check(&reader), "block %zu of %zu", i + 1, volume);
        const uint16_t *cell = vx_map_get(cells, vx_key_number(index));
        if (!cell)
            return vx_fail(VX_ERR_INVALID, "at byte %zu: the palette has no index %u", at, index);
        model->cells[i] = *cell;
    }
    if (vx_reader_left(&reader))
        return vx_fail(VX_ERR_INVALID, "at byte %zu: there are more blocks than the box's %zu",
                       reader.at, volume);
    return VX_OK;
}

static vx_err read_blocks(const vx_nbt *blocks, vx_import_model *model) {
    const char *data_name = model->version < 3 ? "BlockData" : "Data";
    const vx_nbt palette = vx_nbt_member(blocks, "Palette"),
                 data = vx_nbt_member(blocks, data_name);
    if (palette.type != VX_NBT_COMPOUND)
        return lacks(blocks, "compound", "Palette");
    if (data.type != VX_NBT_BYTES)
        return lacks(blocks, "byte array", data_name);
    vx_map cells = {0};
    vx_err err = VX_OK;
    vx_nbt_cursor cursor = vx_nbt_children(&palette);
    for (vx_nbt entry; !err && vx_nbt_next(&cursor, &entry);)
        err = vx_context(add_entry(&entry, model, &cells), "at byte %zu", entry.payload.at);
    if (!err)
        err = read_cells(&data, &cells, model);
    VX_MAP_EACH (entry, &cells)
        free(entry->value);
    vx_map_free(&cells);
    return err;
}

static size_t count_of(const vx_nbt *compound, const char *name) {
    const vx_nbt member = vx_nbt_member(compound, name);
    return vx_nbt_count(&member);
}

static void count_omissions(const vx_nbt *root, const vx_nbt *blocks, vx_import_model *model) {
    const vx_nbt biomes = vx_nbt_member(root, "Biomes"),
                 list =
                     vx_nbt_member(blocks, model->version < 2 ? "TileEntities" : "BlockEntities");
    model->omitted[VX_OMITTED_ENTITIES] = count_of(root, "Entities");
    model->omitted[VX_OMITTED_BIOMES] =
        count_of(root, "BiomePalette") + count_of(&biomes, "Palette");
    vx_nbt_cursor cursor = vx_nbt_children(&list);
    for (vx_nbt entity; vx_nbt_next(&cursor, &entity);) {
        const vx_nbt data = model->version < 3 ? entity : vx_nbt_member(&entity, "Data");
        if (!has(&data, "Items"))
            model->omitted[VX_OMITTED_BLOCK_DATA]++;
        else if (count_of(&data, "Items"))
            model->omitted[VX_OMITTED_CONTENTS]++;
    }
}

vx_err vx_import_read_schem(vx_bytes nbt, vx_import_model *model) {
    model->format = "schem";
    vx_nbt root;
    VX_TRY(vx_nbt_parse(nbt, &root));
    const vx_nbt inner = vx_nbt_member(&root, "Schematic");
    if (inner.type == VX_NBT_COMPOUND)
        root = inner;
    VX_TRY(check_kind(&root));
    const vx_nbt version = vx_nbt_member(&root, "Version");
    if (!vx_nbt_unsigned(&version, &model->version))
        return lacks(&root, "number", "Version");
    if (model->version < 1 || model->version > NEWEST)
        return vx_fail(VX_ERR_VERSION, "at byte %zu: the .schem has version %u; 1 to %d are known",
                       version.payload.at, model->version, NEWEST);
    vx_ivec3 size;
    VX_TRY(read_size(&root, &size));
    const vx_nbt blocks = model->version < 3 ? root : vx_nbt_member(&root, "Blocks");
    if (blocks.type != VX_NBT_COMPOUND)
        return lacks(&root, "compound", "Blocks");
    vx_import_allocate(model, size);
    VX_TRY(read_blocks(&blocks, model));
    count_omissions(&root, &blocks, model);
    return VX_OK;
}
