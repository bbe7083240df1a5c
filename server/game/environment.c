#include "server/game/environment.h"

#include "core/log.h"
#include "server/game/game.h"
#include "world/components/body.h"
#include "world/field/emitters.h"
#include "world/storage/environment_record.h"
#include "world/storage/keys.h"

#define FALLING_SPEED 10.0f /* m/s; anything slower is not a fall that goes on for ever */

static void save(vx_game *game) {
    const vx_game_environment *self = &game->environment;
    vx_writer *out = vx_game_scratch(game);
    vx_environment_record_encode(out, &self->terrain, &self->sky);
    vx_store_put(vx_game_store(game), VX_TABLE_META, VX_ENVIRONMENT_KEY, vx_writer_bytes(out));
}

vx_sky vx_game_sky(const vx_game *game) {
    return vx_sky_at(&game->environment.sky, vx_game_tick(game));
}

vx_sky vx_game_final_sky(const vx_game *game) {
    return game->environment.sky.to;
}

static void follow_fade(vx_game *game) {
    const vx_sky sky = vx_game_sky(game);
    game->world->ambient = vx_sky_level(&sky);
    game->environment.fading = vx_sky_fade_left(&game->environment.sky, vx_game_tick(game)) > 0;
}

void vx_game_set_sky(vx_game *game, const vx_sky *sky, double fade_seconds) {
    vx_game_environment *self = &game->environment;
    if (!self->fading && vx_sky_equal(sky, &self->sky.to))
        return;
    vx_sky_fade_to(&self->sky, sky, vx_game_tick(game),
                   (uint64_t)(fade_seconds * 1000 / VX_STEP_MS + 0.5));
    self->revision++;
    save(game);
    follow_fade(game);
}

/* An edit of the file changes only what was edited, so the rest stays as scripts have set it. */
static void take_terrain(vx_game *game, const vx_environment *terrain) {
    vx_game_environment *self = &game->environment;
    if (vx_sky_equal(&self->terrain.sky, &terrain->sky) &&
        terrain->max_fall == self->terrain.max_fall &&
        vx_v3_length(vx_v3_sub(terrain->field, self->terrain.field)) == 0)
        return;
    vx_sky_take_changes(&self->sky.from, &self->terrain.sky, &terrain->sky);
    vx_sky_take_changes(&self->sky.to, &self->terrain.sky, &terrain->sky);
    self->terrain = *terrain;
    self->revision++;
    save(game);
}

/* Without the file, the world keeps what it has. */
static void read_terrain(vx_game *game) {
    vx_environment terrain;
    const vx_err err =
        vx_environment_load(game->assets->vfs, &vx_save_settings_of(game->save)->terrain, &terrain);
    if (!err)
        take_terrain(game, &terrain);
    else if (err != VX_ERR_NOT_FOUND)
        vx_log_warning("%s; the world keeps its sky and field", vx_error_message());
    game->environment.mods_revision = game->assets->mods.revision;
    vx_fields_set_uniform(game->world->fields, game->environment.terrain.field);
    follow_fade(game);
}

vx_err vx_game_load_environment(vx_game *game) {
    vx_game_environment *self = &game->environment;
    *self = (vx_game_environment){.terrain.max_fall = VX_DEFAULT_MAX_FALL, .revision = 1};
    vx_writer *record = vx_game_scratch(game);
    vx_err err = vx_store_get(vx_game_store(game), VX_TABLE_META, VX_ENVIRONMENT_KEY, record);
    if (!err)
        err = vx_environment_record_decode(vx_writer_bytes(record), &self->terrain, &self->sky);
    if (err && err != VX_ERR_NOT_FOUND)
        return vx_fail(err, "the world's sky and field: %s", vx_error_message());
    if (self->sky.start > vx_game_tick(game)) { /* it was saved by another server */
        self->sky.start = self->sky.length = 0;
        save(game);
    }
    read_terrain(game);
    return VX_OK;
}

void vx_game_follow_environment(vx_game *game) {
    if (game->environment.mods_revision != game->assets->mods.revision)
        read_terrain(game);
    if (game->environment.fading)
        follow_fade(game);
}

void vx_game_write_sky_digest(const vx_game *game, vx_writer *out) {
    const vx_sky sky = vx_game_sky(game);
    if (!vx_sky_equal(&sky, &game->environment.terrain.sky))
        vx_sky_write(out, &sky);
}

bool vx_game_limits_falls(const vx_game *game) {
    const vx_environment *terrain = &game->environment.terrain;
    return terrain->max_fall > 0 && vx_v3_dot(terrain->field, terrain->field) > 0 &&
           game->engine->state == VX_GAME_PLAYING;
}

bool vx_avatar_falls_too_far(const vx_game *game, vx_avatar *avatar) {
    const vx_environment *terrain = &game->environment.terrain;
    const vx_actor *actor = avatar->actor.actor;
    const float speed = vx_v3_dot(actor->motion.velocity, vx_v3_unit(terrain->field));
    if (speed < FALLING_SPEED || avatar->inputs.flying) {
        avatar->fallen = 0;
        return false;
    }
    const vx_body *body = vx_body_of(vx_game_level(game), actor);
    if (body && !body->waiting)
        avatar->fallen += speed * VX_STEP_SECONDS;
    return avatar->fallen > (float)terrain->max_fall;
}
