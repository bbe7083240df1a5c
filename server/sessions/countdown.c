#include "server/sessions/countdown.h"

#include <stdio.h>

#include "core/log.h"
#include "core/text.h"

uint64_t vx_countdown_seconds_left(const vx_countdown *self) {
    const uint64_t now_ms = vx_time_ms(self->now), due_ms = self->due_ms;
    return due_ms > now_ms ? (due_ms - now_ms + 999) / 1000 : 0;
}

vx_ending vx_countdown_outcome(const vx_countdown *self) {
    return vx_countdown_seconds_left(self) ? VX_ENDING_NONE : self->ending;
}

const char *vx_countdown_text(const vx_countdown *self, char text[VX_COUNTDOWN_TEXT_SIZE]) {
    const unsigned seconds = (unsigned)vx_countdown_seconds_left(self);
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

const char *vx_countdown_goodbye(const vx_countdown *self, bool restarting,
                                 char text[VX_COUNTDOWN_TEXT_SIZE]) {
    const char *reason = vx_countdown_outcome(self) ? self->reason : "";
    snprintf(text, VX_COUNTDOWN_TEXT_SIZE, "the server is %s%s%s",
             restarting ? "restarting" : "stopping", *reason ? ": " : "", reason);
    return text;
}

static void announce(vx_countdown *self) {
    char text[VX_COUNTDOWN_TEXT_SIZE];
    self->told_s = vx_countdown_seconds_left(self);
    if (!self->told_s)
        return;
    self->tell_all(self->user, vx_countdown_text(self, text));
    vx_log_info("%s", text);
}

void vx_countdown_begin(vx_countdown *self, vx_ending ending, uint64_t delay_ms,
                        const char *reason) {
    self->ending = ending;
    self->due_ms = vx_time_ms(self->now) + delay_ms;
    vx_text_copy(self->reason, sizeof self->reason, reason);
    announce(self);
}

void vx_countdown_cancel(vx_countdown *self) {
    self->tell_all(self->user, self->ending == VX_ENDING_STOP ? "The stop is cancelled"
                                                              : "The restart is cancelled");
    self->ending = VX_ENDING_NONE;
    self->due_ms = 0;
    self->reason[0] = '\0';
}

void vx_countdown_step(vx_countdown *self) {
    static const uint64_t marks_s[] = {3600, 1800, 900, 600, 300, 120, 60, 30, 10, 5};
    if (!self->ending)
        return;
    const uint64_t left_s = vx_countdown_seconds_left(self);
    for (size_t i = 0; i < VX_COUNT(marks_s); i++)
        if (left_s <= marks_s[i] && marks_s[i] < self->told_s)
            announce(self);
}
