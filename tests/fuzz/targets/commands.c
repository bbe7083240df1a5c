/* The control socket's frames in both directions, and the operator's commands. */
#include "fuzz/fuzz.h"
#include "fuzz/host.h"
#include "proto/control.h"

enum { MAX_LINES = 10 };

static void check_request(vx_bytes frame) {
    vx_control_request request;
    if (FUZZ_ACCEPTS(vx_control_read_request(frame, &request))) {
        vx_writer again = {0};
        vx_control_write_request(&again, (const char *const *)request.words, request.count);
        VX_ASSERT(again.size <= sizeof(uint32_t) + frame.size);
        vx_writer_free(&again);
    }
    vx_control_request_free(&request);
}

static void check_answer(vx_bytes frame) {
    vx_control_answer answer;
    if (!FUZZ_ACCEPTS(vx_control_read_answer(frame, &answer)))
        return;
    vx_writer again = {0};
    vx_control_write_answer(&again, &answer);
    VX_ASSERT(again.size <= sizeof(uint32_t) + frame.size);
    VX_ASSERT(answer.kind != VX_CONTROL_REPLY || answer.outcome <= VX_CONTROL_MISUSED);
    vx_writer_free(&again);
}

static void run_frames(vx_bytes stream) {
    check_request(stream);
    check_answer(stream);
    vx_bytes frame;
    for (size_t used; !vx_control_next_frame(stream, VX_CONTROL_MAX_REQUEST, &frame, &used);) {
        VX_ASSERT(used > frame.size && used <= stream.size);
        check_request(frame);
        check_answer(frame);
        stream = (vx_bytes){stream.data + used, stream.size - used};
    }
}

static void sow_frames(void) {
    vx_writer seed = {0};
    vx_control_write_request(&seed, (const char *[]){"getblock", "1", "2", "3"}, 4);
    fuzz_seed_written(&seed);
    vx_control_write_answer(&seed,
                            &(vx_control_answer){VX_CONTROL_PROGRESS, .done = 1, .total = 2});
    vx_control_write_answer(&seed,
                            &(vx_control_answer){VX_CONTROL_REPLY, .text = vx_text_bytes("a"),
                                                 .json = vx_text_bytes("{}")});
    fuzz_seed_written(&seed);
}

/* Whatever the commands do, the server then stops in good order and starts again. */
static void run_lines(vx_bytes input) {
    fuzz_host host = {0};
    fuzz_host_wipe();
    FUZZ_OK(fuzz_host_start(&host));
    VX_ASSERT(fuzz_host_join(&host, 0));
    char *lines = fuzz_text_of(input), *rest = lines;
    bool changed = false;
    for (int count = 0; rest && count < MAX_LINES; count++)
        changed |= FUZZ_ACCEPTS(fuzz_host_command(&host, vx_text_bytes(strsep(&rest, "\n"))));
    free(lines);
    fuzz_host_run(&host, 3);
    fuzz_host_stop(&host);
    if (changed) {
        FUZZ_OK(fuzz_host_start(&host));
        fuzz_host_stop(&host);
    }
}

static void sow_lines(void) {
    static const char *const seeds[] = {
        "help area\nhelp\nstatus\nplayers\nwhoami\npermissions\nmods\nmodule list\nprofile 0.1",
        "setblock 1 0 1 stair 4\ngetblock 1 0 1\nblock-data 1 3 0\nlight 1 1 1\nbiome 0 0 0\nfield "
        "0 1 0\n"
        "hash 0 0 0 3 3 3\nhistory 1 0 1 5\nsound tick 1 2 3 1 1 32",
        "spawn walker 2 0 2 body.width=0.5\ninspect @\nset @ health.health 3\nteleport @ 3 1 3\n"
        "move @ 1 0 0\nactors walker\nactors near 0 0 0 9\ncount\ndestroy 2\nundo",
        "spawn demo:hen 1 0 1 demo:hen.nest=1,2,3\nset @ demo:hen.notes \"[1, {}]\"\n"
        "set @ demo:hen.laid 2.5\nset @ demo:hen.mother 1\nreload-mod demo\nunload-mod demo",
        "spawn speaker 1 1 1\nattach @ health max_health=5\ndisable @ trigger\nenable @ trigger\n"
        "set @ trigger.size 1,2,3\ndetach @ body\npick near 1 1 1 4\npick Ann\neditor",
        "select 0 0 0 2 1 2\nfill stair 1\nreplace 0 0 0 1 1 1 stair stone\ncopy\npaste 4 0 4 1 x\n"
        "undo\nredo\ndeselect",
        "fly on Ann\nteleport Ann 9 9 9\nset Ann body.walk_speed 9\ngame pause\nresume\ngame stop\n"
        "game start",
        "spawn walker 2 0 2\nclass remove walker\nclass list\nclass add walker\n"
        "level save a 0 0 0 3 3 3\nlevel load a 1 1 1\nlevel list",
        "animate play Ann walk 0.2\nanimate trigger Ann hurt\nanimate set Ann mood 0.3\n"
        "animation Ann\npose Ann\necho a b",
        "role create guard builder\nrole grant guard moderate\nrole revoke guard edit\n"
        "role assign Ann guard\nrole show guard\nrole of Ann\nrole reset guard edit\nrole list\n"
        "role delete guard",
        "give Ann stone 120\ninventory Ann\ntake Ann stone 3\nmode Ann survival\nkick Ann\n"
        "give Ann stair\nmode Ann\ntake Ann #rock\ntake-all Ann",
        "token create panel admin 1d\ntoken list\ntoken revoke panel\nlogin Ann\ncommands",
        "events chat log\nevents now\nevents 0123abcd-7 chunks\nsamples 60\nbackups",
        "say hello\nmute Ann 1h noise\nmutes\nunmute Ann\nban 10.0.0.0/8 7d why\nbans\n"
        "unban 10.0.0.0/8\naudit 1d\nkick Ann bye",
        "allow Bob 2d friend\nallowed\ndisallow Bob\ninvite 1d note\ninvites\nuninvite 1\nrekey "
        "Ann "
        "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a",
        "area create home 0 0 0 9 9 9\narea give home Ann\narea trust home Ann\n"
        "area untrust home Ann\narea at 1 1 1\narea list\narea delete home",
        "rollback Ann 2h 0 0 0 9 9 9 dry-run\nrollback Ann 1h\nundo-rollback 1\nsave\nreload\n"
        "module load a\nbackup a\nstop",
    };
    for (size_t i = 0; i < VX_COUNT(seeds); i++)
        fuzz_seed_text(seeds[i]);
}

const fuzz_target fuzz_commands_target = {
    "commands",
    .max_size = 1200,
    .quick_mutations = 60,
    .decoders = {{run_frames, sow_frames}, {run_lines, sow_lines}},
};
