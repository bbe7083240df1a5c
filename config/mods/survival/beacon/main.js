// The goal. Each player can light the beacon, and it dims again for the next.
import { mods, on, registerBlock, t, world } from "voxeld";
import { guide } from "./guide.js";
import { places, settle } from "./places.js";

const { isHome } = mods.use("survival");
const LIT_SECONDS = 300;

/** @param {import("voxeld").Vector} at */
const words = ({ x, y, z }) => [x, y, z].map(Math.round).join(" ");

on("worldLoad", async (event) => {
  if (!isHome(event.world)) return;
  await settle();
  const { beacon, crossing } = places() ?? {};
  if (beacon) console.log(`the camp is ready: ${crossing ? `the crossing is at ${words(crossing)}, and ` : ""}the beacon at ${words(beacon)}`);
});

/** @param {{ player: import("voxeld").Player }} event */
function greet({ player }) {
  if (!player.alive || !isHome(player.world)) return;
  guide(player);
  if (!player.storage.get("lit"))
    player.tell(t("You are stranded. On the next planetoid stands a beacon: light it, and help will come."));
}

on("join", greet);
on("travelled", greet);

registerBlock(["beacon", "lit_beacon"], {
  use(event) {
    const { player, at } = event;
    if (!isHome(event.world)) return event.vetoSilently();
    if (!player.inventory().take("cell", 1)) return event.veto(t("The beacon needs a power cell."));
    player.storage.set("lit", true);
    guide(player);
    world.swapBlock(at, "lit_beacon");
    world.startTimer(at, LIT_SECONDS);
    world.particles(at, { count: 100, colour: "#9ff4ff", speed: 9, seconds: 4 });
    world.playSound("signal", at, { range: 200 });
    for (const someone of event.world.players()) someone.tell(t("{name} has lit the beacon!", { name: player.name }));
    player.form({
      title: t("The beacon is lit"),
      elements: [
        { type: "text", text: t("Your signal is on its way. Until help comes, the planetoids are yours.") },
        { type: "button", name: "on", label: t("Play on") },
      ],
    });
  },
  timer: ({ at }) => world.swapBlock(at, "beacon"),
});
