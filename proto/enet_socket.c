#include "proto/enet_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/sock_diag.h>
#include <netinet/udp.h>
#include <unistd.h>

#include "core/log.h"

enum {
    SOCKET_BYTES_PER_PEER = 4096,
    MIN_SOCKET_BYTES = 1024 * 1024,
    MAX_SOCKET_BYTES = 16 * 1024 * 1024,
};

/* A few of the largest would fill the receive buffer, and each would end one of ENet's reads. */
static void shut_out_giants(ENetSocket fd) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, sizeof(struct udphdr) + ENET_PROTOCOL_MAXIMUM_MTU, 0,
                 1),
        BPF_STMT(BPF_RET | BPF_K, 0),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
    };
    const struct sock_fprog filter = {VX_COUNT(steps), steps};
    /* Where that is not allowed, ENet refuses them. */
    (void)setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
}

void vx_enet_socket_prepare(ENetSocket fd) {
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    enet_socket_set_option(fd, ENET_SOCKOPT_NONBLOCK, 1);
    enet_socket_set_option(fd, ENET_SOCKOPT_BROADCAST, 0);
    shut_out_giants(fd);
}

uint32_t vx_enet_socket_drops(ENetSocket fd) {
    uint32_t figures[SK_MEMINFO_VARS] = {0};
    (void)getsockopt(fd, SOL_SOCKET, SO_MEMINFO, figures, &(socklen_t){sizeof figures});
    return figures[SK_MEMINFO_DROPS];
}

static int option_of(int fd, int option) {
    int value = -1;
    socklen_t size = sizeof value;
    return getsockopt(fd, SOL_SOCKET, option, &value, &size) == 0 ? value : -1;
}

/* A step's datagrams from all peers must fit, and a window from each should, for a swarm of
 * bots on one socket. The kernel caps the sizes silently, except for a service manager. */
void vx_enet_socket_enlarge(ENetSocket fd, uint32_t peers) {
    int needed = (int)peers * SOCKET_BYTES_PER_PEER;
    int wanted = VX_CLAMP((int)peers * VX_SEND_WINDOW, MIN_SOCKET_BYTES, MAX_SOCKET_BYTES);
    if (option_of(fd, SO_RCVBUF) < wanted)
        enet_socket_set_option(fd, ENET_SOCKOPT_RCVBUF, wanted);
    if (option_of(fd, SO_SNDBUF) < wanted)
        enet_socket_set_option(fd, ENET_SOCKOPT_SNDBUF, wanted);
    int granted = option_of(fd, SO_RCVBUF);
    if (granted < needed)
        vx_log_warning("the UDP receive buffer holds %d bytes, too few for %u peers; raise the "
                       "sysctl net.core.rmem_max to %d",
                       granted, peers, needed);
}

vx_err vx_enet_socket_listen(ENetSocket fd, vx_address wanted, vx_address *bound) {
    ENetAddress address = address_to_enet(wanted);
    if (enet_socket_bind(fd, &address) < 0 || enet_socket_get_address(fd, &address) < 0) {
        int cause = errno;
        char text[VX_ADDRESS_TEXT_SIZE];
        return vx_fail(cause == EADDRINUSE ? VX_ERR_BUSY : VX_ERR_IO, "cannot listen on %s: %s",
                       vx_address_text(wanted, text), strerror(cause));
    }
    *bound = address_from_enet(address);
    return VX_OK;
}

vx_err vx_enet_socket_adopt(ENetSocket fd, int given, vx_address *bound) {
    if (option_of(given, SO_DOMAIN) != AF_INET || option_of(given, SO_TYPE) != SOCK_DGRAM)
        return vx_fail(VX_ERR_USAGE, "the socket that was passed in is not UDP over IPv4; use "
                                     "ListenDatagram=0.0.0.0:PORT");
    ENetAddress address;
    if (dup2(given, fd) < 0 || enet_socket_get_address(fd, &address) < 0)
        return vx_fail(VX_ERR_IO, "cannot take over the socket: %s", strerror(errno));
    close(given);
    vx_enet_socket_prepare(fd);
    *bound = address_from_enet(address);
    return VX_OK;
}
