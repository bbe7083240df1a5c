/* Player.form, updateForm and closeForm: the promise that a script has for each form. */
#include "server/scripts/actors/actors.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/text.h"
#include "server/scripts/ui/form_reader.h"
#include "server/scripts/ui/options.h"

enum {
    MAX_CLOSED_FORMS = 8192, /* of one mod, whose promises have yet to settle */
    QUIET_STEPS = 10000 / VX_STEP_MS,
};

typedef struct promise {
    vx_script *script;
    JSValue resolve;
    uint32_t player;
    vx_world_name world; /* that was current */
} promise;

/* That a player's client cannot show a form. */
typedef struct notice {
    uint32_t player;
    uint64_t tick;
} notice;

typedef struct forms {
    VX_ARRAY(promise) closed; /* oldest first */
    VX_ARRAY(notice) notices; /* the recent ones */
    bool stopped;
} forms;

static forms *forms_of(const vx_script *script) {
    return script->parts[VX_PART_FORMS];
}

/* ---- Settling ---- */

static JSValue new_value(JSContext *js, uint8_t kind, const vx_form_value *value) {
    if (kind == VX_FORM_FIELD)
        return JS_NewStringLen(js, (const char *)value->text.data, value->text.size);
    return kind == VX_FORM_TOGGLE ? JS_NewBool(js, (int)value->number)
                                  : JS_NewInt64(js, value->number);
}

static bool put(JSContext *js, JSValueConst object, const char *name, JSValue value) {
    return !JS_IsException(value) &&
           JS_DefinePropertyValueStr(js, object, name, value, JS_PROP_C_W_E) >= 0;
}

static JSValue new_answer(JSContext *js, const vx_form *form, size_t button,
                          const vx_form_value *values) {
    JSValue answer = JS_NewObject(js), by_name = JS_NewObject(js);
    bool made =
        !JS_IsException(answer) &&
        put(js, answer, "button", JS_NewString(js, form->elements.items[button].packet.name)) &&
        put(js, answer, "values", JS_DupValue(js, by_name));
    VX_EACH (element, &form->elements) {
        const vx_form_element_packet *packet = &element->packet;
        if (made && packet->kind >= VX_FORM_FIELD && packet->kind <= VX_FORM_TOGGLE)
            made =
                put(js, by_name, packet->name, new_value(js, packet->kind, &values[packet->index]));
    }
    JS_FreeValue(js, by_name);
    if (made)
        return answer;
    JS_FreeValue(js, answer);
    return JS_EXCEPTION;
}

/* Inside vx_script_enter(), which it leaves; what waited then runs. Takes over `value`. */
static bool settle(promise waiting, JSValue value) {
    JSContext *js = waiting.script->js;
    JSValue outcome = JS_IsException(value) ? JS_EXCEPTION
                                            : JS_Call(js, waiting.resolve, JS_UNDEFINED, 1, &value);
    JS_FreeValue(js, value);
    JS_FreeValue(js, waiting.resolve);
    return vx_script_leave(waiting.script, outcome, "the end of a form");
}

static vx_world_scope resume(const promise *waiting) {
    vx_scripts *scripts = waiting->script->scripts;
    return vx_world_scope_resume(scripts, vx_script_world_named(scripts, waiting->world.text));
}

/* False if the mod cannot be called now. */
static bool settle_unanswered(promise waiting, vx_cause_kind kind) {
    const vx_cause_scope cause = vx_cause_begin(waiting.script, waiting.player, kind);
    const vx_world_scope world = resume(&waiting);
    const bool entered = vx_script_enter(waiting.script);
    if (entered)
        settle(waiting, JS_UNDEFINED);
    vx_world_scope_end(&world);
    vx_cause_end(&cause);
    return entered;
}

static promise take_promise(const vx_form *form) {
    const promise waiting = *(promise *)form->user;
    free(form->user);
    return waiting;
}

static vx_err may_answer(const vx_form *form) {
    const promise *waiting = form->user;
    if (waiting->script->state != VX_SCRIPT_RUNNING)
        return vx_fail(VX_ERR_BUSY, "the mod %s is not running", waiting->script->mod);
    return vx_cause_check(waiting->script->scripts, waiting->player, VX_CAUSE_DIRECT);
}

static vx_err on_answered(const vx_form *form, size_t button, const vx_form_value *values) {
    const promise waiting = take_promise(form);
    vx_script *script = waiting.script;
    const vx_cause_scope cause = vx_cause_begin(script, waiting.player, VX_CAUSE_DIRECT);
    const vx_world_scope world = resume(&waiting);
    bool handled = false;
    if (vx_script_enter(script))
        handled = settle(waiting, new_answer(script->js, form, button, values));
    else
        vx_array_push(&forms_of(script)->closed, waiting);
    vx_world_scope_end(&world);
    vx_cause_end(&cause);
    return handled ? VX_OK
                   : vx_fail(VX_ERR_REFUSED, "the mod %s could not handle the answer", script->mod);
}

static void on_closed(const vx_form *form, bool leaving) {
    const promise waiting = take_promise(form);
    if (!leaving || vx_causes_reserve_is_spent(waiting.script->scripts) ||
        !settle_unanswered(waiting, VX_CAUSE_DIRECT))
        vx_array_push(&forms_of(waiting.script)->closed, waiting);
}

static const vx_form_host host = {may_answer, on_answered, on_closed};

/* Those that close meanwhile wait for the next step, so a mod that asks again and again cannot hold
 * this one up. */
static void settle_closed(vx_script *script, bool last_chance) {
    forms *all = forms_of(script);
    const size_t count = all->closed.count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const promise waiting = all->closed.items[i];
        if ((!last_chance && vx_cause_check(script->scripts, waiting.player, VX_CAUSE_FOLLOW_UP)) ||
            !settle_unanswered(waiting, VX_CAUSE_FOLLOW_UP))
            all->closed.items[kept++] = waiting;
    }
    for (size_t i = count; i < all->closed.count; i++)
        all->closed.items[kept++] = all->closed.items[i];
    all->closed.count = kept;
}

/* ---- What scripts call ---- */

/* A mod that asks until it gets an answer would otherwise fill the chat. */
static bool may_give_notice(forms *all, notice given) {
    for (size_t i = all->notices.count; i-- > 0;)
        if (given.tick >= all->notices.items[i].tick + QUIET_STEPS)
            vx_array_swap_remove(&all->notices, i);
        else if (all->notices.items[i].player == given.player)
            return false;
    vx_array_push(&all->notices, given);
    return true;
}

static void tell_of_form(const vx_js_call *call, const vx_avatar *avatar, const vx_form *form) {
    if (!may_give_notice(forms_of(call->script),
                         (notice){avatar->identity.number, vx_game_tick(call->game)}))
        return;
    char *line =
        vx_format("\"%s\" is a form, which your client cannot show. Use a newer one.", form->title);
    vx_sessions_offer_lines(call->scripts->sessions, avatar, line);
    free(line);
}

static vx_err prepare(vx_js_call *call, vx_form *form, vx_avatar **avatar, promise *waiting) {
    JSValue settlers[2];
    VX_TRY(vx_js_this_player(call, avatar));
    VX_TRY(vx_js_read_form(call, vx_js_arg(call, 0), *avatar, form));
    VX_TRY(vx_js_this_player(call, avatar)); /* a getter may have removed them */
    if (forms_of(call->script)->closed.count >= MAX_CLOSED_FORMS)
        return vx_fail(VX_ERR_LIMIT, "%d forms of the mod have closed, and wait to be settled",
                       MAX_CLOSED_FORMS);
    VX_TRY(vx_js_return(call, JS_NewPromiseCapability(call->js, settlers)));
    JS_FreeValue(call->js, settlers[1]);
    *waiting = (promise){call->script, settlers[0], (*avatar)->identity.number,
                         vx_world_name_of(vx_current_world(call->scripts))};
    return VX_OK;
}

VX_JS_FUNCTION(open_form) {
    vx_form *form = VX_NEW(vx_form);
    vx_avatar *avatar;
    promise waiting;
    const vx_err err = prepare(call, form, &avatar, &waiting);
    if (!err) {
        form->host = &host;
        form->user = vx_copy(&waiting, sizeof waiting);
        if (!avatar->shows_forms)
            tell_of_form(call, avatar, form);
        else if (!forms_of(call->script)->stopped &&
                 vx_form_open(&call->scripts->ui->forms, avatar, form))
            return VX_OK;
        on_closed(form, false);
    }
    vx_form_destroy(form);
    return err;
}

/* NULL unless the player's form is this mod's. */
static vx_form *own_form(const vx_script *script, const vx_avatar *avatar) {
    vx_form *form = vx_form_of(&script->scripts->ui->forms, avatar);
    return form && form->host == &host && ((promise *)form->user)->script == script ? form : NULL;
}

/* A form can close at any moment, so a missing element is no error. */
VX_JS_FUNCTION(update_form) {
    char name[VX_MAX_ELEMENT_NAME + 1];
    vx_avatar *avatar;
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the name", name, sizeof name));
    VX_TRY(vx_js_this_player(call, &avatar));
    vx_form *form = own_form(call->script, avatar);
    vx_form_element *element = form ? vx_form_find(form, name) : NULL;
    if (!element)
        return vx_js_return(call, JS_FALSE);
    vx_form_element_packet next = element->packet;
    if (next.kind == VX_FORM_BAR)
        VX_TRY(vx_js_fraction(call, vx_js_arg(call, 1), &next.fraction));
    else if (next.kind == VX_FORM_TEXT)
        VX_TRY(vx_js_shown_text(call, vx_js_arg(call, 1), "the text", avatar, true, next.label,
                                sizeof next.label));
    else
        return vx_fail(VX_ERR_INVALID, "\"%s\" is neither a text nor a bar", name);
    if (next.fraction != element->packet.fraction || strcmp(next.label, element->packet.label) != 0)
        vx_form_note_change(form, element);
    element->packet = next;
    return vx_js_return(call, JS_TRUE);
}

VX_JS_FUNCTION(close_form) {
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    vx_form *form = own_form(call->script, avatar);
    if (form)
        vx_form_close(&call->scripts->ui->forms, form, false);
    return VX_OK;
}

/* ---- The part ---- */

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"form", .function = open_form},
                                           {"updateForm", .function = update_form},
                                           {"closeForm", .function = close_form}};
    vx_js_define_player(script, members, VX_COUNT(members));
}

static void step(vx_script *script) {
    if (forms_of(script)->closed.count && !script->share.rest)
        settle_closed(script, false);
}

static void stop(vx_script *script, vx_script *next) {
    (void)next;
    vx_game *game = script->scripts->worlds->main;
    forms_of(script)->stopped = true;
    VX_EACH (avatar, &game->common->avatars.all) {
        vx_form *form = own_form(script, *avatar);
        if (form)
            vx_form_close(&script->scripts->ui->forms, form, false);
    }
    vx_level_lock(vx_game_level(game));
    settle_closed(script, true);
    vx_level_unlock(vx_game_level(game));
}

static void release(vx_script *script) {
    vx_array_free(&forms_of(script)->closed);
    vx_array_free(&forms_of(script)->notices);
}

const vx_script_part vx_forms_part = {.state_size = sizeof(forms),
                                      .install = install,
                                      .step = step,
                                      .stop = stop,
                                      .release = release};
