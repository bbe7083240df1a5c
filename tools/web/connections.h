/* The open connections, with their deadlines, and the rate of each address. Any thread. */
#pragma once

#include "web/site.h"

typedef struct vx_web_connections vx_web_connections;
typedef struct vx_web_connection vx_web_connection;

/* Whose turn it is. The client has a deadline for each of its own. */
typedef enum vx_web_turn { VX_WEB_CLIENT_SENDS, VX_WEB_WORKING, VX_WEB_CLIENT_READS } vx_web_turn;

/* Starts the thread that closes connections that are overdue. */
vx_err vx_web_connections_create(const vx_web_site *site, vx_web_connections **created);
void vx_web_connections_destroy(vx_web_connections *all);

/* Whether to take a connection. If all places are taken, the one that has waited longest for its
 * client is closed. */
bool vx_web_connections_admit(vx_web_connections *all, vx_address peer);
vx_web_connection *vx_web_connection_open(vx_web_connections *all, int fd, vx_address peer);
/* Before its descriptor is closed. */
void vx_web_connection_close(vx_web_connection *connection);

void vx_web_connection_set_turn(vx_web_connection *connection, vx_web_turn turn);
int vx_web_connection_fd(const vx_web_connection *connection);
/* Counts a request. False if its client is over the rate. */
bool vx_web_connection_may_ask(vx_web_connection *connection, const char *forwarded_for);
