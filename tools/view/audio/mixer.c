#include "view/audio/mixer.h"

#include "core/id.h"
#include "core/log.h"
#include "core/map.h"
#include "view/audio/clip.h"

enum {
    SLOTS = 2 * VX_MIXER_MAX_VOICES, /* the spare ones hold voices while they fade out */
    BLOCK_FRAMES = 256,
};

#define FULL_VOLUME_REACH 4.0f                  /* m; further out, loudness goes as 1/distance */
#define HEAD_REACH 1.0f                         /* m; nearer sounds drift to the middle */
#define WIDEST_PAN 0.8f                         /* at 1 the far ear would hear nothing */
#define GLIDE (1 / (0.008f * VX_MIXER_RATE))    /* gains follow their goals within about 8 ms */
#define EDGE_SECONDS 0.001                      /* the fade at each end of a recording */
#define INAUDIBLE 1e-4f                         /* a gain */
#define LIMITER_KNEE 0.7f                       /* quieter mixes pass unchanged */
#define LIMITER_HOLD (1 - 4.0f / VX_MIXER_RATE) /* it lets go within about 250 ms */

typedef struct voice {
    vx_id id;
    vx_client_sound sound;
    uint64_t actor;
    vx_audio_clip *clip; /* NULL while a source waits for its file; its time passes all the same */
    double seconds;      /* into the recording */
    float gain[2], goal[2];
    bool stopping;
} voice;

struct vx_mixer {
    vx_mixer_host host;
    vx_map clips; /* by identifier */
    voice voices[SLOTS];
    size_t count;
    vx_listener listener;
    bool listening;
    float peak; /* of the recent mix, before limiting */
};

vx_mixer *vx_mixer_create(vx_mixer_host host) {
    vx_mixer *mixer = VX_NEW(vx_mixer);
    mixer->host = host;
    return mixer;
}

static void forget_clips(vx_mixer *mixer) {
    VX_MAP_EACH (entry, &mixer->clips)
        vx_audio_clip_release(entry->value);
    vx_map_free(&mixer->clips);
    mixer->clips = (vx_map){0};
}

void vx_mixer_destroy(vx_mixer *mixer) {
    if (!mixer)
        return;
    for (size_t i = 0; i < mixer->count; i++)
        vx_audio_clip_release(mixer->voices[i].clip);
    forget_clips(mixer);
    free(mixer);
}

/* NULL while the file is missing or bad. */
static vx_audio_clip *find_clip(vx_mixer *mixer, const char *id) {
    vx_audio_clip *clip = vx_map_get(&mixer->clips, vx_key_string(id));
    if (!clip) {
        vx_bytes file = mixer->host.find_sound(mixer->host.user, id);
        if (!file.data)
            return NULL;
        if (vx_audio_clip_decode(file, &clip)) {
            vx_log_warning("the sound %s stays silent: %s", id, vx_error_message());
            clip = VX_NEW(vx_audio_clip); /* an empty one, so that this is said once */
            clip->holders = 1;
        }
        vx_map_put(&mixer->clips, vx_key_string(id), clip);
    }
    return clip->frames ? clip : NULL;
}

/* ---- Space ---- */

static float falloff(float distance, float range) {
    if (distance >= range)
        return 0;
    float share = distance / range;
    return FULL_VOLUME_REACH / fmaxf(distance, FULL_VOLUME_REACH) * (1 - share * share);
}

static void aim(const vx_mixer *mixer, voice *aimed) {
    vx_client_sound *sound = &aimed->sound;
    const vx_listener *listener = &mixer->listener;
    float loudness = mixer->listening && !aimed->stopping ? sound->volume : 0, pan = 0;
    if (sound->spatial) {
        double followed[3];
        if (aimed->actor && mixer->host.find_actor(mixer->host.user, aimed->actor, followed))
            memcpy(sound->position, followed, sizeof followed);
        vx_vec3 offset;
        for (int axis = 0; axis < 3; axis++)
            offset.v[axis] = (float)(sound->position[axis] - listener->position[axis]);
        float distance = vx_v3_length(offset);
        vx_vec3 right = vx_v3_unit(vx_v3_cross(listener->forward, listener->up));
        loudness *= falloff(distance, sound->range);
        pan = WIDEST_PAN * vx_v3_dot(offset, right) / fmaxf(distance, HEAD_REACH);
    }
    float angle = (pan + 1) * (float)M_PI_4;
    aimed->goal[0] = loudness * cosf(angle);
    aimed->goal[1] = loudness * sinf(angle);
}

void vx_mixer_listen(vx_mixer *mixer, const vx_listener *listener) {
    mixer->listener = *listener;
    mixer->listening = true;
    for (size_t i = 0; i < mixer->count; i++)
        aim(mixer, &mixer->voices[i]);
}

/* ---- Starting and stopping ---- */

static void fade_out(voice *stopped) {
    stopped->stopping = true;
    stopped->goal[0] = stopped->goal[1] = 0;
}

/* A loop is announced only once, so it outranks whatever would end by itself. */
static float rank(const voice *ranked) {
    return ranked->sound.loop ? INFINITY : hypotf(ranked->goal[0], ranked->goal[1]);
}

static bool make_room(vx_mixer *mixer, const voice *newcomer) {
    if (mixer->count == SLOTS)
        return false;
    voice *least = NULL;
    size_t playing = 0;
    for (size_t i = 0; i < mixer->count; i++) {
        voice *other = &mixer->voices[i];
        playing += !other->stopping;
        if (!other->stopping && (!least || rank(other) < rank(least)))
            least = other;
    }
    if (!least || playing < VX_MIXER_MAX_VOICES)
        return true;
    if (rank(least) >= rank(newcomer))
        return false;
    fade_out(least);
    return true;
}

static void start(vx_mixer *mixer, voice fresh) {
    fresh.clip = find_clip(mixer, fresh.id.text);
    if (!fresh.sound.handle && !(fresh.clip && mixer->listening))
        return; /* by the time it could be heard it would be stale */
    aim(mixer, &fresh);
    if (!make_room(mixer, &fresh))
        return;
    /* From its beginning a sound keeps its attack; from anywhere else it fades in. */
    bool abrupt = fresh.seconds == 0 && !fresh.sound.loop;
    for (int ear = 0; ear < 2; ear++)
        fresh.gain[ear] = abrupt ? fresh.goal[ear] : 0;
    if (fresh.clip)
        fresh.clip->holders++;
    mixer->voices[mixer->count++] = fresh;
}

static void stop_source(vx_mixer *mixer, uint64_t handle) {
    for (size_t i = 0; handle && i < mixer->count; i++)
        if (mixer->voices[i].sound.handle == handle)
            fade_out(&mixer->voices[i]);
}

static void play(vx_mixer *mixer, const vx_client_event *event) {
    voice fresh = {
        .sound = *event->sound, .actor = event->actor, .seconds = event->sound->offset_ms / 1000.0};
    stop_source(mixer, fresh.sound.handle);
    if (vx_id_parse(event->name, NULL, &fresh.id) == VX_OK)
        start(mixer, fresh);
}

/* Sources fade over to the new file. Other sounds finish with the old one. */
static void renew_clip(vx_mixer *mixer, const char *id) {
    vx_audio_clip_release(vx_map_remove(&mixer->clips, vx_key_string(id)));
    for (size_t i = mixer->count; i-- > 0;) {
        voice old = mixer->voices[i];
        if (old.sound.handle && !old.stopping && strcmp(old.id.text, id) == 0) {
            fade_out(&mixer->voices[i]);
            start(mixer, old);
        }
    }
}

/* Another server's sounds may have the same identifiers. */
static void end_visit(vx_mixer *mixer) {
    for (size_t i = 0; i < mixer->count; i++)
        fade_out(&mixer->voices[i]);
    forget_clips(mixer);
}

void vx_mixer_event(vx_mixer *mixer, const vx_client_event *event) {
    if (event->kind == VX_EVENT_SOUND)
        play(mixer, event);
    else if (event->kind == VX_EVENT_SOUND_STOP)
        stop_source(mixer, event->sound->handle);
    else if (event->kind == VX_EVENT_CONTENT &&
             (event->content == VX_CONTENT_SOUND || event->content == VX_CONTENT_OGG_SOUND))
        renew_clip(mixer, event->name);
    else if (event->kind == VX_EVENT_CLOSED || event->kind == VX_EVENT_TRANSFERRED)
        end_visit(mixer);
}

/* ---- Mixing ---- */

static void add_frame(voice *playing, double length, float sum[2]) {
    const vx_audio_clip *clip = playing->clip;
    bool loop = playing->sound.loop;
    double frame = playing->seconds * clip->rate;
    float level[2];
    level[0] = vx_audio_clip_level(clip, frame, 0, loop);
    level[1] = clip->channels == 2 ? vx_audio_clip_level(clip, frame, 1, loop) : level[0];
    if (playing->sound.spatial)
        level[0] = level[1] = (level[0] + level[1]) / 2;
    double to_end = VX_MIN(playing->seconds, length - playing->seconds);
    float edge = loop || to_end > EDGE_SECONDS ? 1 : (float)(to_end / EDGE_SECONDS);
    for (int ear = 0; ear < 2; ear++) {
        playing->gain[ear] += (playing->goal[ear] - playing->gain[ear]) * GLIDE;
        sum[ear] += level[ear] * edge * playing->gain[ear];
    }
}

/* False once the voice has ended. */
static bool add_voice(voice *playing, float sums[][2], size_t count) {
    double stride = (double)playing->sound.pitch / VX_MIXER_RATE;
    float loudness = playing->gain[0] + playing->gain[1] + playing->goal[0] + playing->goal[1];
    if (!playing->clip || (loudness < INAUDIBLE && (playing->stopping || playing->sound.loop))) {
        playing->seconds += stride * (double)count;
        return !playing->stopping;
    }
    double length = (double)playing->clip->frames / playing->clip->rate;
    for (size_t i = 0; i < count; i++) {
        if (playing->seconds >= length) {
            if (!playing->sound.loop)
                return false;
            playing->seconds = fmod(playing->seconds, length);
        }
        add_frame(playing, length, sums[i]);
        playing->seconds += stride;
    }
    return true;
}

/* Turns both ears down together and for a while, which keeps directions and the waves' shapes. */
static vx_stereo limit(vx_mixer *mixer, const float sum[2]) {
    float held = VX_MAX(mixer->peak * LIMITER_HOLD, LIMITER_KNEE);
    float now = VX_MAX(fabsf(sum[0]), fabsf(sum[1]));
    float peak = mixer->peak = VX_MAX(held, now);
    float over = peak - LIMITER_KNEE, headroom = 1 - LIMITER_KNEE;
    float gain = INT16_MAX * (LIMITER_KNEE + headroom * over / (over + headroom)) / peak;
    return (vx_stereo){(int16_t)(sum[0] * gain), (int16_t)(sum[1] * gain)};
}

void vx_mixer_pull(vx_mixer *mixer, vx_stereo *frames, size_t count) {
    for (size_t done = 0; done < count; done += BLOCK_FRAMES) {
        size_t block = VX_MIN(count - done, BLOCK_FRAMES);
        float sums[BLOCK_FRAMES][2] = {{0}};
        for (size_t i = mixer->count; i-- > 0;)
            if (!add_voice(&mixer->voices[i], sums, block)) {
                vx_audio_clip_release(mixer->voices[i].clip);
                mixer->voices[i] = mixer->voices[--mixer->count];
            }
        for (size_t i = 0; i < block; i++)
            frames[done + i] = limit(mixer, sums[i]);
    }
}
