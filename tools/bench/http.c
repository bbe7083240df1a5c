#include "http.h"

#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "core/file.h"
#include "proto/address.h"

enum { PATIENCE_S = 60, RECEIVE_SIZE = 16 * 1024 };

vx_err vx_bench_http_send(const vx_bench_caller *caller, const char *path, const char *body,
                          const char *known_tag, int *fd) {
    const vx_address address = vx_address_ipv4(INADDR_LOOPBACK, caller->port);
    vx_socket_address place;
    const socklen_t size = vx_address_to_socket(&address, AF_INET, &place);
    *fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*fd < 0)
        return vx_file_fail("make a socket for", path);
    setsockopt(*fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_S},
               sizeof(struct timeval));
    char *request =
        vx_format("%s %s HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"
                  "If-None-Match: %s\r\nContent-Length: %zu\r\n\r\n%s",
                  body ? "POST" : "GET", path, caller->token, known_tag ? known_tag : "\"\"",
                  body ? strlen(body) : 0, body ? body : "");
    vx_err err = VX_OK;
    if (connect(*fd, &place.any, size) != 0 ||
        send(*fd, request, strlen(request), MSG_NOSIGNAL) < 0) {
        err = vx_file_fail("ask voxel-web for", path);
        close(*fd);
    }
    free(request);
    return err;
}

vx_err vx_bench_http(const vx_bench_caller *caller, const char *path, const char *body,
                     const char *known_tag, vx_bench_reply *reply) {
    int fd;
    ssize_t got;
    VX_TRY(vx_bench_http_send(caller, path, body, known_tag, &fd));
    reply->all.size = 0;
    do {
        got = recv(fd, vx_write_space(&reply->all, RECEIVE_SIZE), RECEIVE_SIZE, 0);
        reply->all.size -= RECEIVE_SIZE - (size_t)VX_MAX(got, 0);
    } while (got > 0);
    close(fd);
    vx_write_u8(&reply->all, 0);
    const char *text = (const char *)reply->all.data, *end = strstr(text, "\r\n\r\n");
    const char *tag = strstr(text, "\r\nETag: ");
    if (got < 0 || !end)
        return vx_fail(VX_ERR_IO, "%s: no whole reply came", path);
    end += strlen("\r\n\r\n");
    reply->status = (int)strtol(text + strcspn(text, " "), NULL, 10);
    reply->body = (vx_bytes){(const uint8_t *)end, reply->all.size - 1 - (size_t)(end - text)};
    if (!tag || sscanf(tag, " ETag: %39s", reply->tag) != 1)
        reply->tag[0] = '\0';
    if (reply->status != 200 && reply->status != 304)
        return vx_fail(VX_ERR_REFUSED, "%s: %d %s", body ? body : path, reply->status, end);
    return VX_OK;
}

vx_err vx_bench_http_command(const vx_bench_caller *caller, const char *line, json_t **answer) {
    char *body = vx_format("{\"line\": \"%s\"}", line);
    vx_bench_reply reply = {0};
    const vx_err err = vx_bench_http(caller, "/api/v1/command", body, NULL, &reply);
    if (!err && answer)
        *answer = json_loadb((const char *)reply.body.data, reply.body.size, 0, NULL);
    vx_writer_free(&reply.all);
    free(body);
    return err;
}
