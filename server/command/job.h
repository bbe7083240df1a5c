/* For a command that has work for another thread, such as reading or writing its caller's file. */
#pragma once

#include "server/command/command.h"

/* The operator's open file: always a regular one, so it never blocks for good. A player has none,
 * and names one in the levels folder. */
typedef struct vx_job_file {
    int descriptor;
    char *name; /* as the caller typed it; only for messages */
    char *path; /* a player's; otherwise NULL */
} vx_job_file;

/* Like vx_call_memory(), but it lasts until both the call and its work have ended. Then `clean_up`
 * is given it, on any thread. */
void *vx_call_job_memory(vx_call *call, size_t size, void (*clean_up)(void *memory));
/* Takes the argument FILE, for the job. */
vx_err vx_arg_file(vx_call *call);

typedef vx_err vx_job_work(void *memory, const vx_job_file *file);
/* Runs `work` on a worker, once for the call, waits for it, and from then on yields its result.
 * The command must leave alone what `work` uses until then. */
vx_err vx_call_offload(vx_call *call, vx_job_work *work);

/* Likewise, for work that reads the mods' files as they are now. A recording gets their changes. */
vx_err vx_call_offload_on_mods(vx_call *call, vx_job_work *work);
/* Records the mods' changed files, for a command that reads them on the main thread and has no
 * job. */
vx_err vx_call_record_mods(vx_call *call);
/* Whether the work has been handed over, and not renewed since. */
bool vx_call_has_offloaded(const vx_call *call);

/* Like vx_call_offload(), but on a thread of its own, for work so long that it would delay terrain.
 * It must change nothing in the server, because a replay skips it. */
vx_err vx_call_offload_alone(vx_call *call, vx_job_work *work);
/* For `work`: whether its call has been cancelled. */
bool vx_job_cancelled(const vx_job_file *file);
/* For `work` that reads one file, which a recording must then hold. A replay does not call `read`.
 */
typedef vx_err vx_job_reader(const void *memory, const vx_job_file *file, vx_file *content);
vx_err vx_job_read(const vx_job_file *file, vx_job_reader *read, vx_file *content);
/* The same, but the recording holds what `filter` makes of the file. */
vx_err vx_job_read_filtered(const vx_job_file *file, vx_job_reader *read,
                            void (*filter)(vx_bytes content, vx_writer *out), vx_file *content);

/* Once the work has ended: lets vx_call_offload() run once more, with the same memory. */
void vx_call_renew_job(vx_call *call);
/* Cancels the work and frees its memory, if there are any. The call may then begin another job. */
void vx_call_end_job(vx_call *call);
