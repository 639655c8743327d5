// While a job works, refresh the page's live part in place; when the job moves on, load the page anew.

const PAUSE_MS = 600;

async function refresh() {
  try {
    const reply = await fetch(location.href);
    if (reply.status < 500 && reply.status !== 429) {
      const next = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[data-live]");
      if (!next) return location.reload();
      const shown = document.querySelector("[data-live]");
      if (!shown.isEqualNode(next)) shown.replaceChildren(...next.childNodes);
    }
  } catch {
    // The service may be restarting; the job is safe, so ask again.
  }
  setTimeout(refresh, PAUSE_MS);
}

setTimeout(refresh, PAUSE_MS / 3);
