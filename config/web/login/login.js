// Redeems the code in the link's fragment, or says why one is back here.

const REASONS = new Map([
  ["?ended", "Your login has ended."],
  ["?demoted", "Your role has changed. Log in again."],
  ["?out", "You are logged out."],
]);

const message = /** @type {HTMLElement} */ (document.getElementById("message"));
const retry = /** @type {HTMLElement} */ (document.getElementById("retry"));

/** @param {string} text @param {string} tone */
function say(text, tone) {
  message.textContent = text;
  message.className = tone;
  message.hidden = !text;
}

/** @param {string} code */
async function redeem(code) {
  retry.hidden = true;
  say("Logging in…", "note");
  const status = await fetch("/api/v1/login", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ code }),
  }).then(response => response.status, () => 503);
  if (status === 200) {
    location.replace("/");
  } else if (status === 429 || status >= 500) {
    say("The server is away or busy.", "bad");
    retry.hidden = false;
    retry.onclick = () => redeem(code);
  } else {
    say("This link has been used, or has expired. Ask for a new one.", "bad");
  }
}

function start() {
  const code = location.hash.slice(1);
  // A fragment such as #/players is left over from the page that sent us here.
  if (!code || code.startsWith("/")) return say(REASONS.get(location.search) || "", "warn");
  history.replaceState(null, "", location.pathname);
  redeem(code);
}

addEventListener("hashchange", start);
start();
