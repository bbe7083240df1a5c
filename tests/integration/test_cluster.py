"""Membership, and the link to the database."""

from cluster import members, wait_sent


def test_members_list_each_other(lab, cluster):
    lobby = cluster.member("lobby")
    game = cluster.member("game", "--set", "cluster.group=games")
    lab.bot(game, "ann").send("wait 600")
    lobby.wait_for(lambda: members(lobby)["game"]["players"] == 1, "the player's count")
    listed = members(lobby)
    assert list(listed) == ["game", "lobby"]
    assert listed["game"]["up"] and listed["game"]["address"] == game.address
    assert listed["game"]["key"] == game.json("status")["key"]
    assert (listed["game"]["group"], listed["lobby"]["group"]) == ("games", None)
    wait_sent(game)
    game.kill()
    lobby.wait_for(lambda: not members(lobby)["game"]["up"], "the killed server to be down")
    assert members(lobby)["game"]["players"] == 0
    assert "cluster_restored" not in cluster.member("game").json("status")
