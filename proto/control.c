#include "proto/control.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/text.h"

enum { BACKLOG = 128 };

static vx_writer begin_frame(vx_control_kind kind) {
    vx_writer body = {0};
    vx_write_u8(&body, VX_CONTROL_VERSION);
    vx_write_u8(&body, (uint8_t)kind);
    return body;
}

static void end_frame(vx_writer *out, vx_writer *body) {
    vx_write_u32(out, (uint32_t)body->size);
    vx_write_raw(out, body->data, body->size);
    vx_writer_free(body);
}

void vx_control_write_request(vx_writer *out, const char *const *words, size_t count) {
    vx_writer body = begin_frame(VX_CONTROL_REQUEST);
    vx_write_varint(&body, count);
    for (size_t i = 0; i < count; i++)
        vx_write_string(&body, words[i]);
    end_frame(out, &body);
}

void vx_control_frame_reply(vx_writer *head, vx_writer *middle, const vx_control_answer *answer) {
    vx_writer body = begin_frame(VX_CONTROL_REPLY);
    vx_write_varint(&body, answer->outcome);
    vx_write_varint(&body, answer->text.size);
    const size_t before = middle->size;
    vx_write_varint(middle, answer->json.size);
    vx_write_u32(head, (uint32_t)(body.size + answer->text.size + middle->size - before +
                                  answer->json.size));
    vx_write_raw(head, body.data, body.size);
    vx_writer_free(&body);
}

void vx_control_write_answer(vx_writer *out, const vx_control_answer *answer) {
    if (answer->kind == VX_CONTROL_PROGRESS) {
        vx_writer body = begin_frame(answer->kind);
        vx_write_varint(&body, answer->done);
        vx_write_varint(&body, answer->total);
        end_frame(out, &body);
        return;
    }
    vx_writer middle = {0};
    vx_control_frame_reply(out, &middle, answer);
    vx_write_raw(out, answer->text.data, answer->text.size);
    vx_write_raw(out, middle.data, middle.size);
    vx_write_raw(out, answer->json.data, answer->json.size);
    vx_writer_free(&middle);
}

vx_err vx_control_next_frame(vx_bytes stream, size_t max_size, vx_bytes *frame, size_t *used) {
    vx_reader reader = vx_reader_of(stream);
    uint32_t size = vx_read_u32(&reader);
    VX_TRY(vx_reader_check(&reader));
    if (size > max_size)
        return vx_fail(VX_ERR_LIMIT, "a control message of %u bytes is over the limit of %zu", size,
                       max_size);
    *frame = vx_read_raw(&reader, size);
    *used = reader.at;
    return vx_reader_check(&reader);
}

static vx_err read_kind(vx_reader *reader, vx_control_kind *kind) {
    unsigned version = vx_read_u8(reader);
    VX_TRY(vx_reader_check(reader));
    if (version != VX_CONTROL_VERSION)
        return vx_fail(VX_ERR_VERSION,
                       "control protocol %u is not %d; use the voxelctl of the daemon's release",
                       version, VX_CONTROL_VERSION);
    *kind = vx_read_u8(reader);
    return VX_OK;
}

vx_err vx_control_read_request(vx_bytes frame, vx_control_request *request) {
    vx_reader reader = vx_reader_of(frame);
    vx_control_kind kind;
    request->count = 0;
    VX_TRY(read_kind(&reader, &kind));
    if (kind != VX_CONTROL_REQUEST)
        vx_reader_reject(&reader, "not a request");
    size_t count = vx_read_varint(&reader, VX_CONTROL_MAX_WORDS);
    while (!reader.failure && request->count < count) {
        vx_bytes word = vx_read_blob(&reader, VX_CONTROL_MAX_REQUEST);
        const char *text = word.size ? (const char *)word.data : "";
        if (memchr(text, 0, word.size) || !vx_text_is_utf8(text, word.size))
            return vx_fail(VX_ERR_USAGE, "word %zu is not UTF-8 text", request->count + 1);
        request->words[request->count++] = vx_format("%.*s", (int)word.size, text);
    }
    return vx_context(vx_reader_check(&reader), "control request");
}

void vx_control_request_free(vx_control_request *request) {
    while (request->count)
        free(request->words[--request->count]);
}

vx_err vx_control_read_answer(vx_bytes frame, vx_control_answer *answer) {
    vx_reader reader = vx_reader_of(frame);
    *answer = (vx_control_answer){0};
    VX_TRY(read_kind(&reader, &answer->kind));
    if (answer->kind == VX_CONTROL_PROGRESS) {
        answer->done = vx_read_varint(&reader, UINT64_MAX);
        answer->total = vx_read_varint(&reader, UINT64_MAX);
    } else if (answer->kind == VX_CONTROL_REPLY) {
        answer->outcome = (vx_control_outcome)vx_read_varint(&reader, VX_CONTROL_MISUSED);
        answer->text = vx_read_blob(&reader, VX_CONTROL_MAX_REPLY);
        answer->json = vx_read_blob(&reader, VX_CONTROL_MAX_REPLY);
    } else {
        vx_reader_reject(&reader, "not an answer");
    }
    return vx_context(vx_reader_check(&reader), "the daemon's answer");
}

static bool bind_to(int fd, const struct sockaddr_un *address) {
    /* Nobody can connect before listen(), so the mode is right in time. */
    return (unlink(address->sun_path) == 0 || errno == ENOENT) &&
           bind(fd, (const struct sockaddr *)address, sizeof *address) == 0 &&
           chmod(address->sun_path, 0660) == 0 && listen(fd, BACKLOG) == 0;
}

static bool connect_to(int fd, const struct sockaddr_un *address) {
    return connect(fd, (const struct sockaddr *)address, sizeof *address) == 0;
}

/* Returns 0 or an errno. An address holds only 108 bytes, so a longer directory is opened and
 * named by its descriptor. */
static int attach(int fd, const char *user_dir, bool (*how)(int, const struct sockaddr_un *)) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t room = sizeof address.sun_path;
    if ((size_t)snprintf(address.sun_path, room, "%s/" VX_CONTROL_SOCKET, user_dir) < room)
        return how(fd, &address) ? 0 : errno;
    int directory = open(user_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return errno;
    snprintf(address.sun_path, room, "/proc/self/fd/%d/" VX_CONTROL_SOCKET, directory);
    int failure = how(fd, &address) ? 0 : errno;
    close(directory);
    return failure;
}

static vx_err open_socket(int flags, int *fd) {
    *fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    return *fd < 0 ? vx_fail(VX_ERR_IO, "cannot make a socket: %s", strerror(errno)) : VX_OK;
}

vx_err vx_control_listen(const char *user_dir, int *fd) {
    VX_TRY(open_socket(SOCK_NONBLOCK, fd));
    int failure = attach(*fd, user_dir, bind_to);
    if (!failure)
        return VX_OK;
    close(*fd);
    return vx_fail(VX_ERR_IO, "cannot create %s/" VX_CONTROL_SOCKET ": %s", user_dir,
                   strerror(failure));
}

vx_err vx_control_connect(const char *user_dir, unsigned timeout_s, int *fd) {
    VX_TRY(open_socket(0, fd));
    struct timeval timeout = {.tv_sec = timeout_s};
    setsockopt(*fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(*fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    int failure = attach(*fd, user_dir, connect_to);
    if (!failure)
        return VX_OK;
    close(*fd);
    if (failure == ENOENT || failure == ECONNREFUSED)
        return vx_fail(
            VX_ERR_NOT_FOUND,
            "no voxeld is running in %s; start it, or name its directory with --user-dir",
            user_dir);
    return vx_fail(
        VX_ERR_IO, "cannot open %s/" VX_CONTROL_SOCKET ": %s%s", user_dir, strerror(failure),
        failure == EACCES ? "; it is only for the daemon's user and group, so try sudo" : "");
}

typedef union file_message {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} file_message;

ssize_t vx_control_send(int fd, vx_bytes bytes, int file) {
    file_message extra;
    struct iovec part = {(void *)bytes.data, bytes.size};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (file >= 0) {
        memset(&extra, 0, sizeof extra);
        extra.header.cmsg_len = CMSG_LEN(sizeof file);
        extra.header.cmsg_level = SOL_SOCKET;
        extra.header.cmsg_type = SCM_RIGHTS;
        memcpy(extra.room + CMSG_LEN(0), &file, sizeof file);
        message.msg_control = &extra;
        message.msg_controllen = sizeof extra;
    }
    return sendmsg(fd, &message, MSG_NOSIGNAL);
}

ssize_t vx_control_receive(int fd, void *bytes, size_t capacity, int *file) {
    file_message extra;
    struct iovec part = {bytes, capacity};
    /* The kernel closes whatever there is no room for. */
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &extra,
                             .msg_controllen = *file < 0 ? CMSG_LEN(sizeof *file) : 0};
    ssize_t got = recvmsg(fd, &message, MSG_CMSG_CLOEXEC);
    if (got >= 0 && message.msg_controllen >= CMSG_LEN(sizeof *file) &&
        extra.header.cmsg_level == SOL_SOCKET && extra.header.cmsg_type == SCM_RIGHTS)
        memcpy(file, extra.room + CMSG_LEN(0), sizeof *file);
    return got;
}
