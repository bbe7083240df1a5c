/* Just enough of an HTTP client to call voxel-web on loopback. Any thread; it blocks. */
#pragma once

#include <jansson.h>

#include "core/buffer.h"

typedef struct vx_bench_caller {
    uint16_t port;
    char token[128];
} vx_bench_caller;

typedef struct vx_bench_reply {
    vx_writer all;
    int status;
    vx_bytes body;
    char tag[40]; /* the ETag */
} vx_bench_reply;

/* A GET, or with a body a POST. Yields the socket, from which the reply can be read. */
vx_err vx_bench_http_send(const vx_bench_caller *caller, const char *path, const char *body,
                          const char *known_tag, int *fd);
/* Fails unless the status is 200 or 304. Reuses `reply`, whose `all` the caller frees. */
vx_err vx_bench_http(const vx_bench_caller *caller, const char *path, const char *body,
                     const char *known_tag, vx_bench_reply *reply);
/* `answer` may be NULL. */
vx_err vx_bench_http_command(const vx_bench_caller *caller, const char *line, json_t **answer);
