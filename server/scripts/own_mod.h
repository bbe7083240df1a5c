/* `mod`: what a mod knows of itself. */
#pragma once

#include "server/scripts/runtime/roster.h"

/* After server.conf was read again: gives the scripts their new settings, and tells them. */
void vx_scripts_follow_settings(vx_scripts *scripts);
