/* What the commands of voxel-world share. Each is a row in main.c and a function here. */
#pragma once

#include <jansson.h>

#include "core/args.h"

typedef struct vx_tool {
    const vx_args *args;
    char *user_dir, *world_dir;
    const char *file; /* the command's first argument, or NULL */
    json_t *answer;   /* an object to fill. --json prints it, also after a failure. */
} vx_tool;

vx_err vx_tool_info(vx_tool *tool);
vx_err vx_tool_check(vx_tool *tool);
vx_err vx_tool_repair(vx_tool *tool);
vx_err vx_tool_backup(vx_tool *tool);
vx_err vx_tool_restore(vx_tool *tool);
vx_err vx_tool_restore_key(vx_tool *tool);
vx_err vx_tool_new_key(vx_tool *tool);
vx_err vx_tool_new_map(vx_tool *tool);
vx_err vx_tool_compact(vx_tool *tool);
vx_err vx_tool_export(vx_tool *tool);
vx_err vx_tool_map(vx_tool *tool);
vx_err vx_tool_import(vx_tool *tool);
vx_err vx_tool_replay(vx_tool *tool);

/* Prints a line for people, unless --json is given. What could drive a terminal is escaped. */
void vx_tool_say(const vx_tool *tool, const char *format, ...) VX_PRINTF(2);
/* Takes over `value` as a member of the answer. */
void vx_tool_answer(vx_tool *tool, const char *name, json_t *value);
/* A JSON string of any bytes, such as a path's. */
json_t *vx_tool_text(const char *text);

int64_t vx_tool_now_ms(void);

/* From now on a signal to stop only makes vx_tool_interrupted() fail, so that work can tidy up. */
void vx_tool_defer_signals(void);
vx_err vx_tool_interrupted(void);
