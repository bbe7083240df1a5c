#include "world/sound/sound.h"

vx_sounds *vx_sounds_create(void) {
    return VX_NEW(vx_sounds);
}

void vx_sounds_destroy(vx_sounds *sounds) {
    VX_MAP_EACH (entry, &sounds->known)
        free(entry->value);
    vx_map_free(&sounds->known);
    free(sounds);
}

const vx_sound *vx_sound_find(const vx_level *level, const vx_id *id) {
    const vx_sound *sound =
        id->text[0] ? vx_map_get(&level->sounds->known, vx_key_string(id->text)) : NULL;
    return sound && !sound->gone ? sound : NULL;
}

static void add_counterparts(const vx_sounds *from, vx_sounds *to, const char *mod) {
    VX_MAP_EACH (entry, &from->known) {
        vx_sound absent = *(const vx_sound *)entry->value;
        absent.gone = true;
        if (vx_id_belongs_to(&absent.id, mod) && !vx_map_get(&to->known, entry->key))
            vx_map_put(&to->known, entry->key, vx_copy(&absent, sizeof absent));
    }
}

void vx_sounds_exchange(vx_sounds *a, vx_sounds *b, const char *mod) {
    add_counterparts(a, b, mod);
    add_counterparts(b, a, mod);
    VX_MAP_EACH (entry, &a->known) {
        vx_sound *first = entry->value, was = *first;
        if (!vx_id_belongs_to(&was.id, mod))
            continue;
        vx_sound *second = vx_map_get(&b->known, entry->key);
        *first = *second;
        *second = was;
    }
}

vx_sound_def vx_sound_at(const vx_id *id, vx_pos position) {
    return (vx_sound_def){.id = id,
                          .position = position,
                          .volume = 1,
                          .pitch = 1,
                          .range = VX_DEFAULT_SOUND_RANGE,
                          .spatial = true};
}

vx_sound_def vx_sound_from(const vx_id *id, const vx_actor *actor) {
    vx_sound_def def = vx_sound_at(id, actor->motion.position);
    def.actor = actor->id;
    def.silent = actor->hidden;
    return def;
}

/* NaN becomes `low`. */
static float within(float value, float low, float high) {
    return value > low ? VX_MIN(value, high) : low;
}

bool vx_sound_play(vx_level *level, const vx_sound_def *def) {
    const vx_sound *sound = vx_sound_find(level, def->id);
    if (!sound || def->silent || !vx_pos_valid(def->position))
        return false;
    size_t room = def->may_be_lost ? VX_MAX_SOUNDS_PER_FRAME / 2 : VX_MAX_SOUNDS_PER_FRAME;
    if (level->started_sounds.count >= room)
        return false;
    vx_array_push(&level->started_sounds,
                  (vx_voice){.sound = sound,
                             .started = level->tick,
                             .actor = def->actor,
                             .position = def->position,
                             .volume = within(def->volume, 0, VX_MAX_SOUND_VOLUME),
                             .pitch = within(def->pitch, VX_MIN_SOUND_PITCH, VX_MAX_SOUND_PITCH),
                             .range = within(def->range, 0, VX_MAX_SOUND_RANGE),
                             .spatial = def->spatial,
                             .may_be_lost = def->may_be_lost});
    return true;
}

float vx_sound_varied_pitch(const vx_level *level, uint64_t salt) {
    uint64_t hash = (level->tick * 0x9e3779b97f4a7c15u ^ salt) * 0xbf58476d1ce4e5b9u;
    return 0.92f + 0.16f * (float)(hash >> 56) / 255;
}

void vx_sound_block_change(vx_level *level, const vx_block_change *change) {
    bool removed = vx_block_type_number(change->after) == VX_AIR;
    const vx_block_type *type =
        vx_block_type_of(level->world->types, removed ? change->before : change->after);
    vx_sound_def def = vx_sound_at(&type->sounds[removed ? VX_SOUND_REMOVE : VX_SOUND_PLACE],
                                   vx_pos_of_block_centre(change->at));
    def.pitch = vx_sound_varied_pitch(level, vx_block_index(change->at));
    vx_sound_play(level, &def);
}

uint64_t vx_voice_frame(const vx_voice *voice, uint64_t tick) {
    double seconds = (double)(tick - voice->started) * VX_STEP_MS / 1000;
    uint64_t frame = (uint64_t)(seconds * voice->pitch * voice->sound->rate);
    return voice->loop ? frame % voice->sound->frames : frame;
}
