/* What the daemon and systemd tell each other. Without systemd, all of it does nothing. */
#pragma once

#include "core/memory.h"

struct vx_server;

/* All zeroes before vx_service_ready(). */
typedef struct vx_service {
    uint64_t watchdog_every_ms, watchdog_due_ms, status_due_ms;
    char status[200]; /* as last sent */
} vx_service;

/* If standard error is the journal, gives each line its priority in place of a time and a level. */
void vx_service_adapt_log(void);
/* The socket unit's, or -1. */
vx_err vx_service_passed_socket(int *fd);

void vx_service_ready(vx_service *service, const struct vx_server *server);
/* Call it after each step, so that systemd's watchdog fires when steps stop. */
void vx_service_step(vx_service *service, const struct vx_server *server);
void vx_service_note_reloading(bool under_way);
void vx_service_stopping(void);
/* To systemd a restart is a reload, which the new program ends by being ready. */
void vx_service_restarting(void);
/* Leaves the current error message as the status line. */
void vx_service_failed(void);
