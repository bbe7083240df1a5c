/* The settings that a restore must not loosen by accident: with them a private server would open,
 * or history would be deleted within seconds of the start. */
#pragma once

#include "server/daemon/setup.h"

#define VX_GUARDED_SETTINGS "server.allow_list", "storage.history_days", "storage.audit_days"

/* For one of those keys: whether `config` lets more players in, or keeps less, than `other`. */
bool vx_setting_is_looser(const vx_config *config, const vx_config *other, const char *key);

/* For the first start after a restore. VX_ERR_USAGE if it reads another file than the restored
 * settings, and that one is looser. */
vx_err vx_setup_check_restored(const vx_setup *setup);
