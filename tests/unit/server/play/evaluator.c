#include "evaluator.h"

#include "core/text.h"

void evaluator_start(test_stage *stage) {
    /* So that no test depends on how fast the build or the machine is. */
    assert_ok(vx_config_set(stage->config, "scripts.budget_ms", "10000"));
    stage_run_script(
        stage,
        "class Thing extends vx.Actor {} vx.registerClass('thing', Thing);"
        "const spawn = (at, components = {body: {}}, type = 'thing') =>"
        "  vx.level.spawn(type, at, {components});"
        "Object.assign(globalThis, {vx, spawn, heard: [], who: vx.players.find});"
        "vx.registerCommand('js', {run(player, [code]) {"
        "  try { return `<${(0, eval)(code)}>`; } catch (e) { return `<${e.message}>`; } }});");
}

const char *evaluate(test_stage *stage, const char *code) {
    static char value[VX_MAX_REPLY_TEXT];
    char *line = vx_format("js \"%s\"", code);
    const test_answer *answer = caller_ask(stage, NULL, line);
    free(line);
    if (answer->text[0] != '<')
        fail_msg("%s: %s", code, answer->text);
    vx_text_copy(value, sizeof value, answer->text + 1);
    *strrchr(value, '>') = '\0';
    return value;
}
