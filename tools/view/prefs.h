/* prefs.conf: the player's name, the picture, the mouse and the keys. */
#pragma once

#include <SDL_scancode.h>

#include "core/config.h"

/* Code, key in the file, default, help. */
#define VX_ACTIONS(X)                                                               \
    X(FORWARD, "forward", "W", "Walk forward")                                      \
    X(BACK, "back", "S", "Walk back")                                               \
    X(LEFT, "left", "A", "Walk left")                                               \
    X(RIGHT, "right", "D", "Walk right")                                            \
    X(JUMP, "jump", "Space", "Jump, or rise when adrift")                           \
    X(SINK, "sink", "Left Shift", "Walk slowly, or sink when adrift")               \
    X(TURN, "turn", "R", "Give the next blocks a quarter turn")                     \
    X(NEXT_BLOCKS, "next_blocks", "Tab", "Show the next page of blocks")            \
    X(CHAT, "chat", "T", "Type a line of chat")                                     \
    X(HUD, "hud", "F1", "Show or hide all that is drawn over the world")            \
    X(SCREENSHOT, "screenshot", "F2", "Save the picture in screenshots/")           \
    X(OVERLAY, "overlay", "F3", "Show or hide the frame rate and the figures")      \
    X(FULLSCREEN, "fullscreen", "F11", "Fill the screen, or return to a window")    \
    X(EDIT, "edit", "F4", "Enter or leave the edit mode")                           \
    X(FLY, "fly", "G", "Fly, or walk")                                              \
    X(FILL, "fill", "F", "Fill the selection with the chosen block")                \
    X(CLEAR, "clear", "X", "Fill the selection with air")                           \
    X(COPY, "copy", "C", "Copy the selection")                                      \
    X(PASTE, "paste", "V", "Paste into the green box")                              \
    X(UNDO, "undo", "Z", "Undo your last edit")                                     \
    X(REDO, "redo", "Y", "Redo an undone edit")                                     \
    X(DESELECT, "deselect", "Backspace", "Drop the selection and the picked actor") \
    X(SPAWN, "spawn", "N", "Place an actor where you aim")                          \
    X(MOVE, "move", "M", "Move the picked actor to where you aim")                  \
    X(INSPECT, "inspect", "I", "Show the picked actor's properties")                \
    X(SET, "set", "P", "Change a property of the picked actor")                     \
    X(ATTACH, "attach", "K", "Attach a script or component to it")                  \
    X(DESTROY, "destroy", "Delete", "Destroy the picked actor")                     \
    X(SAVE_LEVEL, "save_level", "F5", "Save the selection as a level")              \
    X(LOAD_LEVEL, "load_level", "F9", "Load a level")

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
    int width, height, max_fps, view_distance;
    float fov;
    float turn_per_count; /* radians for one count of the mouse */
    bool invert_mouse, sound;
    SDL_Scancode keys[VX_ACTION_COUNT];
} vx_prefs;

/* Every preference at its default. */
vx_config *vx_prefs_config_create(void) VX_ALLOCATES;
/* Reads the directory's file, which is first created if it is missing. */
vx_err vx_prefs_load(vx_config *config, const char *user_dir);
/* Refuses one key for two actions. */
vx_err vx_prefs_resolve(const vx_config *config, vx_prefs *prefs);
