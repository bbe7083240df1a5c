#include "view/render/artwork.h"

#include "client/items.h"
#include "core/log.h"
#include "world/blocks/world.h"

enum { PLAIN_SIDE = 16 };

/* `instance` is NULL for a file that is bad. */
typedef struct decoded {
    void *instance;
} decoded;

vx_artwork vx_artwork_of(const vx_client *client) {
    uint32_t white = 0xffffffff, tile[PLAIN_SIDE * PLAIN_SIDE];
    for (size_t i = 0; i < VX_COUNT(tile); i++)
        tile[i] = i < PLAIN_SIDE || i % PLAIN_SIDE == 0 ? 0xff808080 : 0xffa0a0a0;
    return (vx_artwork){.client = client,
                        .white = vx_texture_create(&(vx_canvas){1, 1, &white}),
                        .plain = vx_texture_create(&(vx_canvas){PLAIN_SIDE, PLAIN_SIDE, tile})};
}

static const vx_resource_type *resource_type(vx_content_kind kind) {
    return kind == VX_CONTENT_MODEL ? &vx_model_resource : &vx_machine_resource;
}

static size_t bytes_of(const vx_texture *texture) {
    return 2 * sizeof(uint32_t) << 2 * texture->bits;
}

static void discard(vx_artwork *artwork, vx_content_kind kind, decoded *file) {
    if (file && file->instance && kind == VX_CONTENT_TEXTURE) {
        artwork->texture_bytes -= bytes_of(file->instance);
        vx_texture_destroy(file->instance);
    } else if (file && file->instance) {
        resource_type(kind)->free(file->instance);
    }
    free(file);
}

static void discard_all(vx_artwork *artwork, vx_content_kind kind) {
    VX_MAP_EACH (entry, &artwork->files[kind])
        discard(artwork, kind, entry->value);
    vx_map_free(&artwork->files[kind]);
}

void vx_artwork_free(vx_artwork *artwork) {
    for (size_t kind = 0; kind < VX_COUNT(artwork->files); kind++)
        discard_all(artwork, (vx_content_kind)kind);
    vx_texture_destroy(artwork->white);
    vx_texture_destroy(artwork->plain);
}

void vx_artwork_forget(vx_artwork *artwork, vx_content_kind kind, const char *id) {
    if (kind >= VX_COUNT(artwork->files))
        return;
    if (kind == VX_CONTENT_ANIMATION) /* any model may be bound to it */
        discard_all(artwork, VX_CONTENT_MODEL);
    discard(artwork, kind, vx_map_remove(&artwork->files[kind], vx_key_string(id)));
}

static vx_err decode_texture(vx_artwork *artwork, vx_bytes png, void **texture) {
    if (artwork->texture_bytes >= VX_MAX_TEXTURE_BYTES)
        return vx_fail(VX_ERR_LIMIT, "textures already take %d MiB", VX_MAX_TEXTURE_BYTES >> 20);
    vx_canvas picture = {0};
    VX_TRY(vx_canvas_decode_png(png, VX_MAX_PICTURE_SIDE, &picture));
    *texture = vx_texture_create(&picture);
    artwork->texture_bytes += bytes_of(*texture);
    vx_canvas_free(&picture);
    return VX_OK;
}

static vx_err decode_json(const vx_resource_type *type, const char *name, vx_bytes json,
                          void **instance) {
    if (json.size > type->max_size)
        return vx_fail(VX_ERR_LIMIT, "it is over %zu bytes", type->max_size);
    vx_id id;
    VX_TRY(vx_id_parse(name, NULL, &id));
    return type->load(&(vx_file){id.text, (uint8_t *)json.data, json.size}, &id, instance);
}

static void *find(vx_artwork *artwork, vx_content_kind kind, const char *id) {
    const vx_key key = vx_key_string(id);
    decoded *file = vx_map_get(&artwork->files[kind], key);
    if (file)
        return file->instance;
    vx_bytes bytes = {0};
    bytes.data = vx_client_content(artwork->client, kind, id, &bytes.size);
    if (!bytes.data)
        return NULL;
    file = VX_NEW(decoded);
    vx_map_put(&artwork->files[kind], key, file);
    if (kind == VX_CONTENT_TEXTURE ? decode_texture(artwork, bytes, &file->instance)
                                   : decode_json(resource_type(kind), id, bytes, &file->instance))
        vx_log_warning("cannot draw %s: %s", id, vx_error_message());
    return file->instance;
}

const vx_texture *vx_artwork_texture(vx_artwork *artwork, const char *id) {
    const vx_texture *texture = id[0] ? find(artwork, VX_CONTENT_TEXTURE, id) : artwork->white;
    return texture ? texture : artwork->plain;
}

const vx_texture *vx_artwork_side(vx_artwork *artwork, const vx_block_type *type, vx_side side) {
    const char *id = type->textures[side].text;
    return id[0] ? vx_artwork_texture(artwork, id) : artwork->plain;
}

vx_item_look vx_artwork_item(vx_artwork *artwork, const char *item) {
    const vx_block_types *types = vx_client_world(artwork->client)->types;
    vx_client_item type;
    uint16_t number;
    if (vx_client_find_item(artwork->client, item, &type))
        return (vx_item_look){.picture = artwork->plain};
    if (*type.icon)
        return (vx_item_look){.picture = vx_artwork_texture(artwork, type.icon)};
    if (!*type.block || vx_block_types_find(types, type.block, &number))
        return (vx_item_look){.picture = artwork->plain};
    return (vx_item_look){.block = vx_block_type_of(types, number)};
}

const vx_model *vx_artwork_model(vx_artwork *artwork, const char *id) {
    vx_model *model = find(artwork, VX_CONTENT_MODEL, id);
    if (!model || model->machine)
        return model;
    const vx_machine *machine = find(artwork, VX_CONTENT_ANIMATION, model->animation.text);
    return machine && vx_model_bind(model, machine) == VX_OK ? model : NULL;
}
