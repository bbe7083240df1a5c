/* Commands that stop or restart the server, at once or after a countdown. */
#include <ctype.h>
#include <strings.h>

#include "core/dates.h"
#include "server/admin/commands/settings_file.h"
#include "server/admin/commands/table.h"
#include "server/sessions/moderation.h"

/* Time for the answer to reach whoever asked. */
enum { SHORTEST_RESTART_MS = 1000, MS_PER_HOUR = 3600000 };

/* The delay is needed before a reason, so that a mistyped one does not act at once. */
static vx_err read_terms(vx_call *call, int64_t *delay_ms, char reason[VX_MAX_REASON + 1]) {
    const char *word = vx_arg_peek(call);
    *delay_ms = 0;
    reason[0] = '\0';
    if (word && strcasecmp(word, "now") == 0)
        vx_arg_word(call);
    else if (word && !isdigit((uint8_t)*word))
        return vx_fail(VX_ERR_USAGE, "DELAY: give \"now\", or a time such as 30s or 5m");
    else
        VX_TRY(vx_arg_duration(call, delay_ms));
    if (*delay_ms > (int64_t)VX_MAX_COUNTDOWN_HOURS * MS_PER_HOUR)
        return vx_fail(VX_ERR_USAGE, "DELAY: it is over %d hours", VX_MAX_COUNTDOWN_HOURS);
    return vx_arg_text(call, reason, VX_MAX_REASON + 1);
}

/* A player could not start a stopped server again, so stops are the operator's alone. */
static vx_err check_may_replace(const vx_call *call, vx_sessions *sessions) {
    return vx_call_by_player(call) && vx_sessions_countdown(sessions)->ending == VX_ENDING_STOP
               ? vx_fail(VX_ERR_REFUSED, "the operator has ordered a stop")
               : VX_OK;
}

vx_err vx_command_countdown(vx_call *call, vx_sessions *sessions) {
    static const char *const actions[] = {NULL, "stop", "restart"};
    const vx_countdown *countdown = vx_sessions_countdown(sessions);
    char text[VX_COUNTDOWN_TEXT_SIZE];
    vx_call_say(call, "%s",
                countdown->ending ? vx_countdown_text(vx_sessions_countdown(sessions), text)
                                  : "no stop or restart is planned");
    return vx_call_answer(
        call, json_pack("{ss? sI ss}", "action", actions[countdown->ending], "in_s",
                        (json_int_t)vx_countdown_seconds_left(vx_sessions_countdown(sessions)),
                        "reason", countdown->reason));
}

vx_err vx_command_countdown_cancel(vx_call *call, vx_sessions *sessions) {
    if (!vx_sessions_countdown(sessions)->ending)
        return vx_fail(VX_ERR_NOT_FOUND, "no stop or restart is planned");
    VX_TRY(check_may_replace(call, sessions));
    vx_countdown_cancel(vx_sessions_countdown(sessions));
    return vx_command_countdown(call, sessions);
}

vx_err vx_command_stop(vx_call *call, vx_sessions *sessions) {
    int64_t delay_ms;
    char reason[VX_MAX_REASON + 1];
    VX_TRY(read_terms(call, &delay_ms, reason));
    vx_countdown_begin(vx_sessions_countdown(sessions), VX_ENDING_STOP, (uint64_t)delay_ms, reason);
    call->result.stops_server = !delay_ms;
    return delay_ms ? vx_command_countdown(call, sessions) : VX_OK;
}

vx_err vx_command_restart(vx_call *call, vx_sessions *sessions) {
    const vx_tape *tape = call->game->tape;
    int64_t delay_ms;
    char reason[VX_MAX_REASON + 1];
    VX_TRY(read_terms(call, &delay_ms, reason));
    if (!call->game->settings->source.path)
        return vx_fail(VX_ERR_REFUSED, "only voxeld restarts");
    if (vx_tape_records(tape) || vx_tape_replays(tape))
        return vx_fail(VX_ERR_REFUSED, "a server that runs with --record must be stopped and "
                                       "started by its operator");
    VX_TRY(vx_call_check_settings_file(call));
    VX_TRY(check_may_replace(call, sessions));
    vx_countdown_begin(vx_sessions_countdown(sessions), VX_ENDING_RESTART,
                       (uint64_t)VX_MAX(delay_ms, SHORTEST_RESTART_MS), reason);
    return vx_command_countdown(call, sessions);
}
