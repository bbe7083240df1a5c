/* The tables of docs/reference/bot.md. */
#include "bot/options.h"
#include "bot/report.h"
#include "bot/steps.h"
#include "regions.h"

void vx_doc_bot_options(vx_writer *out) {
    vx_doc_print(out, "| Option | Meaning |\n| --- | --- |\n");
    for (size_t i = 0; i < vx_bot_option_count; i++) {
        const vx_option *option = &vx_bot_option_table[i];
        vx_doc_print(out, "| `--%s%s%s` | %s |\n", option->name, option->value ? " " : "",
                     option->value ? option->value : "", option->help);
    }
}

void vx_doc_bot_steps(vx_writer *out) {
    vx_doc_print(out, "| Step | What it does |\n| --- | --- |\n");
    for (const vx_step_rule *rule = vx_step_rules; rule->name; rule++)
        vx_doc_print(out, "| `%s` | %s |\n", rule->usage, rule->help);
}

static void print_keys(vx_writer *out, const vx_report_form *form) {
    const char *const keys[] = {
        form->has & VX_HAS_ACTOR ? "actor" : NULL,
        form->has & VX_HAS_REQUEST ? "request" : NULL,
        form->has & VX_HAS_AT ? "at" : NULL,
        form->has & VX_HAS_DISTANCE ? "distance" : NULL,
        form->has & VX_HAS_POSITION ? "position" : NULL,
        form->name,
        form->text,
    };
    const char *separator = "";
    for (size_t i = 0; i < VX_COUNT(keys); i++) {
        if (!keys[i])
            continue;
        vx_doc_print(out, "%s`%s`", separator, keys[i]);
        separator = ", ";
    }
}

void vx_doc_bot_events(vx_writer *out) {
    vx_doc_print(out, "| `event` | Other keys | Notes |\n| --- | --- | --- |\n");
    for (size_t i = 0; i < vx_report_form_count; i++) {
        const vx_report_form *form = &vx_report_forms[i];
        if (!form->event)
            continue;
        vx_doc_print(out, "| `%s` | ", form->event);
        print_keys(out, form);
        vx_doc_print(out, " | %s |\n", form->notes);
    }
}

void vx_doc_bot_counts(vx_writer *out) {
    vx_doc_print(out, "| Total | Meaning |\n| --- | --- |\n");
#define ROW(name, help) vx_doc_print(out, "| `%s` | %s |\n", #name, help);
    VX_REPORT_COUNTS(ROW)
}
