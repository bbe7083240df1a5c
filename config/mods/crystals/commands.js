import { registerCommand } from "voxeld";
import { describeBag } from "./bag.js";
import { leaderboard } from "./leaderboard.js";
import { isInHall, memberOf, sendHome } from "./rooms.js";
import { RULES, RULE_NAMES, rule, setRule } from "./rules.js";
import { TEAMS } from "./teams.js";

const NOT_IN_HALL = { error: "That is for players in the hall of Crystals." };

registerCommand("ready", {
  help: "Vote to start a match, or take your vote back.",
  run(player) {
    const member = player && memberOf(player);
    if (!member || !isInHall(player)) return NOT_IN_HALL;
    member.ready = !member.ready;
    return member.ready ? "You are ready." : "You are no longer ready.";
  },
});

registerCommand("team", {
  usage: "red|blue",
  help: "Change sides between matches.",
  run(player, [word]) {
    const team = TEAMS.find((name) => name === word?.toLowerCase());
    const member = player && memberOf(player);
    if (!team) return false;
    if (!member || !isInHall(player)) return NOT_IN_HALL;
    member.team = team;
    sendHome(player);
    return `You are on team ${team}.`;
  },
});

registerCommand("bag", {
  help: "Show what you carry.",
  run: (player) => (player && memberOf(player) ? describeBag(player) : { error: "Only players of Crystals have a bag." }),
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
