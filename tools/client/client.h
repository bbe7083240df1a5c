/* The voxeld client library: one player's connection, the world around them, and their predicted
 * movement. This header needs no other of the project.
 *
 * Nothing blocks after creation, and there is no clock or thread inside: call vx_client_update
 * every few milliseconds, from one thread. Functions that return int yield 0 on success, and
 * otherwise leave the cause in vx_client_error(). Lengths are in metres. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The shared library exports exactly these functions. */
#pragma GCC visibility push(default)

typedef struct vx_client vx_client;
typedef struct vx_client_hub vx_client_hub;

enum {
    VX_CLIENT_SECRET_SIZE = 32,
    VX_CLIENT_MAX_UNANSWERED = 256,   /* requests that wait for their verdict */
    VX_CLIENT_REQUEST_MEMORY = 1024,  /* the latest requests, whose fate can be asked */
    VX_CLIENT_INTERPOLATION_MS = 100, /* how far in the past other actors are shown */
};

typedef enum vx_client_phase {
    VX_CLIENT_CONNECTING,
    VX_CLIENT_LOGGING_IN,
    VX_CLIENT_ARRIVING, /* joined, and waiting for the ground under the player */
    VX_CLIENT_PLAYING,
    VX_CLIENT_CLOSED,
} vx_client_phase;

typedef enum vx_client_event_kind {
    VX_EVENT_JOINED,      /* name, text (the greeting), actor */
    VX_EVENT_READY,       /* the phase has become VX_CLIENT_PLAYING */
    VX_EVENT_CLOSED,      /* name (a stable word for programs), text (a sentence for people) */
    VX_EVENT_CHAT,        /* name (empty for the server), text */
    VX_EVENT_ACCEPTED,    /* request */
    VX_EVENT_REFUSED,     /* request, text */
    VX_EVENT_SAVED,       /* request: every accepted edit up to it is on the server's disk */
    VX_EVENT_BLOCK,       /* at, name (the new type's identifier) */
    VX_EVENT_CHUNK,       /* at (a chunk's index): it has arrived or been replaced */
    VX_EVENT_CHUNK_GONE,  /* at (a chunk's index) */
    VX_EVENT_ACTOR_ENTER, /* actor, name, text (its class) */
    VX_EVENT_ACTOR_LEAVE, /* the same */
    VX_EVENT_CORRECTED,   /* distance by which the predicted position moved */
    VX_EVENT_WARPED,      /* the server has teleported the player */
    VX_EVENT_PROPERTY,    /* actor, name and text, as for vx_client_property */
    VX_EVENT_SOUND,       /* name (its identifier), sound, actor (which it follows, or 0) */
    VX_EVENT_SOUND_STOP,  /* sound, of which only the handle is set */
    VX_EVENT_ANIMATION,   /* actor, name (the state that it has entered), text (its model) */
    VX_EVENT_CONTENT,     /* content (its kind), name (its identifier): arrived, changed or gone */
    VX_EVENT_COMMAND, /* request (its number), name (the error; empty if none), text, json, cut */
    VX_EVENT_HUD,     /* name (its identifier), text (empty if it has been removed) */
    VX_EVENT_MESSAGE, /* name (the channel), data, size, text (the data if it is text) */
    VX_EVENT_LOOK,    /* look: the server has turned the view, so turn the camera there */
    /* These are explained in ui.h. */
    VX_EVENT_FORM,          /* text (its title): a form has opened, or an element has changed */
    VX_EVENT_FORM_CLOSED,   /* text (its title): by the server */
    VX_EVENT_GRAPHIC,       /* name (its identifier): shown, changed or removed */
    VX_EVENT_PARTICLES,     /* particles */
    VX_EVENT_NAME_TAG,      /* actor, text (empty to show nothing) */
    VX_EVENT_NAME_TAG_GONE, /* actor */
    VX_EVENT_ACTIONS,       /* the list has changed */
    /* See items.h. */
    VX_EVENT_ITEMS,            /* all types and recipes have arrived, or arrived anew */
    VX_EVENT_INVENTORY,        /* request (its handle), name: it has opened or changed */
    VX_EVENT_INVENTORY_CLOSED, /* the same */
    VX_EVENT_MODE,             /* name */
    VX_EVENT_BLOCK_TEXT,       /* at, side, text (empty if it has been removed); see faces.h */
    /* See digging.h. */
    VX_EVENT_DIG,   /* actor, at, name ("start", or "stop" if it is given up) */
    VX_EVENT_SKY,   /* see sky.h */
    VX_EVENT_WORLD, /* name; see worlds.h */
    /* See transfers.h. */
    VX_EVENT_TRANSFER,    /* name (the other server), text (its address) */
    VX_EVENT_TRANSFERRED, /* the same */
    VX_EVENT_STAYED,      /* name (the other server), text (why the player is not there) */
} vx_client_event_kind;

typedef enum vx_content_kind {
    VX_CONTENT_TEXTURE,   /* PNG */
    VX_CONTENT_MODEL,     /* JSON */
    VX_CONTENT_ANIMATION, /* JSON */
    VX_CONTENT_SOUND,     /* WAV */
    VX_CONTENT_OGG_SOUND, /* Ogg Vorbis; a sound is of one of these two kinds */
} vx_content_kind;

typedef struct vx_client_sound {
    uint64_t handle; /* unless it is 0, VX_EVENT_SOUND_STOP follows */
    double position[3];
    float volume, pitch; /* 1 is as recorded */
    float range;         /* a spatial sound fades to nothing at this distance */
    uint32_t offset_ms;  /* start this far into the recording */
    bool spatial, loop;
} vx_client_sound;

/* The strings are never NULL, and last until the callback returns. They are UTF-8 from the
 * server: escape them before they reach a terminal. */
typedef struct vx_client_event {
    vx_client_event_kind kind;
    const char *name, *text;
    uint64_t actor;
    uint32_t request;
    int32_t at[3];
    float distance;
    const vx_client_sound *sound;
    vx_content_kind content;
    const char *json; /* only of VX_EVENT_COMMAND; "null" if it was too large to send */
    bool cut;         /* the answer is not whole */
    const uint8_t *data;
    size_t size;
    float look[3];
    const struct vx_client_particles *particles;
    unsigned side;
} vx_client_event;

/* Directions are in the world's frame. */
typedef struct vx_controls {
    float move[3]; /* length 1 is full speed */
    float look[3]; /* any length; zero leaves it as it is */
    bool jump;
} vx_controls;

typedef struct vx_client_def {
    const char *server; /* HOST, HOST:PORT or [IPV6]:PORT; NULL with an in-process transport */
    const char *name;
    /* Holds known_servers and player.key, and is made if missing. With NULL no server is
     * remembered, and the player's key lasts for this connection only. */
    const char *user_dir;
    const char *invite;    /* for a server with an allow list; may be NULL */
    const uint8_t *secret; /* VX_CLIENT_SECRET_SIZE bytes to use instead of player.key */
    uint8_t view_distance; /* chunks; 0 takes the server's */
    bool predict;          /* otherwise the player is shown where the server last had them */
    bool content;          /* download textures, models and sounds; they are cached in `user_dir` */
    /* Keep chunks in `user_dir` for the next visit. They are read during the login and written by
     * vx_client_destroy, and both wait for the disk. */
    bool cache;
    uint32_t join_timeout_ms;
    /* With neither of these the client opens a UDP socket of its own. Both must outlive it. */
    struct vx_transport *transport; /* for this client alone */
    vx_client_hub *hub;
    /* Both are optional, run inside an update, and may call anything but update and destroy.
     * `on_step` runs before each 16 ms step of a playing client, and is the place to steer. */
    void (*on_event)(void *user, vx_client *client, const vx_client_event *event);
    void (*on_step)(void *user, vx_client *client);
    void *user;
    /* For mods' texts: such as "de" or "pt-BR", or the value of LANG. Anything else means none. */
    const char *language;
    bool transfers; /* follow to other servers; read transfers.h first */
    bool notices;   /* hear in chat who joins and leaves */
} vx_client_def;

/* The cause of this thread's latest failure. */
const char *vx_client_error(void);

vx_client_def vx_client_def_default(void);
/* Starts to connect. `now_ms` is from any monotonic clock. Looking up a host's name blocks. */
int vx_client_create(const vx_client_def *def, uint64_t now_ms, vx_client **client);
/* Tells the server once, and does not wait. Accepts NULL. */
void vx_client_destroy(vx_client *client);
/* Receives, takes the steps that are due, and sends. In a hub it does so for all its clients. */
void vx_client_update(vx_client *client, uint64_t now_ms);
/* A host may sleep until the descriptor (-1 if there is none) is readable or this time is up. */
int vx_client_fd(const vx_client *client);
uint32_t vx_client_idle_ms(const vx_client *client, uint64_t now_ms);
/* Delivers what has been said and asked, and closes. Update until vx_client_has_left. */
void vx_client_leave(vx_client *client);
bool vx_client_has_left(const vx_client *client);

vx_client_phase vx_client_phase_of(const vx_client *client);
/* As in VX_EVENT_CLOSED; empty before it. */
const char *vx_client_close_cause(const vx_client *client);
const char *vx_client_close_reason(const vx_client *client);

/* ---- One socket for many clients ---- */

int vx_client_hub_create(uint32_t max_clients, vx_client_hub **hub);
void vx_client_hub_update(vx_client_hub *hub, uint64_t now_ms);
/* Destroy its clients first. Accepts NULL. */
void vx_client_hub_destroy(vx_client_hub *hub);

/* ---- The player ---- */

typedef struct vx_client_player {
    uint64_t actor;
    uint64_t step;           /* the state below is the one after this step */
    uint64_t confirmed_step; /* the latest that the server is known to have taken */
    double feet[3], eye[3];
    float velocity[3];
    float field[3]; /* m/s², times the factor that a mod has set; zero where it is not known */
    int32_t up[3];
    bool grounded;
    float reach;
    bool flying;         /* the field does not pull it, and it moves in all directions */
    float first_look[3]; /* on joining, or the latest VX_EVENT_LOOK; it does not follow the controls
                          */
} vx_client_player;

/* Holds for every step until the next call. A jump counts for at least one step. */
void vx_client_steer(vx_client *client, const vx_controls *controls);
/* False until the server has said where the player is. */
bool vx_client_get_player(const vx_client *client, vx_client_player *player);
int vx_client_say(vx_client *client, const char *text);
/* Runs a server command, such as "setblock 0 0 0 stone", if the player's role allows it. The answer
 * is a VX_EVENT_COMMAND with `*number`, which may be NULL. Commands run in order, and at most 16
 * may be unanswered. */
int vx_client_command(vx_client *client, const char *line, uint32_t *number);

/* ---- Blocks ---- */

typedef enum vx_request_fate {
    VX_REQUEST_UNKNOWN, /* never made, or too long ago */
    VX_REQUEST_PENDING,
    VX_REQUEST_REFUSED,
    VX_REQUEST_ACCEPTED,
    VX_REQUEST_SAVED,
} vx_request_fate;

/* The type's identifier, or NULL while the chunk is not held. `orientation` may be NULL. */
const char *vx_client_block(const vx_client *client, const int32_t at[3], unsigned *orientation);
/* The block's light, from 0 to 15, or -1 while a chunk within 14 blocks of it is not held. */
int vx_client_light(vx_client *client, const int32_t at[3]);
/* The server sends the chunks within the returned distance of the chunk `centre`. 0 at first. */
int vx_client_view(const vx_client *client, int32_t centre[3]);
/* The world changes only when the server accepts. `request` may be NULL. */
int vx_client_place(vx_client *client, const int32_t at[3], const char *id, unsigned orientation,
                    uint32_t *request);
int vx_client_remove(vx_client *client, const int32_t at[3], uint32_t *request);
vx_request_fate vx_client_request_fate(const vx_client *client, uint32_t request);
/* Why the latest refused request was refused. */
const char *vx_client_refusal(const vx_client *client);
/* Whether every request has its verdict, and every accepted edit is on the server's disk. */
bool vx_client_all_saved(const vx_client *client);

/* ---- Other actors ---- */

/* The strings last until the next update. */
typedef struct vx_client_actor {
    uint64_t id;
    const char *class_id, *name;
    float width, height;
    double feet[3];    /* between snapshots, VX_CLIENT_INTERPOLATION_MS in the past */
    double newest[3];  /* the feet in the latest news */
    uint32_t news_age; /* steps from that news to the latest snapshot; one at rest has no news */
    float look[3];
    int32_t up[3];
    bool grounded;
    const char *model, *animation; /* the latter is the state; empty if there is none */
    /* What vx_model_pose takes, for hosts built with the engine's headers. It lasts as the strings
     * do. */
    const struct vx_playback *playback;
    double tick;
} vx_client_actor;

/* Set `cursor` to 0, and call until it returns false. */
bool vx_client_next_actor(const vx_client *client, size_t *cursor, vx_client_actor *actor);

/* A replicated property of the player or of an actor in view, such as "base:health.health", as
 * JSON. NULL if there is none. It lasts until the next update. */
const char *vx_client_property(const vx_client *client, uint64_t actor, const char *name);
/* Requests, like edits. They are judged against where the actor is being shown. */
int vx_client_hit(vx_client *client, uint64_t actor, uint32_t *request);
int vx_client_use(vx_client *client, uint64_t actor, uint32_t *request);

/* ---- The server's mods ---- */

typedef enum vx_hud_anchor {
    VX_HUD_TOP_LEFT,
    VX_HUD_TOP,
    VX_HUD_TOP_RIGHT,
    VX_HUD_CENTRE,
    VX_HUD_BOTTOM_LEFT,
    VX_HUD_BOTTOM,
    VX_HUD_BOTTOM_RIGHT,
} vx_hud_anchor;

/* A text for the screen, which may have several lines. The strings last until the next update. */
typedef struct vx_client_hud {
    const char *id, *text;
    vx_hud_anchor anchor;
    uint32_t colour; /* 0xRRGGBB */
} vx_client_hud;

/* In the order of their identifiers. Set `cursor` to 0, and call until it returns false. */
bool vx_client_next_hud(const vx_client *client, size_t *cursor, vx_client_hud *hud);
bool vx_client_find_hud(const vx_client *client, const char *id, vx_client_hud *hud);
/* A custom message of up to 2,048 bytes on a channel such as "mymod:shop". It is a request. */
int vx_client_send(vx_client *client, const char *channel, const void *data, size_t size,
                   uint32_t *request);

/* ---- Content ---- */

/* The bytes of one of the server's files, such as the texture "base:stone", or NULL while it is
 * not here. They are untrusted, are followed by a NUL that `size` does not count, and last until
 * the next VX_EVENT_CONTENT for that kind and identifier. */
const uint8_t *vx_client_content(const vx_client *client, vx_content_kind kind, const char *id,
                                 size_t *size);

typedef struct vx_content_progress {
    uint64_t bytes_wanted, bytes_had, bytes_downloaded; /* the rest of `had` was in the cache */
    uint32_t files_wanted, files_had;
    uint32_t files_failed; /* the server could not supply them, or they are over a limit */
    bool complete;         /* nothing more is on its way; always so without `def.content` */
} vx_content_progress;

vx_content_progress vx_client_content_progress(const vx_client *client);

/* ---- Figures ---- */

/* Totals since the start, but for what is held, what is in view and the round trip. Bytes are those
 * of messages. */
typedef struct vx_client_stats {
    uint64_t steps;
    uint64_t steps_checked; /* predictions that were compared with the server's state */
    uint64_t steps_blind;   /* not predicted: held, or the surroundings had not arrived */
    uint64_t corrections;
    double largest_correction;
    double distance_moved; /* by the server's account, without teleports */
    uint64_t snapshots, snapshot_entries;
    uint64_t snapshots_incomplete; /* an actor or a baseline was not known yet */
    uint64_t chunks_received, chunk_bytes, block_changes;
    uint64_t edits_accepted, edits_refused;
    uint64_t bytes_received;
    uint32_t chunks_held, actors_in_view, round_trip_ms;
    /* Not among `chunks_received`. `chunk_bytes` counts the cache's packets, in both directions. */
    uint64_t chunks_from_cache;
    uint64_t content_files, content_bytes, content_downloaded; /* as in vx_content_progress */
    uint64_t transfers;
} vx_client_stats;

vx_client_stats vx_client_get_stats(const vx_client *client);

/* ---- For hosts built with the engine's own headers ---- */

/* The held chunks with their types and field cells. Read only; they change in updates. */
struct vx_world *vx_client_world(const vx_client *client);
/* The exact state behind vx_client_get_player, and NULL when that is false. */
const struct vx_motion *vx_client_motion(const vx_client *client);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
