/* What the commands on accounts need where those are shared. All of it also suits a lone server. */
#pragma once

#include "server/command/command.h"

/* Waits while the server is joining or catching up. */
vx_err vx_await_shared_accounts(vx_call *call);
/* Like vx_call_answer_when_durable(), but says so if the change cannot be shared now. */
vx_err vx_answer_account_change(vx_call *call, json_t *json);

/* With an empty `server`, the role that the player has wherever they have no limited one. */
const vx_role *vx_role_on(const vx_call *call, uint32_t player_number, const char *server);
/* Likewise for the caller, or NULL for the operator. It fails unless that role may change roles. */
vx_err vx_caller_role_on(const vx_call *call, const char *server, const vx_role **role);

/* Has the database exchange the keys, and waits until this server has followed. */
vx_err vx_rekey_in_cluster(vx_call *call, const vx_public_key keys[2], const char *name,
                           const char *kick_reason);
