/* Reads the sounds of mods, and keeps what a server needs of each. */
#include "core/log.h"
#include "core/text.h"
#include "world/sound/decoder.h"
#include "world/sound/sound.h"

/* Where a name has both, the first is the sound. */
static const char *const EXTENSIONS[] = {[VX_SOUND_WAV] = ".wav", [VX_SOUND_OGG] = ".ogg"};

static vx_err read_sound(vx_level *level, const vx_id *id, vx_sound_format format,
                         const char *path) {
    vx_file file;
    VX_TRY(vx_vfs_read(vx_resources_vfs(level->resources), path, VX_SOUND_MAX_SIZE, &file));
    vx_sound_info info;
    vx_err err =
        vx_context(vx_sound_describe(format, vx_file_bytes(&file), &info), "%s", file.name);
    vx_file_free(&file);
    VX_TRY(err);
    /* One that is read again keeps its address, which voices hold. */
    vx_sound *sound = vx_map_get(&level->sounds->known, vx_key_string(id->text));
    if (!sound) {
        sound = VX_NEW(vx_sound);
        vx_map_put(&level->sounds->known, vx_key_string(id->text), sound);
    }
    *sound = (vx_sound){.id = *id, .frames = info.frames, .rate = info.rate};
    return VX_OK;
}

vx_err vx_sound_require(vx_level *level, const vx_id *id) {
    if (!id->text[0] || !level->resources || vx_sound_find(level, id))
        return VX_OK;
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(id, mod);
    vx_err err = VX_ERR_NOT_FOUND;
    for (size_t format = 0; err == VX_ERR_NOT_FOUND && format < VX_COUNT(EXTENSIONS); format++) {
        char *path = vx_format("game/%s/sounds/%s%s", mod, vx_id_path(id), EXTENSIONS[format]);
        err = read_sound(level, id, (vx_sound_format)format, path);
        free(path);
    }
    if (err == VX_ERR_NOT_FOUND)
        vx_error_set("there is no game/%s/sounds/%s.wav or .ogg", mod, vx_id_path(id));
    return vx_context(err, "sound %s", id->text);
}

typedef struct loading {
    vx_level *level;
    const char *mod;
    vx_sound_format format;
    vx_map wav_names;
} loading;

static vx_err read_found(loading *load, const char *path, const char *name) {
    vx_id id;
    VX_TRY(vx_context(vx_id_parse(name, load->mod, &id), "%s", path));
    if (load->format == VX_SOUND_WAV)
        vx_map_put(&load->wav_names, vx_key_string(id.text), load);
    else if (vx_map_get(&load->wav_names, vx_key_string(id.text)))
        return vx_fail(VX_ERR_EXISTS, "%s: %s is the .wav file of that name; remove one of the two",
                       path, id.text);
    return read_sound(load->level, &id, load->format, path);
}

static vx_err load_file(void *user, const char *path, const char *name) {
    if (read_found(user, path, name))
        vx_log_warning("a sound is left out: %s", vx_error_message());
    return VX_OK;
}

vx_err vx_sounds_load(vx_level *level, const char *mod) {
    char *folder = vx_format("game/%s/sounds", mod);
    loading load = {level, mod, .format = VX_SOUND_WAV};
    vx_err err = VX_OK;
    for (; !err && load.format < VX_COUNT(EXTENSIONS); load.format++)
        err = vx_vfs_walk(vx_resources_vfs(level->resources), folder, EXTENSIONS[load.format],
                          load_file, &load);
    vx_map_free(&load.wav_names);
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
