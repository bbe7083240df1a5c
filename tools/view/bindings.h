/* The keys of the actions that mods name. The player's choices are in action_keys.json. */
#pragma once

#include <jansson.h>

#include "client/ui.h"
#include "core/array.h"
#include "view/prefs.h"

typedef struct vx_binding {
    vx_client_action action;
    SDL_Scancode key; /* SDL_SCANCODE_UNKNOWN for none */
} vx_binding;

typedef struct vx_bindings {
    const vx_prefs *prefs;
    char *path;
    json_t *chosen;             /* names of keys, by the action's identifier */
    VX_ARRAY(vx_binding) bound; /* good until the client's next update */
} vx_bindings;

/* A bad file is VX_ERR_USAGE. Free them whether or not this fails. */
vx_err vx_bindings_load(vx_bindings *bindings, const vx_prefs *prefs, const char *user_dir);
void vx_bindings_free(vx_bindings *bindings);
/* Fills `bound`. An action gets the key that its mod suggests only if nothing else has that. */
void vx_bindings_resolve(vx_bindings *bindings, const vx_client *client);
/* Takes the key from any other of the server's actions, and saves. Refuses one of the viewer's. */
vx_err vx_bindings_choose(vx_bindings *bindings, const vx_client *client, const char *id,
                          SDL_Scancode key);
