/* players.lookup(): any player who has ever joined, with their storage. */
#include "server/game/game.h"
#include "server/game/player_search.h"
#include "server/scripts/actors/actors.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/storage.h"
#include "server/scripts/world/async_jobs.h"

enum { MAX_LOOKUPS = 1024 };

static vx_err advance(vx_script *script, void *search, bool *done) {
    (void)script;
    return vx_player_search_poll(search, done);
}

static JSValue result(vx_script *script, void *search) {
    JSContext *js = script->js;
    const vx_identity *found = vx_player_search_result(search);
    if (!found)
        return JS_UNDEFINED;
    const vx_avatar *avatar =
        vx_avatar_numbered(&script->scripts->worlds->common.avatars, found->number);
    JSValue online =
        vx_js_actor(script, avatar && avatar->announced ? vx_actor_deref(avatar->actor) : NULL);
    if (JS_IsException(online))
        return online;
    char key[VX_KEY_TEXT_SIZE];
    JSValue object = JS_NewObject(js);
    vx_js_put(js, object, "name", JS_NewString(js, found->name));
    vx_js_put(js, object, "key", JS_NewString(js, vx_public_key_text(&found->key, key)));
    vx_js_put(js, object, "online", online);
    vx_js_put(js, object, "storage", vx_js_player_storage(script, found->number));
    return object;
}

static void free_search(vx_scripts *scripts, void *search) {
    (void)scripts;
    vx_player_search_destroy(search);
}

static const vx_async_job_kind LOOKUP = {"players.lookup", MAX_LOOKUPS, .advance = advance,
                                         .result = result, .free = free_search};

VX_JS_FUNCTION(lookup) {
    char word[VX_MAX_NOTICE + 1]; /* whatever a player can type, so that a typo does not throw */
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the name or key", word, sizeof word));
    return vx_async_job_start(call, &LOOKUP, vx_player_search_create(call->game->common, word));
}

static void install(vx_script *script) {
    vx_js_define_exported(script, "players", &(vx_js_member){"lookup", .function = lookup}, 1);
}

const vx_script_part vx_player_lookup_part = {.install = install};
