/* `shared`: values and queues that a mod has in common with itself on the other servers. */
#include "core/text.h"
#include "server/cluster/shared.h"
#include "server/cluster/shared_local.h"
#include "server/scripts/cluster/requests.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/stored_value.h"
#include "server/scripts/world/async_jobs.h"

enum {
    CALLS_PER_SECOND = 100,
    CALL_BURST = 500,
    MAX_UPDATE_TRIES = 32,
    MAX_TTL_SECONDS = 10 * 366 * 86400
};
static const double MAX_AMOUNT = 0x1p53;

typedef enum method {
    GET,
    SET,
    DELETE,
    ADD,
    COMPARE_AND_SET,
    UPDATE,
    TOP,
    PUSH,
    TAKE,
    LENGTH,
    METHODS
} method;

/* An update is a job that reads, and then one for each try to write. */
typedef struct job {
    vx_shared_call call;
    vx_script *script;
    method method;
    bool charged, ran; /* the second is for a lone server */
    char *refusal;     /* why it failed at once */
    JSValue change;
    uint64_t turn; /* a key's updates run in this order, so that they do not make each other fail */
    int tries;
} job;

typedef struct shared_values {
    vx_allowance rate;
    VX_ARRAY(job *) updates;
    uint64_t last_turn;
    job *settling;
} shared_values;

static shared_values *state_of(const vx_script *script) {
    return script->parts[VX_PART_SHARED_VALUES];
}

/* ---- Running ---- */

static bool waits_its_turn(const job *work) {
    VX_EACH (other, &state_of(work->script)->updates)
        if ((*other)->turn < work->turn &&
            strcmp((*other)->call.request.key, work->call.request.key) == 0)
            return true;
    return false;
}

static vx_err run(job *work, bool *done) {
    vx_scripts *scripts = work->script->scripts;
    if (!work->charged &&
        !vx_allowance_take(&state_of(work->script)->rate, vx_common_ms(&scripts->worlds->common),
                           1000000 / CALLS_PER_SECOND, CALL_BURST))
        return vx_fail(VX_ERR_LIMIT, "a mod may make %d such calls a second", CALLS_PER_SECOND);
    work->charged = true;
    if (work->method == UPDATE && !work->tries && waits_its_turn(work))
        return VX_OK;
    if (scripts->cluster) {
        VX_TRY(vx_shared_advance(scripts->cluster, &work->call, done));
    } else {
        /* A take waits until the mod can have the entry in the same step. */
        if (!work->ran && work->method != TAKE)
            VX_TRY(vx_shared_run_locally(scripts->worlds->main, &work->call.request));
        *done = work->ran = true;
    }
    return vx_shared_check_outcome(&work->call.request);
}

static vx_err advance(vx_script *script, void *memory, bool *done) {
    (void)script;
    job *work = memory;
    return work->refusal ? vx_fail(VX_ERR_REFUSED, "%s", work->refusal) : run(work, done);
}

static void free_job(vx_scripts *scripts, void *memory) {
    job *work = memory;
    vx_array_remove_value(&state_of(work->script)->updates, work);
    JS_FreeValue(work->script->js, work->change);
    vx_shared_end(scripts->cluster, &work->call);
    free(work->refusal);
    free(work);
}

static JSValue result(vx_script *script, void *work);

#define KIND(name)                                                                     \
    {                                                                                  \
        "shared." name, VX_MAX_WAITING_REQUESTS, .advance = advance, .result = result, \
                                                 .free = free_job                      \
    }
static const vx_async_job_kind KINDS[METHODS] = {
    KIND("get"),    KIND("set"), KIND("delete"), KIND("add"),  KIND("compareAndSet"),
    KIND("update"), KIND("top"), KIND("push"),   KIND("take"), KIND("length")};

static job *new_job(const vx_js_call *call, method which, vx_shared_verb verb) {
    job *work = VX_NEW(job);
    *work = (job){
        .call.request.verb = verb, .script = call->script, .method = which, .change = JS_UNDEFINED};
    vx_text_copy(work->call.request.mod, sizeof work->call.request.mod, call->script->mod);
    return work;
}

/* Takes over `work`, which `err` is the outcome of filling in. It is sent within the call, so that
 * calls keep their order, and a write from a mod that is about to stop is not lost. */
static vx_err start_job(vx_js_call *call, job *work, vx_err err) {
    if (err) {
        free_job(call->scripts, work);
        return err;
    }
    VX_TRY(vx_async_job_start(call, &KINDS[work->method], work));
    if (work->method == UPDATE)
        vx_array_push(&state_of(call->script)->updates, work);
    if (run(work, &(bool){false}))
        work->refusal = vx_copy_string(vx_script_error_message(call->script));
    return VX_OK;
}

/* ---- Results ---- */

static vx_err return_value(vx_js_call *call, const vx_shared_request *request) {
    return request->rows.count
               ? vx_js_return(call, vx_js_decode_stored(call->js, request->rows.items[0].value,
                                                        request->key))
               : VX_OK;
}

static vx_err return_top(vx_js_call *call, const vx_shared_request *request) {
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    uint32_t count = 0;
    VX_EACH (row, &request->rows) {
        const char *colon = strchr(row->label, ':');
        double score;
        if (!colon || !vx_shared_number(row->value, &score))
            return vx_fail(VX_ERR_CORRUPT, "a value of \"%s\" is damaged", request->key);
        JSValue entry = JS_NewObject(call->js);
        vx_js_put(call->js, entry, "name", JS_NewString(call->js, colon + 1));
        vx_js_put(call->js, entry, "value", JS_NewFloat64(call->js, score));
        VX_TRY(vx_js_append(call->js, call->result, count++, entry));
    }
    return VX_OK;
}

static vx_err return_entry(vx_js_call *call, job *work) {
    if (call->scripts->cluster)
        vx_shared_finish_entry(call->scripts->cluster, &work->call);
    else
        VX_TRY(vx_shared_run_locally(call->scripts->worlds->main, &work->call.request));
    return return_value(call, &work->call.request);
}

/* Returns the promise of the next try, unless this was the last. */
static vx_err continue_update(vx_js_call *call, const job *work) {
    const vx_shared_request *request = &work->call.request;
    if (work->tries && request->outcome == VX_SHARED_DONE)
        return return_value(call, request);
    if (work->tries == MAX_UPDATE_TRIES)
        return vx_fail(VX_ERR_BUSY, "shared.update: others changed \"%s\" first, %d times",
                       request->key, MAX_UPDATE_TRIES);
    const char *held = request->rows.count ? request->rows.items[0].value : NULL;
    JSValue before = held ? vx_js_decode_stored(call->js, held, request->key) : JS_UNDEFINED;
    VX_TRY(vx_js_keep(call, before));
    JSValue after = JS_Call(call->js, work->change, JS_UNDEFINED, 1, &before);
    VX_TRY(vx_js_keep(call, after));
    if (JS_IsUndefined(after))
        return return_value(call, request);
    job *next = new_job(call, UPDATE, VX_SHARED_SWAP);
    next->change = JS_DupValue(call->js, work->change);
    next->turn = work->turn;
    next->tries = work->tries + 1;
    next->charged = true;
    vx_shared_request *swap = &next->call.request;
    vx_text_copy(swap->key, sizeof swap->key, request->key);
    swap->expected = held ? vx_copy_string(held) : NULL;
    swap->ttl_ms = request->ttl_ms;
    /* Charged without a check, since refusing would waste the work done so far. */
    vx_allowance_charge(&state_of(call->script)->rate, vx_game_ms(call->game),
                        1000000 / CALLS_PER_SECOND);
    return start_job(
        call, next, vx_js_cluster_value(call, after, swap->key, VX_MAX_SHARED_VALUE, &swap->value));
}

static vx_err settle(vx_js_call *call) {
    job *work = state_of(call->script)->settling;
    const vx_shared_request *request = &work->call.request;
    switch (work->method) {
    case GET:
    case ADD:
    case LENGTH:
        return return_value(call, request);
    case COMPARE_AND_SET:
        return vx_js_return(call, JS_NewBool(call->js, request->outcome == VX_SHARED_DONE));
    case UPDATE:
        return continue_update(call, work);
    case TOP:
        return return_top(call, request);
    case TAKE:
        return return_entry(call, work);
    default:
        return VX_OK;
    }
}

static JSValue result(vx_script *script, void *work) {
    state_of(script)->settling = work;
    return vx_js_reject_if_thrown(script, vx_js_run(settle, script->js, JS_UNDEFINED, 0, NULL, 0));
}

/* ---- Arguments ---- */

static vx_err read_ttl(vx_js_call *call, int index, vx_shared_request *request) {
    JSValueConst ttl;
    double seconds = 0;
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, index), "ttl"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, index), "ttl", &ttl));
    if (!vx_js_absent(ttl))
        VX_TRY(vx_js_number(call, ttl, "ttl", 0.001, MAX_TTL_SECONDS, &seconds));
    request->ttl_ms = (int64_t)(seconds * 1000 + 0.5);
    return VX_OK;
}

static vx_err read_value(vx_js_call *call, int index, const char *key, char **text) {
    return vx_js_cluster_value(call, vx_js_arg(call, index), key, VX_MAX_SHARED_VALUE, text);
}

static vx_err read_swap(vx_js_call *call, vx_shared_request *request) {
    if (call->count < 3)
        return vx_fail(VX_ERR_INVALID, "it takes a key, the expected value and the new one");
    if (!JS_IsUndefined(vx_js_arg(call, 1)))
        VX_TRY(read_value(call, 1, request->key, &request->expected));
    if (!JS_IsUndefined(vx_js_arg(call, 2)))
        VX_TRY(read_value(call, 2, request->key, &request->value));
    return read_ttl(call, 3, request);
}

static vx_err read_top(vx_js_call *call, vx_shared_request *request) {
    JSValueConst lowest;
    if (strchr(request->key, ':'))
        return vx_fail(VX_ERR_INVALID, "a board's name is the part of its keys before the colon");
    VX_TRY(
        vx_js_integer(call, vx_js_arg(call, 1), "the count", 1, VX_MAX_SHARED_TOP, &request->most));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 2), "lowest"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 2), "lowest", &lowest));
    return vx_js_absent(lowest) ? VX_OK : vx_js_bool(call, lowest, "lowest", &request->lowest);
}

static vx_err read_arguments(vx_js_call *call, job *work) {
    vx_shared_request *request = &work->call.request;
    VX_TRY(
        vx_js_cluster_name(call, vx_js_arg(call, 0), "the key", request->key, sizeof request->key));
    double amount;
    switch (work->method) {
    case SET:
    case PUSH:
        VX_TRY(read_value(call, 1, request->key, &request->value));
        return read_ttl(call, 2, request);
    case ADD:
        VX_TRY(
            vx_js_number(call, vx_js_arg(call, 1), "the amount", -MAX_AMOUNT, MAX_AMOUNT, &amount));
        request->value = vx_shared_number_text(amount);
        return read_ttl(call, 2, request);
    case COMPARE_AND_SET:
        return read_swap(call, request);
    case UPDATE:
        VX_TRY(vx_js_function(call, vx_js_arg(call, 1), "the change"));
        VX_TRY(read_ttl(call, 2, request));
        work->change = JS_DupValue(call->js, vx_js_arg(call, 1));
        work->turn = ++state_of(call->script)->last_turn;
        return VX_OK;
    case TOP:
        return read_top(call, request);
    default:
        return VX_OK;
    }
}

/* `magic` is the method. */
VX_JS_FUNCTION(call_method) {
    static const vx_shared_verb verbs[METHODS] = {
        VX_SHARED_GET, VX_SHARED_SET, VX_SHARED_SET,  VX_SHARED_ADD,  VX_SHARED_SWAP,
        VX_SHARED_GET, VX_SHARED_TOP, VX_SHARED_PUSH, VX_SHARED_TAKE, VX_SHARED_LENGTH};
    VX_TRY(vx_js_running(call));
    job *work = new_job(call, (method)call->magic, verbs[call->magic]);
    return start_job(call, work, read_arguments(call, work));
}

static void install(vx_script *script) {
    for (int i = 0; i < METHODS; i++) {
        const vx_js_member member = {strchr(KINDS[i].name, '.') + 1, .function = call_method,
                                     .magic = i};
        vx_js_define_exported(script, "shared", &member, 1);
    }
}

static void start(vx_script *script, vx_script *previous) {
    if (previous)
        state_of(script)->rate = state_of(previous)->rate;
}

static void release(vx_script *script) {
    vx_array_free(&state_of(script)->updates);
}

const vx_script_part vx_shared_values_part = {
    .state_size = sizeof(shared_values), .install = install, .start = start, .release = release};
