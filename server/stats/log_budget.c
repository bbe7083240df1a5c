#include "server/stats/log_budget.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/log.h"

enum {
    /* Bytes a second, from one player and from all. */
    OWN_VISIT_RATE = 8,
    VISIT_RATE = 256,
    OWN_CHAT_RATE = 64,
    CHAT_RATE = 1024,
    OWN_COMMAND_RATE = 4,
    COMMAND_RATE = 64,
    AUDIT_RATE = 512,
    AUDIT_BURST = 4 << 20,

    LINE_OVERHEAD = 32, /* the date and the level */
    ENTRY_OVERHEAD = 128,
    MAX_LINE = 640,
    REPORT_INTERVAL_US = 60000000,
};

typedef struct limit {
    uint64_t per_second, burst; /* bytes */
} limit;

static const struct {
    const char *about;
    limit own, all;
} kinds[VX_LOG_KINDS] = {
    [VX_LOG_VISITS] = {"joins, deaths and leaves",
                       {OWN_VISIT_RATE, 8 << 10},
                       {VISIT_RATE, 1 << 20}},
    [VX_LOG_CHAT] = {"chat", {OWN_CHAT_RATE, 16 << 10}, {CHAT_RATE, 256 << 10}},
    [VX_LOG_COMMANDS] = {"commands", {OWN_COMMAND_RATE, 8 << 10}, {COMMAND_RATE, 64 << 10}},
    [VX_LOG_REFUSALS] = {"refused commands", {OWN_COMMAND_RATE, 2 << 10}, {COMMAND_RATE, 16 << 10}},
};

static bool take(vx_allowance *allowance, uint64_t now_ms, limit most, size_t size) {
    return vx_allowance_take_many(allowance, now_ms, 1000000 / most.per_second, most.burst, size);
}

bool vx_log_within_budget(vx_log_budget *budget, vx_log_share *share, uint64_t now_ms,
                          vx_log_kind kind, const char *format, ...) {
    char line[MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const size_t size = strlen(line) + LINE_OVERHEAD;
    if (!take(&share->bytes[kind], now_ms, kinds[kind].own, size) ||
        !take(&budget->bytes[kind], now_ms, kinds[kind].all, size)) {
        budget->left_out[kind]++;
        return false;
    }
    vx_log_info("%s", line);
    return true;
}

void vx_log_budget_report(vx_log_budget *budget, uint64_t now_ms) {
    for (vx_log_kind kind = 0; kind < VX_LOG_KINDS; kind++) {
        if (!budget->left_out[kind] ||
            !vx_allowance_take(&budget->reports[kind], now_ms, REPORT_INTERVAL_US, 1))
            continue;
        vx_log_info("too many lines about %s; %" PRIu64 " were left out", kinds[kind].about,
                    budget->left_out[kind]);
        budget->left_out[kind] = 0;
    }
}

void vx_log_share_charge_audit(vx_log_share *share, uint64_t now_ms, size_t action_size) {
    /* Once in the log, and once in the audit log. */
    take(&share->audited_bytes, now_ms, (limit){AUDIT_RATE, UINT32_MAX},
         2 * action_size + ENTRY_OVERHEAD);
}

bool vx_log_share_is_overdrawn(const vx_log_share *share, uint64_t now_ms) {
    vx_allowance copy = share->audited_bytes;
    return !take(&copy, now_ms, (limit){AUDIT_RATE, AUDIT_BURST}, 0);
}
