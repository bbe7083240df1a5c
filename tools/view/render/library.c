#include "view/render/library.h"

#include "core/log.h"

enum { PLAIN_SIDE = 16 };

/* `instance` is NULL for a file that is bad. */
typedef struct decoded {
    void *instance;
} decoded;

vx_library vx_library_of(const vx_client *client) {
    uint32_t white = 0xffffffff, tile[PLAIN_SIDE * PLAIN_SIDE];
    for (size_t i = 0; i < VX_COUNT(tile); i++)
        tile[i] = i < PLAIN_SIDE || i % PLAIN_SIDE == 0 ? 0xff808080 : 0xffa0a0a0;
    return (vx_library){.client = client,
                        .white = vx_texture_create(&(vx_canvas){1, 1, &white}),
                        .plain = vx_texture_create(&(vx_canvas){PLAIN_SIDE, PLAIN_SIDE, tile})};
}

static const vx_resource_type *resource_type(vx_content_kind kind) {
    return kind == VX_CONTENT_MODEL ? &vx_model_resource : &vx_machine_resource;
}

static size_t bytes_of(const vx_texture *texture) {
    return 2 * sizeof(uint32_t) << 2 * texture->bits;
}

static void discard(vx_library *library, vx_content_kind kind, decoded *file) {
    if (file && file->instance && kind == VX_CONTENT_TEXTURE) {
        library->texture_bytes -= bytes_of(file->instance);
        vx_texture_destroy(file->instance);
    } else if (file && file->instance) {
        resource_type(kind)->free(file->instance);
    }
    free(file);
}

static void discard_all(vx_library *library, vx_content_kind kind) {
    VX_MAP_EACH (entry, &library->files[kind])
        discard(library, kind, entry->value);
    vx_map_free(&library->files[kind]);
}

void vx_library_free(vx_library *library) {
    for (size_t kind = 0; kind < VX_COUNT(library->files); kind++)
        discard_all(library, (vx_content_kind)kind);
    vx_texture_destroy(library->white);
    vx_texture_destroy(library->plain);
}

void vx_library_forget(vx_library *library, vx_content_kind kind, const char *id) {
    if (kind >= VX_COUNT(library->files))
        return;
    if (kind == VX_CONTENT_ANIMATION) /* any model may be bound to it */
        discard_all(library, VX_CONTENT_MODEL);
    discard(library, kind, vx_map_remove(&library->files[kind], vx_key_string(id)));
}

static vx_err decode_texture(vx_library *library, vx_bytes png, void **texture) {
    if (library->texture_bytes >= VX_MAX_TEXTURE_BYTES)
        return vx_fail(VX_ERR_LIMIT, "textures already take %d MiB", VX_MAX_TEXTURE_BYTES >> 20);
    vx_canvas picture = {0};
    VX_TRY(vx_canvas_decode_png(png, VX_MAX_PICTURE_SIDE, &picture));
    *texture = vx_texture_create(&picture);
    library->texture_bytes += bytes_of(*texture);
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

static void *find(vx_library *library, vx_content_kind kind, const char *id) {
    const vx_key key = vx_key_string(id);
    decoded *file = vx_map_get(&library->files[kind], key);
    if (file)
        return file->instance;
    vx_bytes bytes = {0};
    bytes.data = vx_client_content(library->client, kind, id, &bytes.size);
    if (!bytes.data)
        return NULL;
    file = VX_NEW(decoded);
    vx_map_put(&library->files[kind], key, file);
    if (kind == VX_CONTENT_TEXTURE ? decode_texture(library, bytes, &file->instance)
                                   : decode_json(resource_type(kind), id, bytes, &file->instance))
        vx_log_warning("cannot draw %s: %s", id, vx_error_message());
    return file->instance;
}

const vx_texture *vx_library_texture(vx_library *library, const char *id) {
    const vx_texture *texture = id[0] ? find(library, VX_CONTENT_TEXTURE, id) : library->white;
    return texture ? texture : library->plain;
}

const vx_model *vx_library_model(vx_library *library, const char *id) {
    vx_model *model = find(library, VX_CONTENT_MODEL, id);
    if (!model || model->machine)
        return model;
    const vx_machine *machine = find(library, VX_CONTENT_ANIMATION, model->animation.text);
    return machine && vx_model_bind(model, machine) == VX_OK ? model : NULL;
}
