/* Damage, and what was done about it, in an operator's words. */
#pragma once

#include "tool.h"
#include "world/storage/store.h"

typedef struct vx_finding {
    vx_table table; /* VX_TABLE_COUNT for the file as a whole */
    vx_bytes key;   /* empty unless it is about one record */
    bool is_range;  /* of records that are lost, and cannot be named */
    char *text;
} vx_finding;

typedef VX_ARRAY(vx_finding) vx_findings;

/* The text follows the record's name, if there is a key. */
void vx_findings_add(vx_findings *findings, vx_table table, vx_bytes key, const char *format, ...)
    VX_PRINTF(4);
/* For the keys from `low` to before `high`, with the error message as the cause. */
void vx_findings_add_range(vx_findings *findings, vx_table table, vx_bytes low, vx_bytes high);
/* Appends its text as a line of a file. */
void vx_finding_write_line(const vx_finding *finding, vx_writer *text);
void vx_findings_free(vx_findings *findings);

/* The error message, without the advice at its end. Good until the next failure. */
const char *vx_damage_cause(void);

/* Prints the first thousand, and makes them the member `name` of the answer. */
void vx_findings_show(const vx_findings *findings, vx_tool *tool, const char *name);
