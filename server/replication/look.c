#include "server/replication/look.h"

#include "server/replication/gait.h"

void vx_look_impose(const vx_server *server, vx_connection *client) {
    client->look_due = true;
    /* Inputs from before the client hears of it would turn the player back. */
    client->look_held_until = vx_step_heard_by(server, client);
    for (size_t i = 0; i < VX_COUNT(client->inputs.queue); i++)
        client->inputs.queue[i].look = vx_v3(0, 0, 0);
}

void vx_look_send(vx_connection *client, const vx_actor *actor) {
    if (client->look_due)
        vx_write_look(vx_connection_outbox(client), &(vx_look_packet){actor->look});
    client->look_due = false;
}
