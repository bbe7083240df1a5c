#include "bot/ui_steps.h"

#include "client/ui.h"
#include "core/text.h"
#include "proto/packets.h"

static vx_err await_form(const vx_scripted_bot *bot, bool *done) {
    return vx_step_await(bot, false, "no form opened", done);
}

vx_err vx_poll_form(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    vx_client_form form;
    if (!vx_client_get_form(bot->client, &form))
        return await_form(bot, done);
    return vx_context(
        vx_step_await(bot, !step->text || strstr(form.title, step->text), "no other opened", done),
        "the form is \"%s\"", form.title);
}

vx_err vx_poll_no_form(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    (void)step;
    vx_client_form form;
    return vx_step_await(bot, !vx_client_get_form(bot->client, &form), "the form did not close",
                         done);
}

vx_err vx_poll_form_text(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    vx_client_form form;
    if (!vx_client_get_form(bot->client, &form))
        return await_form(bot, done);
    bool found = false;
    for (size_t i = 0; i < form.count; i++)
        found |=
            strstr(form.elements[i].label, step->text) || strstr(form.elements[i].text, step->text);
    return vx_context(vx_step_await(bot, found, "it did not appear", done), "in the form \"%s\"",
                      form.title);
}

/* Leaves `*element` NULL while it is still waiting. */
static vx_err await_element(const vx_scripted_bot *bot, const char *name,
                            const vx_client_element **element, size_t *index) {
    vx_client_form form;
    bool done;
    *element = NULL;
    if (!vx_client_get_form(bot->client, &form))
        return await_form(bot, &done);
    for (*index = 0; *index < form.count; ++*index)
        if (strcmp(form.elements[*index].name, name) == 0) {
            *element = form.elements + *index;
            return VX_OK;
        }
    return vx_context(vx_step_await(bot, false, "no other opened", &done),
                      "the form \"%s\" has no element \"%s\"", form.title, name);
}

static void break_lines(char *text) {
    char *out = text;
    for (const char *in = text; *in; in++) {
        const bool escaped = in[0] == '\\' && (in[1] == 'n' || in[1] == '\\');
        in += escaped;
        *out++ = (char)(escaped && *in == 'n' ? '\n' : *in);
    }
    *out = '\0';
}

static vx_err choose(vx_client *client, const vx_client_element *element, size_t index,
                     const char *value) {
    for (uint32_t i = 0; i < element->option_count; i++)
        if (strcmp(element->options[i], value) == 0)
            return vx_client_fill_value(client, index, i);
    int64_t number;
    VX_TRY(vx_context(vx_parse_int(value, 0, element->option_count - 1, &number),
                      "it is no option's text or index"));
    return vx_client_fill_value(client, index, (uint32_t)number);
}

vx_err vx_poll_fill(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    char name[VX_MAX_CHAT + 1];
    vx_text_copy(name, sizeof name, step->text);
    char *value = name + strcspn(name, " ");
    if (*value)
        *value++ = '\0';
    value = vx_text_trim(value);
    const vx_client_element *element;
    size_t index = 0;
    VX_TRY(await_element(bot, name, &element, &index));
    *done = element;
    if (!element)
        return VX_OK;
    if (element->kind == VX_ELEMENT_CHOICE)
        return choose(bot->client, element, index, value);
    if (element->kind == VX_ELEMENT_TOGGLE) {
        bool set;
        VX_TRY(vx_parse_bool(value, &set));
        return vx_client_fill_value(bot->client, index, set);
    }
    break_lines(value);
    return vx_client_fill_text(bot->client, index, value);
}

vx_err vx_poll_press(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    if (!bot->task.request) {
        const vx_client_element *element;
        size_t index = 0;
        VX_TRY(await_element(bot, step->text, &element, &index));
        if (!element)
            return VX_OK;
        VX_TRY(vx_client_press(bot->client, index, &bot->task.request));
    }
    return vx_step_await_verdict(bot, done);
}

vx_err vx_poll_close_form(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    (void)step;
    vx_client_close_form(bot->client);
    *done = true;
    return VX_OK;
}

vx_err vx_poll_action(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    if (!bot->task.request) {
        const vx_err err = vx_client_act(bot->client, step->id.text, &bot->task.request);
        if (err == VX_ERR_NOT_FOUND)
            return vx_step_await(bot, false, "the server did not list that action", done);
        VX_TRY(err);
    }
    return vx_step_await_verdict(bot, done);
}

vx_err vx_poll_graphic(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    vx_client_graphic graphic;
    return vx_step_await(bot, vx_client_find_graphic(bot->client, step->id.text, &graphic),
                         "it did not appear", done);
}

vx_err vx_poll_name_tag(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    bool seen = false;
    vx_client_actor actor;
    vx_client_name_tag tag;
    for (size_t cursor = 0; !seen && vx_client_next_actor(bot->client, &cursor, &actor);)
        seen = vx_client_get_name_tag(bot->client, &actor, &tag) && strstr(tag.text, step->text);
    return vx_step_await(bot, seen, "no such name tag came into view", done);
}
