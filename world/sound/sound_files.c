/* Reads the sounds of mods, and keeps what a server needs of each. */
#include "core/log.h"
#include "core/text.h"
#include "world/sound/sound.h"
#include "world/sound/wav.h"

#define EXTENSION ".wav"

static vx_err read_sound(vx_level *level, const vx_id *id, const char *path) {
    vx_file file;
    VX_TRY(vx_vfs_read(vx_resources_vfs(level->resources), path, VX_WAV_MAX_SIZE, &file));
    vx_wav wav;
    vx_err err = vx_context(vx_wav_read(vx_file_bytes(&file), &wav, NULL), "%s", file.name);
    vx_file_free(&file);
    VX_TRY(err);
    /* One that is read again keeps its address, which voices hold. */
    vx_sound *sound = vx_map_get(&level->sounds->known, vx_key_string(id->text));
    if (!sound) {
        sound = VX_NEW(vx_sound);
        vx_map_put(&level->sounds->known, vx_key_string(id->text), sound);
    }
    *sound = (vx_sound){.id = *id, .frames = wav.frames, .rate = wav.rate};
    return VX_OK;
}

vx_err vx_sound_require(vx_level *level, const vx_id *id) {
    if (!id->text[0] || !level->resources || vx_sound_find(level, id))
        return VX_OK;
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(id, mod);
    char *path = vx_format("game/%s/sounds/%s" EXTENSION, mod, vx_id_path(id));
    vx_err err = vx_context(read_sound(level, id, path), "sound %s", id->text);
    free(path);
    return err;
}

typedef struct loading {
    vx_level *level;
    const char *mod;
} loading;

static vx_err load_file(void *user, const char *path, const char *name) {
    const loading *load = user;
    vx_id id;
    if (vx_context(vx_id_parse(name, load->mod, &id), "%s", path) ||
        read_sound(load->level, &id, path))
        vx_log_warning("a sound is left out: %s", vx_error_message());
    return VX_OK;
}

vx_err vx_sounds_load(vx_level *level, const char *mod) {
    char *folder = vx_format("game/%s/sounds", mod);
    vx_err err = vx_vfs_walk(vx_resources_vfs(level->resources), folder, EXTENSION, load_file,
                             &(loading){level, mod});
    free(folder);
    return err;
}

vx_err vx_sounds_check_blocks(vx_level *level, const char *mod) {
    VX_EACH (type, &level->world->types->all)
        for (int which = 0; which < VX_BLOCK_SOUNDS; which++)
            if (!mod || vx_id_belongs_to(&(*type)->id, mod) ||
                vx_id_belongs_to(&(*type)->sounds[which], mod))
                VX_TRY(vx_context(vx_sound_require(level, &(*type)->sounds[which]), "block %s",
                                  (*type)->id.text));
    return VX_OK;
}

vx_err vx_sound_look_up(const vx_level *level, const char *name, const vx_sound **sound) {
    vx_id id;
    VX_TRY(vx_id_parse(name, "base", &id));
    *sound = vx_sound_find(level, &id);
    if (*sound)
        return VX_OK;
    vx_nearest nearest = {.word = id.text};
    VX_MAP_EACH (entry, &level->sounds->known)
        if (!((const vx_sound *)entry->value)->gone)
            vx_nearest_offer(&nearest, ((const vx_sound *)entry->value)->id.text);
    return vx_fail(VX_ERR_NOT_FOUND, "there is no sound %s; the nearest is %s", id.text,
                   nearest.best ? nearest.best : "none");
}
