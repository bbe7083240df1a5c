#include "proto/link.h"

#include <sodium.h>

#include "core/array.h"
#include "proto/noise.h"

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

typedef struct lane {
    vx_writer outbox;
    VX_ARRAY(size_t) cuts; /* where in the outbox each message but the first begins */
    size_t packet_start;   /* of the latest packet */
    size_t max_plaintext;
    uint64_t sent;     /* the next counter to send */
    uint64_t received; /* one more than the highest counter received */
    uint64_t seen;     /* bit n: the counter `received` - 1 - n has arrived */
} lane;

/* Only until the link is ready. */
typedef struct handshake {
    vx_noise noise;
    vx_writer waiting; /* the peer's message; empty if none is due */
    vx_writer early;   /* sealed messages, each as channel and blob */
    int early_count;
} handshake;

struct vx_link {
    vx_transport *transport;
    vx_peer peer;
    vx_close_reason close_reason;
    handshake *handshake;
    vx_writer handshake_reply; /* not sent yet */
    vx_cipher_key send_key, receive_key;
    vx_public_key remote_key;
    lane lanes[VX_CHANNEL_COUNT];
    vx_writer inbox; /* opened messages, each as channel and blob */
    size_t inbox_read;
};

/* Handshake */

static vx_err send_handshake_reply(vx_link *link) {
    if (link->handshake_reply.size == 0)
        return VX_OK;
    vx_err err = vx_transport_send(link->transport, link->peer, VX_CHANNEL_MAIN,
                                   vx_writer_bytes(&link->handshake_reply));
    vx_writer_free(&link->handshake_reply);
    return err;
}

static void send_first_message(vx_link *link) {
    static const uint8_t padding[FIRST_PADDING] = {0};
    vx_err err = vx_noise_write(&link->handshake->noise, (vx_bytes){padding, sizeof padding},
                                &link->handshake_reply);
    if (!err)
        err = send_handshake_reply(link);
    VX_ASSERT(!err);
}

vx_link *vx_link_create(vx_transport *transport, vx_peer peer, vx_link_role role,
                        const vx_keypair *keys) {
    bool is_client = role == VX_LINK_CLIENT;
    vx_link *link = VX_NEW(vx_link);
    link->transport = transport;
    link->peer = peer;
    link->close_reason = VX_CLOSE_MALFORMED;
    size_t unreliable = vx_transport_status(transport, peer).max_unreliable - VX_SEAL_OVERHEAD;
    size_t reliable = is_client ? VX_MAX_CLIENT_PLAINTEXT : VX_MAX_SERVER_PLAINTEXT;
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++)
        link->lanes[channel].max_plaintext =
            vx_channel_is_reliable(channel) ? reliable : unreliable;
    link->handshake = VX_NEW(handshake);
    vx_noise_start(&link->handshake->noise, is_client, keys,
                   (vx_bytes){(const uint8_t *)prologue, sizeof prologue - 1});
    if (is_client)
        send_first_message(link);
    return link;
}

static void free_handshake(vx_link *link) {
    if (!link->handshake)
        return;
    vx_writer_free(&link->handshake->waiting);
    vx_writer_free(&link->handshake->early);
    sodium_memzero(link->handshake, sizeof *link->handshake);
    free(link->handshake);
    link->handshake = NULL;
}

void vx_link_destroy(vx_link *link) {
    if (!link)
        return;
    free_handshake(link);
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++) {
        vx_writer_free(&link->lanes[channel].outbox);
        vx_array_free(&link->lanes[channel].cuts);
    }
    vx_writer_free(&link->handshake_reply);
    vx_writer_free(&link->inbox);
    sodium_memzero(link, sizeof *link);
    free(link);
}

bool vx_link_handshake_due(const vx_link *link) {
    return link->handshake && link->handshake->waiting.size > 0;
}

bool vx_link_handshake_is_ending(const vx_link *link) {
    return link->handshake && link->handshake->noise.messages > 0;
}

bool vx_link_ready(const vx_link *link) {
    return !link->handshake;
}

void vx_link_skip_handshake(vx_link *link) {
    free_handshake(link);
}

const vx_public_key *vx_link_remote_key(const vx_link *link) {
    return vx_link_ready(link) ? &link->remote_key : NULL;
}

vx_close_reason vx_link_close_reason(const vx_link *link) {
    return link->handshake ? VX_CLOSE_HANDSHAKE : link->close_reason;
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
        err = vx_noise_write(&shake->noise, (vx_bytes){0}, &link->handshake_reply);
    VX_TRY(vx_context(err, "handshake message %d", number));
    if (shake->noise.messages == VX_NOISE_MESSAGES)
        return finish_handshake(link);
    return send_handshake_reply(link);
}

/* Receiving */

static uint64_t nonce_of(vx_channel channel, uint64_t counter) {
    return (uint64_t)channel << COUNTER_BITS | counter;
}

static bool is_fresh(const lane *from, uint64_t counter) {
    if (counter >= from->received)
        return true;
    uint64_t age = from->received - 1 - counter;
    return age < REPLAY_WINDOW && !(from->seen >> age & 1);
}

static void mark_seen(lane *from, uint64_t counter) {
    if (counter >= from->received) {
        uint64_t advance = counter + 1 - from->received;
        from->seen = advance < REPLAY_WINDOW ? from->seen << advance : 0;
        from->received = counter + 1;
    }
    from->seen |= (uint64_t)1 << (from->received - 1 - counter);
}

static vx_err open_message(vx_link *link, vx_channel channel, vx_bytes message) {
    lane *from = &link->lanes[channel];
    vx_reader reader = vx_reader_of(message);
    uint64_t counter =
        vx_channel_is_reliable(channel) ? from->received : vx_read_varint(&reader, MAX_COUNTER);
    VX_TRY(vx_reader_check(&reader));
    if (!is_fresh(from, counter))
        return VX_OK;
    vx_bytes sealed = vx_read_raw(&reader, vx_reader_left(&reader));
    size_t start = link->inbox.size;
    vx_write_u8(&link->inbox, (uint8_t)channel);
    vx_write_varint(&link->inbox, sealed.size - VX_MIN(sealed.size, VX_NOISE_TAG_SIZE));
    vx_err err = vx_noise_open(&link->receive_key, nonce_of(channel, counter), (vx_bytes){0},
                               sealed, &link->inbox);
    if (err)
        link->inbox.size = start;
    else
        mark_seen(from, counter);
    return err;
}

vx_err vx_link_receive(vx_link *link, vx_channel channel, vx_bytes message) {
    VX_ASSERT(channel < VX_CHANNEL_COUNT);
    if (link->handshake)
        return receive_in_handshake(link->handshake, channel, message);
    if (link->inbox_read == link->inbox.size)
        link->inbox_read = link->inbox.size = 0;
    return vx_context(open_message(link, channel, message), "channel %d", (int)channel);
}

bool vx_link_next(vx_link *link, vx_channel *channel, vx_bytes *plaintext) {
    if (link->inbox_read == link->inbox.size)
        return false;
    vx_reader reader = vx_reader_of(vx_writer_bytes(&link->inbox));
    reader.at = link->inbox_read;
    *channel = vx_read_u8(&reader);
    *plaintext = vx_read_blob(&reader, link->inbox.size);
    link->inbox_read = reader.at;
    return true;
}

/* Sending */

/* Starts a new message at the latest packet, if that packet overfilled the one before. */
static void end_packet(lane *to) {
    size_t message_start = to->cuts.count ? to->cuts.items[to->cuts.count - 1] : 0;
    if (to->outbox.size - message_start > to->max_plaintext && to->packet_start > message_start)
        vx_array_push(&to->cuts, to->packet_start);
    to->packet_start = to->outbox.size;
}

vx_writer *vx_link_outbox(vx_link *link, vx_channel channel) {
    end_packet(&link->lanes[channel]);
    return &link->lanes[channel].outbox;
}

void vx_link_append(vx_link *link, vx_channel channel, vx_bytes packets) {
    lane *to = &link->lanes[channel];
    if (to->outbox.size + packets.size <= to->max_plaintext) {
        vx_write_raw(vx_link_outbox(link, channel), packets.data, packets.size);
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

size_t vx_link_max_plaintext(const vx_link *link, vx_channel channel) {
    return link->lanes[channel].max_plaintext;
}

size_t vx_link_queued(const vx_link *link) {
    size_t queued = vx_transport_status(link->transport, link->peer).queued;
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++)
        queued += link->lanes[channel].outbox.size;
    return queued;
}

static vx_err send_sealed(vx_link *link, vx_channel channel, vx_bytes plain) {
    lane *to = &link->lanes[channel];
    if (plain.size > to->max_plaintext) {
        link->close_reason = VX_CLOSE_OVERSIZED;
        return vx_fail(VX_ERR_LIMIT, "a packet of %zu bytes is over channel %d's limit of %zu",
                       plain.size, (int)channel, to->max_plaintext);
    }
    VX_ASSERT(to->sent < MAX_COUNTER);
    static _Thread_local uint8_t space[VX_MAX_SERVER_MESSAGE];
    uint8_t *sealed = space;
    if (!vx_channel_is_reliable(channel))
        sealed = vx_put_varint(space, to->sent);
    const size_t size = (size_t)(sealed - space) + plain.size + VX_NOISE_TAG_SIZE;
    VX_ASSERT(size <= sizeof space);
    vx_noise_seal(&link->send_key, nonce_of(channel, to->sent++), (vx_bytes){0}, plain, sealed);
    return vx_transport_send(link->transport, link->peer, channel, (vx_bytes){space, size});
}

static vx_err flush_lane(vx_link *link, vx_channel channel) {
    lane *to = &link->lanes[channel];
    end_packet(to);
    vx_err err = VX_OK;
    for (size_t i = 0, start = 0, end; i <= to->cuts.count && !err; i++, start = end) {
        end = i < to->cuts.count ? to->cuts.items[i] : to->outbox.size;
        err = send_sealed(link, channel, (vx_bytes){to->outbox.data + start, end - start});
    }
    to->outbox.size = to->cuts.count = to->packet_start = 0;
    return err;
}

vx_err vx_link_flush(vx_link *link) {
    if (link->handshake)
        return VX_OK;
    VX_TRY(send_handshake_reply(link));
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++)
        if (link->lanes[channel].outbox.size > 0)
            VX_TRY(flush_lane(link, channel));
    return VX_OK;
}
