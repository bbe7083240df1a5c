/* cluster.name, cluster.servers() and cluster.players(). A lone server is a cluster of one. */
#include "core/text.h"
#include "server/cluster/whereabouts.h"
#include "server/game/game.h"
#include "server/scripts/cluster/requests.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/world/async_jobs.h"

VX_JS_FUNCTION(get_name) {
    VX_TRY(vx_js_running(call));
    return vx_js_return(call, JS_NewString(call->js, vx_own_server_name(call->scripts->cluster)));
}

VX_JS_FUNCTION(get_state) {
    VX_TRY(vx_js_running(call));
    const vx_cluster *cluster = call->scripts->cluster;
    const char *state = !cluster ? "alone" : vx_cluster_is_up(cluster) ? "up" : "away";
    return vx_js_return(call, JS_NewString(call->js, state));
}

static JSValue new_server(JSContext *js, const vx_cluster_member *member) {
    JSValue object = JS_NewObject(js);
    vx_js_put(js, object, "name", JS_NewString(js, member->name));
    vx_js_put(js, object, "group", *member->group ? JS_NewString(js, member->group) : JS_UNDEFINED);
    vx_js_put(js, object, "up", JS_NewBool(js, member->up));
    vx_js_put(js, object, "draining", JS_NewBool(js, member->draining));
    vx_js_put(js, object, "players", JS_NewInt64(js, member->players));
    vx_js_put(js, object, "maxPlayers", JS_NewInt64(js, member->places));
    return object;
}

VX_JS_FUNCTION(list_servers) {
    VX_TRY(vx_js_running(call));
    const vx_cluster *cluster = call->scripts->cluster;
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    if (!cluster) {
        const vx_common *common = call->game->common;
        vx_cluster_member self = {.players = (uint32_t)common->avatars.present,
                                  .places = (uint32_t)*common->settings->max_players,
                                  .up = true};
        vx_text_copy(self.name, sizeof self.name, vx_own_server_name(NULL));
        return vx_js_append(call->js, call->result, 0, new_server(call->js, &self));
    }
    for (uint32_t i = 0; i < cluster->members.count; i++)
        VX_TRY(vx_js_append(call->js, call->result, i,
                            new_server(call->js, &cluster->members.items[i])));
    return VX_OK;
}

typedef struct listing {
    JSContext *js;
    JSValue array;
    uint32_t count;
    vx_err err;
} listing;

static void add_player(void *user, const vx_located_player *player) {
    listing *list = user;
    if (list->err)
        return;
    JSContext *js = list->js;
    char key[VX_KEY_TEXT_SIZE];
    JSValue object = JS_NewObject(js);
    vx_js_put(js, object, "name", JS_NewString(js, player->name));
    vx_js_put(js, object, "key", JS_NewString(js, vx_public_key_text(&player->key, key)));
    vx_js_put(js, object, "server", JS_NewString(js, player->server));
    vx_js_put(js, object, "hidden", JS_NewBool(js, player->hidden));
    list->err = vx_js_append(js, list->array, list->count++, object);
}

static JSValue result(vx_script *script, void *ticket) {
    (void)ticket;
    listing list = {script->js, JS_NewArray(script->js), 0, VX_OK};
    if (JS_IsException(list.array))
        return list.array;
    vx_whereabouts_each(&script->scripts->worlds->common, script->scripts->cluster, add_player,
                        &list);
    if (!list.err)
        return list.array;
    JS_FreeValue(script->js, list.array);
    return JS_EXCEPTION;
}

static vx_err advance(vx_script *script, void *ticket, bool *done) {
    const vx_err err = vx_whereabouts_refresh(script->scripts->cluster, ticket);
    *done = !err;
    return err == VX_ERR_NOT_LOADED ? VX_OK : err;
}

static void free_ticket(vx_scripts *scripts, void *ticket) {
    (void)scripts;
    free(ticket);
}

static const vx_async_job_kind PLAYERS = {"cluster.players", VX_MAX_WAITING_REQUESTS,
                                          .advance = advance, .result = result,
                                          .free = free_ticket};

VX_JS_FUNCTION(list_players) {
    VX_TRY(vx_js_running(call));
    return vx_async_job_start(call, &PLAYERS, VX_NEW(uint64_t));
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"name", .get = get_name},
                                           {"state", .get = get_state},
                                           {"servers", .function = list_servers},
                                           {"players", .function = list_players}};
    vx_js_define_exported(script, "cluster", members, VX_COUNT(members));
}

const vx_script_part vx_server_list_part = {.install = install};
