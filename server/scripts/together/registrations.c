#include "server/scripts/together/registrations.h"

#include "core/log.h"
#include "core/text.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/scripts.h"
#include "server/scripts/together/parcel.h"
#include "server/scripts/together/provided.h"

enum { MAX_REGISTRATIONS = 4096, MAX_BYTES = 4 << 20, MAX_LOGGED = 16, MS = 1000000 };

typedef struct registration {
    char provider[VX_NAMESPACE_SIZE], function[VX_FUNCTION_NAME_SIZE];
    vx_writer arguments;
    bool settled, withdrawn;
    JSValue settlers[2], error; /* the error is made at the call, for its stack */
    vx_answer *answer;          /* until the mod has heard it */
} registration;

typedef struct registrations {
    VX_ARRAY(registration) all;
    size_t bytes;
    bool stepped;
} registrations;

static registrations *registrations_of(const vx_script *script) {
    return script->parts[VX_PART_REGISTRATIONS];
}

static vx_err add(vx_js_call *call, registration *added) {
    registrations *own = registrations_of(call->script);
    VX_TRY(vx_parcel_pack(call, call->arguments, call->count, &added->arguments));
    if (own->all.count == MAX_REGISTRATIONS || own->bytes + added->arguments.size > MAX_BYTES)
        return vx_fail(VX_ERR_LIMIT, "a mod may make %d calls with %d bytes while it loads",
                       MAX_REGISTRATIONS, MAX_BYTES);
    VX_TRY(vx_js_return(call, JS_NewPromiseCapability(call->js, added->settlers)));
    added->error = vx_js_new_error(call->script);
    own->bytes += added->arguments.size;
    vx_array_push(&own->all, *added);
    return VX_OK;
}

vx_err vx_registration_add(vx_js_call *call, const char *provider, const char *function) {
    registration added = {0};
    vx_text_copy(added.provider, sizeof added.provider, provider);
    vx_text_copy(added.function, sizeof added.function, function);
    const vx_err err = add(call, &added);
    if (err)
        vx_writer_free(&added.arguments);
    return err;
}

/* ---- Making the calls ---- */

/* They belong to loading, so that is the budget of all of them together. */
static void allow_loading(vx_script *script) {
    vx_script_allow(script, (uint64_t)*script->limits.load_budget_ms * MS);
}

/* A call that makes the provider restart would do so for ever, so it is not repeated, and neither
 * are those after it. */
static void call_provider(const vx_script *script, vx_script *provider) {
    const vx_script_loan loan = vx_script_borrow(provider, NULL, true);
    allow_loading(provider);
    VX_EACH (each, &registrations_of(script)->all) {
        if (each->withdrawn || strcmp(each->provider, provider->mod) != 0)
            continue;
        each->answer =
            vx_provided_call(provider, &(vx_mod_call){script->mod, each->function,
                                                      vx_writer_bytes(&each->arguments)});
        each->withdrawn = provider->sandbox.halted;
    }
    vx_script_repay(&loan);
}

/* `magic` is the registration's place. */
static vx_err return_answer(vx_js_call *call) {
    registration *entry = &registrations_of(call->script)->all.items[call->magic];
    return vx_js_return_answer(call, entry->answer, entry->error);
}

static void settle(vx_script *script, registration *entry) {
    JSContext *js = script->js;
    const int place = (int)(entry - registrations_of(script)->all.items);
    JSValue outcome = vx_js_run(return_answer, js, JS_UNDEFINED, 0, NULL, place);
    entry->settled = true;
    JS_FreeValue(js, vx_js_settle(js, entry->settlers, outcome));
    JS_FreeValue(js, entry->error);
}

/* A repeated call has no promise any more. */
static void pass_answers(vx_script *script) {
    const vx_script_budget saved = vx_script_set_budget_aside(script);
    allow_loading(script);
    const bool entered = vx_script_enter(script);
    unsigned logged = 0;
    VX_EACH (each, &registrations_of(script)->all) {
        if (!each->answer)
            continue;
        if (entered && !each->settled) {
            settle(script, each);
        } else {
            if (each->answer->message && logged++ < MAX_LOGGED)
                vx_log_error("mod %s: in %s.%s(), which it called while loading: %s", script->mod,
                             each->provider, each->function, each->answer->message);
            vx_answer_free(each->answer);
        }
        each->answer = NULL;
    }
    if (entered)
        vx_script_leave(script, JS_UNDEFINED, "a call made while loading");
    vx_script_restore_budget(script, &saved);
}

static bool calls(const vx_script *script, const char *provider) {
    VX_EACH (each, &registrations_of(script)->all)
        if (strcmp(each->provider, provider) == 0)
            return true;
    return false;
}

static bool is_running(const vx_script *script) {
    return script && script->state == VX_SCRIPT_RUNNING;
}

static void start(vx_script *script, vx_script *previous) {
    (void)previous;
    if (!registrations_of(script)->all.count)
        return;
    VX_EACH (mod, &script->scripts->mods)
        if (is_running(mod->script) && calls(script, mod->name))
            call_provider(script, mod->script);
    pass_answers(script);
}

/* By the first step every mod has had its turn to start. */
static void step(vx_script *script) {
    registrations *own = registrations_of(script);
    if (own->stepped || !own->all.count)
        return;
    own->stepped = true;
    VX_EACH (each, &own->all) {
        const vx_scripted_mod *provider = vx_scripts_find(script->scripts, each->provider);
        if (each->settled || (provider && provider->script))
            continue;
        each->answer = VX_NEW(vx_answer);
        vx_answer_fail(each->answer, vx_format("the mod %s %s", each->provider,
                                               provider ? "is switched off" : "has no script"));
    }
    pass_answers(script);
}

static void release(vx_script *script) {
    VX_EACH (each, &registrations_of(script)->all)
        vx_writer_free(&each->arguments);
    vx_array_free(&registrations_of(script)->all);
}

const vx_script_part vx_registrations_part = {
    .state_size = sizeof(registrations), .start = start, .step = step, .release = release};

/* A part of its own, since this follows the provider's event "start", as it does at start-up. */
static void repeat_registrations(vx_script *provider, vx_script *previous) {
    (void)previous;
    VX_EACH (mod, &provider->scripts->mods) {
        if (mod->script == provider || !is_running(mod->script) || !is_running(provider) ||
            !calls(mod->script, provider->mod))
            continue;
        call_provider(mod->script, provider);
        pass_answers(mod->script);
    }
}

const vx_script_part vx_registrants_part = {.start = repeat_registrations};
