#include "bot/solo.h"

#include <poll.h>

#include "bot/command_step.h"
#include "bot/mod_steps.h"
#include "bot/report.h"
#include "bot/script.h"
#include "client/transfers.h"
#include "client/worlds.h"
#include "core/log.h"
#include "core/text.h"

enum { LEAVE_MS = 2000 };

typedef struct solo {
    vx_scripted_bot bot;
    vx_bot_script script;
    const vx_step *step; /* the one in hand */
    bool events, finished;
} solo;

static void on_event(void *user, vx_client *client, const vx_client_event *event) {
    solo *run = user;
    if (event->kind == VX_EVENT_CHAT)
        vx_performer_hear(&run->bot, event->name, event->text);
    if (event->kind == VX_EVENT_MESSAGE)
        vx_performer_hear_message(&run->bot, event->name, event->text);
    if (event->kind == VX_EVENT_SOUND)
        vx_performer_hear_sound(&run->bot, event->name);
    if (event->kind == VX_EVENT_COMMAND)
        vx_performer_hear_answer(&run->bot, event);
    const bool moved = event->kind == VX_EVENT_WORLD && vx_client_is_moving(client);
    run->bot.task.moved |= moved || event->kind == VX_EVENT_TRANSFERRED;
    if (event->kind == VX_EVENT_STAYED)
        vx_text_copy(run->bot.stay, sizeof run->bot.stay, event->text);
    if (run->events) {
        json_t *line = vx_report_event(client, event);
        if (line)
            vx_bot_print(line);
    } else if (event->kind == VX_EVENT_COMMAND) {
        vx_bot_log_answer(event);
    } else if (event->kind == VX_EVENT_JOINED) {
        vx_log_info("joined as %s%s%s", event->name, *event->text ? ": " : "", event->text);
    } else if (event->kind == VX_EVENT_TRANSFER) {
        vx_log_info("going to %s at %s", event->name, event->text);
    } else if (event->kind == VX_EVENT_STAYED) {
        vx_log_info("could not go to %s: %s", event->name, event->text);
    } else if (moved) {
        vx_log_info("moved to the world %s", event->name);
    } else if (event->kind == VX_EVENT_CHAT) {
        vx_log_info("<%s> %s", *event->name ? event->name : "(server)", event->text);
    }
}

static void on_step(void *user, vx_client *client) {
    (void)client;
    solo *run = user;
    vx_performer_steer(&run->bot, run->step);
}

static vx_err end_step(solo *run, vx_err outcome) {
    const vx_step *step = run->step;
    run->step = NULL;
    vx_text_copy(run->bot.refusal, sizeof run->bot.refusal,
                 outcome == VX_ERR_REFUSED ? vx_error_message() : "");
    if (run->events) {
        json_t *line = json_pack("{ss ss sI sb}", "event", "step", "step", step->rule->name, "line",
                                 (json_int_t)step->line, "ok", !outcome);
        char error[VX_ERROR_MESSAGE_SIZE];
        if (outcome)
            json_object_set_new(
                line, "error",
                json_string(vx_text_escape(error, sizeof error, vx_error_message())));
        vx_bot_print(line);
    }
    if (!outcome)
        return VX_OK;
    vx_error_prefix("%s:%u: %s", run->script.name, step->line, step->rule->name);
    if (!step->optional)
        return outcome;
    vx_log_warning("%s", vx_error_message());
    return VX_OK;
}

/* Goes through the steps until one has to wait. */
static vx_err perform(solo *run) {
    enum { STEPS_PER_UPDATE = 32 };
    for (int count = 0; count < STEPS_PER_UPDATE; count++) {
        if (!run->step) {
            VX_TRY(vx_bot_script_next(&run->script, &run->step));
            run->finished = !run->step && run->script.fd < 0;
            if (!run->step)
                break;
            memset(&run->bot.task, 0, sizeof run->bot.task);
            run->bot.started_ms = run->bot.now_ms;
        }
        bool done = false;
        vx_err err = run->step->rule->poll(&run->bot, run->step, &done);
        if (!err && !done)
            break;
        VX_TRY(end_step(run, err));
    }
    return VX_OK;
}

static void update(solo *run, bool wants_input) {
    vx_client *client = run->bot.client;
    struct pollfd sources[] = {{.fd = vx_client_fd(client), .events = POLLIN},
                               {.fd = wants_input ? run->script.fd : -1, .events = POLLIN}};
    poll(sources, VX_COUNT(sources), (int)vx_client_idle_ms(client, vx_bot_now_ms()));
    run->bot.now_ms = vx_bot_now_ms();
    vx_client_update(client, run->bot.now_ms);
}

/* The visit is over, which is a failure unless the script expects just that. What it expects first
 * must have come already, and the action in hand may be what ended the visit. */
static vx_err meet_goodbye(solo *run) {
    bool expected = false;
    for (bool in_hand = run->step;; in_hand = false) {
        if (!run->step)
            VX_TRY(vx_bot_script_next(&run->script, &run->step));
        if (!run->step)
            break;
        const vx_step_rule *rule = run->step->rule;
        bool done = in_hand;
        if (strncmp(rule->name, "expect-", strlen("expect-")) == 0) {
            vx_err err = rule->poll(&run->bot, run->step, &done);
            if (err && rule->poll == vx_poll_goodbye)
                return end_step(run, err);
            if (!err && done)
                VX_TRY(end_step(run, VX_OK));
            done &= !err;
        }
        if (!done)
            break;
        run->step = NULL;
        expected |= rule->poll == vx_poll_goodbye;
    }
    return expected && !run->step
               ? VX_OK
               : vx_fail(VX_ERR_REFUSED, "%s", vx_client_close_reason(run->bot.client));
}

static bool has_arrived(const vx_client *client) {
    return vx_client_phase_of(client) == VX_CLIENT_PLAYING && !vx_client_is_moving(client) &&
           !vx_client_transfer_target(client);
}

static vx_err play(solo *run) {
    vx_client *client = run->bot.client;
    uint64_t arrive_by_ms = vx_bot_now_ms() + 2 * (uint64_t)run->bot.timeout_ms;
    while (!run->finished) {
        update(run, !run->step && has_arrived(client));
        vx_client_phase phase = vx_client_phase_of(client);
        if (vx_bot_interrupted())
            return vx_fail(VX_ERR_CANCELLED, "interrupted before the script's end");
        if (phase == VX_CLIENT_CLOSED)
            return meet_goodbye(run);
        if (has_arrived(client)) {
            arrive_by_ms = run->bot.now_ms + 2 * (uint64_t)run->bot.timeout_ms;
            VX_TRY(perform(run));
        } else if (vx_client_transfer_target(client)) { /* which has its own time limits */
            arrive_by_ms = run->bot.now_ms + 2 * (uint64_t)run->bot.timeout_ms;
            run->bot.started_ms = run->bot.now_ms;
        } else if (run->bot.now_ms >= arrive_by_ms) {
            return vx_fail(VX_ERR_TIMEOUT, "the ground under the player did not arrive");
        }
    }
    return VX_OK;
}

static void leave(solo *run) {
    vx_client_leave(run->bot.client);
    uint64_t deadline_ms = vx_bot_now_ms() + LEAVE_MS;
    while (!vx_client_has_left(run->bot.client) && run->bot.now_ms < deadline_ms)
        update(run, false);
}

vx_err vx_solo_run(const vx_bot_options *options, const char *script_path, bool events) {
    solo run = {
        .bot = {.name = options->name, .timeout_ms = options->timeout_ms, .seed = options->seed},
        .events = events};
    vx_client_def def = vx_client_def_default();
    def.on_event = on_event;
    def.on_step = on_step;
    def.user = &run;
    vx_err err = vx_bot_script_open(script_path, &run.script);
    if (!err)
        err = vx_bot_connect(options, options->name, def, &run.bot.client);
    if (!err) {
        err = play(&run);
        leave(&run);
    }
    vx_client_destroy(run.bot.client);
    vx_performer_free(&run.bot);
    vx_bot_script_close(&run.script);
    return err;
}
