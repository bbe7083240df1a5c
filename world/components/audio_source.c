#include "world/components/audio_source.h"

static void set_defaults(void *data) {
    *(vx_audio_source *)data = (vx_audio_source){.volume = 1,
                                                 .pitch = 1,
                                                 .range = VX_DEFAULT_SOUND_RANGE,
                                                 .loop = true,
                                                 .spatial = true,
                                                 .playing = true};
}

static vx_err configure(vx_level *level, void *data) {
    vx_audio_source *source = data;
    VX_TRY(vx_sound_require(level, &source->sound));
    source->found = vx_sound_find(level, &source->sound);
    return VX_OK;
}

static void fall_silent(const vx_component *component) {
    vx_audio_source *source = component->data;
    source->begun = false;
    source->voice = (vx_voice){0};
}

static void begin_play(const vx_component *component) {
    ((vx_audio_source *)component->data)->begun = true;
}

static void set_playing(const vx_component *component, bool playing) {
    ((vx_audio_source *)component->data)->playing = playing;
    vx_actor_changed(component->level, component->actor);
}

static void use(const vx_component *component, vx_actor *user) {
    (void)user;
    set_playing(component, !((const vx_audio_source *)component->data)->playing);
}

/* Any change makes a new voice. It carries on from the old one's place if the timing is alike. */
static void follow_properties(vx_level *level, vx_audio_source *source) {
    const vx_voice *voice = &source->voice;
    bool same_timing = voice->sound == source->found && voice->pitch == source->pitch &&
                       voice->loop == source->loop;
    if (same_timing && voice->volume == source->volume && voice->range == source->range &&
        voice->spatial == source->spatial)
        return;
    source->voice = (vx_voice){.sound = source->found,
                               .handle = ++level->sounds->last_handle,
                               .started = same_timing ? voice->started : level->tick,
                               .volume = source->volume,
                               .pitch = source->pitch,
                               .range = source->range,
                               .spatial = source->spatial,
                               .loop = source->loop};
}

/* Not a tick, because a sound goes on while the game is paused. */
static void update(const vx_component *component) {
    vx_audio_source *source = component->data;
    if (!source->begun || !source->playing || !source->found) {
        source->voice = (vx_voice){0};
        return;
    }
    follow_properties(component->level, source);
    if (vx_voice_frame(&source->voice, component->level->tick) >= source->found->frames) {
        source->voice = (vx_voice){0};
        set_playing(component, false);
    }
}

#define FIELD(name, type, flags, ...) \
    VX_PROPERTY(vx_audio_source, name, #name, type, flags, __VA_ARGS__)

static const vx_property properties[] = {
    FIELD(sound, ID, VX_SAVED, .help = "What it plays"),
    FIELD(volume, FLOAT, VX_SAVED, .max = VX_MAX_SOUND_VOLUME, .help = "1 is as recorded"),
    FIELD(pitch, FLOAT, VX_SAVED, .min = VX_MIN_SOUND_PITCH, .max = VX_MAX_SOUND_PITCH,
          .help = "2 is an octave up, and twice as fast"),
    FIELD(range, FLOAT, VX_SAVED, .max = VX_MAX_SOUND_RANGE,
          .help = "Metres within which it is heard"),
    FIELD(loop, BOOL, VX_SAVED,
          .help = "It repeats. Otherwise it plays once, and `playing` becomes false"),
    FIELD(spatial, BOOL, VX_SAVED,
          .help = "It has a direction, and fades with distance. Otherwise it is equally loud "
                  "throughout its range"),
    FIELD(playing, BOOL, VX_SAVED | VX_REPLICATED, .help = "Using the actor switches it"),
};

const vx_component_type vx_audio_source_type = {
    .id = {"base:audio_source"},
    .size = sizeof(vx_audio_source),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
    .on_attach = fall_silent, /* it may be a copy of one that is sounding */
    .begin_play = begin_play,
    .update = update,
    .end_play = fall_silent,
    .use = use,
};

void vx_audio_sources_list(const vx_level *level, vx_voices *voices) {
    const vx_component_store *store = &level->stores[VX_AUDIO_SOURCE];
    voices->count = 0;
    for (size_t i = 0; i < store->entries.count; i++) {
        const vx_component_entry *entry = &store->entries.items[i];
        vx_voice voice = ((const vx_audio_source *)vx_component_data(store, i))->voice;
        if (!voice.handle || !vx_component_active(entry) || entry->owner->hidden)
            continue;
        voice.actor = entry->owner->id;
        voice.position = entry->owner->motion.position;
        vx_array_push(voices, voice);
    }
}
