import { registerCommand } from "voxeld";
import { describeBag } from "./bag.js";
import { leaderboard } from "./leaderboard.js";
import { isPlaying, memberOf, sendHome } from "./round.js";
import { RULES, RULE_NAMES, rule, setRule } from "./rules.js";
import { TEAMS } from "./teams.js";

const NOT_IN_LOBBY = { error: "That is for players in the lobby." };

registerCommand("ready", {
  help: "Vote to start a round, or take your vote back.",
  run(player) {
    const member = player && memberOf(player);
    if (!member || isPlaying()) return NOT_IN_LOBBY;
    member.ready = !member.ready;
    return member.ready ? "You are ready." : "You are no longer ready.";
  },
});

registerCommand("team", {
  usage: "red|blue",
  help: "Change sides between rounds.",
  run(player, [word]) {
    const team = TEAMS.find((name) => name === word?.toLowerCase());
    const member = player && memberOf(player);
    if (!team) return false;
    if (!member || isPlaying()) return NOT_IN_LOBBY;
    member.team = team;
    sendHome(player);
    return `You are on team ${team}.`;
  },
});

registerCommand("bag", {
  help: "Show what you carry.",
  run: (player) => (player ? describeBag(player) : { error: "Only players have a bag." }),
});

registerCommand("top", {
  help: "Show the leaderboard.",
  run: () => leaderboard().join("\n") || "No round has been played yet.",
});

registerCommand("rules", {
  usage: "[RULE NUMBER]",
  help: "Show the game's rules, or change one.",
  permission: "crystals.rules",
  run(_, words) {
    if (!words.length) return RULE_NAMES.map((name) => `${name} ${rule(name)}`).join("\n");
    const name = RULE_NAMES.find((known) => known === words[0].toLowerCase());
    if (!name || words.length !== 2) return false;
    const { min, max } = RULES[name];
    const value = Number(words[1]);
    if (!Number.isInteger(value) || value < min || value > max) {
      return { error: `${name} must be a whole number from ${min} to ${max}.` };
    }
    setRule(name, value);
    return `${name} ${value}`;
  },
});
