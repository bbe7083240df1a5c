/* The names of the server's models and their states. */
#pragma once

#include "client/actors.h"

typedef struct vx_model_names {
    char id[96];
    size_t state_count;
    char states[VX_MAX_STATES][VX_ANIMATION_NAME_SIZE];
} vx_model_names;

typedef VX_ARRAY(vx_model_names) vx_client_models; /* by number - 1 */

vx_err vx_client_on_model(vx_client *client, const vx_packet *packet);
/* Emits an event if the actor has entered a state since the last call, and its name is known. */
void vx_client_announce_animation(vx_client *client, vx_seen_actor *actor);
/* The same for every actor in view. */
void vx_client_announce_animations(vx_client *client);
/* Fills in `model` and `animation`. */
void vx_client_name_animation(const vx_client *client, vx_client_actor *actor);
