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

uint32_t vx_enet_socket_drops(const vx_enet_socket *udp) {
    uint32_t figures[SK_MEMINFO_VARS] = {0};
    (void)getsockopt(udp->fd, SOL_SOCKET, SO_MEMINFO, figures, &(socklen_t){sizeof figures});
    return figures[SK_MEMINFO_DROPS];
}

static int option_of(int fd, int option) {
    int value = -1;
    socklen_t size = sizeof value;
    return getsockopt(fd, SOL_SOCKET, option, &value, &size) == 0 ? value : -1;
}

/* A step's datagrams from all peers must fit, and a window from each should, for a swarm of
 * bots on one socket. The kernel caps the sizes silently, except for a service manager. */
void vx_enet_socket_enlarge(const vx_enet_socket *udp, uint32_t peers) {
    const int fd = udp->fd;
    int needed = VX_MIN((int)peers * SOCKET_BYTES_PER_PEER, MAX_SOCKET_BYTES);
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

/* Opening */

static vx_err take_over(vx_enet_socket *udp, int given) {
    const int cause = dup3(given, udp->fd, O_CLOEXEC) < 0 ? errno : 0;
    close(given);
    if (cause)
        return vx_fail(VX_ERR_IO, "cannot take over the socket: %s", strerror(cause));
    udp->family = option_of(udp->fd, SO_DOMAIN);
    enet_socket_set_option(udp->fd, ENET_SOCKOPT_NONBLOCK, 1);
    enet_socket_set_option(udp->fd, ENET_SOCKOPT_BROADCAST, 0);
    shut_out_giants(udp->fd);
    /* Binding to one IPv6 address sets this too. */
    int only_ipv6 = 1;
    if (udp->family == AF_INET6)
        (void)getsockopt(udp->fd, IPPROTO_IPV6, IPV6_V6ONLY, &only_ipv6, &(socklen_t){sizeof(int)});
    udp->both_families = !only_ipv6;
    return VX_OK;
}

vx_err vx_enet_socket_open(vx_enet_socket *udp, bool with_ipv6) {
    int fd = with_ipv6 ? vx_socket_open(AF_INET6, SOCK_DGRAM) : -1;
    if (fd < 0)
        fd = vx_socket_open(AF_INET, SOCK_DGRAM);
    if (fd < 0)
        return vx_fail(VX_ERR_IO, "cannot open a UDP socket: %s", strerror(errno));
    return take_over(udp, fd);
}

vx_err vx_enet_socket_listen(vx_enet_socket *udp, vx_address wanted, vx_address *bound) {
    const int fd = vx_socket_open_bound(SOCK_DGRAM, &wanted);
    if (fd < 0) {
        int cause = errno;
        char text[VX_ADDRESS_TEXT_SIZE];
        return vx_fail(cause == EADDRINUSE ? VX_ERR_BUSY : VX_ERR_IO, "cannot listen on %s: %s",
                       vx_address_text(wanted, text), strerror(cause));
    }
    return vx_enet_socket_adopt(udp, fd, bound);
}

vx_err vx_enet_socket_adopt(vx_enet_socket *udp, int given, vx_address *bound) {
    const int family = option_of(given, SO_DOMAIN);
    vx_socket_address place = {0};
    if ((family != AF_INET && family != AF_INET6) || option_of(given, SO_TYPE) != SOCK_DGRAM ||
        getsockname(given, &place.any, &(socklen_t){sizeof place}) < 0)
        return vx_fail(VX_ERR_USAGE,
                       "the socket that was passed in is not UDP; use ListenDatagram=PORT");
    VX_TRY(take_over(udp, given));
    *bound = vx_address_from_socket(&place.any);
    udp->both_families &= !vx_address_is_ipv4(*bound);
    udp->wildcard =
        vx_address_is_wildcard(*bound) &&
        setsockopt(udp->fd, family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6,
                   family == AF_INET ? IP_PKTINFO : IPV6_RECVPKTINFO, &(int){1}, sizeof(int)) == 0;
    return VX_OK;
}

/* Datagrams */

typedef struct control_data {
    _Alignas(struct cmsghdr) uint8_t bytes[CMSG_SPACE(sizeof(struct in6_pktinfo))];
} control_data;

static void name_source(int family, const vx_route *route, struct msghdr *message) {
    struct cmsghdr *header = message->msg_control;
    if (family == AF_INET) {
        *header = (struct cmsghdr){CMSG_LEN(sizeof(struct in_pktinfo)), IPPROTO_IP, IP_PKTINFO};
        memcpy(CMSG_DATA(header) + offsetof(struct in_pktinfo, ipi_spec_dst),
               route->local + VX_IPV4_OFFSET, sizeof(struct in_addr));
    } else {
        *header =
            (struct cmsghdr){CMSG_LEN(sizeof(struct in6_pktinfo)), IPPROTO_IPV6, IPV6_PKTINFO};
        memcpy(CMSG_DATA(header), route->local, VX_HOST_SIZE);
    }
    message->msg_controllen = header->cmsg_len;
}

/* False if the kernel has not said. */
static bool read_destination(const struct msghdr *message, uint8_t local[VX_HOST_SIZE]) {
    const struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (!header || (message->msg_flags & MSG_CTRUNC))
        return false;
    if (header->cmsg_level == IPPROTO_IPV6 && header->cmsg_type == IPV6_PKTINFO) {
        memcpy(local, CMSG_DATA(header), VX_HOST_SIZE);
        return true;
    }
    if (header->cmsg_level != IPPROTO_IP || header->cmsg_type != IP_PKTINFO)
        return false;
    struct in_pktinfo info;
    memcpy(&info, CMSG_DATA(header), sizeof info);
    const vx_address asked = vx_address_ipv4(ntohl(info.ipi_addr.s_addr), 0);
    memcpy(local, asked.host, VX_HOST_SIZE);
    return true;
}

void vx_enet_socket_simplify(const vx_enet_socket *udp, vx_route *route) {
    const int probe = route->names_local ? vx_socket_open(udp->family, SOCK_DGRAM) : -1;
    if (probe < 0)
        return;
    vx_socket_address place;
    socklen_t size = vx_address_to_socket(&route->remote, udp->family, &place);
    /* This only looks the route up; nothing is sent. */
    if (connect(probe, &place.any, size) == 0 && getsockname(probe, &place.any, &size) == 0) {
        const vx_address chosen = vx_address_from_socket(&place.any);
        route->names_local = memcmp(chosen.host, route->local, VX_HOST_SIZE) != 0;
    }
    close(probe);
}

static int outcome(ssize_t size) {
    return size < 0 && errno == EWOULDBLOCK ? 0 : (int)size;
}

int vx_enet_socket_send(const vx_enet_socket *udp, const vx_route *route, const ENetBuffer *parts,
                        size_t count) {
    /* The kernel takes one piece faster than several. */
    uint8_t datagram[ENET_PROTOCOL_MAXIMUM_MTU];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].dataLength > sizeof datagram - size)
            return -1;
        memcpy(datagram + size, parts[i].data, parts[i].dataLength);
        size += parts[i].dataLength;
    }
    vx_socket_address to;
    const socklen_t to_size = vx_address_to_socket(&route->remote, udp->family, &to);
    if (route->names_local) {
        control_data control = {0};
        struct msghdr message = {.msg_name = &to,
                                 .msg_namelen = to_size,
                                 .msg_iov = &(struct iovec){datagram, size},
                                 .msg_iovlen = 1,
                                 .msg_control = control.bytes};
        name_source(udp->family, route, &message);
        const int sent = outcome(sendmsg(udp->fd, &message, MSG_NOSIGNAL));
        /* It fails if the question was a broadcast. The kernel then chooses. */
        if (sent >= 0)
            return sent;
    }
    return outcome(sendto(udp->fd, datagram, size, MSG_NOSIGNAL, &to.any, to_size));
}

int vx_enet_socket_receive(const vx_enet_socket *udp, vx_datagram datagrams[VX_DATAGRAMS_AT_ONCE]) {
    struct mmsghdr messages[VX_DATAGRAMS_AT_ONCE];
    struct {
        control_data control;
        vx_socket_address from;
        struct iovec room;
    } parts[VX_DATAGRAMS_AT_ONCE];
    for (size_t i = 0; i < VX_DATAGRAMS_AT_ONCE; i++) {
        parts[i].room = (struct iovec){datagrams[i].bytes, sizeof datagrams[i].bytes};
        messages[i].msg_hdr =
            (struct msghdr){.msg_name = &parts[i].from,
                            .msg_namelen = sizeof parts[i].from,
                            .msg_iov = &parts[i].room,
                            .msg_iovlen = 1,
                            .msg_control = parts[i].control.bytes,
                            .msg_controllen = udp->wildcard ? sizeof parts[i].control : 0};
    }
    const int count = outcome(recvmmsg(udp->fd, messages, VX_DATAGRAMS_AT_ONCE, 0, NULL));
    for (int i = 0; i < count; i++) {
        const struct msghdr *message = &messages[i].msg_hdr;
        vx_route *route = &datagrams[i].route;
        *route = (vx_route){.remote = vx_address_from_socket(&parts[i].from.any)};
        route->names_local = read_destination(message, route->local);
        datagrams[i].size = message->msg_flags & MSG_TRUNC ? 0 : messages[i].msg_len;
    }
    return count;
}
