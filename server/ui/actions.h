/* What mods let players do with a key. */
#pragma once

#include "proto/packets.h"
#include "server/game/game.h"

/* Embed it in its owner. */
typedef struct vx_action {
    vx_id id;
    char key[VX_MAX_KEY_NAME + 1];
    vx_writer label; /* a phrase */
    /* With the level locked. The message of a failure is for the player. */
    vx_err (*run)(const struct vx_action *self, const vx_avatar *player);
} vx_action;

/* All zeroes at the start. */
typedef struct vx_actions {
    VX_ARRAY(const vx_action *) all; /* by identifier */
    uint32_t revision;               /* 0 until there has been one */
} vx_actions;

/* The action stays at its address until it is removed. There must be room for it. */
void vx_action_add(vx_actions *actions, const vx_action *action);
void vx_action_remove(vx_actions *actions, const vx_action *action);
vx_err vx_action_perform(const vx_actions *actions, vx_game *game, vx_avatar *player,
                         const char *id);
