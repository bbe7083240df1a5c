#include "proto/link.h"

#include <sodium.h>

static const char prologue[] = "voxeld/1";
_Static_assert(VX_PROTOCOL_VERSION == 1, "the prologue names the version");
_Static_assert(VX_MAX_SERVER_PLAINTEXT + VX_NOISE_TAG_SIZE <= UINT16_MAX, "Noise's limit");

enum {
    /* Makes the first message as long as its answer, which goes to an unproven address. */
    FIRST_PADDING = 64,
    /* Messages that may wait behind the last handshake message. */
    MAX_EARLY_MESSAGES = 8,
    REPLAY_WINDOW = 64,
    COUNTER_BITS = 56,
};

#define MAX_COUNTER (((uint64_t)1 << COUNTER_BITS) - 1)

static const size_t handshake_sizes[VX_NOISE_MESSAGES] = {32 + FIRST_PADDING, 96, 64};

typedef struct vx_outbox outbox;

typedef struct vx_handshake {
    vx_noise noise;
    vx_writer waiting; /* the peer's message; empty if none is due */
    vx_writer reply;   /* not sent yet */
    vx_writer early;   /* sealed messages, each as channel and blob */
    int early_count;
} handshake;

typedef struct lone_link {
    vx_link link;
    vx_link_buffers buffers;
} lone_link;

/* Handshake */

static void free_handshake(vx_link *link) {
    if (!link->handshake)
        return;
    vx_writer_free(&link->handshake->waiting);
    vx_writer_free(&link->handshake->reply);
    vx_writer_free(&link->handshake->early);
    sodium_memzero(link->handshake, sizeof *link->handshake);
    free(link->handshake);
    link->handshake = NULL;
}

static vx_err send_handshake_reply(vx_link *link) {
    vx_writer *reply = &link->handshake->reply;
    const vx_err err = reply->size ? vx_transport_send(link->transport, link->peer, VX_CHANNEL_MAIN,
                                                       vx_writer_bytes(reply))
                                   : VX_OK;
    reply->size = 0;
    if (link->ready)
        free_handshake(link);
    return err;
}

static void send_first_message(vx_link *link) {
    static const uint8_t padding[FIRST_PADDING] = {0};
    vx_err err = vx_noise_write(&link->handshake->noise, (vx_bytes){padding, sizeof padding},
                                &link->handshake->reply);
    if (!err)
        err = send_handshake_reply(link);
    VX_ASSERT(!err);
}

void vx_link_init(vx_link *link, vx_transport *transport, vx_peer peer, vx_link_role role,
                  const vx_keypair *keys, vx_link_buffers *buffers) {
    const size_t unreliable = vx_transport_status(transport, peer).max_unreliable;
    *link = (vx_link){.transport = transport,
                      .buffers = buffers,
                      .handshake = VX_NEW(handshake),
                      .peer = peer,
                      .max_unreliable = (uint16_t)(unreliable - VX_SEAL_OVERHEAD),
                      .close_reason = VX_CLOSE_MALFORMED,
                      .is_client = role == VX_LINK_CLIENT};
    vx_noise_start(&link->handshake->noise, link->is_client, keys,
                   (vx_bytes){(const uint8_t *)prologue, sizeof prologue - 1});
    if (link->is_client)
        send_first_message(link);
}

vx_link *vx_link_create(vx_transport *transport, vx_peer peer, vx_link_role role,
                        const vx_keypair *keys) {
    lone_link *lone = VX_NEW(lone_link);
    vx_link_init(&lone->link, transport, peer, role, keys, &lone->buffers);
    return &lone->link;
}

static void empty_outboxes(vx_link_buffers *buffers) {
    for (outbox *box = buffers->outboxes; box < buffers->outboxes + VX_CHANNEL_COUNT; box++)
        box->packets.size = box->cuts.count = box->packet_start = 0;
}

void vx_link_free(vx_link *link) {
    free_handshake(link);
    sodium_memzero(link, sizeof *link);
}

void vx_link_buffers_free(vx_link_buffers *buffers) {
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++) {
        vx_writer_free(&buffers->outboxes[channel].packets);
        vx_array_free(&buffers->outboxes[channel].cuts);
    }
    vx_writer_free(&buffers->inbox);
}

void vx_link_destroy(vx_link *link) {
    if (!link)
        return;
    vx_link_buffers_free(link->buffers);
    vx_link_free(link);
    free(VX_CONTAINER_OF(link, lone_link, link));
}

bool vx_link_handshake_due(const vx_link *link) {
    return !link->ready && link->handshake->waiting.size > 0;
}

bool vx_link_handshake_is_ending(const vx_link *link) {
    return !link->ready && link->handshake->noise.messages > 0;
}

bool vx_link_ready(const vx_link *link) {
    return link->ready;
}

void vx_link_skip_handshake(vx_link *link) {
    link->ready = true;
    free_handshake(link);
}

const vx_public_key *vx_link_remote_key(const vx_link *link) {
    return vx_link_ready(link) ? &link->remote_key : NULL;
}

vx_close_reason vx_link_close_reason(const vx_link *link) {
    return link->ready ? link->close_reason : VX_CLOSE_HANDSHAKE;
}

/* A client is ready before the server is, and the other channels can overtake its last handshake
 * message. */
static vx_err keep_early_message(handshake *shake, vx_channel channel, vx_bytes message) {
    if (shake->noise.messages != VX_NOISE_MESSAGES - 1)
        return vx_fail(VX_ERR_INVALID, "a message on channel %d interrupts the handshake",
                       (int)channel);
    if (!vx_channel_is_reliable(channel))
        return VX_OK;
    if (++shake->early_count > MAX_EARLY_MESSAGES)
        return vx_fail(VX_ERR_LIMIT, "more than %d messages came before the handshake ended",
                       MAX_EARLY_MESSAGES);
    vx_write_u8(&shake->early, (uint8_t)channel);
    vx_write_blob(&shake->early, message);
    return VX_OK;
}

static vx_err receive_in_handshake(handshake *shake, vx_channel channel, vx_bytes message) {
    if (channel != VX_CHANNEL_MAIN || shake->waiting.size > 0)
        return keep_early_message(shake, channel, message);
    int index = shake->noise.messages;
    if (message.size != handshake_sizes[index])
        return vx_fail(VX_ERR_INVALID, "handshake message %d has %zu bytes instead of %zu",
                       index + 1, message.size, handshake_sizes[index]);
    vx_write_raw(&shake->waiting, message.data, message.size);
    return VX_OK;
}

static vx_err finish_handshake(vx_link *link) {
    link->remote_key = link->handshake->noise.remote_static;
    vx_noise_split(&link->handshake->noise, &link->send_key, &link->receive_key);
    vx_writer early = link->handshake->early;
    link->handshake->early = (vx_writer){0};
    link->ready = true;
    if (link->handshake->reply.size == 0)
        free_handshake(link);
    vx_err err = VX_OK;
    vx_reader reader = vx_reader_of(vx_writer_bytes(&early));
    while (!err && vx_reader_left(&reader) > 0) {
        vx_channel channel = vx_read_u8(&reader);
        err = vx_link_receive(link, channel, vx_read_blob(&reader, early.size));
    }
    vx_writer_free(&early);
    return err;
}

vx_err vx_link_handshake(vx_link *link) {
    VX_ASSERT(vx_link_handshake_due(link));
    handshake *shake = link->handshake;
    int number = shake->noise.messages + 1;
    vx_writer padding = {0};
    vx_err err = vx_noise_read(&shake->noise, vx_writer_bytes(&shake->waiting), &padding);
    vx_writer_free(&padding);
    shake->waiting.size = 0;
    if (!err && number < VX_NOISE_MESSAGES)
        err = vx_noise_write(&shake->noise, (vx_bytes){0}, &link->handshake->reply);
    VX_TRY(vx_context(err, "handshake message %d", number));
    if (shake->noise.messages == VX_NOISE_MESSAGES)
        return finish_handshake(link);
    return send_handshake_reply(link);
}

/* Receiving */

static uint64_t nonce_of(vx_channel channel, uint64_t counter) {
    return (uint64_t)channel << COUNTER_BITS | counter;
}

static bool is_fresh(const vx_link *link, vx_channel channel, uint64_t counter) {
    if (counter >= link->received[channel])
        return true;
    uint64_t age = link->received[channel] - 1 - counter;
    return age < REPLAY_WINDOW && !(link->seen >> age & 1);
}

static void mark_seen(vx_link *link, vx_channel channel, uint64_t counter) {
    const uint64_t before = link->received[channel];
    const uint64_t received = link->received[channel] = VX_MAX(before, counter + 1);
    if (vx_channel_is_reliable(channel))
        return;
    link->seen = received - before < REPLAY_WINDOW ? link->seen << (received - before) : 0;
    link->seen |= (uint64_t)1 << (received - 1 - counter);
}

static vx_err open_message(vx_link *link, vx_channel channel, vx_bytes message) {
    vx_writer *inbox = &link->buffers->inbox;
    vx_reader reader = vx_reader_of(message);
    uint64_t counter = vx_channel_is_reliable(channel) ? link->received[channel]
                                                       : vx_read_varint(&reader, MAX_COUNTER);
    VX_TRY(vx_reader_check(&reader));
    if (!is_fresh(link, channel, counter))
        return VX_OK;
    vx_bytes sealed = vx_read_raw(&reader, vx_reader_left(&reader));
    size_t start = inbox->size;
    vx_write_u8(inbox, (uint8_t)channel);
    vx_write_varint(inbox, sealed.size - VX_MIN(sealed.size, VX_NOISE_TAG_SIZE));
    vx_err err =
        vx_noise_open(&link->receive_key, nonce_of(channel, counter), (vx_bytes){0}, sealed, inbox);
    if (err)
        inbox->size = start;
    else
        mark_seen(link, channel, counter);
    return err;
}

vx_err vx_link_receive(vx_link *link, vx_channel channel, vx_bytes message) {
    VX_ASSERT(channel < VX_CHANNEL_COUNT);
    if (!link->ready)
        return receive_in_handshake(link->handshake, channel, message);
    vx_link_buffers *buffers = link->buffers;
    if (buffers->inbox_read == buffers->inbox.size)
        buffers->inbox_read = buffers->inbox.size = 0;
    return vx_context(open_message(link, channel, message), "channel %d", (int)channel);
}

bool vx_link_next(vx_link *link, vx_channel *channel, vx_bytes *plaintext) {
    vx_link_buffers *buffers = link->buffers;
    if (buffers->inbox_read == buffers->inbox.size)
        return false;
    vx_reader reader = vx_reader_of(vx_writer_bytes(&buffers->inbox));
    reader.at = buffers->inbox_read;
    *channel = vx_read_u8(&reader);
    *plaintext = vx_read_blob(&reader, buffers->inbox.size);
    buffers->inbox_read = reader.at;
    return true;
}

/* Sending */

size_t vx_link_max_plaintext(const vx_link *link, vx_channel channel) {
    return !vx_channel_is_reliable(channel) ? link->max_unreliable
           : link->is_client                ? VX_MAX_CLIENT_PLAINTEXT
                                            : VX_MAX_SERVER_PLAINTEXT;
}

/* Starts a new message at the latest packet, if that packet overfilled the one before. */
static outbox *end_packet(vx_link *link, vx_channel channel) {
    outbox *to = &link->buffers->outboxes[channel];
    size_t message_start = to->cuts.count ? to->cuts.items[to->cuts.count - 1] : 0;
    if (to->packets.size - message_start > vx_link_max_plaintext(link, channel) &&
        to->packet_start > message_start)
        vx_array_push(&to->cuts, to->packet_start);
    to->packet_start = to->packets.size;
    return to;
}

vx_writer *vx_link_outbox(vx_link *link, vx_channel channel) {
    return &end_packet(link, channel)->packets;
}

void vx_link_append(vx_link *link, vx_channel channel, vx_bytes packets) {
    vx_writer *out = vx_link_outbox(link, channel);
    if (out->size + packets.size <= vx_link_max_plaintext(link, channel)) {
        vx_write_raw(out, packets.data, packets.size);
        return;
    }
    for (vx_reader reader = vx_reader_of(packets); vx_reader_left(&reader);) {
        const size_t start = reader.at;
        vx_read_varint(&reader, UINT32_MAX);
        vx_read_blob(&reader, SIZE_MAX);
        VX_ASSERT(!reader.failure);
        vx_write_raw(vx_link_outbox(link, channel), packets.data + start, reader.at - start);
    }
}

size_t vx_link_queued(const vx_link *link) {
    size_t queued = vx_transport_status(link->transport, link->peer).queued;
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++)
        queued += link->buffers->outboxes[channel].packets.size;
    return queued;
}

static vx_err send_sealed(vx_link *link, vx_channel channel, vx_bytes plain) {
    if (plain.size > vx_link_max_plaintext(link, channel)) {
        link->close_reason = VX_CLOSE_OVERSIZED;
        return vx_fail(VX_ERR_LIMIT, "a packet of %zu bytes is over channel %d's limit of %zu",
                       plain.size, (int)channel, vx_link_max_plaintext(link, channel));
    }
    const uint64_t counter = link->sent[channel]++;
    VX_ASSERT(counter < MAX_COUNTER);
    static _Thread_local uint8_t space[VX_MAX_SERVER_MESSAGE];
    uint8_t *sealed = vx_channel_is_reliable(channel) ? space : vx_put_varint(space, counter);
    const size_t size = (size_t)(sealed - space) + plain.size + VX_NOISE_TAG_SIZE;
    VX_ASSERT(size <= sizeof space);
    vx_noise_seal(&link->send_key, nonce_of(channel, counter), (vx_bytes){0}, plain, sealed);
    return vx_transport_send(link->transport, link->peer, channel, (vx_bytes){space, size});
}

static vx_err flush_channel(vx_link *link, vx_channel channel) {
    const outbox *from = end_packet(link, channel);
    for (size_t i = 0, start = 0, end; start < from->packets.size; i++, start = end) {
        end = i < from->cuts.count ? from->cuts.items[i] : from->packets.size;
        VX_TRY(send_sealed(link, channel, (vx_bytes){from->packets.data + start, end - start}));
    }
    return VX_OK;
}

vx_err vx_link_flush(vx_link *link) {
    if (!link->ready)
        return VX_OK;
    vx_err err = link->handshake ? send_handshake_reply(link) : VX_OK;
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT && !err; channel++)
        err = flush_channel(link, channel);
    empty_outboxes(link->buffers);
    return err;
}
