/* `decorate`: lets scripts change newly generated chunks. */
#pragma once

#include "server/scripts/runtime/runtime.h"

/* At the start of a step. Decorates as many of the waiting chunks as its share of the time
 * allows, and so lets them into the world. */
void vx_decoration_step(vx_scripts *scripts);
