/* Bounds the bytes that players can make the server write to its log and its audit log. */
#pragma once

#include "core/allowance.h"
#include "core/error.h"

/* Each kind has its own budget, so that a flood of one hides no other. */
typedef enum vx_log_kind {
    VX_LOG_VISITS, /* joins, deaths and leaves */
    VX_LOG_CHAT,
    VX_LOG_COMMANDS, /* those that are not audited */
    VX_LOG_REFUSALS, /* commands that did nothing */
    VX_LOG_KINDS
} vx_log_kind;

/* One player's. All zeroes is a full one. */
typedef struct vx_log_share {
    vx_allowance bytes[VX_LOG_KINDS];
    vx_allowance audited_bytes;
} vx_log_share;

/* All players'. All zeroes is a full one. */
typedef struct vx_log_budget {
    vx_allowance bytes[VX_LOG_KINDS], reports[VX_LOG_KINDS];
    uint64_t left_out[VX_LOG_KINDS]; /* lines, since the last report */
} vx_log_budget;

/* Logs the line if both budgets have room, and tells whether they had. */
bool vx_log_within_budget(vx_log_budget *budget, vx_log_share *share, uint64_t now_ms,
                          vx_log_kind kind, const char *format, ...) VX_PRINTF(5);
/* Logs how many lines were left out, at most once a minute for each kind. */
void vx_log_budget_report(vx_log_budget *budget, uint64_t now_ms);

/* Staff actions are always logged. While a player's share is overdrawn, their commands wait
 * instead. */
void vx_log_share_charge_audit(vx_log_share *share, uint64_t now_ms, size_t action_size);
bool vx_log_share_is_overdrawn(const vx_log_share *share, uint64_t now_ms);
