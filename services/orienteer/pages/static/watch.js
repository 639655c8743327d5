// While a job works, refresh the page's live part in place; when the job moves on, load the page anew.
// `data-live` may give the address to ask, since a page that a form led to cannot be loaded again.

const live = () => document.querySelector("[data-live]");
const address = live().dataset.live;
const pause = () => Number(live().dataset.pause ?? 600);

async function refresh() {
  try {
    const reply = await fetch(address || location.href);
    if (reply.status < 500 && reply.status !== 429) {
      const next = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[data-live]");
      if (!next || next.dataset.pause !== live().dataset.pause) {
        return address ? location.replace(address) : location.reload();
      }
      if (!live().isEqualNode(next)) live().replaceChildren(...next.childNodes);
    }
  } catch {
    // The service may be restarting; the job is safe, so ask again.
  }
  setTimeout(refresh, pause());
}

setTimeout(refresh, pause() / 3);
