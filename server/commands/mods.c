/* Listing, reloading and removing mods. */
#include "server/commands/command.h"

vx_err vx_command_reload_mod(vx_call *call) {
    vx_server *server = call->server;
    const char *name = vx_arg_word(call);
    const vx_mod *mod = vx_mods_find(&server->mods, name);
    if (!mod)
        return vx_fail(VX_ERR_NOT_FOUND, "there is no mod %s", name);
    vx_resources_soft_purge(server->resources);
    if (vx_mod_has_script(server->def.vfs, name)) {
        vx_script *script;
        VX_TRY(vx_scripts_prepare(server, name, mod->version, &script));
        vx_scripts_commit(server, script);
    } else {
        vx_scripts_remove(server, name);
    }
    vx_call_say(call, "reloaded %s %s", name, mod->version);
    return vx_call_answer(call, json_pack("{ss ss}", "name", name, "version", mod->version));
}
