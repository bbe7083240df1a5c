#include "view/audio/clip.h"

#include "world/sound/wav.h"

vx_err vx_audio_clip_decode(vx_bytes file, vx_audio_clip **clip) {
    vx_wav wav;
    int16_t *samples;
    VX_TRY(vx_wav_read(file, &wav, &samples));
    size_t count = (size_t)wav.frames * wav.channels;
    vx_audio_clip *made = vx_alloc(1, sizeof *made + count * sizeof(int16_t));
    made->holders = 1;
    made->rate = wav.rate;
    made->frames = wav.frames;
    made->channels = wav.channels;
    memcpy(made->samples, samples, count * sizeof *samples);
    free(samples);
    *clip = made;
    return VX_OK;
}

void vx_audio_clip_release(vx_audio_clip *clip) {
    if (clip && --clip->holders == 0)
        free(clip);
}

static float sample(const vx_audio_clip *clip, int64_t frame, unsigned channel, bool loop) {
    int64_t frames = clip->frames;
    if (frame < 0 || frame >= frames)
        frame = loop ? (frame + frames) % frames : VX_CLAMP(frame, 0, frames - 1);
    return (float)clip->samples[frame * clip->channels + channel] / 32768;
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
