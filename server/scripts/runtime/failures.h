/* Describes, logs and counts the failures of a script's calls. */
#pragma once

#include "server/scripts/runtime/script.h"

/* About one call. */
typedef struct vx_call_report {
    const char *what;
    unsigned count;
    bool stopped;
} vx_call_report;

void vx_failures_watch(vx_script *script);
void vx_failures_step(vx_script *script);
void vx_failures_free(vx_failures *failures);

/* Takes the pending exception. */
void vx_report_exception(vx_script *script, vx_call_report *report);
/* Takes the promises that are rejected and have no handler. This can run the mod's code. */
void vx_report_rejections(vx_script *script, vx_call_report *report);
/* Says why the call was interrupted or the heap dropped, unless that has been said. */
void vx_report_stop(vx_script *script, vx_call_report *report);
/* Counts the call against the mod, which may fail for it. */
void vx_report_finish(vx_script *script, const vx_call_report *report);
/* Counts it against a running mod, which may fail for it, that its call has led to a restart. */
void vx_failures_blame_caller(vx_script *script, const char *provider, const char *function);
