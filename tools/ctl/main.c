/* voxelctl: hands one command to the running daemon and prints its reply. */
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "attachment.h"
#include "core/args.h"
#include "core/dirs.h"
#include "core/progress.h"
#include "proto/control.h"
#include "server/commands/table.h"

enum { DEFAULT_TIMEOUT_S = 60, MAX_TIMEOUT_S = 86400, RECEIVE_SIZE = 16384 };

static const vx_option options[] = {
    {"user-dir", "DIR", "The daemon's user directory; the default is voxeld's own"},
    {"json", NULL, "Print the reply as one line of JSON"},
    {"timeout", "SECONDS", "Give up when the daemon is silent this long (default 60; 0 is never)"},
};

#define DESCRIBE(function, name, permission, usage, help, ...) "\n  " name " " usage "\n      " help

static const vx_program program = {
    .name = "voxelctl",
    .usage = "[OPTIONS] COMMAND [ARGUMENTS]",
    .summary = "Controls a running voxeld.",
    .options = options,
    .option_count = VX_COUNT(options),
    .takes_positionals = true,
    .epilogue = "Commands:" VX_COMMANDS(DESCRIBE),
};

static vx_err fail_socket(void) {
    if (errno == EAGAIN)
        return vx_fail(VX_ERR_TIMEOUT, "the daemon does not answer; the command may still run");
    return vx_fail(VX_ERR_IO, "lost the daemon: %s", strerror(errno));
}

static vx_err encode_request(const vx_args *args, vx_writer *request) {
    if (!args->positionals.count)
        return vx_fail(VX_ERR_USAGE, "no command was given; --help lists them");
    vx_control_write_request(request, args->positionals.items, args->positionals.count);
    if (args->positionals.count > VX_CONTROL_MAX_WORDS || request->size > VX_CONTROL_MAX_REQUEST)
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

static vx_err converse(const vx_args *args, int fd, vx_bytes request, vx_attachment *file) {
    VX_TRY(send_all(fd, request, file->descriptor));
    vx_writer stream = {0};
    vx_control_answer reply;
    vx_progress progress = vx_progress_begin(args->positionals.items[0], 0);
    vx_err err = await_reply(fd, &progress, &stream, &reply);
    vx_progress_end(&progress);
    if (!err && reply.outcome == VX_CONTROL_DONE)
        err = vx_attachment_publish(file);
    if (!err)
        err = print_reply(&reply, vx_args_has(args, "json"));
    vx_writer_free(&stream);
    return err;
}

static vx_err connect_to_daemon(const vx_args *args, int *fd) {
    int64_t timeout_s = DEFAULT_TIMEOUT_S;
    VX_TRY(vx_args_int(args, "timeout", 0, MAX_TIMEOUT_S, &timeout_s));
    char *default_dir = vx_dirs_default_user("voxeld");
    vx_err err =
        vx_control_connect(vx_args_string(args, "user-dir", default_dir), (unsigned)timeout_s, fd);
    free(default_dir);
    return err;
}

static vx_err run(const vx_args *args) {
    vx_writer request = {0};
    int fd = -1;
    vx_attachment file;
    vx_err err = vx_attachment_open(args->positionals.items, args->positionals.count, &file);
    if (!err)
        err = encode_request(args, &request);
    if (!err)
        err = connect_to_daemon(args, &fd);
    if (!err) {
        err = converse(args, fd, vx_writer_bytes(&request), &file);
        close(fd);
    }
    vx_attachment_close(&file);
    vx_writer_free(&request);
    return err;
}

int main(int argc, char **argv) {
    vx_args args;
    vx_err err = vx_args_parse(&program, argc, argv, &args);
    if (!err) {
        err = args.answered ? VX_OK : run(&args);
        vx_args_free(&args);
    }
    return vx_exit_status(&program, err);
}
