/* The checks of the [cluster] settings. */
#pragma once

#include "core/error.h"

/* Of a member or a group. */
vx_err vx_cluster_name_check(const char *name);
/* HOST or HOST:PORT, with an IPv6 address in brackets. */
vx_err vx_cluster_address_check(const char *address);
