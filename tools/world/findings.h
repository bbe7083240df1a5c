/* Damage, and what was done about it, in an operator's words. */
#pragma once

#include "tool.h"
#include "world/storage/world_list.h"

typedef struct vx_finding {
    uint32_t world; /* if the table is one that each world has */
    char world_name[VX_WORLD_NAME_SIZE];
    vx_table table;     /* VX_TABLE_COUNT for the file as a whole */
    vx_bytes key;       /* empty unless it is about one record */
    bool is_range;      /* of records that are lost, and cannot be named */
    vx_bytes low, high; /* of such a range in `world_data`; an empty one is an open end */
    char *text;
} vx_finding;

typedef VX_ARRAY(vx_finding) vx_findings;

/* The text follows the record's name, if there is a key. One of `world_data` becomes its world's.
 */
void vx_findings_add_in(vx_findings *findings, uint32_t world, vx_table table, vx_bytes key,
                        const char *format, ...) VX_PRINTF(5);
#define vx_findings_add(findings, ...) vx_findings_add_in(findings, 0, __VA_ARGS__)
/* Once, at the end: starts each text with its world's name, unless main is the only one. */
void vx_findings_name_worlds(vx_findings *findings, const vx_world_records *worlds);
/* For the keys from `low` to before `high`, with the error message as the cause. */
void vx_findings_add_range(vx_findings *findings, vx_table table, vx_bytes low, vx_bytes high);
/* Appends its text as a line of a file. */
void vx_finding_write_line(const vx_finding *finding, vx_writer *text);
void vx_findings_free(vx_findings *findings);

/* The error message, without the advice at its end. Good until the next failure. */
const char *vx_damage_cause(void);

/* Prints the first thousand, and makes them the member `name` of the answer. */
void vx_findings_show(const vx_findings *findings, vx_tool *tool, const char *name);
