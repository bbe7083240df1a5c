#include "world/animation/model.h"

enum { FORMAT = 1, MAX_FILE_SIZE = 512 << 10, MAX_LENGTH = 1024, MAX_DEGREES = 3600 };

typedef struct reading {
    vx_model *model;
    char mod[VX_NAMESPACE_SIZE];
    float unit; /* metres */
} reading;

static vx_err read_point(const reading *file, const vx_json *node, const char *key,
                         vx_vec3 *point) {
    VX_TRY(vx_json_vec3(node, key, -MAX_LENGTH, MAX_LENGTH, point));
    *point = vx_v3_scale(*point, file->unit);
    return VX_OK;
}

static vx_err read_colour(const vx_json *node, uint8_t colour[3]) {
    const char *text = "#ffffff";
    VX_TRY(vx_json_string(node, "colour", VX_ID_SIZE, &text));
    if (text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6 || text[7])
        return vx_json_fail(vx_json_get(node, "colour"), "write a colour as #RRGGBB");
    unsigned long value = strtoul(text + 1, NULL, 16);
    for (int i = 0; i < 3; i++)
        colour[i] = (uint8_t)(value >> (16 - 8 * i));
    return VX_OK;
}

static vx_err read_box(const reading *file, const vx_json *node, uint8_t part) {
    vx_model_box box = {.part = part};
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("min", "max", "colour", "texture", "glow")));
    VX_TRY(vx_json_require(node, "min"));
    VX_TRY(vx_json_require(node, "max"));
    VX_TRY(read_point(file, node, "min", &box.min));
    VX_TRY(read_point(file, node, "max", &box.max));
    VX_TRY(read_colour(node, box.colour));
    VX_TRY(vx_json_id(node, "texture", file->mod, &box.texture));
    VX_TRY(vx_json_bool(node, "glow", &box.glows));
    if (box.min.x >= box.max.x || box.min.y >= box.max.y || box.min.z >= box.max.z)
        return vx_json_fail(node, "min must be below max on every axis");
    if (file->model->boxes.count == VX_MAX_MODEL_BOXES)
        return vx_json_fail(node, "there may be at most %d boxes", VX_MAX_MODEL_BOXES);
    vx_array_push(&file->model->boxes, box);
    return VX_OK;
}

static vx_err read_part(const reading *file, const vx_json *node) {
    vx_model *model = file->model;
    vx_part part = {.parent = VX_NO_PARENT};
    uint8_t index = (uint8_t)model->part_names.count;
    const vx_json *boxes;
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("parent", "pivot", "boxes")));
    VX_TRY(vx_names_read(&model->part_names, "earlier part", node, "parent", &part.parent));
    VX_TRY(vx_names_add(&model->part_names, node, node->key, VX_MAX_PARTS, "parts"));
    VX_TRY(read_point(file, node, "pivot", &part.pivot));
    model->parts[index] = part;
    VX_TRY(vx_json_array(node, "boxes", 0, VX_MAX_MODEL_BOXES, &boxes));
    VX_EACH (box, boxes)
        VX_TRY(read_box(file, box, index));
    return VX_OK;
}

/* [time, x, y, z] */
static vx_err read_key(const reading *file, const vx_json *node, vx_track_kind kind, float duration,
                       vx_keyframe *key) {
    static const float ranges[VX_TRACK_KINDS][2] = {
        {-MAX_DEGREES, MAX_DEGREES}, {-MAX_LENGTH, MAX_LENGTH}, {0, 3}};
    const vx_json *numbers;
    VX_TRY(vx_json_array(node, NULL, 4, 4, &numbers));
    if (numbers->count == 0)
        return vx_json_fail(node, "write a key as [time, x, y, z]");
    VX_TRY(vx_json_float(&numbers->items[0], NULL, 0, duration, &key->phase));
    for (int axis = 0; axis < 3; axis++)
        VX_TRY(vx_json_float(&numbers->items[axis + 1], NULL, ranges[kind][0], ranges[kind][1],
                             &key->value.v[axis]));
    key->phase /= duration;
    if (kind == VX_TRACK_TRANSLATION)
        key->value = vx_v3_scale(key->value, file->unit);
    return VX_OK;
}

static vx_err read_tracks(const reading *file, const vx_json *node, vx_clip *clip) {
    static const char *const kinds[] = {"rotation", "translation", "scale", NULL};
    vx_model *model = file->model;
    uint8_t part = 0;
    VX_TRY(vx_json_context(node, vx_names_find(&model->part_names, "part", node->key, &part)));
    VX_TRY(vx_json_check_keys(node, kinds));
    for (vx_track_kind kind = 0; kind < VX_TRACK_KINDS; kind++) {
        const vx_json *keys;
        VX_TRY(vx_json_array(node, kinds[kind], 1, VX_MAX_TRACK_KEYS, &keys));
        if (model->keys.count + keys->count > VX_MAX_MODEL_KEYS)
            return vx_json_fail(keys, "there may be at most %d keys in all", VX_MAX_MODEL_KEYS);
        clip->tracks[part][kind] = (vx_track){(uint16_t)model->keys.count, (uint16_t)keys->count};
        float previous = -1;
        VX_EACH (item, keys) {
            vx_keyframe key = {0};
            VX_TRY(read_key(file, item, kind, clip->duration, &key));
            if (key.phase <= previous)
                return vx_json_fail(item, "each key must be later than the one before");
            previous = key.phase;
            vx_array_push(&model->keys, key);
        }
    }
    return VX_OK;
}

static vx_err read_event(const reading *file, const vx_json *node, vx_clip *clip) {
    vx_clip_event event = {0};
    const char *name = "";
    float time = 0;
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("time", "name", "sound")));
    VX_TRY(vx_json_require(node, "time"));
    VX_TRY(vx_json_require(node, "name"));
    VX_TRY(vx_json_float(node, "time", 0, clip->duration, &time));
    VX_TRY(vx_json_string(node, "name", VX_ANIMATION_NAME_SIZE - 1, &name));
    VX_TRY(vx_json_context(node, vx_name_parse(name, &event.name)));
    VX_TRY(vx_json_id(node, "sound", file->mod, &event.sound));
    event.phase = (uint16_t)VX_MIN(time / clip->duration * VX_PHASE_CYCLE, UINT16_MAX);
    event.footstep = strcmp(event.name.text, "footstep") == 0;
    if (clip->events.count && clip->events.items[clip->events.count - 1].phase > event.phase)
        return vx_json_fail(node, "list events in order of time");
    vx_array_push(&clip->events, event);
    return VX_OK;
}

static vx_err read_clip(const reading *file, const vx_json *node) {
    vx_model *model = file->model;
    const vx_json *tracks, *events;
    VX_TRY(vx_names_add(&model->clip_names, node, node->key, VX_MAX_CLIPS, "clips"));
    vx_array_push(&model->clips, (vx_clip){.loops = true, .smooth = true});
    vx_clip *clip = &model->clips.items[model->clips.count - 1];
    VX_TRY(
        vx_json_check_keys(node, VX_JSON_KEYS("duration", "loop", "smooth", "tracks", "events")));
    VX_TRY(vx_json_require(node, "duration"));
    VX_TRY(vx_json_float(node, "duration", 0.05f, VX_MAX_CLIP_SECONDS, &clip->duration));
    VX_TRY(vx_json_bool(node, "loop", &clip->loops));
    VX_TRY(vx_json_bool(node, "smooth", &clip->smooth));
    VX_TRY(vx_json_object(node, "tracks", &tracks));
    VX_EACH (track, tracks)
        VX_TRY(read_tracks(file, track, clip));
    VX_TRY(vx_json_array(node, "events", 0, VX_MAX_CLIP_EVENTS, &events));
    VX_EACH (event, events)
        VX_TRY(read_event(file, event, clip));
    return VX_OK;
}

static vx_err read_animation(const reading *file, const vx_json *node) {
    vx_model *model = file->model;
    if (!node) {
        model->own_machine = vx_machine_of_clips(&model->clip_names);
        return vx_model_bind(model, model->own_machine);
    }
    if (json_is_string(node->value))
        return vx_json_id(node, NULL, file->mod, &model->animation);
    VX_TRY(vx_machine_read(node, &model->own_machine));
    return vx_json_context(node, vx_model_bind(model, model->own_machine));
}

static vx_err read_model(reading *file, const vx_json *root) {
    const vx_json *parts, *clips;
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "unit", "parts", "clips", "animation")));
    VX_TRY(vx_json_float(root, "unit", 0.001f, 1, &file->unit));
    VX_TRY(vx_json_object(root, "parts", &parts));
    if (parts->count == 0)
        return vx_json_fail(root, "\"parts\" must hold at least one part");
    VX_EACH (part, parts)
        VX_TRY(read_part(file, part));
    VX_TRY(vx_json_object(root, "clips", &clips));
    VX_EACH (clip, clips)
        VX_TRY(read_clip(file, clip));
    return read_animation(file, vx_json_get(root, "animation"));
}

static void free_model(void *instance) {
    vx_model *model = instance;
    VX_EACH (clip, &model->clips)
        vx_array_free(&clip->events);
    vx_array_free(&model->part_names);
    vx_array_free(&model->clip_names);
    vx_array_free(&model->boxes);
    vx_array_free(&model->clips);
    vx_array_free(&model->keys);
    vx_machine_free(model->own_machine);
    free(model);
}

static vx_err load_model(const vx_file *file, const vx_id *id, void **instance) {
    vx_json *root = NULL;
    VX_TRY(vx_json_parse(file->name, vx_file_bytes(file), &root));
    reading source = {.model = VX_NEW(vx_model), .unit = 1.0f / 16};
    source.model->id = *id;
    vx_id_namespace(id, source.mod);
    vx_err err = read_model(&source, root);
    vx_json_free(root);
    if (err)
        free_model(source.model);
    else
        *instance = source.model;
    return err;
}

const vx_resource_type vx_model_resource = {
    .name = "model",
    .folder = "models",
    .extension = ".json",
    .max_size = MAX_FILE_SIZE,
    .load = load_model,
    .free = free_model,
};
