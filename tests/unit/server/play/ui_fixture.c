#include "ui_fixture.h"

#include "core/text.h"

void ui_start(test_stage *stage, const char *source) {
    char *whole = vx_format("const {t} = vx; vx.onMessage('run', (p, data, text) => { let result;"
                            "try { result = eval(text); } catch (e) { result = e.message; }"
                            "p.send('result', String(result)); }); %s",
                            source);
    stage_run_script(stage, whole);
    free(whole);
}

static char result[VX_MAX_CUSTOM_TO_CLIENT + 1];

static void keep_result(test_guest *guest, const vx_packet *packet) {
    (void)guest;
    if (packet->kind != VX_PACKET_SERVER_MESSAGE)
        return;
    const vx_bytes data = packet->server_message.data;
    memcpy(result, data.data, data.size);
    result[data.size] = '\0';
}

test_guest *ui_guest(test_stage *stage, const char *name, const char *language) {
    test_guest *guest = guest_connect(stage, NULL);
    guest->on_packet = keep_result;
    stage_until(stage, guest->link);
    vx_login_packet login = {.features = VX_FEATURE_UI | VX_FEATURE_ITEMS};
    vx_text_copy(login.name, sizeof login.name, name);
    vx_text_copy(login.language, sizeof login.language, language);
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &login);
    stage_until(stage, guest->counts[VX_PACKET_SELF] || guest->counts[VX_PACKET_GOODBYE]);
    return guest;
}

const vx_verdict_packet *ui_verdict(test_stage *stage, const test_guest *guest) {
    const vx_verdict_packet *verdict = LATEST(guest, VERDICT, verdict);
    stage_until(stage, verdict->request == guest->requests);
    return verdict;
}

void ui_run(test_stage *stage, test_guest *guest, const char *code, const char *words) {
    vx_write_client_message(
        guest_outbox(guest, VX_CHANNEL_MAIN),
        &(vx_client_message_packet){++guest->requests, "demo:run", vx_text_bytes(code)});
    assert_string_equal(ui_verdict(stage, guest)->reason, "");
    assert_contains(result, words);
    stage_run(stage, VX_STEPS_PER_SNAPSHOT);
}

bool ui_logged(const test_stage *stage, const char *words) {
    return stage->log.size && memmem(stage->log.data, stage->log.size, words, strlen(words));
}
