/* The swarm's scenario `items`, which keeps whatever the members have on the move. */
#pragma once

#include "bot/scenarios.h"

extern const vx_scenario vx_items_scenario;
