#include "server/sessions/warnings.h"

#include <stdio.h>

#include "core/dates.h"
#include "core/text.h"

void vx_session_tell(vx_session *session, const char *text) {
    vx_chat_packet chat = {.sender = ""};
    vx_text_copy(chat.text, sizeof chat.text, text);
    vx_write_chat(vx_session_outbox(session), &chat);
}

void vx_session_show_warning(vx_session *session, const vx_note *warning) {
    char line[VX_MAX_CHAT], date[VX_DATE_TEXT_SIZE];
    snprintf(line, sizeof line, "Warning from the staff (%.10s): %s",
             vx_date_text(warning->unix_ms, date), warning->text);
    vx_session_tell(session, line);
}

void vx_session_show_unseen_warnings(vx_sessions *sessions, vx_session *session) {
    vx_accounts *accounts = sessions->common->accounts;
    vx_notes notes = {0};
    /* After a failure, the next join tries again. */
    (void)vx_notes_read(accounts->store, &session->identity.key, &notes);
    VX_EACH (note, &notes)
        if (note->is_warning && !note->seen) {
            vx_session_show_warning(session, note);
            note->seen = true;
            vx_note_change(accounts, note, true);
        }
    vx_array_free(&notes);
}
