/* voxeld --check-config. It writes nothing. */
#pragma once

#include "core/args.h"

/* Checks the settings and the mods of the server that the arguments mean, and prints which. */
vx_err vx_check_config(const vx_args *args);
