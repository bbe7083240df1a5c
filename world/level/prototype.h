/* Components' data made ready ahead of an actor. A class is a list of these, and so is an actor
 * read from a file or a record: all of it is checked before anything is spawned. */
#pragma once

#include "world/level/factory.h"

/* NULL if the list has none of that kind. */
void *vx_prototypes_find(const vx_prototypes *list, vx_component_kind kind);
/* The same, but a missing one is added: a copy of the class's, or else the type's defaults.
 * `base` may be NULL. */
void *vx_prototypes_open(vx_prototypes *list, const vx_factory *factory, const vx_class *base,
                         vx_component_kind kind);
/* Runs each one's `configure`. Call it once all properties are in. */
vx_err vx_prototypes_configure(vx_prototypes *list, vx_level *level);

/* Adds and configures what {"COMPONENT": {"PROPERTY": VALUE}} says. Bare identifiers in values
 * belong to `mod`. Free the list after a failure too. */
vx_err vx_prototypes_read_json(vx_prototypes *list, vx_level *level, const vx_class *base,
                               const vx_json *components, const char *mod);
