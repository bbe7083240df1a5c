/** @typedef {"red" | "blue"} Team */

/** @type {Team[]} */
export const TEAMS = ["red", "blue"];

export const LOOKS = /** @type {const} */ ({
  red: { title: "Red", colour: "#ff6a5f" },
  blue: { title: "Blue", colour: "#6fb0ff" },
});

/** Dresses a player in a team's colour, or with no team as the base game does.
 * @param {import("voxeld").Player} player
 * @param {Team} [team] */
export function dress(player, team) {
  player.component("base:animator").model = team ? `crystals:${team}_player` : "base:player";
  player.setNameTag(team && player.name, team && { colour: LOOKS[team].colour });
}
