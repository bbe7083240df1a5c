/* Actors as JSON, for commands and level files. Each function returns a new reference. */
#pragma once

#include "world/level/level.h"

/* [x, y, z] in metres, which a double holds exactly. */
json_t *vx_pos_json(vx_pos position);
json_t *vx_vec3_json(vx_vec3 vector);
/* "+x", "-x" and so on, by vx_side. NULL ends it. */
extern const char *const vx_side_words[];

/* {"COMPONENT": {"PROPERTY": VALUE}} of the properties that have all of the flags `with` and none
 * of `without`. */
json_t *vx_components_json(const vx_level *level, const vx_actor *actor, unsigned with,
                           unsigned without);
/* The identifiers of the actor's disabled components. */
json_t *vx_disabled_json(const vx_level *level, const vx_actor *actor);
