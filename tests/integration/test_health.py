"""Hitting, dying and respawning, as bots see them."""

import math


def test_a_player_who_is_hit_to_death_respawns_at_the_spawn(lab):
    daemon = lab.daemon("--set", "players.hit_damage=10")
    ann, bob = lab.bot(daemon, "ann"), lab.bot(daemon, "bob")
    bob.send("walk-to 4.5 0 0.5", "say here", "expect-property self health.health 10", "say ow")
    ann.send("expect-chat here", "hit bob", "expect-property bob health.health 10",
             "expect-chat ow", "hit bob", "expect-property bob health.health 20")
    ann.finish()
    daemon.wait_log("bob died")
    # If Ann stands on the very spot, he is put one pace beside it.
    bob.wait_for(lambda: any(math.dist(event["position"], [0.5, 0, 0.5]) < 1.1
                             for event in bob.events("warped")), "bob to be back at the spawn")
    bob.finish()


def test_a_hit_out_of_reach_fails_the_script(lab):
    daemon = lab.daemon()
    bob = lab.bot(daemon, "bob")
    bob.send("walk-to 12.5 0 0.5")
    bob.wait_event("step", step="walk-to", ok=True)
    ann = lab.bot(daemon, "ann")
    ann.send("hit bob")
    ann.finish(status=1)
    assert "not within reach and sight" in ann.log


def test_health_lasts_through_a_rejoin_and_a_crash(lab):
    daemon = lab.daemon("--set", "players.hit_damage=3")
    ann, bob = lab.bot(daemon, "ann"), lab.bot(daemon, "bob")
    ann.send("hit bob")
    ann.finish()
    bob.finish()
    daemon.wait_for(lambda: not daemon.players(), "both to leave")
    bob = lab.bot(daemon, "bob")
    bob.send("expect-property self health.health 17")
    bob.wait_event("step", step="expect-property", ok=True)
    daemon.ctl("set", "bob", "health.health", 4)
    daemon.kill()
    bob = lab.bot(lab.daemon(), "bob")
    bob.send("expect-property self health.health 4")
    bob.finish()
