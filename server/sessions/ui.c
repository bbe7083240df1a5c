/* A player's answers to forms, and their actions. */
#include "server/sessions/handlers.h"
#include "server/sessions/requests.h"

static vx_err check_feature(const vx_session *session) {
    return session->features & VX_FEATURE_UI
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "the client did not ask for the interface feature");
}

vx_err vx_on_form_answer(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    VX_TRY(check_feature(session));
    VX_TRY(vx_request_begin(session, packet->form_answer.request));
    vx_request_answer(sessions, session, "form",
                      vx_form_answer(&sessions->replication->ui->forms,
                                     vx_session_avatar(sessions, session), &packet->form_answer));
    return VX_OK;
}

vx_err vx_on_close_form(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    VX_TRY(check_feature(session));
    vx_forms *forms = &sessions->replication->ui->forms;
    vx_form *form = vx_form_of(forms, vx_session_avatar(sessions, session));
    if (form && form->number == packet->close_form.form)
        vx_form_close(forms, form, false);
    return VX_OK;
}

vx_err vx_on_act(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    VX_TRY(check_feature(session));
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, packet->act.request));
    vx_request_answer(sessions, session, "action",
                      vx_action_perform(&sessions->replication->ui->actions, avatar->game, avatar,
                                        packet->act.id));
    return VX_OK;
}
