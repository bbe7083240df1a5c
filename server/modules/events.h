/* The game's events, told to a module. */
#pragma once

#include "server/game/events.h"
#include "server/modules/loaded.h"

/* Fails if the module refuses it. */
vx_err vx_module_offer_event(vx_module *module, vx_event *event);
