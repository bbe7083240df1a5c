/* The server's figures in Prometheus's text format. */
#pragma once

#include "core/buffer.h"

typedef struct vx_scripts vx_scripts;
typedef struct vx_sessions vx_sessions;
typedef struct vx_worlds vx_worlds;

void vx_metrics_write(const vx_worlds *worlds, vx_sessions *sessions, vx_scripts *scripts,
                      vx_writer *out);
