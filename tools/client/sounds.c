/* Turns the server's sounds into events. Playing them is the host's job. */
#include "client/state.h"
#include "world/sound/sound.h"

static vx_err check(const vx_sound_packet *sound) {
    if (!vx_pos_valid((vx_pos){sound->chunk, sound->offset}))
        return vx_fail(VX_ERR_INVALID, "the sound is outside the world");
    if (sound->volume < 0 || sound->volume > VX_MAX_SOUND_VOLUME ||
        sound->pitch < VX_MIN_SOUND_PITCH || sound->pitch > VX_MAX_SOUND_PITCH ||
        sound->range < 0 || sound->range > VX_MAX_SOUND_RANGE)
        return vx_fail(VX_ERR_INVALID, "its volume, pitch or range is outside the limits");
    return VX_OK;
}

/* A `minor_sound` has the same fields. */
vx_err vx_client_on_sound(vx_client *client, const vx_packet *packet) {
    const vx_sound_packet *sent = &packet->sound;
    vx_id id; /* a host makes a file name of it */
    VX_TRY(vx_id_parse(sent->id, NULL, &id));
    VX_TRY(check(sent));
    vx_client_sound sound = {.handle = sent->handle,
                             .volume = sent->volume,
                             .pitch = sent->pitch,
                             .range = sent->range,
                             .offset_ms = sent->skip_ms,
                             .spatial = sent->spatial,
                             .loop = sent->loop};
    for (int axis = 0; axis < 3; axis++)
        sound.position[axis] = vx_pos_metres((vx_pos){sent->chunk, sent->offset}, axis);
    vx_client_event event = {
        .kind = VX_EVENT_SOUND, .name = id.text, .actor = sent->actor, .sound = &sound};
    vx_client_emit(client, event);
    return VX_OK;
}

vx_err vx_client_on_sound_stop(vx_client *client, const vx_packet *packet) {
    vx_client_sound sound = {.handle = packet->sound_stop.handle};
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_SOUND_STOP, .sound = &sound});
    return VX_OK;
}
