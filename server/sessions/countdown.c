#include "server/sessions/countdown.h"

#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/sessions/session.h"
#include "server/sessions/sessions.h"

const vx_countdown *vx_countdown_of(const vx_sessions *sessions) {
    return &sessions->countdown;
}

uint64_t vx_countdown_seconds_left(const vx_sessions *sessions) {
    const uint64_t now_ms = vx_common_ms(sessions->common), due_ms = sessions->countdown.due_ms;
    return due_ms > now_ms ? (due_ms - now_ms + 999) / 1000 : 0;
}

vx_ending vx_countdown_outcome(const vx_sessions *sessions) {
    return vx_countdown_seconds_left(sessions) ? VX_ENDING_NONE : sessions->countdown.ending;
}

const char *vx_countdown_text(const vx_sessions *sessions, char text[VX_COUNTDOWN_TEXT_SIZE]) {
    const vx_countdown *self = &sessions->countdown;
    const unsigned seconds = (unsigned)vx_countdown_seconds_left(sessions);
    const bool in_minutes = seconds >= 120;
    snprintf(text, VX_COUNTDOWN_TEXT_SIZE, "The server %s in %u %s%s%s",
             self->ending == VX_ENDING_STOP ? "stops" : "restarts",
             in_minutes ? (seconds + 30) / 60 : seconds,
             in_minutes     ? "minutes"
             : seconds == 1 ? "second"
                            : "seconds",
             self->reason[0] ? ": " : "", self->reason);
    return text;
}

const char *vx_countdown_goodbye(const vx_sessions *sessions, bool restarting,
                                 char text[VX_COUNTDOWN_TEXT_SIZE]) {
    const char *reason = vx_countdown_outcome(sessions) ? sessions->countdown.reason : "";
    snprintf(text, VX_COUNTDOWN_TEXT_SIZE, "the server is %s%s%s",
             restarting ? "restarting" : "stopping", *reason ? ": " : "", reason);
    return text;
}

static void announce(vx_sessions *sessions) {
    char text[VX_COUNTDOWN_TEXT_SIZE];
    sessions->countdown.told_s = vx_countdown_seconds_left(sessions);
    if (!sessions->countdown.told_s)
        return;
    vx_sessions_broadcast(sessions, "", vx_countdown_text(sessions, text));
    vx_log_info("%s", text);
}

void vx_countdown_begin(vx_sessions *sessions, vx_ending ending, uint64_t delay_ms,
                        const char *reason) {
    vx_countdown *self = &sessions->countdown;
    *self = (vx_countdown){ending, .due_ms = vx_common_ms(sessions->common) + delay_ms};
    vx_text_copy(self->reason, sizeof self->reason, reason);
    announce(sessions);
}

void vx_countdown_cancel(vx_sessions *sessions) {
    vx_sessions_broadcast(sessions, "",
                          sessions->countdown.ending == VX_ENDING_STOP
                              ? "The stop is cancelled"
                              : "The restart is cancelled");
    sessions->countdown = (vx_countdown){0};
}

void vx_countdown_step(vx_sessions *sessions) {
    static const uint64_t marks_s[] = {3600, 1800, 900, 600, 300, 120, 60, 30, 10, 5};
    if (!sessions->countdown.ending)
        return;
    const uint64_t left_s = vx_countdown_seconds_left(sessions);
    for (size_t i = 0; i < VX_COUNT(marks_s); i++)
        if (left_s <= marks_s[i] && marks_s[i] < sessions->countdown.told_s)
            announce(sessions);
}
