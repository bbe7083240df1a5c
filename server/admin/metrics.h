/* The server's figures in Prometheus's text format. */
#pragma once

#include "core/buffer.h"

struct vx_server;

void vx_metrics_write(const struct vx_server *server, vx_writer *out);
