// The console works without this. It shows times in the reader's zone, and keeps the part with the id "live" current.
"use strict";

const INTERVAL = 5000;
const news = document.getElementById("news");
const live = document.getElementById("live");
let drawn = live?.innerHTML;
let lastTouched = 0;

function localise() {
  for (const time of document.querySelectorAll("time")) {
    const day = "seconds" in time.dataset ? { second: "2-digit" } : { day: "numeric", month: "short", year: "numeric" };
    const form = { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, form);
  }
}

function announce(words) {
  if (news.textContent !== words) news.textContent = words;
}

// A button must not move from under a finger, and what someone is writing must not be lost.
function isInUse() {
  const isWriting = [...live.querySelectorAll("textarea")].some((field) => field.value);
  return isWriting || live.querySelector("details[open], :focus, button:hover") || Date.now() - lastTouched < 2000;
}

live?.addEventListener("pointerdown", () => (lastTouched = Date.now()));

async function refresh() {
  try {
    const options = { headers: { "X-Readback-Refresh": "1" }, signal: AbortSignal.timeout(4 * INTERVAL) };
    const answer = await fetch(location.href, options);
    if (!answer.ok) throw new Error(answer.status === 401 ? "You are signed out" : "Readback has a problem");
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fresh = page.getElementById("live");
    document.title = page.title;
    document.getElementById("paging").replaceWith(page.getElementById("paging"));
    document.getElementById("troubles").replaceWith(page.getElementById("troubles"));
    let isStale = fresh.innerHTML !== drawn;
    if (isStale && !isInUse()) {
      drawn = fresh.innerHTML;
      live.replaceChildren(...fresh.childNodes);
      localise();
      isStale = false;
    }
    announce(isStale ? "This page has changed. Reload it when you are ready." : "");
  } catch (error) {
    announce(`${error.name === "Error" ? error.message : "Readback is not answering"}, so this page may be out of date. Reload it.`);
  }
  setTimeout(refresh, document.hidden ? 6 * INTERVAL : INTERVAL);
}

localise();
if (live) setTimeout(refresh, INTERVAL);
if (location.hash === "#suppress") document.getElementById("suppress")?.setAttribute("open", "");
