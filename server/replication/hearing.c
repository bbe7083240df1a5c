#include "server/replication/hearing.h"

#include "core/text.h"
#include "server/replication/shared.h"
#include "world/components/audio_source.h"

/* Bytes. Terrain alone keeps up to one window queued; behind this many a sound would be stale. */
enum { MAX_BACKLOG = 4 * VX_SEND_WINDOW };

void vx_soundscape_build(vx_soundscape *soundscape, const vx_level *level) {
    const size_t now = level->tick % VX_STEPS_PER_SNAPSHOT;
    /* What is kept from before a time without players is too old. */
    for (size_t i = 0; i < VX_STEPS_PER_SNAPSHOT; i++)
        if (i == now || soundscape->tick + 1 != level->tick)
            soundscape->once[i].voices.count = soundscape->minor[i].voices.count = 0;
    soundscape->tick = level->tick;
    VX_EACH (voice, &level->started_sounds) {
        vx_voice_grid *grids = voice->may_be_lost ? soundscape->minor : soundscape->once;
        vx_array_push(&grids[now].voices, *voice);
    }
    vx_audio_sources_list(level, &soundscape->sources.voices);
    vx_voice_grid_build(&soundscape->once[now]);
    vx_voice_grid_build(&soundscape->minor[now]);
    vx_voice_grid_build(&soundscape->sources);
}

void vx_soundscape_free(vx_soundscape *soundscape) {
    for (size_t i = 0; i < VX_STEPS_PER_SNAPSHOT; i++) {
        vx_voice_grid_free(&soundscape->once[i]);
        vx_voice_grid_free(&soundscape->minor[i]);
    }
    vx_voice_grid_free(&soundscape->sources);
}

static void write_voice(vx_writer *out, const vx_voice *voice, uint64_t offset_frames) {
    union { /* the two have the same fields */
        vx_sound_packet sound;
        vx_minor_sound_packet minor;
    } packet = {.sound = {
                    .actor = voice->actor,
                    .chunk = voice->position.chunk,
                    .offset = voice->position.offset,
                    .volume = voice->volume,
                    .pitch = voice->pitch,
                    .range = voice->range,
                    .spatial = voice->spatial,
                    .handle = voice->handle,
                    .loop = voice->loop,
                    .skip_ms = (uint32_t)(offset_frames * 1000 / voice->sound->rate),
                }};
    vx_text_copy(packet.sound.id, sizeof packet.sound.id, voice->sound->id.text);
    if (voice->may_be_lost)
        vx_write_minor_sound(out, &packet.minor);
    else
        vx_write_sound(out, &packet.sound);
}

static bool backed_up(const vx_viewer *viewer) {
    return vx_viewer_queued(viewer) > MAX_BACKLOG;
}

static void send_once(const vx_voice_grid *voice_grid, vx_viewer *viewer, vx_pos ear) {
    vx_audible near;
    near.limit = VX_SOUNDS_PER_STEP;
    vx_voice_grid_search(voice_grid, ear, &near);
    for (unsigned i = 0; i < near.count && !backed_up(viewer); i++)
        write_voice(vx_viewer_outbox(viewer), near.items[i].voice, 0);
}

static void send_minor(vx_replication *replication, const vx_voice_grid *voice_grid,
                       vx_hearing *hearing, vx_pos ear) {
    vx_audible near;
    near.limit = VX_MINOR_SOUNDS_PER_STEP;
    vx_voice_grid_search(voice_grid, ear, &near);
    for (unsigned i = 0; i < near.count; i++)
        if (vx_allowance_take(&hearing->minor_allowance, vx_common_ms(&replication->worlds->common),
                              1000000 / VX_MINOR_SOUNDS_PER_SECOND, VX_MINOR_SOUND_BURST))
            write_voice(&replication->state_packets, near.items[i].voice, 0);
}

static void stop_sources(vx_viewer *viewer, const vx_audible *near) {
    vx_hearing *hearing = &viewer->hearing;
    for (unsigned i = hearing->source_count; i-- > 0;) {
        bool goes_on = false;
        for (unsigned j = 0; j < near->count; j++)
            goes_on |= near->items[j].voice->handle == hearing->sources[i];
        if (goes_on)
            continue;
        vx_write_sound_stop(vx_viewer_outbox(viewer), &(vx_sound_stop_packet){hearing->sources[i]});
        hearing->sources[i] = hearing->sources[--hearing->source_count];
    }
}

void vx_hearing_stop(vx_viewer *viewer) {
    stop_sources(viewer, &(vx_audible){0});
}

static void start_sources(vx_viewer *viewer, const vx_audible *near, uint64_t tick) {
    vx_hearing *hearing = &viewer->hearing;
    unsigned starts = 0;
    for (unsigned i = 0; i < near->count && starts < VX_SOURCE_STARTS_PER_SEND; i++) {
        const vx_voice *voice = near->items[i].voice;
        bool heard = false;
        for (unsigned j = 0; j < hearing->source_count; j++)
            heard |= hearing->sources[j] == voice->handle;
        if (heard || backed_up(viewer))
            continue;
        /* A sound that began since the last send slot is played from its start. */
        bool fresh = tick - voice->started < VX_STEPS_PER_SNAPSHOT;
        write_voice(vx_viewer_outbox(viewer), voice, fresh ? 0 : vx_voice_frame(voice, tick));
        hearing->sources[hearing->source_count++] = voice->handle;
        starts++;
    }
}

void vx_hearing_send(vx_replication *replication, vx_viewer *viewer, vx_pos ear) {
    const vx_soundscape *soundscape = &viewer->scene->soundscape;
    vx_hearing *hearing = &viewer->hearing;
    for (size_t i = 1; i <= VX_STEPS_PER_SNAPSHOT; i++) {
        const size_t step = (soundscape->tick + i) % VX_STEPS_PER_SNAPSHOT; /* oldest first */
        if (soundscape->once[step].voices.count)
            send_once(&soundscape->once[step], viewer, ear);
        if (soundscape->minor[step].voices.count)
            send_minor(replication, &soundscape->minor[step], hearing, ear);
    }
    if (soundscape->sources.voices.count || hearing->source_count) {
        vx_audible near = {.limit = VX_SOURCES_HEARD};
        vx_voice_grid_search(&soundscape->sources, ear, &near);
        stop_sources(viewer, &near);
        start_sources(viewer, &near, soundscape->tick);
    }
}
