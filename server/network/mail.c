#include "server/network/mail.h"

void vx_write_arrival(vx_writer *writer, const vx_arrival *arrival) {
    vx_write_varint(writer, arrival->kind);
    vx_write_varint(writer, arrival->peer);
    vx_write_varint(writer, arrival->number);
    vx_write_blob(writer, arrival->bytes);
}

vx_arrival vx_read_arrival(vx_reader *reader) {
    vx_arrival arrival = {.kind = (vx_arrival_kind)vx_read_varint(reader, VX_ARRIVAL_KINDS - 1)};
    arrival.peer = (vx_peer)vx_read_varint(reader, UINT32_MAX);
    arrival.number = vx_read_varint(reader, UINT64_MAX);
    arrival.bytes = vx_read_blob(reader, VX_MAX_SERVER_MESSAGE);
    return arrival;
}

vx_arrival vx_arrival_from(vx_peer peer, const vx_address *address) {
    vx_arrival arrival = {VX_ARRIVAL_CONNECTED, peer, .number = address->port};
    if (vx_address_is_ipv4(*address))
        arrival.number |= (uint64_t)vx_address_ipv4_host(*address) << 16;
    else
        arrival.bytes = (vx_bytes){address->host, VX_HOST_SIZE};
    return arrival;
}

vx_address vx_arrival_address(const vx_arrival *arrival) {
    vx_address address =
        vx_address_ipv4((uint32_t)(arrival->number >> 16), (uint16_t)arrival->number);
    if (arrival->bytes.size == VX_HOST_SIZE)
        memcpy(address.host, arrival->bytes.data, VX_HOST_SIZE);
    return address;
}
