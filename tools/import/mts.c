/* Luanti schematics. Luanti's axes are left-handed, so z is reversed. */
#include <stdio.h>

#include "core/random.h"
#include "import/readers.h"

enum { NEWEST = 4, SIZE_AT = 6, NODE_BYTES = 4, ALWAYS = 127, PARAM2_VALUES = 256 };

typedef struct node_name {
    vx_bytes text;
    uint16_t *cells; /* by param2, with 0 until one is met; NULL until the name is */
} node_name;

typedef struct schematic {
    vx_import_model *model;
    vx_ivec3 size;
    vx_bytes layer_chances; /* none before version 3 */
    VX_ARRAY(node_name) names;
    size_t nodes_at;
    vx_writer nodes; /* all the names' indices, then all chances, then all param2 */
    bool draws;
    vx_random random;
} schematic;

static vx_err read_header(vx_bytes file, schematic *self) {
    vx_reader reader = vx_reader_of(file);
    vx_read_u32(&reader);
    const uint32_t version = self->model->version = vx_read_big_u16(&reader);
    for (int axis = 0; axis < 3; axis++)
        self->size.v[axis] = vx_read_big_u16(&reader);
    VX_TRY(vx_reader_check(&reader));
    if (version < 1 || version > NEWEST)
        return vx_fail(VX_ERR_VERSION, "at byte 4: the .mts has version %u; 1 to %d are known",
                       version, NEWEST);
    VX_TRY(vx_context(vx_import_check_size(self->size), "at byte %d", SIZE_AT));
    if (version >= 3)
        self->layer_chances = vx_read_raw(&reader, (size_t)self->size.y);
    for (unsigned count = vx_read_big_u16(&reader); count > 0; count--) {
        const size_t at = reader.at;
        const vx_bytes name = vx_read_raw(&reader, vx_read_big_u16(&reader));
        VX_TRY(vx_reader_check(&reader));
        VX_TRY(vx_context(vx_import_check_name(name), "at byte %zu", at));
        vx_array_push(&self->names, (node_name){.text = name});
    }
    self->nodes_at = reader.at;
    return vx_reader_check(&reader);
}

/* `stored` is out of 255 before version 4. Since then its top bit forces the placing. */
static bool is_placed(schematic *self, uint8_t stored) {
    const unsigned chance = self->model->version < 4 ? stored >> 1 : stored & ALWAYS;
    if (chance == 0 || chance == ALWAYS)
        return chance == ALWAYS;
    self->model->by_chance++;
    return !self->draws || vx_random_below(&self->random, ALWAYS) < chance;
}

static vx_err find_state(schematic *self, node_name *name, uint8_t param2, uint16_t *cell) {
    if (!name->cells)
        name->cells = vx_alloc(PARAM2_VALUES, sizeof *name->cells);
    if (!name->cells[param2]) {
        char text[VX_IMPORT_MAX_NAME + sizeof "[param2=255]"];
        snprintf(text, sizeof text, "%.*s[param2=%u]", (int)name->text.size,
                 (const char *)name->text.data, param2);
        VX_TRY(vx_import_add_state(self->model, text, &name->cells[param2]));
    }
    *cell = name->cells[param2];
    return VX_OK;
}

/* `below` is the cell under it, or 0. */
static vx_err read_node(schematic *self, size_t number, uint16_t below, uint16_t *cell) {
    const size_t volume = self->nodes.size / NODE_BYTES;
    const uint8_t *data = self->nodes.data;
    const size_t index = (size_t)data[2 * number] << 8 | data[2 * number + 1];
    if (index >= self->names.count)
        return vx_fail(VX_ERR_INVALID, "node %zu has the name %zu, and there are only %zu", number,
                       index, self->names.count);
    node_name *name = &self->names.items[index];
    const uint8_t chance = data[2 * volume + number];
    const bool unset = self->model->version == 1 && chance == 0;
    if (vx_bytes_are(name->text, "ignore") || !(unset || is_placed(self, chance)))
        return VX_OK;
    /* A door is drawn by its lower node alone, and this one only keeps the upper half free. */
    if (vx_bytes_are(name->text, "doors:hidden")) {
        *cell = below;
        return VX_OK;
    }
    return find_state(self, name, data[3 * volume + number], cell);
}

static vx_err read_layer(schematic *self, int y, int placed_y) {
    const vx_ivec3 size = self->size;
    for (int z = 0; z < size.z; z++) {
        const size_t first = ((size_t)z * (size_t)size.y + (size_t)y) * (size_t)size.x;
        uint16_t *row = vx_import_cell(self->model, 0, placed_y, size.z - 1 - z);
        const uint16_t *below = placed_y ? row - (size_t)size.x * (size_t)size.z : NULL;
        for (int x = 0; x < size.x; x++)
            VX_TRY(read_node(self, first + (size_t)x, below ? below[x] : 0, &row[x]));
    }
    return VX_OK;
}

static vx_err read_nodes(vx_bytes file, schematic *self) {
    const size_t wanted = vx_import_volume(self->size) * NODE_BYTES;
    VX_TRY(vx_import_inflate(file, self->nodes_at, wanted, &self->nodes));
    if (self->nodes.size < wanted)
        return vx_fail(VX_ERR_TRUNCATED, "at byte %zu: the nodes end early, after %zu of %zu bytes",
                       self->nodes_at, self->nodes.size, wanted);
    vx_import_allocate(self->model, self->size);
    int height = 0; /* the layers above one that is left out move down */
    for (int y = 0; y < self->size.y; y++)
        if (!self->layer_chances.size || is_placed(self, self->layer_chances.data[y]))
            VX_TRY(vx_context(read_layer(self, y, height++), "in the data from byte %zu",
                              self->nodes_at));
    self->model->size.y = VX_MAX(height, 1);
    return VX_OK;
}

vx_err vx_import_read_mts(vx_bytes file, const uint64_t *seed, vx_import_model *model) {
    model->format = "mts";
    schematic self = {.model = model, .draws = seed != NULL, .random = {seed ? *seed : 0}};
    vx_err err = read_header(file, &self);
    if (!err)
        err = read_nodes(file, &self);
    VX_EACH (name, &self.names)
        free(name->cells);
    vx_array_free(&self.names);
    vx_writer_free(&self.nodes);
    return err;
}
