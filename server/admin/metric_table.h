/* Every metric. `tools/dev docs` copies these into docs/reference/metrics.md.
 *
 * X(CODE, name, Prometheus's type, labels, help) */
#pragma once

/* clang-format off */
#define VX_METRICS(X) \
    X(STEP_SECONDS, "voxeld_step_seconds", "histogram", "", "Time that a step took") \
    X(STEPS_SKIPPED, "voxeld_steps_skipped_total", "counter", "", "Steps dropped because the server was behind") \
    X(DEGRADATION, "voxeld_degradation", "gauge", "", "Level of work skipped under overload; 0 is none") \
    X(STEPS_DEGRADED, "voxeld_steps_degraded_total", "counter", "", "Steps in which work was skipped under overload") \
    X(PHASE_SECONDS, "voxeld_phase_seconds_total", "counter", "phase", "Time in each phase of the step") \
    X(MOD_RUNNING, "voxeld_mod_running", "gauge", "mod", "1 while a mod's script runs, and 0 once it is switched off") \
    X(MOD_SECONDS, "voxeld_mod_seconds_total", "counter", "mod", "Time in a mod's script since it last loaded") \
    X(MOD_MEMORY_BYTES, "voxeld_mod_memory_bytes", "gauge", "mod", "Memory of a mod's script") \
    X(MOD_FAILURES, "voxeld_mod_failures_total", "counter", "mod", "Errors of a mod's script since it last loaded") \
    X(MOD_RESTARTS, "voxeld_mod_restarts_total", "counter", "mod", "Restarts of a mod's script after its heap was dropped") \
    X(MOD_THROTTLED, "voxeld_mod_throttled", "gauge", "mod", "1 while a mod is throttled for exceeding its share of time") \
    X(MOD_STEPS_SKIPPED, "voxeld_mod_steps_skipped_total", "counter", "mod", "Steps that a mod skipped while throttled") \
    X(PLAYERS, "voxeld_players", "gauge", "", "Players online") \
    X(MAX_PLAYERS, "voxeld_max_players", "gauge", "", "The setting server.max_players") \
    X(CONNECTIONS, "voxeld_connections", "gauge", "", "Connections, logged in or not") \
    X(LOSS_RATIO, "voxeld_loss_ratio", "gauge", "", "Share of reliable messages in about the last minute that were sent again, because they or their acknowledgements were lost; the players' mean") \
    X(WORST_LOSS_RATIO, "voxeld_worst_loss_ratio", "gauge", "", "Share of reliable messages that were sent again; the highest among the players") \
    X(ROUND_TRIP_SECONDS, "voxeld_round_trip_seconds", "gauge", "", "Mean round-trip time of the players") \
    X(SEND_QUEUE_BYTES, "voxeld_send_queue_bytes", "gauge", "", "Data not yet sent to players, or not acknowledged") \
    X(SENT_BYTES, "voxeld_sent_bytes_total", "counter", "", "UDP payload sent from the game's port") \
    X(RECEIVED_BYTES, "voxeld_received_bytes_total", "counter", "", "UDP payload received on the game's port") \
    X(SENT_DATAGRAMS, "voxeld_sent_datagrams_total", "counter", "", "Datagrams sent") \
    X(RECEIVED_DATAGRAMS, "voxeld_received_datagrams_total", "counter", "", "Datagrams received") \
    X(SOCKET_ERRORS, "voxeld_socket_errors_total", "counter", "", "Failed sends, and datagrams that were too large or found the buffer full") \
    X(REFUSALS, "voxeld_refusals_total", "counter", "what, cause", "Refusals, by what was refused and why") \
    X(WORLDS, "voxeld_worlds", "gauge", "", "Worlds, without those that are set aside") \
    X(WORLDS_LOADED, "voxeld_worlds_loaded", "gauge", "", "Worlds in memory") \
    X(WORLD_PLAYERS, "voxeld_world_players", "gauge", "world", "Players in each loaded world. Temporary worlds count together, as (temporary)") \
    X(WORLD_ACTORS, "voxeld_world_actors", "gauge", "world", "Actors in each loaded world") \
    X(WORLD_CHUNKS, "voxeld_world_chunks_loaded", "gauge", "world", "Chunks in each loaded world") \
    X(ACTORS, "voxeld_actors", "gauge", "", "Actors loaded") \
    X(CHUNKS_LOADED, "voxeld_chunks_loaded", "gauge", "", "Chunks in memory") \
    X(CHUNKS_WAITING, "voxeld_chunks_waiting", "gauge", "", "Chunks asked for and not loaded yet") \
    X(CHUNKS_UNSAVED, "voxeld_chunks_unsaved", "gauge", "", "Chunks whose latest edits are only in the journal, where they are safe too") \
    X(CHUNKS_DAMAGED, "voxeld_chunks_damaged", "gauge", "", "Loaded chunks whose record cannot be read") \
    X(CHUNKS_GENERATED, "voxeld_chunks_generated_total", "counter", "", "Chunks generated") \
    X(CHUNKS_READ, "voxeld_chunks_read_total", "counter", "", "Chunks read from the disk") \
    X(POOL_TASKS, "voxeld_pool_tasks", "gauge", "", "Tasks that wait for a worker thread or run on one") \
    X(COMMIT_DELAY_SECONDS, "voxeld_commit_delay_seconds", "histogram", "", "Time from a commit to the step that found it durable, so 16 ms at least") \
    X(STORAGE_QUEUE_BYTES, "voxeld_storage_queue_bytes", "gauge", "", "Data that waits for the disk") \
    X(STORAGE_FAILING, "voxeld_storage_failing", "gauge", "", "1 while writes to the disk fail") \
    X(STORAGE_BEHIND, "voxeld_storage_behind", "gauge", "", "1 while edits are refused because the disk is behind") \
    X(STORAGE_DAMAGED, "voxeld_storage_damaged", "gauge", "", "Damaged records and pages that are known") \
    X(GUARDS_FAILED, "voxeld_guards_failed", "gauge", "", "Failed mods whose guarded actions are being refused") \
    X(BACKUP_AGE_SECONDS, "voxeld_backup_age_seconds", "gauge", "", "Age of the last backup without damage, also one made while the server was stopped; +Inf if there is none") \
    X(CLUSTER_UP, "voxeld_cluster_up", "gauge", "", "1 while the link to the cluster's database is up. A lone server has none of the cluster's metrics") \
    X(CLUSTER_RESTORED, "voxeld_cluster_restored", "gauge", "", "1 while a restore of this server or the database waits for cluster accept") \
    X(CLUSTER_MEMBERS_UP, "voxeld_cluster_members_up", "gauge", "", "Servers of the cluster that were up when last known") \
    X(CLUSTER_OUTBOX, "voxeld_cluster_outbox", "gauge", "", "Changes that are saved here and not yet in the database") \
    X(CLUSTER_SET_ASIDE, "voxeld_cluster_changes_failed_total", "counter", "", "Changes that the database refused") \
    X(CLUSTER_WAIT_SECONDS, "voxeld_cluster_wait_seconds", "gauge", "", "Age of the oldest request that the database has not answered") \
    X(CLUSTER_REQUEST_SECONDS, "voxeld_cluster_request_seconds", "histogram", "", "Time from a request to the step that took its answer") \
    X(CLUSTER_FAILURES, "voxeld_cluster_requests_failed_total", "counter", "", "Requests that ended in an error, or were lost with the link") \
    X(CLUSTER_LOSSES, "voxeld_cluster_links_lost_total", "counter", "", "Times that the link to the database was lost") \
    X(BUILD_INFO, "voxeld_build_info", "gauge", "version", "Always 1") \
    X(UPTIME_SECONDS, "voxeld_uptime_seconds", "gauge", "", "Time since the first step") \
    X(PROCESS_CPU_SECONDS, "process_cpu_seconds_total", "counter", "", "CPU time of all threads") \
    X(HEAP_BYTES, "voxeld_heap_bytes", "gauge", "", "Memory that is allocated now. Look for a leak here, since resident memory stays near its peak") \
    X(PROCESS_RESIDENT_MEMORY_BYTES, "process_resident_memory_bytes", "gauge", "", "Resident memory")
/* clang-format on */
