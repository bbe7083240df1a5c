// The countdown to a restart, or to a stop, which only the operator can plan.
import { command } from "./api.js";
import { button, fill, h, input, select } from "./dom.js";
import { duration } from "./format.js";
import { action, capitalised } from "./lists.js";
import { may } from "./session.js";

const DELAYS = [["now", "Now"], ["30s", "30 seconds"], ["1m", "1 minute"], ["5m", "5 minutes"],
  ["15m", "15 minutes"], ["1h", "1 hour"]];
const POLL_SECONDS = 15;

function question() {
  const delay = select(DELAYS, "5m"), reason = input();
  return {
    title: "Restart the server",
    text: "Players are told, and are disconnected when the time is up.",
    verb: "Restart",
    danger: true,
    fields: { Countdown: delay, Reason: reason },
    run: () => command(["restart", delay.value, reason.value]),
  };
}

/**
 * Adds its button to the page, and gives a notice for while it runs.
 * @param {import("./page.js").Page} page
 */
export function countdownNotice(page) {
  const text = h("span");
  const cancel = button("Call it off", () => command(["countdown", "cancel"]).then(refresh));
  const notice = h("div", { class: "notice warn row spread", hidden: true }, text, cancel);
  /** @type {{action: string | null, in_s: number, reason: string}} */
  let plan = { action: null, in_s: 0, reason: "" };
  let askedAt = 0;

  function tick() {
    notice.hidden = !plan.action;
    if (!plan.action) return;
    cancel.hidden = plan.action !== "restart" || !may("countdown cancel");
    const left = duration(plan.in_s - (performance.now() - askedAt) / 1000);
    fill(text, h("strong", `${capitalised(plan.action)} in ${left}`),
      plan.reason && `: ${plan.reason}`);
  }

  const refresh = page.poll(POLL_SECONDS, async () => {
    plan = await command(["countdown"]);
    askedAt = performance.now();
    tick();
  });
  const timer = setInterval(tick, 1000);
  page.signal.addEventListener("abort", () => clearInterval(timer));
  page.actions.append(action("restart", "Restart…", question, refresh, "danger") || "");
  return notice;
}
