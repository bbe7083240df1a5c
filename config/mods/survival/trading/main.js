import { Actor, emit, items, registerClass, t } from "voxeld";

/** @typedef {import("voxeld").Recipe} Recipe */

/** What an offer costs: each item once, with its count.
 * @param {Recipe} offer */
const priceOf = ({ needs }) =>
  [...new Set(needs)].map((item) => ({ item, count: needs.filter((other) => other === item).length }));

/** @param {Recipe} offer
 * @param {import("voxeld").Inventory} purse
 * @returns {import("voxeld").FormElement} */
function rowOf(offer, purse) {
  const price = priceOf(offer);
  return {
    type: "row",
    elements: [
      ...price.map((stack) => /** @type {const} */ ({ type: "item", stack })),
      { type: "text", text: "→" },
      { type: "button", name: offer.id, item: offer.makes, label: items.name(offer.makes.item),
        disabled: price.some(({ item, count }) => purse.count(item) < count) },
    ],
  };
}

class Trader extends Actor {
  static components = {
    body: { weight: 0 },
    animator: { model: "trader" },
    controller: { sight: 8, halt: 8, flee: 0, wander_speed: 0, chase_speed: 0 }, // It only turns to look.
  };

  beginPlay() {
    this.setNameTag(t("Trader"), { colour: "#ffd24a" });
  }

  /** @param {import("voxeld").Player} player */
  async onUse(player) {
    for (;;) {
      const offers = items.recipes("trading");
      const answer = await player.form({
        title: t("Trader"),
        at: this,
        elements: [
          { type: "text", text: t("Your coins: {count}", { count: player.inventory().count("coin") }) },
          ...offers.map((offer) => rowOf(offer, player.inventory())),
        ],
      });
      const offer = offers.find(({ id }) => id === answer?.button);
      if (!offer) return;
      if (!emit("trade", { player, offer: offer.id })) continue;
      if (player.inventory().exchange(priceOf(offer), [offer.makes])) player.playSound("coins");
      else player.tell(t("You lack the price, or the room."));
    }
  }
}

registerClass("trader", Trader);
