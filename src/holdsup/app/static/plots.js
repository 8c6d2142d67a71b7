// Drawing is the server's slowest work. A plot is fetched when it comes into view, or once the inputs have rested.

const REST_MS = 2000;

const watcher = new IntersectionObserver((entries) =>
  entries.forEach((entry) => entry.isIntersecting && load(entry.target)),
);

function load(image) {
  watcher.unobserve(image);
  if (!image.src && image.isConnected && !image.closest("[inert]")) image.src = image.dataset.src;
}

export function loadPlots(part) {
  const images = [...part.querySelectorAll("img[data-src]")];
  for (const image of images) watcher.observe(image);
  async function loadTheRest() {
    // Drawing would slow down a search that has started meanwhile.
    if (document.querySelector('[data-state="working"]')) return void setTimeout(loadTheRest, REST_MS);
    // One by one, so that a download need not wait for them all.
    for (const image of images) {
      load(image);
      await image.decode().catch(() => {});
    }
  }
  setTimeout(loadTheRest, REST_MS);
}
