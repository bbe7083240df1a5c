/* What voxelctl and the daemon say on the control socket: one request, any number of progress
 * reports, one reply. A frame is a u32 size, then a version, a kind and that kind's fields.
 * Readers ignore fields added at a frame's end. A request that names a file carries its open
 * descriptor. */
#pragma once

#include <strings.h>
#include <sys/types.h>

#include "core/buffer.h"
#include "core/dirs.h"

enum {
    VX_CONTROL_VERSION = 1,
    VX_CONTROL_MAX_WORDS = 256,
    VX_CONTROL_MAX_REQUEST = 64 * 1024,
    VX_CONTROL_MAX_REPLY = 64 * 1024 * 1024,
};

/* Before a command's name, it means the built-in command even if a mod has that name too. */
#define VX_BUILT_IN_PREFIX "server"

/* How many of `words` are that prefix: 1 or 0. */
static inline size_t vx_built_in_prefix_words(const char *const *words, size_t count) {
    return count && strcasecmp(words[0], VX_BUILT_IN_PREFIX) == 0;
}

/* As a request's first word, it is followed by the name of the world in which the command runs. */
#define VX_WORLD_OPTION "--world"

/* Before even that, it is followed by the secret of the token as which the command runs. */
#define VX_TOKEN_OPTION "--token"
/* In the user directory. It has a second socket, on which nobody is the operator. */
#define VX_WEB_FOLDER "web"

typedef enum vx_control_kind {
    VX_CONTROL_REQUEST,
    VX_CONTROL_PROGRESS,
    VX_CONTROL_REPLY,
} vx_control_kind;

typedef struct vx_control_request {
    size_t count;
    char *words[VX_CONTROL_MAX_WORDS];
} vx_control_request;

/* These numbers are also voxelctl's exit status. */
typedef enum vx_control_outcome {
    VX_CONTROL_DONE,
    VX_CONTROL_FAILED,
    VX_CONTROL_MISUSED,
} vx_control_outcome;

/* A progress report or the reply. After decoding, the bytes point into the frame. */
typedef struct vx_control_answer {
    vx_control_kind kind;
    uint64_t done, total; /* PROGRESS; a total of 0 only says that the daemon is alive */
    vx_control_outcome outcome;
    vx_bytes text; /* REPLY: lines for people, or the error's message */
    vx_bytes json; /* REPLY */
} vx_control_answer;

void vx_control_write_request(vx_writer *out, const char *const *words, size_t count);
void vx_control_write_answer(vx_writer *out, const vx_control_answer *answer);
/* For sending a long reply without copying it: the frame is what this adds to `head`, the text,
 * what it adds to `middle`, and the JSON. */
void vx_control_frame_reply(vx_writer *head, vx_writer *middle, const vx_control_answer *answer);

/* Finds the frame that `stream` starts with. VX_ERR_TRUNCATED means that more must arrive first;
 * _LIMIT that it is larger than `max_size`. `used` includes the size field. */
vx_err vx_control_next_frame(vx_bytes stream, size_t max_size, vx_bytes *frame, size_t *used);
/* Free the request, whether or not this fails. */
vx_err vx_control_read_request(vx_bytes frame, vx_control_request *request);
void vx_control_request_free(vx_control_request *request);
vx_err vx_control_read_answer(vx_bytes frame, vx_control_answer *answer);

/* Both work however long the directory's path is. The listening socket does not block, is open to
 * its user and group only, and replaces a stale one: hold the world's lock first. */
vx_err vx_control_listen(const char *user_dir, int *fd);
/* `timeout_s` bounds the connect and each later send and receive; 0 is no bound. */
vx_err vx_control_connect(const char *user_dir, unsigned timeout_s, int *fd);

/* send() and recv(), with an open file beside the bytes; -1 is none. One that arrives is put in
 * `*file`, unless that holds one already. */
ssize_t vx_control_send(int fd, vx_bytes bytes, int file);
ssize_t vx_control_receive(int fd, void *bytes, size_t capacity, int *file);
