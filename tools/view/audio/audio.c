#include "view/audio/audio.h"

#include <SDL.h>

#include "core/log.h"
#include "view/audio/recorder.h"

enum { DEVICE_FRAMES = 1024 }; /* 21 ms */

/* The device and the recorder keep different time, so each has a mixer of its own. */
struct vx_audio {
    const vx_client *client;
    SDL_AudioDeviceID device;
    vx_mixer *played; /* shared with the device's thread, under the device's lock */
    vx_recorder *recorder;
    vx_mixer *recorded;
};

static vx_bytes find_sound(void *user, const char *id) {
    const vx_audio *audio = user;
    vx_bytes file = {0};
    file.data = vx_client_content(audio->client, VX_CONTENT_SOUND, id, &file.size);
    if (!file.data)
        file.data = vx_client_content(audio->client, VX_CONTENT_OGG_SOUND, id, &file.size);
    return file;
}

static bool find_actor(void *user, uint64_t id, double position[3]) {
    const vx_audio *audio = user;
    vx_client_player player;
    if (vx_client_get_player(audio->client, &player) && player.actor == id) {
        memcpy(position, player.eye, sizeof player.eye);
        return true;
    }
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(audio->client, &cursor, &actor);)
        if (actor.id == id) {
            for (int axis = 0; axis < 3; axis++)
                position[axis] = actor.feet[axis] + actor.up[axis] * (double)actor.height / 2;
            return true;
        }
    return false;
}

static void fill_device(void *user, Uint8 *stream, int size) {
    const vx_audio *audio = user;
    vx_mixer_pull(audio->played, (void *)stream, (size_t)size / sizeof(vx_stereo));
}

static void open_device(vx_audio *audio, vx_mixer_host host) {
    SDL_AudioSpec wanted = {.freq = VX_MIXER_RATE,
                            .format = AUDIO_S16SYS,
                            .channels = 2,
                            .samples = DEVICE_FRAMES,
                            .callback = fill_device,
                            .userdata = audio};
    bool has_driver = SDL_InitSubSystem(SDL_INIT_AUDIO) == 0;
    if (has_driver)
        audio->device = SDL_OpenAudioDevice(NULL, 0, &wanted, NULL, 0);
    if (audio->device) {
        audio->played = vx_mixer_create(host);
        SDL_PauseAudioDevice(audio->device, 0);
        return;
    }
    vx_log_warning("playing without sound: %s", SDL_GetError());
    if (has_driver)
        SDL_QuitSubSystem(SDL_INIT_AUDIO);
}

vx_err vx_audio_open(const vx_audio_def *def, vx_audio **audio) {
    vx_recorder *recorder = NULL;
    if (def->record_path)
        VX_TRY(vx_recorder_open(def->record_path, &recorder));
    vx_audio *made = VX_NEW(vx_audio);
    vx_mixer_host host = {.find_sound = find_sound, .find_actor = find_actor, .user = made};
    made->client = def->client;
    made->recorder = recorder;
    if (recorder)
        made->recorded = vx_mixer_create(host);
    if (def->play)
        open_device(made, host);
    *audio = made;
    return VX_OK;
}

void vx_audio_event(vx_audio *audio, const vx_client_event *event) {
    if (audio && audio->recorder)
        vx_mixer_event(audio->recorded, event);
    if (audio && audio->device) {
        SDL_LockAudioDevice(audio->device);
        vx_mixer_event(audio->played, event);
        SDL_UnlockAudioDevice(audio->device);
    }
}

void vx_audio_update(vx_audio *audio, const vx_listener *listener, uint64_t now_ms) {
    if (audio && audio->recorder) {
        vx_recorder_advance(audio->recorder, audio->recorded, now_ms);
        vx_mixer_listen(audio->recorded, listener);
    }
    if (audio && audio->device) {
        SDL_LockAudioDevice(audio->device);
        vx_mixer_listen(audio->played, listener);
        SDL_UnlockAudioDevice(audio->device);
    }
}

vx_err vx_audio_close(vx_audio *audio) {
    if (!audio)
        return VX_OK;
    if (audio->device) {
        SDL_CloseAudioDevice(audio->device);
        SDL_QuitSubSystem(SDL_INIT_AUDIO);
    }
    vx_err err = vx_recorder_close(audio->recorder);
    vx_mixer_destroy(audio->played);
    vx_mixer_destroy(audio->recorded);
    free(audio);
    return err;
}
