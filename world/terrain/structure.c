/* A recipe's structures as bytes. */
#include "world/terrain/structure.h"

#include "world/terrain/recipe_fields.h"

vx_extent vx_extent_of(vx_ivec3 size, int32_t sink) {
    return (vx_extent){VX_MAX(size.x, size.z) / 2, sink, size.y - 1 - sink};
}

void vx_scatter_add_variant(vx_scatter *scatter, vx_variant variant) {
    const vx_extent own = variant.extent, rest = scatter->variants.count ? scatter->extent : own;
    scatter->extent = (vx_extent){VX_MAX(own.across, rest.across), VX_MAX(own.below, rest.below),
                                  VX_MAX(own.above, rest.above)};
    scatter->total_weight += variant.weight;
    vx_array_push(&scatter->variants, variant);
}

static void write_shape(vx_writer *writer, const vx_structure_shape *shape) {
    for (int axis = 0; axis < 3; axis++)
        vx_write_svarint(writer, shape->size.v[axis]);
    vx_write_varint(writer, shape->palette.count);
    VX_EACH (entry, &shape->palette) {
        vx_write_u16(writer, vx_block_type_number(entry->block));
        vx_write_varint(writer, vx_block_orientation(entry->block));
        vx_write_varint(writer, entry->effect);
        vx_write_bool(writer, entry->turns);
    }
    const size_t volume = vx_structure_volume(shape->size);
    for (size_t start = 0, end = 0; start < volume; start = end) {
        while (end < volume && shape->cells[end] == shape->cells[start])
            end++;
        vx_write_varint(writer, end - start - 1);
        vx_write_varint(writer, shape->cells[start]);
    }
}

static void write_list(vx_writer *writer, const vx_number_list *list) {
    vx_write_varint(writer, list->count);
    VX_EACH (number, list)
        vx_write_varint(writer, *number);
}

static void write_scatter(vx_writer *writer, const vx_scatter *scatter) {
    vx_write_u64(writer, scatter->salt);
    vx_write_svarint(writer, scatter->spacing);
    vx_write_svarint(writer, scatter->apart);
    vx_write_svarint(writer, scatter->chance);
    vx_write_svarint(writer, scatter->clearing);
    vx_write_svarint(writer, scatter->slope);
    vx_write_bool(writer, scatter->turns);
    vx_write_bool(writer, scatter->in_caves);
    vx_recipe_write_levels(writer, &scatter->levels);
    write_list(writer, &scatter->ground);
    write_list(writer, &scatter->biomes);
    vx_write_varint(writer, scatter->near_spawn.count);
    VX_EACH (offset, &scatter->near_spawn) {
        vx_write_svarint(writer, offset->x);
        vx_write_svarint(writer, offset->z);
    }
    vx_write_varint(writer, scatter->variants.count);
    VX_EACH (variant, &scatter->variants) {
        vx_write_svarint(writer, variant->weight);
        vx_write_svarint(writer, variant->shape);
        vx_write_svarint(writer, variant->sink);
    }
}

void vx_structures_write(const vx_structures *structures, vx_writer *writer) {
    vx_write_varint(writer, structures->shapes.count);
    VX_EACH (shape, &structures->shapes)
        write_shape(writer, shape);
    vx_write_varint(writer, structures->scatters.count);
    VX_EACH (scatter, &structures->scatters)
        write_scatter(writer, scatter);
}

/* `*room` is how many blocks the recipe may still have. */
static vx_structure_shape read_shape(vx_reader *reader, size_t *room) {
    vx_structure_shape shape = {0};
    for (int axis = 0; axis < 3; axis++)
        shape.size.v[axis] = vx_recipe_read_int(reader, 1, VX_MAX_STRUCTURE_SIDE);
    for (size_t left = vx_recipe_read_count(reader, VX_MAX_STRUCTURE_PALETTE); left; left--) {
        const uint16_t type = vx_read_u16(reader);
        const size_t orientation = vx_recipe_read_count(reader, type ? VX_ORIENTATIONS - 1 : 0);
        const size_t effect = vx_recipe_read_count(reader, VX_CELL_EFFECTS - 1);
        const bool turns = vx_read_bool(reader) && type != VX_AIR;
        vx_array_push(&shape.palette,
                      (vx_structure_block){vx_block_make(type, (unsigned)orientation),
                                           (vx_cell_effect)effect, turns});
    }
    const size_t volume = vx_structure_volume(shape.size);
    vx_recipe_require(reader, shape.palette.count && volume <= *room);
    if (reader->failure)
        return shape;
    *room -= volume;
    shape.cells = vx_alloc(volume, sizeof *shape.cells);
    for (size_t filled = 0; filled < volume && !reader->failure;) {
        const size_t end = filled + 1 + vx_recipe_read_count(reader, volume - filled - 1);
        const uint16_t entry = (uint16_t)vx_recipe_read_count(reader, shape.palette.count - 1);
        while (filled < end)
            shape.cells[filled++] = entry;
    }
    return shape;
}

static void read_list(vx_reader *reader, size_t end, vx_number_list *list) {
    for (size_t left = vx_recipe_read_count(reader, VX_MAX_SCATTER_CONDITIONS); left; left--) {
        const size_t number = vx_recipe_read_count(reader, UINT16_MAX);
        vx_recipe_require(reader, number < end);
        vx_array_push(list, (uint16_t)number);
    }
}

static void read_variants(vx_reader *reader, const vx_structures *structures, vx_scatter *scatter) {
    for (size_t left = vx_recipe_read_count(reader, VX_MAX_VARIANTS); left; left--) {
        vx_variant variant = {.weight = (uint16_t)vx_recipe_read_int(reader, 1, UINT16_MAX)};
        variant.shape =
            (uint16_t)vx_recipe_read_int(reader, 0, (int32_t)structures->shapes.count - 1);
        variant.sink = vx_recipe_read_int(reader, -VX_MAX_SINK, VX_MAX_SINK);
        if (reader->failure)
            return;
        variant.extent = vx_extent_of(structures->shapes.items[variant.shape].size, variant.sink);
        vx_scatter_add_variant(scatter, variant);
    }
}

static vx_scatter read_scatter(vx_reader *reader, size_t biome_count,
                               const vx_structures *structures) {
    vx_scatter scatter = {.salt = vx_read_u64(reader)};
    scatter.spacing = vx_recipe_read_int(reader, 1, VX_MAX_SCATTER_SPACING);
    scatter.apart = vx_recipe_read_int(reader, 1, scatter.spacing);
    scatter.chance = vx_recipe_read_int(reader, 0, VX_CERTAIN);
    scatter.clearing = vx_recipe_read_int(reader, 0, VX_MAX_SCATTER_SPACING);
    scatter.slope = vx_recipe_read_int(reader, VX_ANY_SLOPE, VX_MAX_SLOPE);
    scatter.turns = vx_read_bool(reader);
    scatter.in_caves = vx_read_bool(reader);
    scatter.levels = vx_recipe_read_levels(reader);
    read_list(reader, VX_MAX_BLOCK_TYPES, &scatter.ground);
    read_list(reader, biome_count, &scatter.biomes);
    for (size_t left = vx_recipe_read_count(reader, VX_MAX_SPAWN_OFFSETS); left; left--) {
        vx_spawn_offset offset = {
            .x = vx_recipe_read_int(reader, -VX_MAX_SCATTER_SPACING, VX_MAX_SCATTER_SPACING)};
        offset.z = vx_recipe_read_int(reader, -VX_MAX_SCATTER_SPACING, VX_MAX_SCATTER_SPACING);
        vx_array_push(&scatter.near_spawn, offset);
    }
    read_variants(reader, structures, &scatter);
    vx_recipe_require(reader, scatter.variants.count &&
                                  scatter.spacing >= vx_least_spacing(scatter.extent));
    return scatter;
}

void vx_structures_read(vx_reader *reader, size_t biome_count, vx_structures *structures) {
    size_t room = VX_MAX_STRUCTURE_BLOCKS;
    for (size_t left = vx_recipe_read_count(reader, (size_t)VX_MAX_SCATTERS * VX_MAX_VARIANTS);
         left && !reader->failure; left--)
        vx_array_push(&structures->shapes, read_shape(reader, &room));
    for (size_t left = vx_recipe_read_count(reader, VX_MAX_SCATTERS); left && !reader->failure;
         left--)
        vx_array_push(&structures->scatters, read_scatter(reader, biome_count, structures));
}

void vx_scatter_free(vx_scatter *scatter) {
    vx_array_free(&scatter->ground);
    vx_array_free(&scatter->biomes);
    vx_array_free(&scatter->near_spawn);
    vx_array_free(&scatter->variants);
}

void vx_structures_free(vx_structures *structures) {
    VX_EACH (shape, &structures->shapes) {
        vx_array_free(&shape->palette);
        free(shape->cells);
    }
    VX_EACH (scatter, &structures->scatters)
        vx_scatter_free(scatter);
    vx_array_free(&structures->shapes);
    vx_array_free(&structures->scatters);
}
