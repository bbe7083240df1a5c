/* Reads what clients send. Failures are VX_ERR_USAGE. */
#pragma once

#include "core/memory.h"
#include "web/bounds.h"

enum { VX_WEB_SECRET_SIZE = 128, VX_WEB_CURSOR_SIZE = 64 };

typedef struct vx_web_command {
    char *world; /* may be NULL */
    char *words[VX_WEB_MAX_WORDS];
    size_t count;
    bool wants_text;
} vx_web_command;

/* Free the command, whether or not this fails. */
vx_err vx_web_parse_command(vx_bytes body, vx_web_command *command);
void vx_web_command_free(vx_web_command *command);
vx_err vx_web_parse_login(vx_bytes body, char code[VX_WEB_SECRET_SIZE]);

/* These take NULL too. */

/* Whether it could be a token, and is safe in a header. */
bool vx_web_is_secret(const char *text);
/* Whether it could be an event's id. */
bool vx_web_is_cursor(const char *text);
bool vx_web_is_json_type(const char *content_type);
/* The token in an Authorization header, or NULL. */
const char *vx_web_bearer(const char *authorization);

/* The media type of a relative path that is plain enough to be served; otherwise NULL. */
const char *vx_web_file_type(const char *path);
