/* Applies what has arrived from the network, or what a recording says had. */
#pragma once

#include "server/sessions/session.h"

void vx_intake_receive(vx_sessions *sessions);
