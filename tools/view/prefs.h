/* prefs.conf: the player's name, the picture, the mouse and the keys. */
#pragma once

#include <SDL_scancode.h>

#include "core/config.h"
#include "view/tables.h"

typedef enum vx_action {
#define VX_ACTION_CODE(code, key, initial, help) VX_ACTION_##code,
    VX_ACTIONS(VX_ACTION_CODE)
#undef VX_ACTION_CODE
        VX_ACTION_COUNT
} vx_action;

/* This and all after it work only in the edit mode. */
#define VX_FIRST_EDITING_ACTION VX_ACTION_FLY

typedef struct vx_prefs {
    char name[VX_CONFIG_MAX_STRING + 1];
    char language[VX_CONFIG_MAX_STRING + 1], font[VX_CONFIG_MAX_STRING + 1];
    int width, height, max_fps, view_distance;
    float fov;
    float turn_per_count; /* radians for one count of the mouse */
    bool invert_mouse, sound;
    SDL_Scancode keys[VX_ACTION_COUNT];
} vx_prefs;

/* A key's name as prefs.conf has it; an empty one is SDL_SCANCODE_UNKNOWN. */
vx_err vx_prefs_parse_key(const char *name, SDL_Scancode *key);
/* VX_ACTION_COUNT if the key has none. */
vx_action vx_prefs_action_of(const vx_prefs *prefs, SDL_Scancode key);

/* Every preference at its default. */
vx_config *vx_prefs_config_create(void) VX_ALLOCATES;
/* Reads the directory's file, which is first created if it is missing. */
vx_err vx_prefs_load(vx_config *config, const char *user_dir);
/* Refuses one key for two actions, but those for items give up a default that is taken. */
vx_err vx_prefs_resolve(const vx_config *config, vx_prefs *prefs);
