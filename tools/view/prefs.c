#include "view/prefs.h"

#include <SDL_keyboard.h>
#include <ctype.h>
#include <stdio.h>

#include "core/text.h"
#include "proto/packets.h"
#include "server/accounts/players.h"
#include "view/render/canvas.h"

#define RADIANS_PER_COUNT 0.0025f

enum { MIN_SIDE = 64 };

static vx_err parse_size(const char *text, int *width, int *height) {
    char copy[32];
    vx_text_copy(copy, sizeof copy, text);
    char *cross = strpbrk(copy, "xX");
    int64_t sides[2];
    if (cross)
        *cross = '\0';
    if (!cross || vx_parse_int(vx_text_trim(copy), MIN_SIDE, VX_CANVAS_MAX_SIDE, &sides[0]) ||
        vx_parse_int(vx_text_trim(cross + 1), MIN_SIDE, VX_CANVAS_MAX_SIDE, &sides[1]))
        return vx_fail(VX_ERR_USAGE, "\"%s\" is not a size such as 960x540, with sides of %d to %d",
                       text, MIN_SIDE, VX_CANVAS_MAX_SIDE);
    *width = (int)sides[0];
    *height = (int)sides[1];
    return VX_OK;
}

static vx_err check_size(const char *text) {
    int width, height;
    return parse_size(text, &width, &height);
}

static vx_err check_name(const char *text) {
    return *text ? vx_player_check_name(text) : VX_OK;
}

static vx_err check_language(const char *text) {
    size_t letters = 0;
    while (isalpha((unsigned char)text[letters]))
        letters++;
    if (!*text || (letters >= 2 && letters <= 3 && strchr("-_.@", text[letters])))
        return VX_OK;
    return vx_fail(VX_ERR_USAGE, "\"%s\" is not a language such as de or pt-BR", text);
}

vx_err vx_prefs_parse_key(const char *name, SDL_Scancode *key) {
    *key = SDL_GetScancodeFromName(name);
    if (*key == SDL_SCANCODE_ESCAPE || (*key >= SDL_SCANCODE_1 && *key <= SDL_SCANCODE_9))
        return vx_fail(VX_ERR_USAGE, "Escape and 1 to 9 have fixed uses");
    if (*key != SDL_SCANCODE_UNKNOWN || !*name)
        return VX_OK;
    return vx_fail(VX_ERR_USAGE, "\"%s\" is not a key such as W, Space, Left Shift, Up or F5",
                   name);
}

static vx_err check_key(const char *text) {
    SDL_Scancode key;
    return vx_prefs_parse_key(text, &key);
}

vx_action vx_prefs_action_of(const vx_prefs *prefs, SDL_Scancode key) {
    for (int action = 0; action < VX_ACTION_COUNT; action++)
        if (key != SDL_SCANCODE_UNKNOWN && prefs->keys[action] == key)
            return (vx_action)action;
    return VX_ACTION_COUNT;
}

#define KEY_ROW(code, key, key_name, text) \
    {"keys." key, VX_SETTING_STRING, key_name, .check = check_key, .help = (text)},

#define PREF_ROW(key, type, initial, least, most, checker, text) \
    {key, VX_SETTING_##type, initial, least, most, .check = (checker), .help = (text)},

static const vx_setting table[] = {VX_PREFS(PREF_ROW) VX_ACTIONS(KEY_ROW)};

vx_config *vx_prefs_config_create(void) {
    return vx_config_create(table, VX_COUNT(table));
}

static vx_err create_file(const vx_config *config, const char *path) {
    vx_writer text = {0};
    vx_config_write_defaults(config, &text);
    vx_err err = vx_file_create(path, (vx_bytes){text.data, text.size}, 0666);
    vx_writer_free(&text);
    return err == VX_ERR_EXISTS ? VX_OK : err;
}

vx_err vx_prefs_load(vx_config *config, const char *user_dir) {
    VX_TRY(vx_file_make_dirs(user_dir));
    char *path = vx_format("%s/prefs.conf", user_dir);
    vx_err err =
        vx_file_exists(path) ? vx_config_load_host(config, path) : create_file(config, path);
    free(path);
    return err;
}

static const char *choose_name(const char *preferred) {
    if (*preferred)
        return preferred;
    const char *login = getenv("USER");
    return login && vx_player_check_name(login) == VX_OK ? login : "player";
}

/* In the order in which gettext asks them. */
static void choose_language(const char *preferred, char *language, size_t capacity) {
    const char *const sources[] = {preferred, getenv("LANGUAGE"), getenv("LC_ALL"),
                                   getenv("LC_MESSAGES"), getenv("LANG")};
    for (size_t i = 0; i < VX_COUNT(sources) && !*language; i++)
        vx_text_copy(language, capacity, sources[i] ? sources[i] : "");
    language[strcspn(language, ":")] = '\0';
    if (check_language(language)) /* such as C or POSIX */
        *language = '\0';
}

static vx_err resolve_keys(const vx_config *config, SDL_Scancode *keys) {
    const vx_setting *rows = &table[VX_COUNT(table) - VX_ACTION_COUNT];
    for (int action = 0; action < VX_ACTION_COUNT; action++)
        keys[action] = SDL_GetScancodeFromName(vx_config_string(config, rows[action].key));
    /* A file that says nothing of these two may well walk with E or Q. */
    for (int action = VX_ACTION_INVENTORY; action <= VX_ACTION_DROP; action++)
        for (int other = 0; other < VX_ACTION_COUNT; other++)
            if (other != action && keys[other] == keys[action] &&
                !vx_config_is_set(config, rows[action].key))
                keys[action] = SDL_SCANCODE_UNKNOWN;
    for (int action = 0; action < VX_ACTION_COUNT; action++)
        for (int other = 0; other < action; other++)
            if (keys[action] != SDL_SCANCODE_UNKNOWN && keys[other] == keys[action])
                return vx_fail(VX_ERR_USAGE, "prefs.conf: %s and %s are both %s", rows[other].key,
                               rows[action].key, SDL_GetScancodeName(keys[action]));
    return VX_OK;
}

vx_err vx_prefs_resolve(const vx_config *config, vx_prefs *prefs) {
    *prefs = (vx_prefs){
        .max_fps = (int)*vx_config_int(config, "video.max_fps"),
        .view_distance = (int)*vx_config_int(config, "video.view_distance"),
        .fov = (float)*vx_config_float(config, "video.fov"),
        .sound = *vx_config_bool(config, "audio.enabled"),
        .turn_per_count = (float)*vx_config_float(config, "mouse.sensitivity") * RADIANS_PER_COUNT,
        .invert_mouse = *vx_config_bool(config, "mouse.invert"),
    };
    vx_text_copy(prefs->name, sizeof prefs->name,
                 choose_name(vx_config_string(config, "player.name")));
    choose_language(vx_config_string(config, "player.language"), prefs->language,
                    sizeof prefs->language);
    vx_text_copy(prefs->font, sizeof prefs->font, vx_config_string(config, "video.font"));
    VX_TRY(parse_size(vx_config_string(config, "video.size"), &prefs->width, &prefs->height));
    return resolve_keys(config, prefs->keys);
}
