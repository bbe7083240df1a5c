#include "view/audio/clip.h"

#include "core/log.h"
#include "core/thread.h"
#include "world/sound/decoder.h"

enum {
    SAMPLES_AT_ONCE = 1 << 17, /* some 3 ms of work for Vorbis */
    SAMPLES_PER_BATCH = 1 << 14,
};

typedef struct vx_clip_rest {
    uint8_t *file; /* a copy, since the client may replace its own */
    vx_decoder *decoder;
    pthread_t thread;
    atomic_bool cancelled;
} vx_clip_rest;

static size_t samples_left(const vx_audio_clip *clip) {
    return (size_t)clip->frames * clip->channels - clip->decoded;
}

static vx_err decode_more(vx_audio_clip *clip, size_t most) {
    const size_t count = VX_MIN(samples_left(clip), most);
    VX_TRY(vx_decoder_read(clip->rest->decoder, count, clip->samples + clip->decoded));
    clip->decoded += count;
    return VX_OK;
}

static void close_file(vx_clip_rest *rest) {
    vx_decoder_close(rest->decoder);
    free(rest->file);
}

static void *decode_rest(void *argument) {
    vx_audio_clip *clip = argument;
    vx_err err = VX_OK;
    while (!err && samples_left(clip) && !clip->rest->cancelled)
        err = decode_more(clip, SAMPLES_PER_BATCH);
    if (err)
        vx_log_warning("a sound ends early: %s", vx_error_message());
    close_file(clip->rest);
    return NULL;
}

/* The clip keeps `rest` only if a thread has been started. */
static vx_err start(vx_bytes file, vx_clip_rest *rest, vx_audio_clip **clip) {
    const bool is_ogg = file.size >= 4 && memcmp(file.data, "OggS", 4) == 0;
    vx_sound_info info;
    VX_TRY(vx_decoder_open(is_ogg ? VX_SOUND_OGG : VX_SOUND_WAV, file, &info, &rest->decoder));
    vx_audio_clip *made =
        vx_alloc(1, sizeof *made + (size_t)info.frames * info.channels * sizeof(int16_t));
    made->holders = 1;
    made->rate = info.rate;
    made->frames = info.frames;
    made->channels = info.channels;
    made->rest = rest;
    vx_err err = decode_more(made, SAMPLES_AT_ONCE);
    if (!err && samples_left(made))
        err = vx_thread_start(&rest->thread, "decoder", decode_rest, made);
    else
        made->rest = NULL;
    if (err)
        free(made);
    else
        *clip = made;
    return err;
}

vx_err vx_audio_clip_decode(vx_bytes file, vx_audio_clip **clip) {
    vx_clip_rest *rest = VX_NEW(vx_clip_rest);
    rest->file = vx_copy(file.data, file.size);
    const vx_err err = start((vx_bytes){rest->file, file.size}, rest, clip);
    if (err || !(*clip)->rest) {
        close_file(rest);
        free(rest);
    }
    return err;
}

void vx_audio_clip_release(vx_audio_clip *clip) {
    if (!clip || --clip->holders > 0)
        return;
    if (clip->rest) {
        clip->rest->cancelled = true;
        pthread_join(clip->rest->thread, NULL);
        free(clip->rest);
    }
    free(clip);
}

static float sample(const vx_audio_clip *clip, int64_t frame, unsigned channel, bool loop) {
    int64_t frames = clip->frames;
    if (frame < 0 || frame >= frames)
        frame = loop ? (frame + frames) % frames : VX_CLAMP(frame, 0, frames - 1);
    const size_t at = (size_t)frame * clip->channels + channel;
    return at < clip->decoded ? (float)clip->samples[at] / 32768 : 0;
}

/* A cubic through four frames: straight lines would add a hiss to sounds of a low rate. */
float vx_audio_clip_level(const vx_audio_clip *clip, double frame, unsigned channel, bool loop) {
    int64_t whole = (int64_t)frame;
    float share = (float)(frame - (double)whole), near[4];
    for (int i = 0; i < 4; i++)
        near[i] = sample(clip, whole + i - 1, channel, loop);
    float rise = near[2] - near[1];
    float leaving = (near[2] - near[0]) / 2, arriving = (near[3] - near[1]) / 2;
    float cubic = leaving + arriving - 2 * rise;
    return near[1] + share * (leaving + share * (rise - leaving - cubic + share * cubic));
}
