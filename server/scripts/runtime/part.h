/* What a part of the script API provides. Every function is optional. */
#pragma once

#include "server/scripts/runtime/script.h"

typedef struct vx_game vx_game;
typedef struct vx_avatar vx_avatar;

typedef struct vx_script_part {
    size_t state_size; /* of script->parts[its number], which starts as zeroes */
    /* Before main.js runs: adds to script->exports or to the globals. There is no server yet,
     * and it may be on any thread. */
    void (*install)(vx_script *script);
    /* After main.js has run: whether what it registered can take effect. It changes nothing.
     * `previous` is the running version in a reload, and otherwise NULL. */
    vx_err (*check)(vx_script *script, const vx_script *previous);
    /* Makes it take effect, and takes over from `previous`, which is freed afterwards. */
    void (*start)(vx_script *script, vx_script *previous);
    /* Once a step, in the simulation, whether or not the game is running. */
    void (*step)(vx_script *script);
    /* Between frames: withdraws what `start` did. `next` is the version that is about to start in
     * a reload, and otherwise NULL. A script that has failed cannot be called. */
    void (*stop)(vx_script *script, vx_script *next);
    /* Frees the state's contents. The heap goes whole, so its values need not be freed. */
    void (*release)(vx_script *script);

    /* The rest comes between `start` and `stop`, also for a script that has failed, as the
     * functions of a vx_subscriber do. `start` itself sees to the worlds that are loaded already.
     */
    void (*world_open)(vx_script *script, vx_game *game);
    void (*world_closing)(vx_script *script, vx_game *game);
    void (*world_close)(vx_script *script, vx_game *game);
    void (*departure)(vx_script *script, vx_avatar *avatar);
    void (*arrival)(vx_script *script, vx_avatar *avatar);
} vx_script_part;

#define VX_SCRIPT_PART_DECLARE(NAME, name) extern const vx_script_part vx_##name##_part;
VX_SCRIPT_PART_TABLE(VX_SCRIPT_PART_DECLARE)

extern const vx_script_part *const vx_script_parts[VX_SCRIPT_PARTS];
