#include "world/light/sky.h"

#include "core/colour.h"
#include "world/blocks/block.h"

#define MAX_SUN_COORDINATE 1e6f

static float mix(float from, float to, float share) {
    return from + (to - from) * share;
}

static uint32_t mix_colours(uint32_t from, uint32_t to, float share) {
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |=
            (uint32_t)(mix((float)(from >> shift & 255), (float)(to >> shift & 255), share) + 0.5f)
            << shift;
    return mixed;
}

uint64_t vx_sky_fade_left(const vx_sky_fade *fade, uint64_t now) {
    const uint64_t passed = now > fade->start ? now - fade->start : 0;
    return fade->length - VX_MIN(passed, fade->length);
}

vx_sky vx_sky_at(const vx_sky_fade *fade, uint64_t now) {
    const uint64_t left = vx_sky_fade_left(fade, now);
    if (left == 0)
        return fade->to;
    const float share = (float)(fade->length - left) / (float)fade->length;
    const vx_sky *from = &fade->from, *to = &fade->to;
    vx_sky sky = {.light = fminf(mix(from->light, to->light, share), VX_MAX_LIGHT),
                  .zenith = mix_colours(from->zenith, to->zenith, share),
                  .horizon = mix_colours(from->horizon, to->horizon, share),
                  .stars = fminf(mix(from->stars, to->stars, share), 1)};
    for (int axis = 0; axis < 3; axis++)
        sky.sun.v[axis] = mix(from->sun.v[axis], to->sun.v[axis], share);
    return sky;
}

void vx_sky_fade_to(vx_sky_fade *fade, const vx_sky *to, uint64_t now, uint64_t length) {
    *fade = (vx_sky_fade){vx_sky_at(fade, now), *to, now, length};
}

static bool same_sun(const vx_sky *a, const vx_sky *b) {
    return a->sun.x == b->sun.x && a->sun.y == b->sun.y && a->sun.z == b->sun.z;
}

bool vx_sky_equal(const vx_sky *a, const vx_sky *b) {
    return a->light == b->light && a->zenith == b->zenith && a->horizon == b->horizon &&
           a->stars == b->stars && same_sun(a, b);
}

bool vx_sky_valid(const vx_sky *sky) {
    return sky->light >= 0 && sky->light <= VX_MAX_LIGHT &&
           (sky->zenith | sky->horizon) >> 24 == 0 && sky->stars >= 0 && sky->stars <= 1 &&
           vx_v3_length(sky->sun) <= 1.001f;
}

void vx_sky_take_changes(vx_sky *sky, const vx_sky *before, const vx_sky *after) {
    if (before->light != after->light)
        sky->light = after->light;
    if (before->zenith != after->zenith)
        sky->zenith = after->zenith;
    if (before->horizon != after->horizon)
        sky->horizon = after->horizon;
    if (before->stars != after->stars)
        sky->stars = after->stars;
    if (!same_sun(before, after))
        sky->sun = after->sun;
}

static vx_err read_colour(const vx_json *object, const char *key, uint32_t *colour) {
    const char *text = NULL;
    VX_TRY(vx_json_string(object, key, VX_ID_SIZE, &text));
    return text ? vx_json_context(vx_json_get(object, key), vx_parse_colour(text, colour)) : VX_OK;
}

vx_err vx_sky_read_json(const vx_json *object, vx_sky *sky) {
    VX_TRY(vx_json_check_keys(object, VX_JSON_KEYS(VX_SKY_KEYS)));
    int level = vx_sky_level(sky);
    VX_TRY(vx_json_int(object, "light", 0, VX_MAX_LIGHT, &level));
    sky->light = (float)level;
    VX_TRY(read_colour(object, "zenith", &sky->zenith));
    VX_TRY(read_colour(object, "horizon", &sky->horizon));
    const vx_json *stars = vx_json_get(object, "stars");
    if (stars && json_is_boolean(stars->value))
        sky->stars = json_is_true(stars->value) ? 1 : 0;
    else
        VX_TRY(vx_json_float(object, "stars", 0, 1, &sky->stars));
    VX_TRY(vx_json_vec3(object, "sun", -MAX_SUN_COORDINATE, MAX_SUN_COORDINATE, &sky->sun));
    if (vx_json_get(object, "sun"))
        sky->sun = vx_v3_unit(sky->sun);
    return VX_OK;
}

void vx_sky_write(vx_writer *writer, const vx_sky *sky) {
    vx_write_f32(writer, sky->light);
    vx_write_u32(writer, sky->zenith);
    vx_write_u32(writer, sky->horizon);
    vx_write_f32(writer, sky->stars);
    vx_write_vec3(writer, sky->sun);
}

vx_sky vx_sky_read(vx_reader *reader) {
    vx_sky sky;
    sky.light = vx_read_f32(reader);
    sky.zenith = vx_read_u32(reader);
    sky.horizon = vx_read_u32(reader);
    sky.stars = vx_read_f32(reader);
    sky.sun = vx_read_vec3(reader);
    if (!vx_sky_valid(&sky))
        vx_reader_reject(reader, "the sky is out of range");
    return sky;
}
