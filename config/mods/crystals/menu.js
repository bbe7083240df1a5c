// The hall's commands, as a form on a key.
import { registerAction } from "voxeld";
import { leaderboard } from "./leaderboard.js";
import { MENU_KEY, isInHall, memberOf, sendHome } from "./rooms.js";
import { LOOKS, TEAMS } from "./teams.js";

registerAction("menu", {
  label: "Crystals: team and leaderboard",
  key: MENU_KEY,
  async run(player) {
    const team = memberOf(player)?.team;
    if (!team) return;
    const answer = await player.form({
      title: "Crystals",
      elements: [
        { type: "text", text: leaderboard().join("\n") || "No round has been played yet." },
        { type: "choice", name: "team", label: "Team", options: TEAMS.map((name) => LOOKS[name].title), value: TEAMS.indexOf(team) },
        { type: "button", name: "ready", label: "Ready", disabled: !isInHall(player) },
      ],
    });
    const member = answer && memberOf(player);
    if (!member || !isInHall(player)) return;
    member.team = TEAMS[Number(answer.values.team)];
    member.ready = true;
    sendHome(player);
  },
});
