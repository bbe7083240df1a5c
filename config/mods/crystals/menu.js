// The lobby's commands, as a form on a key.
import { registerAction } from "voxeld";
import { leaderboard } from "./leaderboard.js";
import { isPlaying, memberOf, sendHome } from "./round.js";
import { LOOKS, TEAMS } from "./teams.js";

registerAction("menu", {
  label: "Team and leaderboard",
  key: "G",
  async run(player) {
    const team = memberOf(player)?.team ?? TEAMS[0];
    const answer = await player.form({
      title: "Crystals",
      elements: [
        { type: "text", text: leaderboard().join("\n") || "No round has been played yet." },
        { type: "choice", name: "team", label: "Team", options: TEAMS.map((name) => LOOKS[name].title), value: TEAMS.indexOf(team) },
        { type: "button", name: "ready", label: "Ready", disabled: isPlaying() },
      ],
    });
    const member = answer && memberOf(player);
    if (!member || isPlaying()) return;
    member.team = TEAMS[Number(answer.values.team)];
    member.ready = true;
    sendHome(player);
  },
});
