/* The chunks of a MagicaVoxel file. */
#include "import/vox.h"

#include "core/text.h"

enum { COLOURS = 255, MAX_SIDE = 256, VOXEL_BYTES = 4, MATT_GLASS = 2, MATT_EMISSIVE = 3 };

typedef struct vox_file {
    vx_import_model *model; /* its states are the palette, from index 1 */
    vx_vox_scene scene;
    vx_ivec3 size; /* for the next XYZI; zero if no SIZE came before it */
    size_t chunk_at;
} vox_file;

/* What we use of any dictionary. */
typedef struct attributes {
    vx_bytes hidden, rotation, translation, type;
} attributes;

/* A cube of six levels, without black, and then ten shades each of red, green, blue and grey. */
static uint32_t default_colour(unsigned index) {
    enum { CUBE = 215, SHADES = 10 };
    static const uint8_t shades[SHADES] = {14, 13, 11, 10, 8, 7, 5, 4, 2, 1};
    static const uint32_t ramps[] = {0x110000, 0x001100, 0x000011, 0x111111};
    if (index < CUBE)
        return 0xffffff - 0x33 * (index / 36 << 16 | index / 6 % 6 << 8 | index % 6);
    return ramps[(index - CUBE) / SHADES] * shades[(index - CUBE) % SHADES];
}

static attributes read_attributes(vx_reader *reader) {
    attributes found = {0};
    for (uint32_t count = vx_read_u32(reader); count > 0 && !reader->failure; count--) {
        const vx_bytes key = vx_read_raw(reader, vx_read_u32(reader));
        const vx_bytes value = vx_read_raw(reader, vx_read_u32(reader));
        if (vx_bytes_are(key, "_hidden"))
            found.hidden = value;
        else if (vx_bytes_are(key, "_r"))
            found.rotation = value;
        else if (vx_bytes_are(key, "_t"))
            found.translation = value;
        else if (vx_bytes_are(key, "_type"))
            found.type = value;
    }
    return found;
}

static vx_bytes read_quads(vx_reader *reader) {
    const uint64_t size = (uint64_t)vx_read_u32(reader) * 4;
    return vx_read_raw(reader, (size_t)VX_MIN(size, (uint64_t)reader->size));
}

static vx_err parse_numbers(vx_bytes value, size_t wanted, int limit, int32_t *numbers) {
    char text[64] = "", *words[3];
    size_t count = 0;
    memcpy(text, value.data, VX_MIN(value.size, sizeof text - 1));
    if (strlen(text) != value.size || !vx_text_is_printable(text) ||
        vx_text_split(text, words, VX_COUNT(words), &count) || count != wanted)
        return vx_fail(VX_ERR_INVALID, "it is not %s", wanted == 1 ? "a number" : "three numbers");
    for (size_t i = 0; i < count; i++) {
        int64_t number;
        VX_TRY(vx_parse_int(words[i], -limit, limit, &number));
        numbers[i] = (int32_t)number;
    }
    return VX_OK;
}

/* Two bits give the column of the first row's entry, two that of the second, and three the signs.
 */
static vx_err parse_rotation(vx_bytes value, vx_vox_transform *transform) {
    int32_t number = 0;
    VX_TRY(parse_numbers(value, 1, UINT8_MAX, &number));
    const unsigned bits = (unsigned)number, first = bits & 3, second = bits >> 2 & 3;
    if (first == 3 || second == 3 || first == second)
        return vx_fail(VX_ERR_INVALID, "%d is not a rotation", number);
    const unsigned columns[] = {first, second, 3 - first - second};
    for (unsigned row = 0; row < 3; row++) {
        transform->rows[row] = vx_i3(0, 0, 0);
        transform->rows[row].v[columns[row]] = bits >> (4 + row) & 1 ? -1 : 1;
    }
    return VX_OK;
}

static vx_err read_size(vox_file *self, vx_reader *reader) {
    for (int axis = 0; axis < 3; axis++)
        self->size.v[axis] = vx_read_i32(reader);
    VX_TRY(vx_reader_check(reader));
    const vx_ivec3 size = self->size;
    for (int axis = 0; axis < 3; axis++)
        if (size.v[axis] < 1 || size.v[axis] > MAX_SIDE)
            return vx_fail(VX_ERR_LIMIT,
                           "a model's size is %d x %d x %d; a side's limit is 1 to %d", size.x,
                           size.y, size.z, MAX_SIDE);
    return VX_OK;
}

static vx_err check_room(size_t count, const char *what) {
    return count < VX_VOX_MAX_NODES
               ? VX_OK
               : vx_fail(VX_ERR_LIMIT, "there are more %s than the limit of %d", what,
                         VX_VOX_MAX_NODES);
}

static vx_err read_voxels(vox_file *self, vx_reader *reader) {
    if (self->size.x == 0)
        return vx_fail(VX_ERR_INVALID, "no SIZE chunk comes before it");
    VX_TRY(check_room(self->scene.models.count, "models"));
    vx_vox_model model = {.size = self->size, .low = self->size, .voxels = read_quads(reader)};
    for (size_t at = 0; at < model.voxels.size; at += VOXEL_BYTES) {
        const uint8_t *voxel = model.voxels.data + at;
        for (int axis = 0; axis < 3; axis++) {
            if (voxel[axis] >= model.size.v[axis])
                return vx_fail(VX_ERR_INVALID, "the voxel %d %d %d is outside its %d x %d x %d",
                               voxel[0], voxel[1], voxel[2], model.size.x, model.size.y,
                               model.size.z);
            model.low.v[axis] = VX_MIN(model.low.v[axis], voxel[axis]);
            model.high.v[axis] = VX_MAX(model.high.v[axis], voxel[axis]);
        }
    }
    vx_array_push(&self->scene.models, model);
    self->size = vx_i3(0, 0, 0);
    return VX_OK;
}

static vx_err read_palette(vox_file *self, vx_reader *reader) {
    VX_EACH (state, &self->model->states)
        state->colour = vx_read_big_u32(reader) >> 8;
    return VX_OK;
}

static void set_finish(vox_file *self, uint32_t index, bool glass, bool emissive) {
    if (index >= 1 && index <= COLOURS)
        self->model->states.items[index - 1].finish = glass      ? VX_FINISH_GLASS
                                                      : emissive ? VX_FINISH_EMISSIVE
                                                                 : VX_FINISH_PLAIN;
}

static vx_err read_material(vox_file *self, vx_reader *reader) {
    const uint32_t index = vx_read_u32(reader);
    const vx_bytes type = read_attributes(reader).type;
    set_finish(self, index, vx_bytes_are(type, "_glass") || vx_bytes_are(type, "_media"),
               vx_bytes_are(type, "_emit"));
    return VX_OK;
}

static vx_err read_old_material(vox_file *self, vx_reader *reader) {
    const uint32_t index = vx_read_u32(reader), type = vx_read_u32(reader);
    set_finish(self, index, type == MATT_GLASS, type == MATT_EMISSIVE);
    return VX_OK;
}

static vx_err read_layer(vox_file *self, vx_reader *reader) {
    const uint32_t id = vx_read_u32(reader);
    VX_TRY(check_room(self->scene.hidden_layers.count, "hidden layers"));
    if (vx_bytes_are(read_attributes(reader).hidden, "1"))
        vx_map_put(&self->scene.hidden_layers, vx_key_number(id), self);
    return VX_OK;
}

static vx_err begin_node(vox_file *self, vx_reader *reader, vx_vox_node **added) {
    VX_TRY(check_room(self->scene.nodes.count, "nodes"));
    vx_vox_node node = {.offset = self->chunk_at, .layer = -1, .transform = VX_VOX_IDENTITY};
    node.id = vx_read_i32(reader);
    node.hidden = vx_bytes_are(read_attributes(reader).hidden, "1");
    vx_array_push(&self->scene.nodes, node);
    *added = &self->scene.nodes.items[self->scene.nodes.count - 1];
    return VX_OK;
}

static vx_err read_transform(vox_file *self, vx_reader *reader) {
    vx_vox_node *node;
    VX_TRY(begin_node(self, reader, &node));
    node->children = vx_read_raw(reader, sizeof(int32_t));
    vx_read_i32(reader); /* reserved */
    node->layer = vx_read_i32(reader);
    const uint32_t frames = vx_read_u32(reader);
    const attributes first = frames ? read_attributes(reader) : (attributes){0};
    for (uint32_t i = 1; i < frames && !reader->failure; i++) {
        read_attributes(reader);
        self->model->omitted[VX_OMITTED_FRAMES]++;
    }
    if (first.rotation.size)
        VX_TRY(vx_context(parse_rotation(first.rotation, &node->transform), "_r"));
    if (first.translation.size)
        VX_TRY(vx_context(
            parse_numbers(first.translation, 3, VX_VOX_MAX_TRANSLATION, node->transform.shift.v),
            "_t"));
    return VX_OK;
}

static vx_err read_group(vox_file *self, vx_reader *reader) {
    vx_vox_node *node;
    VX_TRY(begin_node(self, reader, &node));
    node->children = read_quads(reader);
    return VX_OK;
}

static vx_err read_shape(vox_file *self, vx_reader *reader) {
    vx_vox_node *node;
    VX_TRY(begin_node(self, reader, &node));
    const uint32_t frames = vx_read_u32(reader);
    node->is_shape = frames > 0;
    for (uint32_t i = 0; i < frames && !reader->failure; i++) {
        const int32_t model = vx_read_i32(reader);
        read_attributes(reader);
        if (i == 0)
            node->model = model;
        else
            self->model->omitted[VX_OMITTED_FRAMES]++;
    }
    return VX_OK;
}

/* Others, such as cameras and the order in which the editor shows the palette, are skipped. */
static const struct {
    const char *id;
    vx_err (*read)(vox_file *self, vx_reader *reader);
} chunk_kinds[] = {
    {"SIZE", read_size},      {"XYZI", read_voxels},       {"RGBA", read_palette},
    {"MATL", read_material},  {"MATT", read_old_material}, {"LAYR", read_layer},
    {"nTRN", read_transform}, {"nGRP", read_group},        {"nSHP", read_shape},
};

static vx_err read_chunk(vox_file *self, vx_reader *file) {
    self->chunk_at = file->at;
    const vx_bytes id = vx_read_raw(file, 4);
    const uint32_t size = vx_read_u32(file), children_size = vx_read_u32(file);
    vx_reader content = *file;
    vx_read_raw(file, size);
    content.size = file->at;
    vx_read_raw(file, children_size);
    VX_TRY(vx_reader_check(file));
    for (size_t i = 0; i < VX_COUNT(chunk_kinds); i++) {
        if (!vx_bytes_are(id, chunk_kinds[i].id))
            continue;
        const vx_err err = chunk_kinds[i].read(self, &content);
        return vx_context(content.failure ? vx_reader_check(&content) : err,
                          "the %s chunk at byte %zu", chunk_kinds[i].id, self->chunk_at);
    }
    return VX_OK;
}

static vx_err read_chunks(vox_file *self, vx_bytes file) {
    vx_reader reader = vx_reader_of(file);
    vx_read_u32(&reader);
    self->model->version = vx_read_u32(&reader);
    const vx_bytes id = vx_read_raw(&reader, 4);
    const uint32_t size = vx_read_u32(&reader), children_size = vx_read_u32(&reader);
    VX_TRY(vx_reader_check(&reader));
    if (!vx_bytes_are(id, "MAIN"))
        return vx_fail(VX_ERR_INVALID, "at byte 8: the first chunk is not MAIN");
    const uint64_t end = (uint64_t)reader.at + size + children_size;
    if (end > file.size)
        return vx_fail(VX_ERR_TRUNCATED, "data ends early at byte %zu; its header promises %llu",
                       file.size, (unsigned long long)end);
    reader.size = (size_t)end;
    vx_read_raw(&reader, size);
    while (vx_reader_left(&reader))
        VX_TRY(read_chunk(self, &reader));
    return VX_OK;
}

vx_err vx_import_read_vox(vx_bytes file, vx_import_model *model) {
    model->format = "vox";
    for (unsigned i = 0; i < COLOURS; i++)
        vx_array_push(&model->states, (vx_import_state){.colour = default_colour(i)});
    vox_file self = {.model = model};
    vx_err err = read_chunks(&self, file);
    if (!err)
        err = vx_vox_place(&self.scene, model);
    vx_array_free(&self.scene.models);
    vx_array_free(&self.scene.nodes);
    vx_map_free(&self.scene.hidden_layers);
    return err;
}
