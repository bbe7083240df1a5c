/* A recipe for a server whose block types have other numbers. */
#pragma once

#include "core/buffer.h"

/* Appends the recipe with `renumber` applied to every type number in it. If no two types get the
 * same number, it makes the same terrain. Trusts nothing. */
vx_err vx_recipe_renumber(vx_bytes bytes, uint16_t (*renumber)(void *user, uint16_t type),
                          void *user, vx_writer *out);
