/* Checking and reading the [cluster] settings. */
#pragma once

#include "core/config.h"

/* Of a member or a group. */
vx_err vx_cluster_name_check(const char *name);
/* HOST or HOST:PORT, with an IPv6 address in brackets. */
vx_err vx_cluster_address_check(const char *address);

/* NULL unless cluster.password_file is set. The caller frees it. */
char *vx_cluster_password_path(const vx_config *config, const char *user_dir);
