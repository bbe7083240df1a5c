/* The server's commands, and their answers. */
#include "client/state.h"
#include "core/text.h"

enum { FIRST_REVISION_WITH_COMMANDS = 2 };

int vx_client_command(vx_client *client, const char *line, uint32_t *number) {
    VX_TRY(vx_client_check_joined(client));
    size_t size = strlen(line);
    if (client->revision < FIRST_REVISION_WITH_COMMANDS)
        return vx_fail(VX_ERR_VERSION, "this server is too old to take commands");
    if (size == 0 || size > VX_MAX_COMMAND)
        return vx_fail(VX_ERR_LIMIT, "the command has %zu bytes; use 1 to %d", size,
                       VX_MAX_COMMAND);
    if (!vx_text_is_printable(line))
        return vx_fail(VX_ERR_INVALID, "the command has control characters or is not UTF-8");
    if (client->commands_unanswered == VX_MAX_WAITING_COMMANDS)
        return vx_fail(VX_ERR_BUSY, "%d commands are unanswered", VX_MAX_WAITING_COMMANDS);
    vx_command_packet command = {.number = ++client->last_command};
    memcpy(command.line, line, size + 1);
    vx_write_command(vx_client_outbox(client), &command);
    client->commands_unanswered++;
    if (number)
        *number = command.number;
    return VX_OK;
}

static bool is_text(vx_bytes bytes) {
    return !bytes.size || (!memchr(bytes.data, 0, bytes.size) &&
                           vx_text_is_utf8((const char *)bytes.data, bytes.size));
}

static char *copy_text(vx_bytes bytes) {
    return bytes.size ? vx_format("%.*s", (int)bytes.size, (const char *)bytes.data)
                      : vx_copy_string("");
}

vx_err vx_client_on_command_reply(vx_client *client, const vx_packet *packet) {
    const vx_command_reply_packet *reply = &packet->command_reply;
    if (!client->commands_unanswered || reply->number > client->last_command)
        return vx_fail(VX_ERR_INVALID, "command %u awaits no answer", reply->number);
    if (!is_text(reply->text) || !is_text(reply->json))
        return vx_fail(VX_ERR_INVALID, "the answer is not UTF-8");
    client->commands_unanswered--;
    char *text = copy_text(reply->text), *json = copy_text(reply->json);
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_COMMAND,
                                             .request = reply->number,
                                             .name = reply->error,
                                             .text = text,
                                             .json = *json ? json : "null",
                                             .cut = reply->cut});
    free(text);
    free(json);
    return VX_OK;
}
