#include "server/remote/remote.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/progress.h"
#include "proto/control.h"
#include "server/remote/attachment.h"

enum { RECEIVE_SIZE = 16384 };

static vx_err fail_socket(void) {
    if (errno == EAGAIN)
        return vx_fail(VX_ERR_TIMEOUT, "the daemon does not answer; the command may still run");
    return vx_fail(VX_ERR_IO, "lost the daemon: %s", strerror(errno));
}

static vx_err encode_request(const vx_remote_command *command, vx_writer *request) {
    const char *words[VX_CONTROL_MAX_WORDS] = {VX_WORLD_OPTION, command->world};
    const size_t first = command->world ? 2 : 0, count = first + command->count;
    if (count <= VX_CONTROL_MAX_WORDS) {
        memcpy(words + first, command->words, command->count * sizeof *words);
        vx_control_write_request(request, words, count);
    }
    if (count > VX_CONTROL_MAX_WORDS || request->size > VX_CONTROL_MAX_REQUEST)
        return vx_fail(VX_ERR_USAGE, "a command may have at most %d words and %d bytes",
                       VX_CONTROL_MAX_WORDS, VX_CONTROL_MAX_REQUEST);
    return VX_OK;
}

static vx_err send_all(int fd, vx_bytes bytes, int file) {
    for (size_t at = 0; at < bytes.size;) {
        ssize_t sent =
            vx_control_send(fd, (vx_bytes){bytes.data + at, bytes.size - at}, at ? -1 : file);
        if (sent < 0 && errno == EPIPE)
            break; /* a daemon that turns us away has said why */
        if (sent < 0 && errno != EINTR)
            return fail_socket();
        at += (size_t)VX_MAX(sent, 0);
    }
    return VX_OK;
}

static vx_err receive_more(int fd, vx_writer *stream) {
    uint8_t bytes[RECEIVE_SIZE];
    ssize_t got = recv(fd, bytes, sizeof bytes, 0);
    if (got == 0)
        return vx_fail(VX_ERR_IO, "the daemon went away before it had replied");
    if (got < 0)
        return errno == EINTR ? VX_OK : fail_socket();
    vx_write_raw(stream, bytes, (size_t)got);
    return VX_OK;
}

/* `reply` points into `stream`. */
static vx_err await_reply(int fd, vx_progress *progress, vx_writer *stream,
                          vx_control_answer *reply) {
    for (;;) {
        vx_bytes frame;
        size_t used;
        vx_err err =
            vx_control_next_frame(vx_writer_bytes(stream), VX_CONTROL_MAX_REPLY, &frame, &used);
        if (err == VX_ERR_TRUNCATED) {
            VX_TRY(receive_more(fd, stream));
            continue;
        }
        VX_TRY(err);
        VX_TRY(vx_control_read_answer(frame, reply));
        if (reply->kind == VX_CONTROL_REPLY)
            return VX_OK;
        progress->total = reply->total;
        if (reply->total)
            vx_progress_update(progress, reply->done);
        stream->size -= used;
        memmove(stream->data, stream->data + used, stream->size);
    }
}

static vx_err print_reply(const vx_control_answer *reply, bool as_json) {
    if (as_json)
        printf("%.*s\n", (int)reply->json.size, (const char *)reply->json.data);
    else if (reply->outcome == VX_CONTROL_DONE && reply->text.size)
        fwrite(reply->text.data, 1, reply->text.size, stdout);
    if (fflush(stdout) || ferror(stdout))
        return vx_fail(VX_ERR_IO, "cannot print the reply: %s", strerror(errno));
    if (reply->outcome == VX_CONTROL_DONE)
        return VX_OK;
    return vx_fail(reply->outcome == VX_CONTROL_MISUSED ? VX_ERR_USAGE : VX_ERR_REFUSED, "%.*s",
                   (int)reply->text.size, (const char *)reply->text.data);
}

static vx_err converse(const vx_remote_command *command, int fd, vx_bytes request,
                       vx_attachment *file) {
    VX_TRY(send_all(fd, request, file->descriptor));
    vx_writer stream = {0};
    vx_control_answer reply;
    const size_t prefix = vx_built_in_prefix_words(command->words, command->count - 1);
    vx_progress progress = vx_progress_begin(command->words[prefix], 0);
    vx_err err = await_reply(fd, &progress, &stream, &reply);
    vx_progress_end(&progress);
    if (!err && reply.outcome == VX_CONTROL_DONE)
        err = vx_attachment_publish(file);
    if (!err)
        err = print_reply(&reply, command->as_json);
    vx_writer_free(&stream);
    return err;
}

vx_err vx_remote_run(const vx_remote_command *command) {
    vx_writer request = {0};
    int fd = -1;
    vx_attachment file;
    vx_err err = vx_attachment_open(command->words, command->count, &file);
    if (!err)
        err = encode_request(command, &request);
    if (!err)
        err = vx_control_connect(command->user_dir, command->timeout_s, &fd);
    if (!err) {
        err = converse(command, fd, vx_writer_bytes(&request), &file);
        close(fd);
    }
    vx_attachment_close(&file);
    vx_writer_free(&request);
    return err;
}
