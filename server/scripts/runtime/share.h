/* Throttles mods so that together they get a fixed part of each step, on average. The time that a
 * mod uses is a debt, each step pays off the debts in equal parts, and a mod that owes too much
 * skips steps. */
#pragma once

#include "server/scripts/runtime/script.h"

/* When a step ends, before the budgets are renewed. */
void vx_shares_step(vx_scripts *scripts);
/* The game time since the mod's periodic work last ran. */
double vx_share_seconds(const vx_share *share);
