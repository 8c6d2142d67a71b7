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
  setTimeout(async () => {
    // One by one, so that a download need not wait for them all.
    for (const image of images) {
      load(image);
      await image.decode().catch(() => {});
    }
  }, REST_MS);
}
