/* Channels, features, disconnect reasons, causes and limits. */
#include <ctype.h>

#include "proto/content.h"
#include "proto/snapshot.h"
#include "proto/transport.h"
#include "regions.h"
#include "server/settings/settings.h"
#include "server/snapshots/replicas.h"
#include "world/components/inputs.h"

void vx_doc_channels(vx_writer *out) {
    _Static_assert(VX_CHANNEL_COUNT == 3, "describe the new channel");
    vx_doc_print(
        out,
        "Connect with **%d channels** and the protocol version, **%d**, as the connect "
        "data. The default port is %d.\n\n"
        "| Channel | Name | ENet flags | Largest plaintext from a client | From the server |\n"
        "| --- | --- | --- | --- | --- |\n"
        "| %d | main | reliable | %d bytes | %d bytes |\n"
        "| %d | state | none | MTU − 52: 1348 bytes at the usual 1400 | the same |\n"
        "| %d | bulk | reliable | %d bytes | %d bytes |\n",
        VX_CHANNEL_COUNT, VX_PROTOCOL_VERSION, VX_DEFAULT_PORT, VX_CHANNEL_MAIN,
        VX_MAX_CLIENT_PLAINTEXT, VX_MAX_SERVER_PLAINTEXT, VX_CHANNEL_STATE, VX_CHANNEL_BULK,
        VX_MAX_CLIENT_PLAINTEXT, VX_MAX_SERVER_PLAINTEXT);
}

void vx_doc_features(vx_writer *out) {
#define FEATURE(NAME, bit, section, effect) {bit, section, effect},
    static const struct {
        int bit;
        const char *section, *effect;
    } features[] = {VX_FEATURES(FEATURE)};
    vx_doc_print(out, "| Bit | Value | Feature | The client then |\n| --- | --- | --- | --- |\n");
    for (size_t i = 0; i < VX_COUNT(features); i++) {
        const char *section = features[i].section;
        vx_doc_print(out, "| %d | %u | [%s](#", features[i].bit, 1u << features[i].bit, section);
        for (const char *letter = section; *letter; letter++)
            vx_doc_print(out, "%c", *letter == ' ' ? '-' : tolower(*letter));
        vx_doc_print(out, ") | %s |\n", features[i].effect);
    }
}

void vx_doc_file_kinds(vx_writer *out) {
    vx_doc_print(out,
                 "| `kind` | What | In the mod `MOD` | Most bytes |\n| --- | --- | --- | --- |\n");
    for (int kind = 0; kind < VX_FILE_KINDS; kind++) {
        const vx_file_rule *rule = &vx_file_rules[kind];
        vx_doc_print(out, "| %d | %s | `%s/NAME%s` | %u |\n", kind, rule->name, rule->folder,
                     rule->extension, rule->max_size);
    }
}

void vx_doc_reasons(vx_writer *out) {
#define REASON(code, text) [VX_CLOSE_##code] = (text),
    static const char *const texts[] = {VX_CLOSE_REASONS(REASON)};
    vx_doc_print(out, "| Reason | Meaning |\n| --- | --- |\n");
    for (size_t i = 0; i < VX_COUNT(texts); i++)
        vx_doc_print(out, "| %zu | %c%s. |\n", i, toupper(texts[i][0]), texts[i] + 1);
}

static const struct {
    const char *cause;
    vx_close_reason reason;
    const char *meaning;
} causes[] = {
    {"bad_name", VX_CLOSE_REFUSED, "The name is not allowed, or is the key's ninth."},
    {"name_taken", VX_CLOSE_REFUSED, "The name belongs to another key."},
    {"banned", VX_CLOSE_REFUSED, "The key, the name or the address is banned."},
    {"banned", VX_CLOSE_KICKED, "It was banned during the visit."},
    {"not_allowed", VX_CLOSE_REFUSED, "The server has an allow list, and no good `invite` came."},
    {"damaged", VX_CLOSE_REFUSED, "The player's record is damaged."},
    {"busy", VX_CLOSE_REFUSED,
     "The disk is behind or cannot be read, or the cluster's database is away."},
    {"held", VX_CLOSE_REFUSED, "A server that is down holds the player's belongings."},
    {"no_room", VX_CLOSE_REFUSED, "There is nowhere to stand."},
    {"vetoed", VX_CLOSE_REFUSED, "A mod refused the login."},
    {"busy", VX_CLOSE_FULL,
     "Every connection was taken, and this was the oldest that had not logged in."},
    {"full", VX_CLOSE_FULL, "There is no room for another player."},
    {"replaced", VX_CLOSE_REPLACED, "The same key logged in again."},
    {"transferred", VX_CLOSE_REPLACED, "It did so on another server, after a `transfer`."},
    {"timeout", VX_CLOSE_TIMEOUT, "The login or arrival took too long."},
    {"idle", VX_CLOSE_TIMEOUT, "The client fell silent."},
    {"flood", VX_CLOSE_FLOOD, "It sent too much."},
    {"protocol", VX_CLOSE_MALFORMED, "It broke a rule of the protocol."},
    {"protocol", VX_CLOSE_OVERSIZED, "It sent too large a message."},
    {"kicked", VX_CLOSE_KICKED, "An admin or a mod ended the visit."},
    {"removed", VX_CLOSE_KICKED, "The player's actor was removed."},
    {"released", VX_CLOSE_KICKED, "The player's belongings were taken from this server."},
    {"stopping", VX_CLOSE_STOPPING, "The server is stopping."},
};

void vx_doc_causes(vx_writer *out) {
    vx_doc_print(out, "| `cause` in `goodbye` | Reason | Meaning |\n| --- | --- | --- |\n");
    for (size_t i = 0; i < VX_COUNT(causes); i++)
        vx_doc_print(out, "| `%s` | %d | %s |\n", causes[i].cause, (int)causes[i].reason,
                     causes[i].meaning);
}

static const struct {
    const char *what;
    long value;
    const char *beyond;
} limits[] = {
    {"Bytes in a client's sealed message", VX_MAX_CLIENT_MESSAGE, "Reason 8"},
    {"Packets in a client's message on the state channel", VX_MAX_PACKETS_PER_MESSAGE, "Reason 8"},
    {"Messages from a client, a second", VX_MESSAGES_PER_SECOND, "Reason 12"},
    {"A client's packets on the reliable channels, a second", VX_REQUESTS_PER_SECOND, "Reason 12"},
    {"Those packets in one burst", VX_REQUEST_BURST, "Reason 12"},
    {"Milliseconds from the connect to `login`", VX_LOGIN_DEADLINE_MS, "Reason 10"},
    {"Milliseconds from the connect to `join`", VX_ARRIVAL_DEADLINE_MS, "Reason 10"},
    {"Bytes queued for one client", VX_MAX_QUEUED, "Reason 11"},
    {"`hit` and `use` together, a second", VX_TOUCHES_PER_SECOND, "Refused by a `verdict`"},
    {"`client_message`, a second", VX_CUSTOM_MESSAGES_PER_SECOND, "Refused by a `verdict`"},
    {"`client_message` in one burst", VX_CUSTOM_MESSAGE_BURST, "Refused by a `verdict`"},
    {"`hud` texts shown at once", VX_MAX_HUD_TEXTS, "A client may give up"},
    {"Steps by which the player may trail the server's tick", VX_MAX_INPUT_LAG,
     "Empty inputs are taken"},
    {"Steps by which an input may lead the player", VX_INPUT_QUEUE, "It is dropped"},
    {"View distance, in chunks", VX_MAX_VIEW_DISTANCE, "The server's is used"},
    {"Actors in view", VX_MAX_REPLICAS, "The furthest makes way for one at half its distance"},
    {"Age of a baseline, in snapshots", VX_MAX_BASELINE_AGE, "The entry has none"},
    {"Files fetched and not answered in full", VX_MAX_FETCHES, "Reason 7"},
    {"Files listed on a connection, removed ones included", VX_MAX_CONTENT_NAMES,
     "A client may give up"},
    {"Bytes in all listed files", VX_MAX_CONTENT_BYTES, "A client may give up"},
    {"Pixels along a texture's side", VX_MAX_TEXTURE_SIDE, "A client may refuse it"},
};

/* The defaults of these are limits that a client meets. */
static const struct {
    const char *what, *key, *beyond;
} settings[] = {
    {"Connection attempts a second from one address", "network.connects_per_second", "Ignored"},
    {"Connections from one address", "network.connections_per_address", "Reason 13"},
    {"Seconds without a message from a player", "players.idle_timeout_seconds", "Reason 10"},
    {"`place` and `remove` together, a second", "players.edits_per_second",
     "Refused by a `verdict`"},
    {"`say`, a minute", "players.chat_per_minute", "Refused by a `chat`"},
    {"Commands from `command` and `say`, a second", "players.commands_per_second",
     "Up to 16 wait; more are refused"},
    {"Metres from the eye to an edited block", "players.reach", "Refused by a `verdict`"},
    {"Metres from the eye to a touched actor", "players.touch_reach", "Refused by a `verdict`"},
    {"Bytes of terrain a second", "network.terrain_bytes_per_second", "The rest waits"},
    {"Bytes of content a second", "network.content_bytes_per_second", "The rest waits"},
    {"Bytes of entries in a snapshot", "network.snapshot_bytes", "Actors take turns"},
};

void vx_doc_limits(vx_writer *out) {
    vx_doc_print(out, "| Limit | Value | Beyond it |\n| --- | --- | --- |\n");
    for (size_t i = 0; i < VX_COUNT(limits); i++)
        vx_doc_print(out, "| %s | %ld | %s |\n", limits[i].what, limits[i].value, limits[i].beyond);
    vx_config *config = vx_server_config_create();
    for (size_t i = 0; i < VX_COUNT(settings); i++)
        vx_doc_print(out, "| %s | %s, or as `%s` says | %s |\n", settings[i].what,
                     vx_config_string(config, settings[i].key), settings[i].key,
                     settings[i].beyond);
    vx_config_destroy(config);
}
