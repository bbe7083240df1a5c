#include "server/command/token_caller.h"

#include "server/accounts/tokens.h"

vx_token *vx_call_token(const vx_call *call) {
    return call->by_web && !call->anonymous ? vx_token_find(call->accounts, &call->token) : NULL;
}

static bool is_built_in(const vx_command *command, const char *name) {
    return command->built_in && strcmp(command->name, name) == 0;
}

/* Each of these decides for itself what to show to nobody in particular. */
static bool is_public(const vx_command *command) {
    return command && command->built_in && strcmp(command->permission, VX_ANYONE) == 0 &&
           (vx_command_begins_with(command, "map") || is_built_in(command, "web announce"));
}

bool vx_call_lacks_token(const vx_call *call) {
    return call->by_web && (call->anonymous ? !is_public(call->command) : !vx_call_token(call));
}

vx_err vx_call_check_token(const vx_call *call) {
    if (!call->by_web || call->anonymous)
        return VX_OK;
    if (!vx_call_token(call))
        return vx_fail(VX_ERR_REFUSED, VX_BAD_TOKEN);
    return call->command ? vx_call_check_permission(call, call->command->permission) : VX_OK;
}

vx_err vx_call_check_web_command(const vx_call *call) {
    if (!call->by_web)
        return VX_OK;
    if (call->anonymous)
        return is_public(call->command) ? VX_OK : vx_fail(VX_ERR_REFUSED, "this needs a token");
    if (vx_call_token(call)->kind == VX_TOKEN_LINK && !is_built_in(call->command, "login redeem"))
        return vx_fail(VX_ERR_REFUSED, "a login link is only for logging in");
    return vx_command_takes_file(call->command)
               ? vx_fail(VX_ERR_REFUSED, "no file can be named with a token; use voxelctl")
               : VX_OK;
}
