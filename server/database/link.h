/* A thread with one connection to PostgreSQL, which it makes again whenever it is lost. Jobs go in
 * and events come out, both in order. The functions are for the main thread. */
#pragma once

#include "server/database/migrations.h"
#include "server/database/values.h"

typedef struct vx_database_link vx_database_link;

typedef struct vx_database_link_def {
    const char *connection;    /* libpq's connection string */
    const char *password_path; /* may be NULL */
    const struct vx_migration *migrations;
    size_t migration_count;
    void (*wake)(void *host); /* on the thread, when there are events; may be NULL */
    void *host;
} vx_database_link_def;

/* An event is a blob of its kind and these fields. Recordings hold them. */
typedef enum vx_database_event {
    VX_DATABASE_CONNECTED, /* the schema is up to date */
    /* Bool refused, string cause. Also after a failed attempt. No open job will be answered. */
    VX_DATABASE_LOST,
    VX_DATABASE_ANSWER,  /* to the oldest open job: u8 vx_err, string message, and the rows */
    VX_DATABASE_NOTIFIED /* string payload */
} vx_database_event;

/* Its texts must be constants. */
typedef struct vx_database_job {
    const char *sql;
    vx_writer params;
    bool vital; /* a failure ends the connection */
    /* For a job that must happen exactly once. `guard` runs first, in the same transaction. If
     * either fails for good, `fallback` runs and its rows come with the error. It gets its own
     * parameters, then the job's as bytes, then the message. Other failures end the connection. */
    const char *guard, *fallback;
    vx_writer guard_params, fallback_params;
} vx_database_job;

void vx_database_job_free(vx_database_job *job);

/* Whether libpq is there and the connection string is valid. */
vx_err vx_database_link_check(const vx_database_link_def *def);
/* It fails only where the check does, and does not wait for the database. */
vx_err vx_database_link_create(const vx_database_link_def *def, vx_database_link **link);
/* Gives the open jobs two seconds. Accepts NULL. */
void vx_database_link_destroy(vx_database_link *link);

/* Takes over the job. It is dropped if there is a loss that has not been acknowledged. */
void vx_database_link_submit(vx_database_link *link, vx_database_job *job);
bool vx_database_link_has_events(const vx_database_link *link);
/* Replaces the content of `events`. */
void vx_database_link_take_events(vx_database_link *link, vx_writer *events);
/* Call it once for each VX_DATABASE_LOST. */
void vx_database_link_acknowledge(vx_database_link *link);
